package data

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// implicitSinks are those that are not written as calls. Each is given a call that says the same.
func implicitSinks(l *link.Linker, file *link.File) (sinks []sink) {
	for _, call := range slices.Concat(bareCalls(file), querySources(file)) {
		sinks = append(sinks, bindSink(l, sink{file: file, call: call}, l.Bind(file, call.Scope, call.Callee)))
	}
	for _, def := range file.Defs {
		if def.Kind == summary.Field && def.Name == "CommandText" { // ADO.NET's
			sinks = append(sinks, bindSink(l, implied(file, "execute", def.Scope, def.Span, def.Value), []link.Entity{{Kind: link.Library, Name: []string{"execute"}}}))
		}
	}
	return slices.DeleteFunc(append(sinks, trackedChanges(l, file)...), func(s sink) bool { return !s.mayNameAsset() })
}

func implied(file *link.File, method string, scope int, span summary.Span, args ...summary.Value) sink {
	return sink{file: file, call: &summary.Call{Callee: summary.Value{Kind: summary.Symbol, Text: method}, Args: args, Scope: scope, Span: span}}
}

// trackedChanges returns a write for each attribute that is set on an object which an ORM
// has loaded, in a function that commits: the ORM saves the object unasked.
func trackedChanges(l *link.Linker, file *link.File) (sinks []sink) {
	commits := committingFunctions(file)
	if len(commits) == 0 {
		return nil
	}
	change := func(object summary.Value, scope int, span summary.Span) {
		if object.Kind != summary.Local || !commits[file.OutermostFunction(scope)] {
			return
		}
		if m := (models{l}).loadedInto(file, file.Defs[object.Ref]); m != nil {
			s := implied(file, "update", scope, span)
			s.model = m
			sinks = append(sinks, s)
		}
	}
	for _, def := range file.Defs {
		if def.Kind == summary.Field {
			change(def.Target, def.Scope, def.Span)
		}
	}
	for _, call := range file.Calls {
		if _, isSetter := link.Setter(call.Callee.Text); isSetter {
			change(call.Callee.Owner(), call.Scope, call.Span)
		}
	}
	return sinks
}

// committingFunctions are those that end a unit of work, by a call or by an annotation.
func committingFunctions(file *link.File) map[int]bool {
	found := map[int]bool{}
	for _, call := range file.Calls {
		if call.Callee.Kind == summary.Member && spell.Among(" commit flush SaveChanges SaveChangesAsync ", call.Callee.Text) {
			found[file.OutermostFunction(call.Scope)] = true
		}
	}
	for i, scope := range file.Scopes {
		for _, annotation := range scope.Annotations {
			_, isReadOnly := flow.Argument(file.Calls[annotation].Args, "readOnly")
			if file.Name(file.Calls[annotation].Callee) == "Transactional" && !isReadOnly {
				found[i] = true
			}
		}
	}
	return found
}

// querySources returns, for C#, a read of each set that a query draws on: from v in db.Visits.
func querySources(file *link.File) (calls []*summary.Call) {
	if file.Family != catalog.CSharp {
		return nil
	}
	member := func(of summary.Value, name string) summary.Value {
		return summary.Value{Kind: summary.Member, Text: name, Parts: []summary.Value{of}}
	}
	for words := file.Words(); len(words) >= 5; words = words[1:] {
		if !spell.Among(" from join ", words[0].Text) || words[2].Text != "in" {
			continue
		}
		scope, context := file.ScopeAt(int(words[3].Start)), summary.Value{Kind: summary.Symbol, Text: words[3].Text}
		for i, def := range file.Defs {
			if def.Name == context.Text && def.Kind != summary.Field && file.Encloses(def.Scope, scope) {
				context = summary.Value{Kind: summary.Local, Ref: i}
			}
		}
		calls = append(calls, &summary.Call{Callee: member(member(context, words[4].Text), "Select"), Scope: scope, Span: words[4].Span()})
	}
	return calls
}

// bareCalls returns, for Ruby, a call for each member that may be a method of a model
// written without parentheses, as in Visit.delete_all.
func bareCalls(file *link.File) (calls []*summary.Call) {
	if file.Family != catalog.Ruby {
		return nil
	}
	var visit func(v summary.Value, scope int, span summary.Span)
	visit = func(v summary.Value, scope int, span summary.Span) {
		if v.Kind == summary.Member && verbOf(v.Text) != neither {
			calls = append(calls, &summary.Call{Callee: v, Scope: scope, Span: startOfChain(file, v, span)})
		}
		for _, part := range v.Parts {
			visit(part, scope, span)
		}
	}
	for _, statement := range file.Statements {
		visit(statement.Value, statement.Scope, statement.Span)
	}
	for _, def := range file.Defs {
		visit(def.Value, def.Scope, def.Span)
	}
	for _, call := range file.Calls {
		visit(summary.Value{Parts: slices.Concat(call.Callee.Parts, call.Args)}, call.Scope, call.Span)
	}
	for i, scope := range file.Scopes {
		visit(summary.Value{Parts: scope.Returns}, i, scope.Span)
	}
	return calls
}

// startOfChain narrows the span of a statement to the lines of one chain of members.
func startOfChain(file *link.File, member summary.Value, span summary.Span) summary.Span {
	span.Line, span.EndLine = int(member.Line), int(member.Line)
	if root := member.Root(); root.Kind == summary.Result {
		span.Line = file.Calls[root.Ref].Line
	} else if root.Line > 0 {
		span.Line = int(root.Line)
	}
	return span
}
