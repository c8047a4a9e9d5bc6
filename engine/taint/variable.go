package taint

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// variable returns what a variable holds now. Each of its states, the first and
// one after each edit, is worked out once.
func (r *frame) variable(index int) []flow {
	def := &r.Defs[index]
	if r.states[index] == nil {
		r.states[index] = [][]flow{nil} // what it holds to whatever it is made from
		r.states[index][0] = r.at(def.Scope, def.Start, func() []flow { return r.initial(index) })
	}
	edits := r.edits[index]
	if def.Kind == summary.Global && r.File != r.judged {
		edits = nil // the top level of another file is not read
	}
	done := sort.Search(len(edits), func(i int) bool { return edits[i].End > r.now.offset })
	for next := len(r.states[index]); next <= done; next = len(r.states[index]) {
		held, e := r.states[index][next-1], edits[next-1]
		r.states[index] = append(r.states[index], held)
		r.states[index][next] = r.at(e.scope, e.Start, func() []flow { return r.edited(slices.Clip(held), e) })
	}
	return slices.Clip(r.states[index][done])
}

// initial returns what a definition holds: by its value, its type, or the field that it is named as.
func (r *frame) initial(index int) []flow {
	def := &r.Defs[index]
	if catch := r.catches[index]; catch != nil {
		return r.caught(catch)
	}
	if call, ok := r.failedCall(index); ok {
		return r.assigned(def, r.errorsOf(call))
	}
	if isBoolean(def.Type) {
		return nil
	}
	named := append(r.fieldsNamed(def.Name), r.boundTo(def)...)
	if r.isNumber(summary.Value{Kind: summary.Local, Ref: index}) {
		named = where(named, func(f flow) bool { return !f.isToken() })
	}
	declared := r.linker.OfType(r.File, def.Scope, def.Type, def.TypeArgs)
	if def.Kind == summary.Param {
		held := slices.Concat(typed(named, declared), r.handed(index), r.inUnnamedType(def))
		return slices.Concat(held, r.rawOf(index, held), []flow{{param: r.ref(index)}})
	}
	if len(named) > 0 && isSample(def.Value) {
		return named
	}
	held := r.assigned(def, r.rest(index, r.flows(def.Value, stored)))
	held = append(held, r.received(def)...)
	if !slices.ContainsFunc(held, flow.isTyped) && !r.isSpelledOut(def.Value) {
		held = append(held, objectsOf(declared)...)
	}
	if startsEmpty(&r.Code, def) {
		held = where(held, func(f flow) bool { return !f.isObject() || f.isKeyed() })
	}
	labelled := r.labelled(named, def.Value, held)
	if !slices.ContainsFunc(labelled, flow.isObject) && len(labelled) > 0 {
		labelled = typed(labelled, r.linker.Held(link.Entity{Kind: link.Variable, Ref: r.ref(index)}))
	}
	return slices.Concat(held, labelled, r.rawOf(index, held))
}

// received returns the object that a loop takes from a channel, which reads as the key of a collection.
func (r *frame) received(def *summary.Def) []flow {
	v := def.Value
	if r.Family != catalog.Go || v.Kind != summary.Index || len(v.Parts) < 2 || v.Parts[1].Text != summary.KeyOperand || v.Parts[0].Kind != summary.Local {
		return nil
	}
	if channel := &r.Defs[v.Parts[0].Ref]; r.File == r.judged && bytes.Contains(r.source()[channel.Start:min(channel.End, len(r.source()))], []byte("chan ")) {
		return r.variable(v.Parts[0].Ref)
	}
	return nil
}

// isNumber reports a variable that is declared as a number, or is an item of numbers.
func (r *frame) isNumber(v summary.Value) bool {
	if v.Kind != summary.Local {
		return false
	}
	def := &r.Defs[v.Ref]
	if def.Type == "" && def.Value.Kind == summary.Index && len(def.Value.Parts) > 0 && def.Value.Parts[0].Kind == summary.Local {
		def = &r.Defs[def.Value.Parts[0].Ref]
	}
	return spell.Among(" int uint long short number float double usize u i f ", strings.ToLower(strings.TrimRight(def.Type, "0123456789")))
}

// boundTo returns the field that a request fills a parameter with, as @RequestParam("ssn") does.
func (r *frame) boundTo(def *summary.Def) (fields []flow) {
	for _, at := range def.Annotations {
		if call := &r.Calls[at]; def.Kind == summary.Param && len(call.Args) > 0 && hasWord(" param query header variable body form ", r.Name(call.Callee)) {
			name, _ := r.literal(call.Args[0])
			fields = append(fields, r.fieldsNamed(name)...)
		}
	}
	return fields
}

// handed returns what a closure's parameter gets from the value that it is
// applied to, as in ssns.forEach(s => ...), or from the project's function that calls it back.
func (r *frame) handed(param int) []flow {
	scope := r.Defs[param].Scope
	index, isClosure := r.CallTaking(scope)
	if !isClosure || r.File != r.judged && r.OutermostFunction(scope) == scope {
		return nil
	}
	call, params := &r.Calls[index], r.Scopes[scope].Params
	if held := r.at(call.Scope, call.Start, func() []flow { return r.calledBack(index, param) }); len(held) > 0 {
		return held
	}
	if call.Callee.Kind != summary.Member || len(call.Args) != 1 {
		return nil
	}
	if input := r.inputOf(call); input != nil {
		return under("input", input)
	}
	// JavaScript hands over a position too. Elsewhere two parameters are a key and a value.
	takesItem := len(params) == 1 || r.Family == catalog.JavaScript || strings.HasSuffix(call.Callee.Text, "with_index")
	if param != params[0] || !takesItem || spell.Among(" reduce catch ", call.Callee.Text) {
		return nil
	}
	held := r.at(call.Scope, call.Start, func() []flow { return r.receiver(call, stored) })
	if hasWord(" each map select filter ", call.Callee.Text) {
		return r.selected("", held)
	}
	return held
}

// rest leaves out of ...rest the keys that the same pattern takes before it.
func (r *frame) rest(index int, held []flow) []flow {
	if kind := r.Defs[index].Kind; kind != summary.Var && r.File != r.judged {
		return held
	}
	for i := index - 1; i >= 0 && r.Defs[i].Span == r.Defs[index].Span; i-- {
		if taken := r.Defs[i].Value; taken.Kind == summary.Member && !r.isSameRead(taken, r.Defs[index].Value) {
			held = without(taken.Text, held)
		}
	}
	return held
}

// isSameRead reports two members of one thing, as two names of a pattern are.
func (r *frame) isSameRead(a, b summary.Value) bool {
	return b.Kind == summary.Member && r.Dotted(a.Owner()) == r.Dotted(b.Owner())
}

// isSample reports a constant that looks like data, or an empty one that is
// about to be filled in, as opposed to a key or a row of asterisks.
func isSample(v summary.Value) bool {
	looksLikeData := strings.ContainsAny(v.Text, "0123456789") && !strings.ContainsAny(v.Text, `*\[`)
	return v.Kind == summary.Literal && (v.Text == "" || looksLikeData)
}

func (r *frame) assigned(def *summary.Def, flows []flow) []flow {
	return through(r.step(def.Span, def.Scope, "sets", def.Name), flows)
}
