package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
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

const (
	maxAlternatives = 16_384
	// maxUnknowns is lower, since each says the same: ask a person.
	maxUnknowns = 32
)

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
	id := identity{form: v.form, text: v.text, names: strings.Join(v.names, "."), scope: v.scope, bound: v.at.bound, client: v.client}
	if v.form == text || v.form == record || v.form == list {
		id.pick = v.pick
	}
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
func (v value) name() string { return spell.Last(v.names) }

func extend(names []string, name string) []string { return append(slices.Clip(names), name) }

// without returns a copy of a list that lacks the items which pass a test.
func without[T any](items []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), drop)
}

// definite reports whether a value says anything.
func (v value) definite() bool { return v.form > unset }

// telling reports a value that says more than its declared type would.
func (v value) telling() bool { return v.definite() && v.form != library || v.client != nil || v.built }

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
