package taint

import (
	"iter"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A layout says where things are in a file. It holds for any set of fields.
type layout struct {
	// bodies holds what is written in each scope, without the scopes inside it.
	bodies []body
	// edits holds those of each variable, by its definition and in order.
	edits map[int][]edit
	// catches holds the handler whose exception a variable holds.
	catches map[int]*summary.Catch
	// outer holds the call that is made on each call's result, in a chain.
	outer map[int]int
	// literals holds the constructions that name each field.
	literals map[string][]int
}

type body struct {
	// calls include the scope's own annotations.
	calls, defs, statements, scopes []int
}

// An edit puts something into a variable, or takes something out: an assignment
// to one of its keys, or a call that may change it.
type edit struct {
	summary.Span
	scope int
	kind  editKind
	index int
}

type editKind uint8

const (
	stores       editKind = iota // index is an assignment to a key
	updates                      // index is a call of a method
	addsToMember                 // index is a call such as request.Header.Set(key, value)
	fills                        // index is the variable, which is handed to a call that may set any field
)

// startsEmpty reports a variable of Go that is declared as a struct, or set to a
// literal of one. It has only the fields that it is given.
func startsEmpty(code *summary.Code, def *summary.Def) bool {
	if code.Language != "Go" || def.Kind != summary.Var {
		return false
	}
	isLiteral := def.Value.Kind == summary.Result && code.Calls[def.Value.Ref].Form == summary.Construct
	return def.Value.IsBlank() && def.Type != "" || isLiteral
}

var layouts = index.Derivation[*layout]{Compute: func(file *index.File) *layout {
	l := &layout{
		bodies: make([]body, len(file.Scopes)), edits: map[int][]edit{},
		catches: map[int]*summary.Catch{}, outer: map[int]int{}, literals: map[string][]int{},
	}
	l.addBodies(&file.Code)
	l.addStores(&file.Code)
	l.addCalls(&file.Code)
	for _, edits := range l.edits {
		slices.SortStableFunc(edits, func(a, b edit) int { return a.End - b.End })
	}
	for i, catch := range file.Catches {
		l.catches[catch.Def] = &file.Catches[i]
	}
	return l
}}

func (l *layout) addBodies(code *summary.Code) {
	annotated := map[int]int{}
	for i, scope := range code.Scopes[1:] {
		l.bodies[scope.Parent].scopes = append(l.bodies[scope.Parent].scopes, i+1)
		for _, call := range scope.Annotations {
			annotated[call] = i + 1
		}
	}
	for i := range code.Calls {
		scope, ok := annotated[i]
		if !ok {
			scope = code.Calls[i].Scope
		}
		l.bodies[scope].calls = append(l.bodies[scope].calls, i)
	}
	for i := range code.Defs {
		b := &l.bodies[code.Defs[i].Scope]
		b.defs = append(b.defs, i)
	}
	for i := range code.Statements {
		b := &l.bodies[code.Statements[i].Scope]
		b.statements = append(b.statements, i)
	}
}

func (l *layout) addStores(code *summary.Code) {
	for i := range code.Defs {
		if def := &code.Defs[i]; def.Kind == summary.Field {
			l.addEdit(def.Target.Root(), edit{Span: def.Span, scope: def.Scope, index: i})
		}
	}
}

func (l *layout) addCalls(code *summary.Code) {
	roots := make([]summary.Value, len(code.Calls)) // what each chain starts from
	for i := range code.Calls {
		call := &code.Calls[i]
		e := edit{Span: call.Span, scope: call.Scope, index: i, kind: updates}
		for _, arg := range append(slices.Clip(call.Args), call.Callee.Owner()) {
			if arg.Key != "" && call.Form == summary.Construct {
				l.literals[arg.Key] = append(l.literals[arg.Key], i)
			}
			if arg.Kind == summary.Local && startsEmpty(code, &code.Defs[arg.Ref]) && mayFill(code, call) {
				l.addEdit(arg, edit{Span: call.Span, scope: call.Scope, index: arg.Ref, kind: fills})
			}
		}
		if len(call.Args) > 0 && editsArgument(code, call) {
			l.addEdit(call.Args[0], e)
			continue
		}
		if call.Callee.Kind != summary.Member {
			continue
		}
		for _, buffer := range encodedInto(code, call) {
			l.addEdit(buffer, e)
		}
		if roots[i] = call.Callee.Owner(); roots[i].Kind == summary.Result {
			l.outer[roots[i].Ref] = i
			roots[i] = roots[roots[i].Ref]
		}
		if roots[i].Kind == summary.Member && isAddition(call.Callee.Text) && len(call.Args) > 0 {
			e.kind, roots[i] = addsToMember, roots[i].Root()
		}
		l.addEdit(roots[i], e)
	}
}

// addEdit edits each definition that may reach a use of a variable.
func (l *layout) addEdit(variable summary.Value, e edit) {
	if variable.Kind == summary.Local {
		l.edits[variable.Ref] = append(l.edits[variable.Ref], e)
	}
	if variable.Kind == summary.OneOf && variable.Text != "" {
		for _, part := range variable.Parts {
			l.addEdit(part, e)
		}
	}
}

// mayFill is false for a call that only prints, or collects, what it is given.
func mayFill(code *summary.Code, call *summary.Call) bool {
	name := code.Name(call.Callee)
	isLogMethod := catalog.LogMethodNamed(spell.Fold(name)) != catalog.NotLogging
	return call.Form == summary.Invoke && !isLogMethod && name != "len" && formOf("", name) == ""
}

// editsArgument reports a call that changes its first argument, as delete(m, key)
// and Fprint(&b, v) do.
func editsArgument(code *summary.Code, call *summary.Call) bool {
	if len(call.Args) < 2 {
		return false
	}
	return call.Callee.Kind == summary.Symbol && call.Callee.Text == "delete" || printsToStream(code, call) || copiesInto(code, call)
}

// copiesInto reports a call that gives its first argument the entries of the others.
func copiesInto(code *summary.Code, call *summary.Call) bool {
	return spell.Among(" assign Copy ", call.Callee.Text) && spell.Among(" Object.assign maps.Copy ", code.Dotted(call.Callee))
}

// encodedInto returns the buffer of NewEncoder(&buffer).Encode(v).
func encodedInto(code *summary.Code, call *summary.Call) []summary.Value {
	encoder := call.Callee.Owner()
	if encoder.Kind == summary.Local {
		encoder = code.Defs[encoder.Ref].Value
	}
	if call.Callee.Text != "Encode" || encoder.Kind != summary.Result || code.Calls[encoder.Ref].Callee.Text != "NewEncoder" {
		return nil
	}
	return code.Calls[encoder.Ref].Args
}

func printsToStream(code *summary.Code, call *summary.Call) bool {
	if call.Form == summary.Macro {
		return spell.Among(" write writeln ", call.Callee.Text)
	}
	return call.Callee.Owner().Kind != summary.Result && catalog.IsStreamPrint(code.Dotted(call.Callee))
}

// within yields the body of a scope, and those of all the scopes inside it.
func (l *layout) within(scope int) iter.Seq2[int, *body] {
	return func(yield func(int, *body) bool) {
		for queue := []int{scope}; len(queue) > 0; queue = queue[1:] {
			if !yield(queue[0], &l.bodies[queue[0]]) {
				return
			}
			queue = append(queue, l.bodies[queue[0]].scopes...)
		}
	}
}

// visit calls a function with each expression that is written in a scope's own body.
func (r *frame) visit(scope int, see func(summary.Value)) {
	var walk func(values ...summary.Value)
	walk = func(values ...summary.Value) {
		for _, v := range values {
			if v.Kind != summary.Result { // each call is visited once, below
				see(v)
				walk(v.Parts...)
			}
		}
	}
	b := &r.bodies[scope]
	for _, i := range b.calls {
		see(summary.Value{Kind: summary.Result, Ref: i})
		walk(r.Calls[i].Callee.Parts...)
		walk(r.Calls[i].Args...)
	}
	for _, i := range b.defs {
		walk(r.Defs[i].Value)
	}
	for _, i := range b.statements {
		walk(r.Statements[i].Value)
	}
	walk(r.Scopes[scope].Returns...)
}
