package report

import (
	"context"
	"time"

	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Topic is one of an auditor's questions. Views are made of topics.
type Topic string

// The topics, in the order in which they are reported.
const (
	Coverage   Topic = "coverage"   // which controls operated, on what, and what was waived
	Policies   Topic = "policies"   // which policies were in force, and who approved them
	Changes    Topic = "changes"    // what tripped, and what was done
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
	lines lines
}

// Sections lists them all. The alarms come last, since they tell of any event that the others had to leave out.
func Sections() []Section {
	return []Section{
		{"controls", Coverage, "Controls", "Whether each control was enforcing on the default branches that had it, and what it made of the changes that it judged.", (*Report).controls},
		{"repositories", Coverage, "Repositories", "Whether a policy governed each repository, and whether its default branch required the check, at its last survey by the end of the period. The least protected come first.", (*Report).repositories},
		{"nodes", Coverage, "Parts of the architecture", "Each part (node) with code in a repository, and the controls on it, under each policy that was in force.", (*Report).nodes},
		{"waivers", Coverage, "Waivers", "The exceptions that those policies granted.", (*Report).waivers},
		{"standing", Coverage, "Violations on default branches", "What each default branch held at its last survey by the end of the period, oldest first.", (*Report).violations},

		{"policies", Policies, "Policies", "Each change of policy with who approved it, and each policy that was in force without one.", (*Report).policies},

		{"refusals", Changes, "Refused changes", "What each refusal found, and what had become of that when the report was produced.", tripped(fact.Refused)},
		{"reviews", Changes, "Changes that asked for review", "What each verdict asked a person about, and what had become of that.", tripped(fact.ReviewRequired)},
		{"acceptances", Changes, "Findings accepted", "Who accepted which findings, and why.", (*Report).acceptances},
		{"merges", Changes, "Merges", "Each change that was let onto a governed branch, with its verdict and its people.", each(merged)},

		{"claims", Agents, "Agents' claims", "Each claim of work done, and what its checks found.", each(claimed)},
		{"claims-accepted", Agents, "Commits accepted without a sound claim", "A person answered for each of these in place of an agent.", each(answeredFor)},
		{"incidents", Agents, "Incidents", "Faults in merged changes, and the agents that had vouched for them.", each(incident)},

		{"installations", Access, "Changes to the server's access", "When the server gained or lost an account or a repository.", described(chain.Installation{})},
		{"keys", Access, "Agents' keys", "Each key that was issued or revoked.", described(keys.Issued{}, keys.Revoked{})},
		{"uses", Access, "Use of the evidence", "Who verified it, ran decisions again, or took evidence out.", described(chain.Replay{}, chain.Export{}, chain.Verification{})},

		{"control-gaps", Incomplete, "Times when a control was not enforcing", "In each of these, a change that broke the control would not have been stopped.", (*Report).controlGaps},
		{"bypasses", Incomplete, "Bypasses", "Merges that had no passing verdict, and pushes that had no pull request. Each is shown with its verdict.", each(bypassed)},
		{"observed", Incomplete, "Observe mode", "Repositories whose verdicts were recorded and blocked nothing.", (*Report).observed},
		{"failures", Incomplete, "Changes that could not be judged", "The check failed for each, until a later attempt succeeded.", described(chain.Failure{})},
		{"repairs", Incomplete, "Erasures and rebuilds", "Quoted code that was destroyed, and lists that were made again.", described(chain.Erasure{}, chain.Redaction{}, chain.Rebuild{})},
		{"self-checks", Incomplete, "Failed self-checks", "Times when the database did not guard the evidence.", (*Report).failedSelfChecks},
		Alarms(),
	}
}

// Alarms is the section of what the server found amiss.
func Alarms() Section {
	return Section{"alarms", Incomplete, "Alarms", "What the server found amiss, such as evidence that was tampered with, or a client that disagreed with it.", (*Report).alarms}
}

// A Line is one piece of evidence. Every section's have one shape, so that the
// report is one spreadsheet. Any field may be empty.
type Line struct {
	Time time.Time `json:"time,omitzero"`
	Repo string    `json:"repository,omitempty"`
	PR   int       `json:"pull_request,omitempty"`
	// Title is the pull request's.
	Title string `json:"title,omitempty"`
	// Subject is a few words on what the line is about, and Detail is the rest.
	Subject string `json:"subject"`
	Detail  string `json:"detail,omitempty"`
	// People says who did what, as in "approved by bob".
	People string `json:"people,omitempty"`
	// Outcome is a word or two, shown as a badge.
	Outcome string `json:"outcome,omitempty"`
	// Events are the seqs of the events that bear the line out.
	Events []int64 `json:"events"`

	// clauses are those of the packs whose controls it is about.
	clauses []fact.Clause
}

// lineOf starts the line for an event, which also names the one that it refers to.
func (r *Report) lineOf(e *chain.Event) Line {
	line := Line{Time: e.Time, Repo: e.Subject.Repo, PR: e.Subject.PR, Events: []int64{e.Seq}}
	if e.Subject.Refers != 0 {
		line.Events = append(line.Events, e.Subject.Refers)
	}
	if change := r.Rollup.Change(rollup.KeyOf(e)); change != nil {
		line.Title = change.Title
	}
	return line
}

// An emitter takes a section's next line.
type emitter func(Line) error

func (emit emitter) all(lines []Line) error {
	for _, line := range lines {
		if err := emit(line); err != nil {
			return err
		}
	}
	return nil
}

// lines emits a section's lines, and stops with emit's error if it returns one.
type lines func(r *Report, ctx context.Context, emit emitter) error

// each makes a section's lines from the period's events of one type: fill completes the line of each.
func each[B chain.Body](fill func(line *Line, e *chain.Event, body B)) lines {
	return func(r *Report, ctx context.Context, emit emitter) error {
		return eachOf(ctx, r, r.query(), func(line Line, entry store.Entry[B]) error {
			fill(&line, entry.Event, entry.Body)
			return emit(line)
		})
	}
}

// eachOf shows see the start of the line for each event of one type that q selects.
func eachOf[B chain.Body](ctx context.Context, r *Report, q store.Query, see func(Line, store.Entry[B]) error) error {
	for entry, err := range store.AllOf[B](ctx, r.sources.Ledger, q) {
		if err == nil {
			err = see(r.lineOf(entry.Event), entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// described makes a section's lines from the period's events of some types, in their own words.
func described(bodies ...chain.Body) lines {
	return func(r *Report, ctx context.Context, emit emitter) error {
		return r.describeAll(ctx, r.query(chain.Types(bodies...)...), func(_ *chain.Event, line Line) error { return emit(line) })
	}
}

func (r *Report) describeAll(ctx context.Context, q store.Query, see func(*chain.Event, Line) error) error {
	for event, err := range r.sources.Ledger.All(ctx, q) {
		if err != nil {
			return err
		}
		line := r.lineOf(event)
		line.Subject, line.Detail, line.People = TypeName(event.Type), Describe(event), event.Subject.Actor
		if err := see(event, line); err != nil {
			return err
		}
	}
	return nil
}
