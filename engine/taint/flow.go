package taint

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

const (
	// longestTrace is how many steps of a flow are kept.
	longestTrace = 8
	// longestPath is how many keys of a flow are kept.
	longestPath = 6
	// mostFlows bounds the work on one value. Past it, flows lose their plain
	// keys, which can only make more of them count.
	mostFlows = 64
)

// content stands for the field that a wrapper such as Password wraps, inside its
// own methods. Only the name that the wrapper goes by says which field that is.
const content = "\x00content"

// A flow is a field, an object or a parameter that a value holds.
type flow struct {
	field string
	// object is a type of the project's. Which fields it shows is known only once it is
	// printed. With a field, it wraps that field.
	object link.Ref
	// param is a parameter's definition, and path the members that are taken from it.
	param link.Ref
	path  []string
	// omitted are the keys that were taken out of the object or the parameter, and
	// form is how that was printed, if it was.
	omitted []string
	form    catalog.Form

	// keys lead to the flow, where the value is a record or a list.
	keys []key
	// embedded marks one that is only part of a text, or of some other result.
	embedded bool
	guess    bool
	// masks are the masking functions that it has passed through.
	masks []string
	// steps are the assignments that carried it, the latest first.
	steps []step
	// to is the [Write.To] of the sink that it has reached.
	to link.Ref
	// reported are the fields that are known to reach that sink, whoever supplies the parameter.
	reported []string
}

// A key is where a record, a list or an object keeps a flow.
type key struct {
	name string
	// owner is the object's type, which decides whether the key is printed.
	owner link.Ref
	kind  keyKind
}

type keyKind uint8

const (
	open    keyKind = iota
	closed          // it is never printed: an attribute of a library's object
	sealed          // it is the secret in a type that masks itself
	wrapped         // it was given to a library's object, which sends it and does not print it
)

// anyItem is the key of an item of a list, wherever it stands.
const anyItem = "0"

// A step is a place in a trace, and what is done to what there.
type step struct {
	file       *link.File
	span       summary.Span
	scope      int
	verb, name string
}

func (f flow) isField() bool  { return f.field != "" && f.field != content && !f.isObject() }
func (f flow) isObject() bool { return f.object.File != nil }
func (f flow) isParam() bool  { return f.param.File != nil }
func (f flow) isKeyed() bool  { return len(f.keys) > 0 }

func (f flow) isToken() bool { return spell.Same(f.field, "token") }

// isWhole reports an object or a parameter that has not been turned into text.
func (f flow) isWhole() bool { return (f.isObject() || f.isParam()) && !f.embedded }

// isTyped reports a whole that says more than its declared type would: an object, or a parameter that has lost keys.
func (f flow) isTyped() bool {
	return f.isWhole() && (f.isObject() || f.omitted != nil || f.form != "")
}

func (f flow) doubt() int {
	if f.guess {
		return 1
	}
	return 0
}

func (f flow) same(g flow) bool {
	if f.field != g.field || f.object != g.object || f.param != g.param || f.to != g.to {
		return false
	}
	if f.form != g.form || f.embedded != g.embedded || f.guess != g.guess {
		return false
	}
	return slices.Equal(f.keys, g.keys) && slices.Equal(f.path, g.path) && slices.Equal(f.omitted, g.omitted) && slices.Equal(f.masks, g.masks)
}

// distinct drops the flows that repeat another.
func distinct(flows []flow) []flow {
	if len(flows) < 2 {
		return flows
	}
	if len(flows) > mostFlows {
		// The members of parameters are by far the most, and the least likely to be a field.
		flows = where(flows, func(f flow) bool { return len(f.path) == 0 })
		flows = each(flows, func(f *flow) {
			if i := slices.IndexFunc(f.keys, key.isGuarded); i >= 0 {
				f.keys = f.keys[i : i+1]
			} else {
				f.keys = nil
			}
			f.omitted, f.embedded = nil, false
		})
	}
	var kept []flow
	for _, f := range flows {
		if !slices.ContainsFunc(kept, f.same) {
			kept = append(kept, f)
		}
	}
	return slices.Clip(kept)
}

// each returns edited copies of flows, which may be shared.
func each(flows []flow, edit func(*flow)) []flow {
	flows = slices.Clone(flows)
	for i := range flows {
		edit(&flows[i])
	}
	return flows
}

// where returns the flows that pass a test.
func where(flows []flow, test func(flow) bool) (kept []flow) {
	for _, f := range flows {
		if test(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// under puts flows in a record or a list.
func under(name string, flows []flow) []flow {
	if name == "" {
		return flows // a spread
	}
	return inside(key{name: name}, flows)
}

func inside(k key, flows []flow) []flow {
	return each(flows, func(f *flow) { f.keys = append([]key{k}, f.keys[:min(len(f.keys), longestPath)]...) })
}

// blended is what comes out of a function that may do anything with its arguments.
// A field that goes in is taken to come out. An object that goes in is not taken to
// be printed, since most functions pick something from it.
func blended(flows []flow) []flow {
	return flattened(where(flows, func(f flow) bool {
		isUnprinted := f.isObject() && f.form == "" && f.field == ""
		return !isUnprinted && !isRaw(f) && !slices.ContainsFunc(f.keys, key.isGuarded)
	}))
}

// isGuarded reports a key that does not show in every form.
func (k key) isGuarded() bool { return k.kind != open || k.owner.File != nil }

// flattened makes flows part of a text, from which no key selects.
func flattened(flows []flow) []flow {
	return each(flows, func(f *flow) { f.keys, f.embedded = nil, true })
}

// without takes a key out of a record or an object. An object loses it at any depth.
func without(name string, flows []flow) []flow {
	flows = where(flows, func(f flow) bool { return !f.isKeyed() || !spell.Same(f.keys[0].name, name) })
	return each(flows, func(f *flow) {
		if f.isWhole() && !f.isKeyed() && !slices.Contains(f.omitted, name) {
			f.omitted = append(slices.Clip(f.omitted), name)
		}
	})
}

// through adds a step to the trace of each flow.
func through(s step, flows []flow) []flow {
	return each(flows, func(f *flow) { f.steps = joined([]step{s}, f.steps) })
}

// joined is one trace after another. A long one keeps its start, and where the field is named.
func joined(first, second []step) []step {
	steps := slices.Concat(first, second)
	if len(steps) > longestTrace {
		steps = append(steps[:longestTrace-1], steps[len(steps)-1])
	}
	return steps
}
