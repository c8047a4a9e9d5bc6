package data

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A sink is a call that may read or write data.
type sink struct {
	file *link.File
	call *summary.Call
	// callees are the names that the linker binds it to, but for the project's own.
	callees [][]string
	// rows are those that may fit. Where a callee is unknown, only evaluation can tell.
	rows []*row
	// model is set for a method of a model or a repository.
	model *model
}

func (s sink) method() string { return s.file.Name(s.call.Callee) }

func (s sink) frame() flow.Frame { return flow.Frame{File: s.file, Scope: s.call.Scope} }

func (s sink) site() fact.Site { return s.file.Site(s.call.Span, s.call.Scope) }

func (s sink) declaration() (link.ID, string) { return s.file.Declaration(s.call.Scope, s.call.Start) }

func isUnknown(callee []string) bool { return len(callee) == 0 || callee[0] == link.Opaque }

// sinksIn finds those of a file, by binding alone.
func sinksIn(l *link.Linker, file *link.File) (sinks []sink) {
	if file.IsMinified() {
		return nil
	}
	for i := range file.Calls {
		if s, isSink := sinkAt(l, link.Ref{File: file, Index: i}); isSink {
			sinks = append(sinks, s)
		}
	}
	for _, call := range bareCalls(file) {
		if s, isSink := bindSink(l, sink{file: file, call: call}, l.Bind(file, call.Scope, call.Callee)); isSink {
			sinks = append(sinks, s)
		}
	}
	return sinks
}

func sinkAt(l *link.Linker, call link.Ref) (sink, bool) {
	s := sink{file: call.File, call: call.Call()}
	// A function that is called by another name, as knex often is, is known only once bound.
	if s.call.Callee.Kind == summary.Member && rowsOf(s.call.Callee.Text) == nil {
		return s, false
	}
	return bindSink(l, s, l.Callees(call))
}

func bindSink(l *link.Linker, s sink, callees []link.Entity) (sink, bool) {
	if verbOf(s.method()) != neither && !slices.ContainsFunc(callees, hasOwnCode) {
		s.model = models{l}.ofReceiver(s.file, s.call)
	}
	for _, callee := range callees {
		// A library's client can satisfy one of the project's protocols without saying so.
		if callee.Kind == link.Function && rowsOf(s.method()) != nil && isOfProtocol(callee.Ref) {
			callee = link.Entity{Kind: link.Library, Name: []string{s.method()}}
		}
		if callee.Kind != link.Library && callee.Kind != link.Unknown || len(callee.Name) == 0 {
			continue
		}
		s.callees = append(s.callees, callee.Name)
		for _, r := range rowsOf(callee.Name[len(callee.Name)-1]) {
			isCall := r.kind != nameKind && r.kind != modelKind && r.isIn(s.file.Language) && len(s.call.Args) >= r.args
			if isCall && (isUnknown(callee.Name) || r.isFor(callee.Name)) && !slices.Contains(s.rows, r) {
				s.rows = append(s.rows, r)
			}
		}
	}
	return s, s.model != nil || s.rows != nil
}

func isOfProtocol(method link.Ref) bool {
	bases := method.File.Scopes[method.Scope().Parent].Bases
	return slices.Contains(bases, "Protocol") || slices.Contains(bases, "typing.Protocol")
}

// hasOwnCode tells a method that the project implements from one that it only
// declares, for a framework to derive a query from.
func hasOwnCode(callee link.Entity) bool {
	if callee.Kind != link.Function {
		return false
	}
	owner := callee.File.Scopes[callee.Scope().Parent]
	isDerived := callee.File.Family == catalog.JVM && slices.ContainsFunc(owner.Bases, isRepositoryName)
	return !isDerived
}

func isRepositoryName(name string) bool { return strings.HasSuffix(name, "Repository") }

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
