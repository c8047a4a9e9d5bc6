package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A form is what an expression turned out to be.
type form uint8

const (
	unknown    form = iota // run-time data, or a trail that was lost
	unsupplied             // a parameter that no caller supplies
	unset                  // null, or a setting that nothing sets
	text
	setting // a key that has not been looked up yet
	record
	list
	instance // an object of one of the project's types
	class    // that type itself
	function
	module
	library // anything that comes from outside the project
)

// A value is one thing that an expression can be. Evaluation yields a slice of
// them: the alternatives.
type value struct {
	form form
	// text may have holes. Then gap is the form of what the telling one stands for.
	text string
	gap  form
	// names spell the value as a path, such as cfg.Redis.Addr, or are a
	// setting's key. For text they spell what the hole stands for.
	names []string
	// source is where a setting is looked up.
	source catalog.Role
	// prefix is the section of settings that fills an object's fields, if one does.
	prefix *[]string
	// qualified is a library value's name, as the catalog knows it.
	qualified []string
	// built marks a library value that a constructor made, and client is the
	// call that made the client which it belongs to.
	built  bool
	client *clientCall
	// parts are a record's fields, a list's items or a constructor's
	// arguments, to be evaluated in at.
	parts []summary.Value
	at    frame
	// scope is a function, or the type of a class or instance.
	scope ref
	self  *value
	// files are those of a module.
	files []string
	// holder is the definition that holds an object, whose fields may be set later.
	holder ref
	trail
}

// A ref is an index into a file's scopes, definitions or calls.
type ref struct {
	unit  *unit
	index int
}

// A frame is the place where an expression stands, with the calls that led there.
type frame struct {
	unit  *unit
	scope int
	bound *binding
}

// A binding gives a function's parameters the arguments of one call.
type binding struct {
	function ref
	args     []summary.Value
	caller   frame
	self     *value
	outer    *binding
}

// A trail is how a value was found.
type trail struct {
	// steps run from the use towards the source.
	steps []fact.Step
	// supplies are the calls that were chosen to fill parameters, innermost first.
	supplies []supply
	// pick is the first item that was chosen from a collection.
	pick    pick
	guessed bool
	// configured marks what comes from a setting, be it set or not.
	configured bool
}

// A supply is the choice of one caller of a function.
type supply struct{ function, call ref }

// A pick is the choice of one item, so that a loop joins no host with another
// item's port. A collection is told by its file and size, which its views share.
type pick struct {
	unit        *unit
	size, index int
}

const (
	maxSteps        = 12
	maxAlternatives = 16_384
	// maxUnknowns is lower, since each says the same: ask a person.
	maxUnknowns = 32
)

// then continues a trail towards the source.
func (t trail) then(next trail) trail {
	steps := slices.Concat(t.steps, next.steps)
	if len(steps) > maxSteps {
		// The ends matter most: they are the call and the setting.
		steps = slices.Delete(steps, maxSteps/2, len(steps)-maxSteps/2)
	}
	return trail{steps, slices.Concat(t.supplies, next.supplies), cmp.Or(t.pick, next.pick), t.guessed || next.guessed, t.configured || next.configured}
}

// agrees reports whether two trails assume the same callers.
func (t trail) agrees(other trail) bool {
	for _, a := range t.supplies {
		for _, b := range other.supplies {
			if a.function == b.function && a.call != b.call {
				return false
			}
		}
	}
	return true
}

// goesWith reports whether two values can be parts of one address.
func (t trail) goesWith(other trail) bool {
	a, b := t.pick, other.pick
	return t.agrees(other) && (a == b || a.unit != b.unit || a.size != b.size)
}

// through returns values as reached by way of a trail.
func through(t trail, values []value) []value {
	if t.steps == nil && t.supplies == nil && t.pick.unit == nil && !t.guessed && !t.configured {
		return values
	}
	reached := make([]value, 0, len(values))
	for _, v := range values {
		if t.agrees(v.trail) {
			v.trail = t.then(v.trail)
			reached = append(reached, v)
		}
	}
	return reached
}

// each gathers what f makes of every alternative, continuing its trail.
func each(values []value, f func(value) []value) []value {
	var all []value
	for _, v := range values {
		t := v.trail
		v.trail = trail{}
		all = append(all, through(t, f(v))...)
	}
	return distinct(all)
}

// distinct drops repeats. Past the limit an unknown stands for the rest, so
// that what is cut off asks for review.
func distinct(values []value) []value {
	if len(values) < 2 {
		return values
	}
	var kept []value
	seen, unknowns := map[identity]bool{}, 0
	for _, v := range values {
		vague := v.form <= unset && !configurable(v.names) || strings.HasPrefix(v.text, hole)
		if id := v.identity(); !seen[id] && (!vague || unknowns < maxUnknowns) {
			seen[id], kept = true, append(kept, v)
			if vague {
				unknowns++
			}
		}
		if len(kept) == maxAlternatives {
			return append(kept, value{})
		}
	}
	return kept
}

type identity struct {
	form            form
	text, names     string
	scope, supplier ref
	parts           *summary.Value
	bound           *binding
	client          *clientCall
	pick            pick
}

func (v value) identity() identity {
	id := identity{form: v.form, text: v.text, names: strings.Join(v.names, "."), scope: v.scope, bound: v.at.bound, client: v.client, pick: v.pick}
	if len(v.parts) > 0 {
		id.parts = &v.parts[0]
	}
	if len(v.supplies) > 0 {
		id.supplier = v.supplies[len(v.supplies)-1].call
	}
	return id
}

func literal(s string) []value { return []value{{form: text, text: s}} }

func unknownNamed(names ...string) []value { return []value{{names: names}} }

// name is the last of a value's names.
func (v value) name() string { return last(v.names) }

func last(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1]
}

func extend(names []string, name string) []string { return append(slices.Clip(names), name) }

// definite reports whether a value says anything.
func (v value) definite() bool { return v.form > unset }

// absent reports a value that gives way to any other.
func (v value) absent() bool { return v.form == unset || v.form == unsupplied }

func anyDefinite(values []value) bool { return slices.ContainsFunc(values, value.definite) }

// lacking is the form of what is not known in a value: itself, or its hole.
func (v value) lacking() form {
	if v.form == text {
		return v.gap
	}
	return v.form
}
