// Package logs finds the log calls that receive a field which a control forbids.
//
// It knows what a log call is, and package taint knows what reaches one. Take
//
//	out = structlog.get_logger()
//	out.bind(who=user.ssn).info("saved")
//
// The linker binds out to structlog.get_logger, which is a logger by its library,
// whatever the variable is called. The method bind is one that loggers have, so its
// arguments are written, and so are those of each later call of the chain.
// [Finder.Find] reports one [fact.Logged] for the whole chain and each field.
//
// A function of the project's is a log call if its body hands a parameter to one.
// A name decides only where binding shows nothing, as for an untyped parameter.
package logs

import (
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/taint"
)

// A Finder looks for the fields that a set of controls forbids in logs. It is safe for concurrent use.
type Finder struct {
	tracker *taint.Tracker
	// patterns name more log calls, for [fact.MatchSpelling].
	patterns []string
}

// New returns the finder for a set of controls.
func New(controls []fact.Control) *Finder {
	fields := fact.Union(controls, func(c fact.Control) []string { return c.ForbiddenInLogs })
	masks := fact.Union(controls, func(c fact.Control) []string { return c.MaskingFunctions })
	patterns := fact.Union(controls, func(c fact.Control) []string { return c.LogCallPatterns })
	return &Finder{tracker: taint.New(fields, masks), patterns: patterns}
}

// IsEmpty reports that no control forbids a field.
func (f *Finder) IsEmpty() bool { return f.tracker.IsEmpty() }

// Find returns the log calls of a file that receive a forbidden field: one fact
// for each call and field. The linker must have opened the file.
func (f *Finder) Find(l *link.Linker, file *link.File) (found []fact.Logged) {
	if file.Family == catalog.Script {
		return nil // what a script prints is as often a pipe's input
	}
	s := &sink{Linker: l, patterns: f.patterns, verdicts: map[link.Ref]verdict{}}
	for _, leak := range f.tracker.Leaks(l, file, s.writes) {
		call := leak.Call.Call()
		found = append(found, fact.Logged{
			Site: file.Site(call.Span, call.Scope), Field: leak.Field, Routes: leak.Routes, Guess: leak.Guess,
			Shape: file.Wording(leak.Call.Index, f.isField), Trace: leak.Trace,
		})
	}
	return found
}

func (f *Finder) isField(text string) bool {
	return spell.IsKey(text) && len(f.tracker.Named(text)) > 0
}
