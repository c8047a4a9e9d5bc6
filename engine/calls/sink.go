package calls

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/reach"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A sink is a call, annotation or assignment that points a client somewhere.
type sink struct {
	*flow.Use
	kind sinkKind
	// ref is the call, for one that has no row yet.
	ref link.Ref
	// guessed marks one that only a name of the project's choosing makes a client's.
	guessed bool
}

type sinkKind uint8

const (
	listed   sinkKind = iota // the catalog has its bound name
	stub                     // it is named like a generated client
	unbound                  // only evaluation can tell what it calls
	unlisted                 // it is named like a client's, and the catalog lacks it
	remote                   // it is given an interface that only other nodes may implement
	wrapper                  // it is the project's own, and named like a client's
)

func (f *Finder) findSinks(r *index.Reader, path string) (ids []link.ID) {
	for _, mark := range f.References(r, path).Marked {
		if mark.Note == "" {
			ids = append(ids, mark.ID)
		}
	}
	return ids
}

// connectsNote marks the function around a client's call, or around any request that is handed an address.
const connectsNote = "connects"

// markSinks marks the declarations of a file that have any, with no note, and then the lines that connect.
func markSinks(l *link.Linker, file *link.File) (marks []link.Mark) {
	var connecting []*summary.Call
	for _, s := range sinksIn(l, file) {
		id, _ := s.declaration()
		if marks = append(marks, link.Mark{ID: id}); s.kind == listed {
			connecting = append(connecting, s.Call)
		}
	}
	slices.SortFunc(marks, func(a, b link.Mark) int { return cmp.Compare(a.ID, b.ID) })
	for i := range file.Calls {
		if call := &file.Calls[i]; call.Form != summary.Annotation && slices.ContainsFunc(call.Args, isAddress) && guess.NamesRequest("", file.Name(call.Callee)) {
			connecting = append(connecting, call)
		}
	}
	for _, call := range connecting {
		id, _ := file.Declaration(call.Scope, call.Start)
		span := call.Span
		for scope := call.Scope; file.IsFunction(scope); scope = file.Scopes[scope].Parent {
			span = file.Scopes[scope].Span
		}
		marks = append(marks, link.Mark{ID: id, Note: connectsNote, Line: int32(span.Line), EndLine: int32(span.EndLine)})
	}
	return slices.Compact(marks)
}

func (f *Finder) findConnecting(r *index.Reader, path string) []link.Mark {
	return flow.Without(f.References(r, path).Marked, func(mark link.Mark) bool { return mark.Note != connectsNote })
}

// Unreached lists the lines of each declaration in a file that connects somewhere, and that no node runs.
func (f *Finder) Unreached(r *index.Reader, path string) (found []fact.Lines) {
	for _, mark := range f.connecting.Ask(r, path) {
		symbol := f.symbolOf(r, path, mark.ID)
		runs := func(node string) bool { return f.Mode(r, node, path, mark.ID, symbol) <= reach.Guess }
		if !slices.ContainsFunc(f.Reaching(r, path), runs) {
			found = append(found, fact.Lines{From: int(mark.Line), To: int(mark.EndLine)})
		}
	}
	return found
}

// library is the whole name that the sink is bound to, and the protocol that it speaks.
func (s sink) library() string { return strings.Join(s.Callee, ".") + " " + s.Scheme }

func (s sink) declaration() (link.ID, string) { return s.File.Declaration(s.Call.Scope, s.Call.Start) }

// A scanner finds the sinks of one file by binding alone.
type scanner struct {
	*link.Linker
	file  *link.File
	table *catalog.Table
	found []sink
}

func sinksIn(l *link.Linker, file *link.File) []sink {
	s := &scanner{Linker: l, file: file, table: l.Table(file)}
	for i := range file.Defs {
		s.assignment(&file.Defs[i])
	}
	for entry := range file.Entries() {
		if s.table.Has(catalog.Keyed, entry.Value.Key, catalog.Connect) {
			s.found = append(s.found, s.written(catalog.Keyed, []string{entry.Parent, entry.Value.Key}, entry)...)
		}
	}
	for i := range file.Calls {
		s.found = append(s.found, s.call(link.Ref{File: file, Index: i})...)
	}
	return s.found
}

func (s *scanner) call(ref link.Ref) (found []sink) {
	call := ref.Call()
	if s.table.HasOwn() {
		if match, ok := s.table.Declared(s.spelling(call)); ok {
			return []sink{{Use: &flow.Use{Match: match, Frame: flow.FrameOf(ref), Call: call, Callee: s.spelling(call)}}}
		}
	}
	callees := s.Callees(ref)
	for _, callee := range callees {
		if callee.Kind == link.Library || callee.Kind == link.Unknown {
			found = append(found, clientRows(s.Catalog, ref, anonymous(callee.Name))...)
		} else if callee.Kind == link.Type && len(call.Args) > 0 {
			found = append(found, s.inherited(ref, callee.Ref)...)
		}
	}
	if len(found) == 0 {
		found = s.runBy(ref, callees)
	}
	if len(found) == 0 {
		found = s.candidate(ref, callees)
	}
	return slices.Concat(found, s.stub(ref, callees), s.remote(ref))
}

// inherited finds the client that a type extends, where the type leaves its arguments to that client's constructor.
func (s *scanner) inherited(call, t link.Ref) []sink {
	lineage := s.Lineage(t)
	base := lineage[len(lineage)-1]
	if base.Kind != link.Library {
		return nil
	}
	found := clientRows(s.Catalog, call, base.Name)
	if len(found) == 0 || slices.ContainsFunc(lineage, s.hasConstructor) {
		return nil
	}
	return found
}

func (s *scanner) hasConstructor(t link.Entity) bool {
	if t.Kind != link.Type {
		return false
	}
	s.Fields(t.Ref) // depends on its constructors
	return len(t.File.Constructors(t.Index)) > 0
}

// spelling is a callee as it is written.
func (s *scanner) spelling(call *summary.Call) []string {
	return catalog.Segments(strings.ReplaceAll(s.file.Dotted(call.Callee), "()", ""))
}

// anonymous leaves out the name of the variable that an unknown callee is taken
// from, unless a framework injects it by that name, as it does $http.
func anonymous(name []string) []string {
	if len(name) < 2 || name[0] != link.Opaque || strings.HasPrefix(name[1], "$") {
		return name
	}
	if len(name) == 2 {
		return name // a method of something that has no name at all
	}
	return append([]string{link.Opaque, link.Opaque}, name[2:]...)
}

// clientRows lists the rows for client libraries that a call fits under a name.
func clientRows(known *catalog.Catalog, ref link.Ref, name []string) (found []sink) {
	for use := range flow.Rows(known.Table(ref.File.Family), flow.FrameOf(ref), ref.Call(), flow.UseOf(ref.Call()), name) {
		switch {
		case use.Role == catalog.Spawn:
			return spawned(known, use)
		case use.Role != catalog.Connect, !use.Based && flow.CallsResult(use.File, use.Call):
		case use.Host != "": // a library has one home, and its most exact row comes first
			return append(found, sink{Use: use})
		default:
			found = append(found, sink{Use: use})
		}
	}
	return found
}

// stub finds a call that is named like a generated client. Its code may be anywhere,
// or not be generated yet, so it also goes by its spelling.
func (s *scanner) stub(ref link.Ref, callees []link.Entity) []sink {
	call := ref.Call()
	if len(call.Args) == 0 || call.Args[0].Kind == summary.Literal || call.Form == summary.Annotation {
		return nil
	}
	for _, callee := range callees {
		name := callee.Name
		if callee.Kind != link.Library {
			name = s.spelling(call)
		}
		if match, ok := s.table.First(catalog.Called, name, catalog.Stub); ok {
			return []sink{{Use: &flow.Use{Match: match, Frame: flow.FrameOf(ref), Call: call, Callee: name}, kind: stub}}
		}
	}
	return nil
}

func (s *scanner) assignment(def *summary.Def) {
	// In a Kotlin or Groovy block, a bare name may be a property of the block's receiver.
	mayBeProperty := def.Type == "" && s.file.Family == catalog.JVM && s.file.Language != "Java"
	if def.Kind == summary.Param || def.Kind == summary.Var && !mayBeProperty || def.Value.IsBlank() {
		return
	}
	entry := summary.Entry{Value: def.Value, Scope: def.Scope, Span: def.Span}
	if table := s.file.Name(def.Target); s.table.Has(catalog.Assigned, table, catalog.Connect) { // one more entry of a map of connections
		s.found = append(s.found, flow.Without(s.written(catalog.Assigned, []string{table}, entry), func(one sink) bool { return !one.Each })...)
	}
	found := s.property(def, catalog.Assigned, def.Name, entry)
	if len(found) == 0 && mayBeProperty && def.Kind == summary.Field && def.Name != "" { // these languages call a Java setter so
		found = s.property(def, catalog.Called, "set"+strings.ToUpper(def.Name[:1])+def.Name[1:], entry)
	}
	s.found = append(s.found, found...)
}

// property finds the rows for a member of what a definition is a field of.
func (s *scanner) property(def *summary.Def, as catalog.Use, member string, entry summary.Entry) []sink {
	if !s.table.Has(as, member, catalog.Connect) {
		return nil
	}
	for _, owner := range s.ownersOf(def) {
		if found := s.written(as, link.Extend(owner, member), entry); len(found) > 0 {
			return found
		}
	}
	return nil
}

// ownersOf lists the library names of what a definition is a field of, and last none.
func (s *scanner) ownersOf(def *summary.Def) (names [][]string) {
	if def.Kind == summary.Field {
		for _, target := range s.Bind(s.file, def.Scope, def.Target) {
			lineage := []link.Entity{target}
			if target.Kind == link.Instance || target.Kind == link.Type {
				lineage = s.Lineage(target.Ref)
			}
			for _, t := range lineage {
				names = append(names, t.Name)
			}
		}
	}
	return append(names, nil)
}

// written takes a value that is written under a name for the one argument of a call.
func (s *scanner) written(as catalog.Use, name []string, entry summary.Entry) (found []sink) {
	entry.Value.Key = ""
	callee := summary.Value{Kind: summary.Symbol, Text: spell.Last(name)}
	call := &summary.Call{Callee: callee, Args: []summary.Value{entry.Value}, Scope: entry.Scope, Span: entry.Span}
	for use := range flow.Rows(s.table, flow.Frame{File: s.file}, call, as, name) {
		if use.Role == catalog.Connect {
			found = append(found, sink{Use: use})
		}
	}
	return found
}
