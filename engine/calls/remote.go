package calls

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A project may have its own RPC: a factory is given an interface, and returns a
// proxy whose calls go to whichever node implements that interface.

// remote finds a call that is given one of the project's interfaces as a class literal or a type argument.
func (s *scanner) remote(ref link.Ref) []sink {
	call := ref.Call()
	isTyped := s.file.Family == catalog.JVM || s.file.Family == catalog.CSharp
	isGivenType := len(call.TypeArgs) == 1 || len(call.Args) == 1 && call.Args[0].Text == "class"
	if !isTyped || !isGivenType || call.Form != summary.Invoke || s.table.Knows(s.file.Name(call.Callee), catalog.Instance) {
		return nil
	}
	asked := s.AskedFor(ref)
	if len(asked) != 1 || asked[0].Kind != link.Instance {
		return nil
	}
	if node := s.Owner(s.file.Path); node != "" && node == s.Owner(asked[0].File.Path) {
		return nil
	}
	if !slices.ContainsFunc(s.Callees(ref), link.Entity.IsOurs) {
		return nil
	}
	return []sink{{Use: &flow.Use{Frame: flow.FrameOf(ref), Call: call, Callee: []string{s.file.Name(call.Callee)}}, kind: remote, ref: ref}}
}

// implementers takes the call to go to the nodes which implement its
// interface, if the caller runs no implementation itself.
func (e *evaluator) implementers(s sink) (found []finding) {
	asked := e.AskedFor(s.ref)
	if len(asked) != 1 || asked[0].Kind != link.Instance {
		return nil
	}
	t := asked[0].Ref
	e.Cite(t.File.Path)
	first := slices.IndexFunc(t.File.Scopes, func(m summary.Scope) bool { return m.Parent == t.Index && m.Kind == summary.FunctionScope })
	if first < 0 || len(t.File.Scopes[first].Returns) > 0 {
		return nil
	}
	for _, path := range e.Implementing(e.Reader, link.VirtualSlot(link.Ref{File: t.File, Index: first})) {
		server := e.Owner(path)
		if server == "" || e.graph.Runs(e.Reader, e.Node, path) {
			return nil
		}
		f := finding{Endpoint: fact.Endpoint{Client: fact.Socket, Grade: fact.Guessed, Host: strings.ToLower(server)}}.builtAt(s)
		if len(t.Scope().Annotations) > 0 && e.owns(f.Site) { // as one is that a framework makes proxies of
			f.Grade = fact.Resolved
		}
		f.Callee = &fact.Party{Path: path, Names: []string{server}}
		f.Trace = append(f.Trace, fact.Step{Site: fact.Site{Path: path, Line: 1}, Note: "implements " + t.Scope().Name})
		found = append(found, f)
	}
	return found
}
