package taint

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// keyed is what a value holds, given that it is written under a key. The key
// alone makes it the field, unless the value shows that it is something else.
func (r *frame) keyed(name string, v summary.Value, u use) []flow {
	held := r.flows(v, u)
	return append(slices.Clip(held), r.labelled(r.fieldsNamed(name), v, held)...)
}

// labelled returns those of the fields that a value is taken to be because of
// its label, and that it is not already known to hold.
func (r *frame) labelled(fields []flow, v summary.Value, held []flow) []flow {
	if len(fields) == 0 || !r.isOpaque(v, deepestValue) {
		return nil
	}
	if isOtherToken(r.origin(v)) || r.isNumber(v) || v.Kind == summary.Result && r.scans(&r.Calls[v.Ref]) {
		fields = where(fields, func(f flow) bool { return !f.isToken() })
	}
	fields = where(fields, func(f flow) bool {
		isHeld := slices.ContainsFunc(held, func(h flow) bool { return h.field == f.field && !h.guess })
		// A name such as ssn_source has the field in it, and was seen not to be it.
		return !isHeld && !strings.Contains(spell.Fold(r.Name(v)), spell.Fold(f.field))
	})
	if i := slices.IndexFunc(held, func(f flow) bool { return f.isObject() && !f.embedded }); i >= 0 {
		fields = each(fields, func(f *flow) { f.object = held[i].object })
	} else if bound := r.linker.Bind(r.File, r.now.scope, v); len(bound) == 1 && bound[0].Kind == link.Library {
		fields = typed(fields, bound)
	}
	return r.masked(fields, v)
}

// scans reports a call that takes the next piece of syntax from a lexer, as decoder.Token() does.
func (r *frame) scans(call *summary.Call) bool {
	const lexers = " lexer scanner tokenizer tokeniser parser decoder "
	owner := call.Callee.Owner()
	return len(call.Args) == 0 && !owner.IsBlank() && slices.ContainsFunc(r.linker.Bind(r.File, call.Scope, owner), func(e link.Entity) bool {
		if e.Kind == link.Instance {
			return spell.Among(lexers, lastWord(e.Scope().Name))
		}
		return spell.Among(lexers, lastWord(spell.Last(e.Name)))
	})
}

// deepestValue is how far isOpaque looks into an expression before it gives the benefit of the doubt.
const deepestValue = 5

// isOpaque reports whether a value could be anything: it is not a constant, a
// test, an error or something that is derived.
func (r *frame) isOpaque(v summary.Value, depth int) bool {
	opaque := func(v summary.Value) bool { return depth == 0 || r.isOpaque(v, depth-1) }
	switch v.Kind {
	case summary.Literal, summary.Constant, summary.Function:
		return false
	case summary.Concat, summary.OneOf, summary.Fallback, summary.Record, summary.List:
		return slices.ContainsFunc(v.Parts, opaque)
	case summary.Result:
		name := r.Name(r.Calls[v.Ref].Callee)
		return !spell.Among(" id getid ", spell.Fold(name)) && !isTest(name)
	case summary.Local:
		def := &r.Defs[v.Ref]
		return !r.holdsStatus(v.Ref) && (def.Kind == summary.Param || opaque(def.Value))
	case summary.Unknown:
		return !isComparison(v) && (len(v.Parts) == 0 || opaque(v.Parts[len(v.Parts)-1]))
	}
	_, isConstant := r.literal(v)
	return !isConstant && !isDerived(r.Name(v))
}

// holdsStatus reports a variable that holds a flag or an error, by its type or by where it is declared.
func (r *frame) holdsStatus(index int) bool {
	def := &r.Defs[index]
	// Go's second result, and the position in a loop, have neither a type nor a value.
	isSecondResult := r.Family == catalog.Go && def.Kind == summary.Var && def.Type == "" && def.Value.IsBlank()
	return isSecondResult || isBoolean(def.Type) || isErrorName(def.Type) || r.catches[index] != nil
}
