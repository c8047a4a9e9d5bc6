package logs

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// keyed is what a value holds, given that it is written under a key. The key
// alone makes it the field, unless the value shows that it is something else.
func (r *reader) keyed(key string, v summary.Value, u use) []flow {
	held := r.flows(v, u)
	return append(slices.Clip(held), r.labelled(r.fieldsNamed(key), v, held)...)
}

// labelled returns those of the fields that a value is taken to be because of
// its label, and that it is not already known to hold.
func (r *reader) labelled(fields []flow, v summary.Value, held []flow) []flow {
	if len(fields) == 0 || !r.isOpaque(v, wrapperDepth) {
		return nil
	}
	fields = slices.DeleteFunc(slices.Clone(fields), func(f flow) bool {
		// A name such as ssn_source has the field in it, and was seen not to be it.
		return slices.ContainsFunc(held, func(h flow) bool { return h.field == f.field }) || strings.Contains(spell.Fold(r.Name(v)), spell.Fold(f.field))
	})
	return r.masked(fields, v)
}

// isOpaque reports whether a value could be anything: it is not a constant, a
// test or something whose name says that it is derived.
func (r *reader) isOpaque(v summary.Value, depth int) bool {
	opaque := func(v summary.Value) bool { return depth == 0 || r.isOpaque(v, depth-1) }
	switch v.Kind {
	case summary.Literal, summary.Constant:
		return false
	case summary.Concat, summary.OneOf, summary.Fallback, summary.Record, summary.List:
		return slices.ContainsFunc(v.Parts, opaque)
	case summary.Result:
		name := r.Name(r.Calls[v.Ref].Callee)
		return spell.Fold(name) != "getid" && spell.Fold(name) != "id" && !isInquiry(name) || hasWord(" find lookup query ", name)
	case summary.Local:
		return !isDerived(r.Name(v)) && !isBoolean(r.Defs[v.Ref].Type) && (r.Defs[v.Ref].Kind == summary.Param || opaque(r.Defs[v.Ref].Value))
	case summary.Unknown:
		return !isTest(v) && (len(v.Parts) == 0 || opaque(v.Parts[len(v.Parts)-1]))
	}
	_, constant := r.literal(v)
	return !constant && !isDerived(r.Name(v)) && (v.Kind != summary.Member || spell.Fold(v.Text) != "id")
}

func isBoolean(declared string) bool { return spell.Among(" bool boolean ", spell.Fold(declared)) }
