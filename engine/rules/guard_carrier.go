package rules

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// carriers are one side's classes and functions, by node and folded name. A
// handler that uses one, as a parent, an annotation or middleware, has its guards.
type carriers map[[2]string][]*fact.Handler

func carriersOf(p *Pass, handlers []fact.Handler) carriers {
	all := carriers{}
	for i := range handlers {
		if h := &handlers[i]; h.Declares() != "" && !h.IsRouted() {
			key := [2]string{p.NodeAt(h.Site), h.Declares()}
			all[key] = append(all[key], h)
		}
	}
	return all
}

// named returns what a user may mean by a name: its own file's function, if it has one.
func (c carriers) named(node, name string, user *fact.Handler) []*fact.Handler {
	found := slices.DeleteFunc(slices.Clone(c[[2]string{node, name}]), func(h *fact.Handler) bool { return h == user })
	elsewhere := func(h *fact.Handler) bool { return h.Path != user.Path || !h.IsFunction() }
	if own := slices.DeleteFunc(slices.Clone(found), elsewhere); len(own) > 0 {
		return own
	}
	return found
}

// guards returns those that a handler has through some of the names that it uses.
func (c carriers) guards(node string, user *fact.Handler, names []string) (guards []fact.Guard) {
	seen := map[*fact.Handler]bool{}
	var follow func(user *fact.Handler, names []string, depth int)
	follow = func(user *fact.Handler, names []string, depth int) {
		for _, name := range names {
			for _, carrier := range c.named(node, name, user) {
				mayGuard := carrier.Opener == nil && !refusesOtherwise(name)
				if depth < fact.CarrierDepth && mayGuard && !seen[carrier] {
					seen[carrier], guards = true, append(guards, carrier.Guards...)
					follow(carrier, carrier.Uses, depth+1)
				}
			}
		}
	}
	follow(user, names, 0)
	return guards
}

// refusesOtherwise reports middleware that may answer 401 or 403 and still is no guard.
func refusesOtherwise(name string) bool {
	return slices.ContainsFunc([]string{"optional", "maybe", "csrf", "cors", "error", "exception", "captcha"}, func(word string) bool { return strings.Contains(name, word) })
}

// with returns a handler that also has the guards of what it uses and its counterpart does not.
func (c carriers) with(node string, h, counterpart *fact.Handler) *fact.Handler {
	names := slices.DeleteFunc(slices.Clone(h.Uses), func(name string) bool { return slices.Contains(counterpart.Uses, name) })
	carried := slices.DeleteFunc(c.guards(node, h, names), func(g fact.Guard) bool {
		// Whether one of the counterpart's own has moved here unchanged is for movedInto to say.
		isAltered := func(own fact.Guard) bool { return own.Name == g.Name && own.Shape != g.Shape }
		return g.Guessed && !g.Inline || slices.ContainsFunc(counterpart.Guards, isAltered)
	})
	if len(carried) == 0 {
		return h
	}
	full := *h
	full.Guards = slices.Concat(h.Guards, carried)
	return &full
}
