package data

import (
	"go/token"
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
	// isOfInterface marks a method of one of the project's interfaces that a library's client may satisfy.
	isOfInterface bool
}

func (s sink) method() string { return s.file.Name(s.call.Callee) }

func (s sink) frame() flow.Frame { return flow.Frame{File: s.file, Scope: s.call.Scope} }

func (s sink) site() fact.Site { return s.file.Site(s.call.Span, s.call.Scope) }

func (s sink) declaration() (link.ID, string) { return s.file.Declaration(s.call.Scope, s.call.Start) }

// context is what the class around a call adds to its name. A block in the body of a Ruby
// class speaks the language of its base, and an annotation that of the class's own.
func (s sink) context() (names []string) {
	class := s.file.Scopes[s.file.TypeAround(s.call.Scope)]
	switch {
	case s.file.Family == catalog.Ruby && s.call.Callee.Kind == summary.Symbol:
		return class.Bases
	case s.file.Family == catalog.JVM && s.call.Form == summary.Annotation:
		for _, i := range class.Annotations {
			names = append(names, s.file.Name(s.file.Calls[i].Callee))
		}
	}
	return names
}

func isUnknown(callee []string) bool { return len(callee) == 0 || callee[0] == link.Opaque }

// sinksIn finds those of a file, by binding alone.
func sinksIn(l *link.Linker, file *link.File) (sinks []sink) {
	if file.IsMinified() {
		return nil
	}
	for i := range file.Calls {
		if s := sinkAt(l, link.Ref{File: file, Index: i}); s.mayNameAsset() {
			sinks = append(sinks, s)
		}
	}
	return append(sinks, implicitSinks(l, file)...)
}

// mayNameAsset is false for a call that can only matter for the values that it is given.
func (s sink) mayNameAsset() bool {
	return s.model != nil || slices.ContainsFunc(s.rows, func(r *row) bool { return r.kind != bindKind })
}

func sinkAt(l *link.Linker, call link.Ref) sink {
	s := sink{file: call.File, call: call.Call()}
	// A function that is called by another name, as knex often is, is known only once bound.
	if s.call.Callee.Kind == summary.Member && rowsOf(s.call.Callee.Text) == nil {
		return s
	}
	return bindSink(l, s, l.Callees(call))
}

func bindSink(l *link.Linker, s sink, callees []link.Entity) sink {
	if verbOf(s.method()) != neither && !slices.ContainsFunc(callees, hasOwnCode) {
		s.model = models{l}.ofReceiver(s.file, s.call)
	}
	for _, callee := range callees {
		if callee.Kind == link.Function && rowsOf(s.method()) != nil && isStructural(l, s, callee.Ref) {
			callee, s.isOfInterface = link.Entity{Kind: link.Unknown, Name: []string{link.Opaque, s.method()}}, true
		}
		isForeign := callee.Kind == link.Library || callee.Kind == link.Unknown
		if !isForeign || len(callee.Name) == 0 {
			continue
		}
		callee.Name = slices.Concat(s.context(), callee.Name)
		s.callees = append(s.callees, callee.Name)
		for _, r := range rowsOf(callee.Name[len(callee.Name)-1]) {
			isCall := r.kind != nameKind && r.kind != modelKind && r.accepts(s.file, s.call)
			mayFit := isCall && (isUnknown(callee.Name) || r.loose || r.isFor(s.file, callee.Name))
			if mayFit && !slices.Contains(s.rows, r) {
				s.rows = append(s.rows, r)
			}
		}
	}
	return s
}

// isStructural reports a method of an interface that a library's client can satisfy
// without saying so: one of Go or TypeScript, or a protocol of Python.
func isStructural(l *link.Linker, s sink, method link.Ref) bool {
	f, scope := method.File, method.Scope()
	owner := f.Scopes[scope.Parent]
	switch f.Family {
	case catalog.Go:
		// A name such as Get says nothing of a library, where the project has such a method itself.
		takesSQL := slices.ContainsFunc(rowsOf(s.method()), func(r *row) bool { return r.kind == sqlKind && r.libraries == nil })
		return owner.Kind == summary.TypeScope && token.IsExported(scope.Name) && (takesSQL || len(l.Implementing(l.Reader, link.VirtualSlot(method))) == 0)
	case catalog.JavaScript:
		l.Enter(method)
		isInside := func(call summary.Call) bool { return f.Encloses(method.Index, call.Scope) }
		isEmpty := owner.Kind == summary.TypeScope && len(scope.Returns) == 0 && !slices.ContainsFunc(f.Calls, isInside)
		isConstructed := slices.ContainsFunc(l.Bind(s.file, s.call.Scope, s.call.Callee.Owner()), func(e link.Entity) bool { return !e.Declared })
		return isEmpty && !isConstructed && len(l.Implementing(l.Reader, link.VirtualSlot(method))) == 0
	}
	return link.IsOfProtocol(method)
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

func isRepositoryName(name string) bool {
	return strings.HasSuffix(name, "Repository") || strings.HasSuffix(name, "RepositoryBase") || name == "BaseMapper"
}
