package data

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/reach"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// findings are what the sinks of one file do, for one node.
type findings struct {
	Accesses []found[fact.Access]
	Sent     []found[payload]
	Stored   []found[fact.Stored]
	// TooDeep says that some of its SQL is nested past the limit.
	TooDeep bool
}

// A found is a fact, and the declaration that holds its sink.
type found[Fact any] struct {
	Fact Fact
	Sink link.ID
}

func sunk[Fact any](s sink, f Fact) found[Fact] {
	id, _ := s.declaration()
	return found[Fact]{f, id}
}

// An effect is what one sink does.
type effect struct {
	accesses []fact.Access
	// isSQL says that the accesses come from a text, in which each one counts.
	isSQL bool
	// stored are the restricted columns and attributes that it names.
	stored []fact.Stored
	// sends and keeps are the values that it sends and stores, and in is the store.
	sends, keeps []summary.Value
	in           string
	isGuess      bool
}

// An evaluator follows the sinks of one file, as one node runs them.
type evaluator struct {
	*flow.Evaluator
	trackers
	graph *reach.Graph
	found findings
	// effects are those of the calls followed so far, and now is that of the one in hand.
	effects map[*summary.Call]*effect
	now     *effect
	depth   int
	// prismaSchemas are those read so far, by path.
	prismaSchemas map[string][]*prismaModel
}

// findSinks answers with the declarations of a file that have any.
func (f *Finder) findSinks(r *index.Reader, name string) (ids []link.ID) {
	if !f.isWanted() || isSchema(name) {
		return nil
	}
	l := f.Linker(r)
	file := l.Open(name)
	if file == nil {
		return nil
	}
	for _, s := range sinksIn(l, file) {
		id, _ := s.declaration()
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (f *Finder) findInFile(r *index.Reader, key string) findings {
	node, name, _ := strings.Cut(key, "\x00")
	e := &evaluator{Evaluator: f.calls.Evaluator(f.ReadingLinker(r), node), trackers: f.trackers[node], graph: f.calls.Graph, effects: map[*summary.Call]*effect{}}
	e.WholeTexts, e.Chains, e.prismaSchemas = true, true, map[string][]*prismaModel{}
	if isSchema(name) {
		e.readSchema(name)
		return e.found
	}
	if f.Of(name).Role == fact.Manifest {
		e.readBindings(name)
		return e.found
	}
	// A file with no sink of its own can still hand a field to one.
	if e.areEmpty() && len(f.sinks.Ask(r, name)) == 0 {
		return findings{}
	}
	file := e.Open(name)
	if file == nil {
		return findings{}
	}
	for _, s := range sinksIn(e.Linker, file) {
		if e.runs(s) {
			e.record(s, e.follow(s))
		}
	}
	if !e.stored.IsEmpty() && f.Owner(name) == node {
		for _, s := range modelsIn(e.Linker, file) {
			e.now = &effect{}
			e.storeAttributes(s.model)
			e.record(s, e.now)
		}
	}
	e.findLeaks(file)
	return e.found
}

func (e *evaluator) runs(s sink) bool {
	id, symbol := s.declaration()
	return e.graph.Mode(e.Reader, e.Node, s.file.Path, id, symbol) <= reach.Guess
}

// effectOf follows any call, in any file.
func (e *evaluator) effectOf(call link.Ref) *effect {
	if known := e.effects[call.Call()]; known != nil {
		return known
	}
	return e.follow(sinkAt(e.Linker, call))
}

func (e *evaluator) record(s sink, done *effect) {
	for _, a := range done.accesses {
		if done.isSQL {
			e.found.Accesses = append(e.found.Accesses, sunk(s, a))
		} else {
			e.recordInChain(sunk(s, a))
		}
	}
	for _, stored := range done.stored {
		e.found.Stored = append(e.found.Stored, sunk(s, stored))
	}
}

// recordInChain makes one access of a chain of calls on a table: a write if any of them
// writes, and otherwise a read.
func (e *evaluator) recordInChain(next found[fact.Access]) {
	a := next.Fact
	isSameChain := func(other found[fact.Access]) bool {
		b := other.Fact
		isSameTable := b.Kind == fact.Table && b.Name == a.Name
		return isSameTable && isSameLine(b.Site, a.Site) && isSameLine(b.Trace[0].Site, a.Trace[0].Site)
	}
	switch i := slices.IndexFunc(e.found.Accesses, isSameChain); {
	case i < 0 || a.Kind != fact.Table:
		e.found.Accesses = append(e.found.Accesses, next)
	case a.Direction == fact.Write:
		e.found.Accesses[i] = next
	}
}

func isSameLine(a, b fact.Site) bool { return a.Path == b.Path && a.Line == b.Line }

// undoes reports a call in the function that rolls a migration back, where a column
// that the migration drops is made again.
func undoes(s sink) bool {
	name := strings.ToLower(s.file.Scopes[s.file.OutermostFunction(s.call.Scope)].Name)
	return name == "down" || name == "downgrade"
}

// modelsIn returns a sink for each model that a file declares, or that its contexts have a set of.
func modelsIn(l *link.Linker, file *link.File) (sinks []sink) {
	declare := func(m *model, scope int, span summary.Span) {
		if m != nil {
			sinks = append(sinks, sink{file: file, call: &summary.Call{Scope: scope, Span: span}, model: m})
		}
	}
	for i, scope := range file.Scopes {
		if scope.Kind == summary.TypeScope {
			declare(models{l}.of(link.Ref{File: file, Index: i}, byDeclaration), i, scope.Span)
		}
	}
	for i, def := range file.Defs {
		if def.Type == "DbSet" && len(def.TypeArgs) == 1 {
			declare(models{l}.inContext(link.Ref{File: file, Index: i}), def.Scope, def.Span)
		}
	}
	return sinks
}
