package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A handlerPair is one handler on both sides. A new one has no before.
type handlerPair struct {
	node          string
	before, after *fact.Handler
	// severity is set where a loss is less than certain.
	severity fact.Severity
}

// gains are the guards that the change gives a handler.
func (pair handlerPair) gains() []fact.Guard {
	if pair.before == nil {
		return pair.after.Guards
	}
	return slices.DeleteFunc(slices.Clone(pair.after.Guards), func(g fact.Guard) bool {
		return slices.ContainsFunc(pair.before.Guards, func(old fact.Guard) bool { return old.Name == g.Name && old.Shape == g.Shape })
	})
}

// replaces reports whether it gains a guard that is not known to ask less than a
// lost one. For a loss of its own, that guard must apply without a condition.
func (pair handlerPair) replaces(lost []fact.Guard, own bool) bool {
	return slices.ContainsFunc(pair.gains(), func(gained fact.Guard) bool {
		return !slices.ContainsFunc(lost, func(g fact.Guard) bool {
			asksLess, appliesLess := gained.Demand != 0 && g.Demand > gained.Demand, gained.Conditional && !g.Conditional
			return asksLess || own && appliesLess
		})
	})
}

// firm reports whether it gains a guard that is more than a guess.
func (pair handlerPair) firm() bool {
	return slices.ContainsFunc(pair.gains(), isFirm)
}

// mostKeys is the length of the longest [fact.Handler.Keys].
const mostKeys = 4

// A handlerChange is what a change does to handlers.
type handlerChange struct {
	// pairs holds the head's handlers by kind, which puts actions first.
	pairs []handlerPair
	// gainers are those of the pairs that gain a guard.
	gainers []handlerPair
	// gone are the base's handlers that the head lacks.
	gone []*fact.Handler
	// carriers are the head's.
	carriers carriers
	// groups holds the old members of each group of siblings, once one has been asked for.
	groups map[string][]*fact.Handler
}

func pairHandlers(p *Pass) *handlerChange {
	c := &handlerChange{}
	base, head := p.Snapshot.Base.Handlers, p.Snapshot.Head.Handlers
	for i := range base {
		if base[i].Kind != fact.MatcherHandler {
			c.gone = append(c.gone, &base[i])
		}
	}
	for i := range head {
		if head[i].Kind != fact.MatcherHandler {
			c.pairs = append(c.pairs, handlerPair{node: p.NodeAt(head[i].Site), after: &head[i]})
		}
	}
	for _, place := range []func(fact.Site) string{func(s fact.Site) string { return s.Path }, p.NodeAt} {
		for rank := range mostKeys {
			c.pairBy(rank, place)
		}
	}
	c.pairMounted(p)
	c.pairViews(p)
	c.carriers = carriersOf(p, head)
	c.addCarried(carriersOf(p, base))
	c.pairMatchers(p, base, head)
	slices.SortStableFunc(c.pairs, func(a, b handlerPair) int { return cmp.Compare(a.after.Kind, b.after.Kind) })
	c.gainers = slices.DeleteFunc(slices.Clone(c.pairs), func(pair handlerPair) bool { return !pair.firm() || pair.after.Opener != nil })
	return c
}

// addCarried gives each side of a pair the guards of what only that side uses.
func (c *handlerChange) addCarried(base carriers) {
	for i, pair := range c.pairs {
		if pair.before != nil && (pair.before.Serves || pair.before.Kind == fact.RouterHandler) {
			c.pairs[i].before, c.pairs[i].after = base.with(pair.node, pair.before, pair.after), c.carriers.with(pair.node, pair.after, pair.before)
		}
	}
}

// pairBy pairs, in order, the handlers of one place that share their key of one rank.
func (c *handlerChange) pairBy(rank int, place func(fact.Site) string) {
	waiting := map[[2]string][]int{}
	for i, h := range c.gone {
		if rank < len(h.Keys) {
			key := [2]string{place(h.Site), h.Keys[rank]}
			waiting[key] = append(waiting[key], i)
		}
	}
	for i, pair := range c.pairs {
		if pair.before != nil || rank >= len(pair.after.Keys) {
			continue
		}
		key := [2]string{place(pair.after.Site), pair.after.Keys[rank]}
		if candidates := waiting[key]; len(candidates) > 0 {
			// Of namesakes, one that is guarded alike is the likelier.
			at := max(0, slices.IndexFunc(candidates[:min(8, len(candidates))], func(j int) bool { return len(c.gone[j].Guards) == len(pair.after.Guards) }))
			c.pairs[i].before, c.gone[candidates[at]] = c.gone[candidates[at]], nil
			waiting[key] = slices.Delete(candidates, at, at+1)
		}
	}
	c.gone = slices.DeleteFunc(c.gone, func(h *fact.Handler) bool { return h == nil })
}

// pairMounted pairs the routes that moved into a router of their own, whose mount has the start of their paths.
func (c *handlerChange) pairMounted(p *Pass) {
	mounts := slices.DeleteFunc(slices.Clone(c.pairs), func(pair handlerPair) bool { return !pair.after.IsMount() || pair.after.Route == "" })
	for i, pair := range c.pairs {
		if pair.before != nil || pair.after.Kind != fact.ActionHandler || pair.after.IsFunction() {
			continue
		}
		verb, _, _ := strings.Cut(pair.after.Name, " ")
		for _, mount := range mounts {
			if c.pairs[i].before != nil || mount.node != pair.node || !covers(mount.after, pair.after) {
				continue
			}
			name := verb + " " + mount.after.Route + pair.after.Route
			c.takeGone(i, func(h *fact.Handler) bool { return h.Name == name && p.NodeAt(h.Site) == pair.node })
		}
	}
}

// pairViews pairs a function with the class that it becomes, as visit_list does with VisitList.
func (c *handlerChange) pairViews(p *Pass) {
	for i, pair := range c.pairs {
		if pair.before != nil || pair.after.Kind != fact.ClassHandler || !pair.after.Serves {
			continue
		}
		was := func(h *fact.Handler) bool {
			return h.Serves && h.IsFunction() && h.Declares() == pair.after.Declares() && p.NodeAt(h.Site) == pair.node
		}
		c.takeGone(i, was)
	}
}

// takeGone pairs a new handler with the first of those gone that fits.
func (c *handlerChange) takeGone(pair int, fits func(*fact.Handler) bool) {
	if at := slices.IndexFunc(c.gone, fits); at >= 0 {
		c.pairs[pair].before = c.gone[at]
		c.gone = slices.Delete(c.gone, at, at+1)
	}
}

// pairMatchers pairs, for each pattern of a node's filter chains, the lines that
// decide it on either side.
func (c *handlerChange) pairMatchers(p *Pass, base, head []fact.Handler) {
	base, head = matchers(base), matchers(head)
	for i, line := range slices.Concat(head, base) {
		pair := handlerPair{node: p.NodeAt(line.Site), before: deciding(p, base, &line), after: deciding(p, head, &line)}
		if pair.after == nil || i >= len(head) && pair.after.Name == line.Name {
			continue
		}
		decided := *pair.after
		decided.Name, decided.Route, pair.after = line.Name, line.Route, &decided
		opens := i < len(head) && decided.Opener != nil
		wasCaughtByDefault := pair.before != nil && pair.before.Name != line.Name && pair.before.Route == "/**"
		if opens && pair.before == nil && decided.Opener.Name == "ignoring" && len(base) > 0 {
			// Where no line says otherwise, Spring Security asks everyone to sign in.
			pair.before, wasCaughtByDefault = &fact.Handler{Keys: line.Keys, Guards: []fact.Guard{{Name: "authenticated"}}}, true
		}
		switch {
		case i >= len(head) && c.served(line.Route, false):
			continue // the line went with its handlers
		case opens && wasCaughtByDefault:
			if slices.Contains(line.Links, fact.UsuallyPublic) || c.served(line.Route, true) {
				continue
			}
			if !strings.HasSuffix(line.Route, "/**") {
				pair.severity = fact.Review
			}
		case opens && c.served(line.Route, true):
			continue
		}
		c.pairs = append(c.pairs, pair)
	}
}

func matchers(handlers []fact.Handler) []fact.Handler {
	return slices.DeleteFunc(slices.Clone(handlers), func(h fact.Handler) bool { return h.Kind != fact.MatcherHandler })
}

// deciding is the first line of a chain that takes all that a line does. The
// line's own chain is asked before the node's others.
func deciding(p *Pass, chain []fact.Handler, line *fact.Handler) *fact.Handler {
	takes := func(h fact.Handler) bool {
		verb := strings.TrimSuffix(h.Name, h.Route)
		return strings.HasPrefix(line.Name, verb) && matchesRoute(h.Route, line.Route)
	}
	inNode := func(h fact.Handler) bool { return p.NodeAt(h.Site) == p.NodeAt(line.Site) }
	moved := func(h fact.Handler) bool { return h.Symbol == line.Symbol && inNode(h) }
	own := func(h fact.Handler) bool { return h.Symbol == line.Symbol && h.Path == line.Path }
	if line.Opener != nil && line.Opener.Name == "ignoring" { // it holds before every chain, wherever it stands
		own = func(h fact.Handler) bool {
			return h.Opener != nil && h.Opener.Name == "ignoring" && takes(h) && inNode(h)
		}
	}
	for _, wider := range [...]func(fact.Handler) bool{moved, inNode} {
		if !slices.ContainsFunc(chain, own) {
			own = wider
		}
	}
	if at := slices.IndexFunc(chain, func(h fact.Handler) bool { return takes(h) && own(h) }); at >= 0 {
		return &chain[at]
	}
	return nil
}

// served reports whether the handlers under a pattern, of those that the change
// touches, are all new (or all gone), and there are some.
func (c *handlerChange) served(pattern string, added bool) bool {
	under := func(h *fact.Handler) bool {
		return h.Kind == fact.ActionHandler && h.Route != "" && matchesRoute(pattern, h.Route)
	}
	if pattern == "/**" || slices.ContainsFunc(c.pairs, func(pair handlerPair) bool { return pair.before != nil && under(pair.after) }) {
		return false
	}
	if added {
		return slices.ContainsFunc(c.pairs, func(pair handlerPair) bool { return under(pair.after) })
	}
	return slices.ContainsFunc(c.gone, under)
}
