package taint

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A value with no type of the project's may still show what it holds: if a function
// reads reply.json()["token"], then the body of reply has a token, wherever in the
// function it is printed. Such a flow is a guess.

// deepestRead is how many keys may lie between a raw value and the field that is read from it.
const deepestRead = 3

// A root is what a chain of reads starts from: a variable, or else a dotted name.
type root struct {
	def  int
	name string
}

func isRaw(f flow) bool { return f.guess && f.isKeyed() }

// rawOf returns the fields that are read from a variable, unless it is known what that holds.
func (r *frame) rawOf(index int, held []flow) []flow {
	def := &r.Defs[index]
	if def.Kind == summary.Field || def.Value.Kind == summary.Record || slices.ContainsFunc(held, flow.isObject) {
		return nil
	}
	return r.readFrom(root{def: index})
}

// readFrom returns the fields that the function around this moment reads from a root.
func (r *frame) readFrom(from root) []flow {
	function := r.OutermostFunction(r.now.scope)
	if function == 0 && r.File != r.judged {
		return nil
	}
	if r.raw[function] == nil {
		r.raw[function] = map[root][]flow{}
		defer func(now moment) { r.now = now }(r.now)
		r.findReads(function)
	}
	return r.raw[function][from]
}

// A reading finds all that one function reads.
type reading struct {
	*frame
	found map[root][]flow
	// decoded holds the text that each variable is filled from, as by Unmarshal(text, &v).
	decoded map[int]summary.Value
}

func (r *frame) findReads(function int) {
	reads := reading{r, r.raw[function], map[int]summary.Value{}}
	scopes := []int{0}
	if function > 0 {
		scopes = nil
		for scope, b := range r.within(function) {
			scopes = append(scopes, scope)
			for _, i := range b.calls {
				if call := &r.Calls[i]; len(call.Args) == 2 && call.Args[1].Kind == summary.Local && isDecoder(r.Name(call.Callee)) {
					reads.decoded[call.Args[1].Ref] = call.Args[0]
				}
			}
		}
	}
	for _, scope := range scopes {
		r.now.scope = scope
		r.visit(scope, reads.note)
	}
}

// note records an expression that reads a field.
func (r reading) note(v summary.Value) {
	if owner, k, ok := r.split(v); ok {
		r.noteKey(v, owner, k)
	}
	if v.Kind != summary.Result {
		return
	}
	// Laravel's $request->validate([...]) names the keys that it expects.
	if call := &r.Calls[v.Ref]; call.Callee.Text == "validate" && len(call.Args) == 1 {
		for _, rule := range call.Args[0].Parts {
			r.noteKey(v, call.Callee.Owner(), key{name: rule.Key})
		}
	}
}

func (r reading) noteKey(v, owner summary.Value, k key) {
	for _, f := range r.fieldsOf(owner, k.name) {
		f.keys, f.guess = []key{k}, true
		if v.Kind == summary.Result {
			f.steps = []step{r.step(r.Calls[v.Ref].Span, r.now.scope, "reads", k.name)}
		} else if line := int(max(v.Line, owner.Line)); line > 0 {
			f.steps = []step{r.step(summary.Span{Line: line, EndLine: line}, r.now.scope, "reads", k.name)}
		}
		r.record(owner, f, deepestValue)
	}
}

// split takes a read apart. Few objects print their attributes: all of JavaScript's, and those of argparse.
func (r reading) split(v summary.Value) (owner summary.Value, k key, ok bool) {
	attribute := closed
	if r.Family == catalog.JavaScript || r.origin(v.Owner()) == "parse_args" {
		attribute = open
	}
	switch v.Kind {
	case summary.Member:
		return v.Owner(), key{name: v.Text, kind: attribute}, true
	case summary.Index:
		if len(v.Parts) < 2 {
			break
		}
		if name, isText := r.literal(v.Parts[1]); isText {
			return v.Parts[0], key{name: name}, true
		}
		return v.Parts[0], key{name: anyItem}, true
	case summary.Result:
		call := &r.Calls[v.Ref]
		name, isGetter := link.Getter(call.Callee.Text)
		if len(call.Args) == 0 && (isGetter || isBody(name)) {
			return call.Callee.Owner(), key{name: name, kind: closed}, true
		}
		if len(call.Args) > 0 && isLookup(call.Callee.Text) {
			name, isText := r.literal(call.Args[0])
			return call.Callee.Owner(), key{name: name}, isText
		}
	}
	return owner, k, false
}

// record notes that a value holds a flow, and so does whatever that value is read from.
func (r reading) record(v summary.Value, f flow, budget int) {
	if budget == 0 || len(f.keys) > deepestRead {
		return
	}
	keep := func(at root) {
		if f.keys[len(f.keys)-1].kind == open && !slices.ContainsFunc(r.found[at], f.same) {
			r.found[at] = append(slices.Clip(r.found[at]), f)
		}
	}
	switch {
	case v.Kind == summary.Local:
		keep(root{def: v.Ref})
		if text, ok := r.decoded[v.Ref]; ok {
			r.record(text, asText(f), budget-1)
		}
		r.record(r.Defs[v.Ref].Value, f, budget-1)
	case v.Kind == summary.Symbol, v.Owner().Kind == summary.Self:
		keep(root{name: r.Dotted(v)})
	case v.Kind == summary.OneOf, v.Kind == summary.Fallback:
		for _, part := range v.Parts {
			r.record(part, f, budget-1)
		}
	case v.Kind == summary.Result && len(r.Calls[v.Ref].Args) > 0 && isDecoder(r.Name(r.Calls[v.Ref].Callee)):
		r.record(r.Calls[v.Ref].Args[0], asText(f), budget-1)
	default:
		if owner, k, ok := r.split(v); ok {
			r.record(owner, inside(k, []flow{f})[0], budget-1)
		}
	}
}

// asText is a flow in the text that its owner was decoded from, which shows every key.
func asText(f flow) flow {
	f.keys = []key{{name: f.keys[len(f.keys)-1].name}}
	return f
}
