package deploy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A tier is how strongly a source sets a key. A higher one wins.
type tier uint8

const (
	shared   tier = iota + 1 // a file above the component's folder
	packaged                 // a settings file that the program loads
	local                    // its dotenv files and launch profiles
	imaged                   // its Dockerfile
	deployed                 // its workloads
)

// An entry is one place that sets a key for a program.
type entry struct {
	key   string
	value summary.Value
	tier  tier
	// variable is set where the key is in the environment, flag where it is on
	// the command line, and own where it is set for this program in particular.
	variable, flag, own bool
	// profiled is set where only some profiles have it.
	profiled bool
	// symbols fills in what the deployment tool does.
	symbols resolveFunc
	trace   []fact.Step
}

// A query is one question about a program's settings.
type query struct {
	*program
	evaluation
	// active has the keys being worked out, and the tier at which.
	active map[string]tier
}

func (p *program) query() *query { return &query{program: p, active: map[string]tier{}} }

// resourcePrefix starts the key of a named connection.
const resourcePrefix = "ConnectionStrings."

func (s *state) variable(node, name string) []Setting {
	return s.program(node).answer(func(q *query) []Setting {
		found, entries := q.variable(name), q.entries[spell.Fold(name)]
		// In a page, an empty base is a value: the page's own origin.
		isEmpty := func(e *entry) bool { return e.key == name && e.value.Kind == summary.Literal && e.value.Text == "" }
		if i := slices.IndexFunc(entries, isEmpty); i >= 0 && catalog.IsPageVariable(name) && !slices.ContainsFunc(found, Setting.isRemote) {
			return []Setting{{Trace: entries[i].trace}}
		}
		return found
	})
}

// answer adds a hole to the values of a question that met a limit.
func (p *program) answer(ask func(*query) []Setting) []Setting {
	q := p.query()
	found := ask(q)
	if q.isCut && !slices.ContainsFunc(found, func(s Setting) bool { return !s.isSet() }) {
		found = append(found, Setting{Text: address.Hole})
	}
	return found
}

func (s *state) property(node, key string) []Setting {
	return s.program(node).answer(func(q *query) []Setting {
		if section, field, ok := strings.Cut(key, Any); ok {
			return q.each(section, field)
		}
		return q.propertyOrTail(key)
	})
}

func (s *state) flag(node, name string) []Setting {
	return s.program(node).answer(func(q *query) []Setting {
		return q.winners(q.matching(name, func(e *entry) bool { return e.flag }))
	})
}

func (q *query) variable(name string) []Setting {
	return q.winners(q.matching(name, func(e *entry) bool { return e.variable && e.key == name }))
}

func (q *query) property(key string) []Setting {
	return q.winners(q.matching(key, func(*entry) bool { return true }))
}

// propertyOrTail allows for a list of values, and for a prefix that the program adds
// out of sight: a section it was handed, a variable prefix, or the name of an environment.
func (q *query) propertyOrTail(key string) []Setting {
	if found := q.property(key); len(found) > 0 {
		return found
	}
	var items []Setting
	for i := 0; q.entries[spell.Fold(key)+strconv.Itoa(i)] != nil; i++ {
		items = append(items, q.property(key+strconv.Itoa(i))...)
	}
	if items != nil {
		return items
	}
	return q.winners(q.tails()[spell.Fold(key)])
}

// each gives a field of every item of a section. With no field, it gives the
// items that are addresses, or else the section's own value, which may be a list.
func (q *query) each(section, field string) []Setting {
	var found []Setting
	prefix, suffix := spell.Fold(section), spell.Fold(field)
	for _, key := range q.keys {
		if rest, ok := strings.CutPrefix(key, prefix); ok && rest != suffix && strings.HasSuffix(rest, suffix) {
			found = append(found, slices.DeleteFunc(q.property(key), func(s Setting) bool {
				return suffix == "" && !address.Shows(s.Text) && q.Named(s.Text) == ""
			})...)
		}
	}
	if found == nil {
		return q.propertyOrTail(section + field)
	}
	return found
}

// indexTails files each entry under those ends of its key that could stand for it.
func (p *program) indexTails() map[string][]*entry {
	tails := map[string][]*entry{}
	for _, key := range p.keys {
		for _, e := range p.entries[key] {
			words := spell.Words(e.key)
			tail := ""
			for i := len(words) - 1; i > 0; i-- {
				tail = words[i] + tail
				if i < len(words)-1 || i == 1 && catalog.IsEnvironment(words[0]) {
					tails[tail] = append(tails[tail], e)
				}
			}
		}
	}
	return tails
}

// matching lists a key's entries. A key that refers to itself, as in
// orders.url=${ORDERS_URL:default}, sees only the tiers above.
func (q *query) matching(key string, accept func(*entry) bool) []*entry {
	key = spell.Fold(key)
	floor, active := q.active[key]
	return without(q.entries[key], func(e *entry) bool { return !accept(e) || active && e.tier <= floor })
}

// winners are the values of the highest tier that sets any. A developer's
// localhost yields to a real host in a file further down.
func (q *query) winners(entries []*entry) []Setting {
	var best []Setting
	for t := deployed; t >= shared; t-- {
		found := q.valuesAt(entries, t)
		if len(found) > 0 && (t >= imaged || slices.ContainsFunc(found, Setting.isRemote)) {
			return found
		}
		if len(best) == 0 {
			best = found
		}
	}
	return best
}

func (q *query) valuesAt(entries []*entry, t tier) []Setting {
	var found []Setting
	for _, e := range entries {
		if e.tier == t {
			found = append(found, q.values(e)...)
		}
	}
	return preferRemote(found)
}

func (q *query) values(e *entry) []Setting {
	key := spell.Fold(e.key)
	previous, wasActive := q.active[key]
	q.active[key] = e.tier
	if len(q.active) == 1 && !wasActive { // the limit is on each value, so that none depends on those before it
		q.steps = 0
	}
	found := q.fill(e.value, e.symbols, e.trace[0].Path)
	if delete(q.active, key); wasActive {
		q.active[key] = previous
	}
	for i := range found {
		found[i] = withoutBlanks(e.key, found[i])
	}
	return through(found, e.trace...)
}

// fill evaluates a value in a file as the program would see it.
func (q *query) fill(v summary.Value, symbols resolveFunc, file string) []Setting {
	return q.value(v, func(e *evaluation, ref summary.Value) []Setting {
		switch ref.Kind {
		case summary.Variable:
			return q.variable(ref.Text)
		case summary.Property:
			return q.property(ref.Text)
		}
		if name, ok := strings.CutPrefix(ref.Text, summary.TemplateVariable); ok {
			return q.templateVariable(file, name)
		}
		return symbols(e, ref)
	})
}
