// Package report gathers a period's evidence for an auditor. Each line comes
// from signed events, and names them.
package report

import (
	"context"
	"errors"
	"time"

	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Scope is one tenant over whole UTC days. From is included and To is not.
type Scope struct {
	Tenant   string
	From, To time.Time
	// Batch is how many events to read at once, for a reader who will stop early.
	Batch int
}

// Query selects the scope's events of some types, newest first.
func (s Scope) Query(types ...string) store.Query {
	return store.Query{Tenant: s.Tenant, From: s.From, To: s.To, Types: types, Limit: s.Batch}
}

// LastDay is the last day that the scope includes.
func (s Scope) LastDay() time.Time { return s.To.AddDate(0, 0, -1) }

// A Topic is one of an auditor's questions. The frameworks' views are made of topics.
type Topic string

// The topics, in the order in which they are reported.
const (
	Policies   Topic = "policies"   // which policies were released, and who approved them
	Changes    Topic = "changes"    // what tripped, and what was done
	Coverage   Topic = "coverage"   // which nodes and controls were covered, and which waivers were live
	Agents     Topic = "agents"     // what coding and review agents did
	Access     Topic = "access"     // who was given access, and who used the evidence
	Incomplete Topic = "incomplete" // where evidence is missing or in doubt
)

// A Section is one table of the report.
type Section struct {
	// ID names it in CSV, JSON and links.
	ID    string
	Topic Topic
	Title string
	// About says in a sentence what its lines are.
	About string
	Lines Lines
}

// errEnough stops a section early.
var errEnough = errors.New("enough lines")

// First returns a section's first lines, and whether it has more.
func (s Section) First(ctx context.Context, scope Scope, limit int) (lines []Line, more bool, err error) {
	scope.Batch = limit + 1
	err = s.Lines(ctx, scope, func(line Line) error {
		if len(lines) == limit {
			return errEnough
		}
		lines = append(lines, line)
		return nil
	})
	if errors.Is(err, errEnough) {
		return lines, true, nil
	}
	return lines, false, err
}

// Emit takes a section's next line.
type Emit func(Line) error

// All emits some lines in turn.
func (emit Emit) All(lines []Line) error {
	for _, line := range lines {
		if err := emit(line); err != nil {
			return err
		}
	}
	return nil
}

// A Line is one piece of evidence. Every section's have one shape, so that the
// report is one spreadsheet. Any field may be empty.
type Line struct {
	Time time.Time `json:"time,omitzero"`
	Repo string    `json:"repository,omitempty"`
	PR   int       `json:"pull_request,omitempty"`
	// Subject is a few words on what the line is about, and Detail is the rest.
	Subject string `json:"subject"`
	Detail  string `json:"detail,omitempty"`
	// People says who did what, as in "approved by bob".
	People string `json:"people,omitempty"`
	// Outcome is a word or two, shown as a badge.
	Outcome string `json:"outcome,omitempty"`
	// Events are the seqs of the events that bear the line out.
	Events []int64 `json:"events"`
}

// LineOf starts the line for an event, which also names the one that it refers to.
func LineOf(e *chain.Event) Line {
	line := Line{Time: e.Time, Repo: e.Subject.Repo, PR: e.Subject.PR, Events: []int64{e.Seq}}
	if e.Subject.Refers != 0 {
		line.Events = append(line.Events, e.Subject.Refers)
	}
	return line
}

// Lines emits a section's lines, and stops with emit's error if it returns one.
type Lines = func(ctx context.Context, scope Scope, emit Emit) error

// Each makes a section's lines from the period's events of one type: fill
// completes the line of each.
func Each[B chain.Body](ledger *store.Ledger, fill func(line *Line, e *chain.Event, body B)) Lines {
	return func(ctx context.Context, scope Scope, emit Emit) error {
		for entry, err := range store.AllOf[B](ctx, ledger, scope.Query()) {
			if err != nil {
				return err
			}
			line := LineOf(entry.Event)
			fill(&line, entry.Event, entry.Body)
			if err := emit(line); err != nil {
				return err
			}
		}
		return nil
	}
}
