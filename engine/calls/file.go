package calls

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/deploy"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/reach"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// fileFindings are where the sinks of one file go, for one node.
type fileFindings struct {
	Found []finding
	// Followed are the lines with an address that were looked at on the way. One
	// that gave no host is an overridden default.
	Followed []line
}

type line struct {
	Path string
	Line int
}

// A finding is an endpoint together with where it came from.
type finding struct {
	fact.Endpoint
	// Sink is the declaration that holds the client call, and Start tells the calls on one line apart.
	Sink  link.ID
	Start int
	// Weak marks one that gives way to any better one at its site, and Configured one whose address is a setting.
	Weak, Configured bool
	// Library is the client's.
	Library string
	// Replaces is the call that opened a generated client's channel.
	Replaces fact.Site
}

// An evaluator follows the sinks that one node runs.
type evaluator struct {
	*flow.Evaluator
	graph      *reach.Graph
	deployment *deploy.Deployment
}

func (f *Finder) evaluator(r *index.Reader, node string) *evaluator {
	return &evaluator{f.Evaluator(f.Linker(r), node), f.Graph, f.Deployment}
}

func (f *Finder) findInFile(r *index.Reader, key string) (all fileFindings) {
	node, path := splitKey(key)
	if len(f.sinks.Ask(r, path)) == 0 {
		return all
	}
	l, file := f.LinkerOf(r, path)
	e := f.evaluator(r, node)
	e.Adopt(file)
	e.Passing = func(f *link.File, number int, values ...summary.Value) {
		if slices.ContainsFunc(values, isAddress) {
			all.Followed = append(all.Followed, line{f.Path, number})
		}
	}
	for _, s := range sinksIn(l, file) {
		id, symbol := s.declaration()
		if f.Mode(r, node, path, id, symbol) == reach.Unreached {
			continue
		}
		for _, found := range e.follow(s) {
			found.Sink = id
			all.Found = append(all.Found, found)
		}
	}
	slices.SortFunc(all.Followed, func(a, b line) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line)) })
	all.Followed = slices.Compact(all.Followed)
	all.cite(e.Linker)
	return all
}

// Supplying lists the lines of a file that an address passes on its way to a call in shared code, whoever runs that.
func (f *Finder) Supplying(r *index.Reader, path string) (lines []fact.Lines) {
	for _, sinks := range f.sinks.Having(r, index.KeyOf("sinks", "")) {
		for _, found := range f.findings.Ask(r, nodeKey("", sinks)).Found {
			for _, step := range found.Trace {
				if step.Path == path {
					lines = append(lines, fact.Lines{From: step.Line, To: step.EndLine})
				}
			}
		}
	}
	return lines
}

// cite depends on all of each file that has a line in the findings. Evaluation itself
// depends only on the functions that it passed, wherever they stand.
func (all *fileFindings) cite(l *link.Linker) {
	for _, followed := range all.Followed {
		l.Cite(followed.Path)
	}
	for _, f := range all.Found {
		l.Cite(f.Path)
		l.Cite(f.Replaces.Path)
		for _, step := range f.Trace {
			l.Cite(step.Path)
		}
	}
}

// isAddress reports a value that is written as one, or as a choice of which one is.
func isAddress(v summary.Value) bool {
	return address.Shows(v.LiteralText()) || (v.Kind == summary.Fallback || v.Kind == summary.OneOf) && slices.ContainsFunc(v.Parts, isAddress)
}

// follow evaluates a sink in full.
func (e *evaluator) follow(s sink) (found []finding) {
	e.Begin(budgetOf(s))
	sinks := []sink{s}
	switch s.kind {
	case stub:
		return e.stub(s)
	case remote:
		return e.implementers(s)
	case unbound, unlisted, wrapper:
		sinks = e.investigate(s)
	}
	for _, s := range sinks {
		e.Begin(budgetOf(s))
		for _, v := range e.destinations(s) {
			found = append(found, e.findingsFor(s, v)...)
		}
	}
	return found
}

// budgetOf is less for what may be no client at all.
func budgetOf(s sink) int {
	switch {
	case s.File.IsMinified():
		return flow.Budget / 25
	case s.kind != listed:
		return flow.Budget / 10
	}
	return flow.Budget
}
