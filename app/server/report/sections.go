package report

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/branchscan"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Sections are those that every report has.
func Sections(ledger *store.Ledger, surveys *branchscan.Surveyor) []Section {
	e := evidence{ledger}
	return append([]Section{
		{"policies", Policies, "Policies released", "Each policy that came into force on a branch, and who approved it.", Each(ledger, released)},
		{"refusals", Changes, "Refused changes", "What each refusal found, and what became of the change.", e.tripped(fact.Refused)},
		{"reviews", Changes, "Changes that asked for review", "What each verdict asked a person about, and what became of the change.", e.tripped(fact.ReviewRequired)},
		{"acceptances", Changes, "Findings accepted", "Who accepted which findings, and why.", Each(ledger, accepted)},
		{"merges", Changes, "Merges", "Each change that the gate let onto a governed branch, with its verdict and its people.", Each(ledger, merged)},
		{"nodes", Coverage, "Nodes and controls covered", "The nodes of each policy that judged a change, with the controls on them.", e.covered},
		{"waivers", Coverage, "Waivers", "The waivers that were live in those policies.", e.waivers},
		{"installations", Access, "Changes to the App's access", "When the App gained or lost an account or a repository.", e.described(chain.Installation{})},
		{"uses", Access, "Replays and exports", "Who ran decisions again, and who took evidence out.", e.described(chain.Replay{}, chain.Export{})},
		{"bypasses", Incomplete, "Bypasses", "Merges and pushes that had no passing verdict.", Each(ledger, bypassed)},
		{"observed", Incomplete, "Observe mode", "Repositories whose verdicts were recorded and blocked nothing.", e.observed},
		{"failures", Incomplete, "Failed jobs", "Changes that the server could not judge at the time.", e.described(chain.Failure{})},
		Alarms(ledger),
		{"self-checks", Incomplete, "Failed self-checks", "Times when the database did not guard the evidence.", e.failedSelfChecks},
		{"repairs", Incomplete, "Erasures and rebuilds", "Excerpts that were destroyed, and listings that were made again.", e.described(chain.Erasure{}, chain.Redaction{}, chain.Rebuild{})},
		violationsSection(surveys), repositoriesSection(surveys),
	}, agentSections(ledger)...)
}

// Alarms is the section of a tenant's platform events, less its failed jobs.
func Alarms(ledger *store.Ledger) Section {
	return Section{"alarms", Incomplete, "Alarms", "What the server found amiss, such as a client that disagreed with it.", evidence{ledger}.alarms}
}

// evidence makes sections' lines from a ledger.
type evidence struct{ *store.Ledger }

func released(line *Line, e *chain.Event, change chain.PolicyChange) {
	line.Subject = fmt.Sprintf("%s at %.7s", change.Branch, e.Subject.Commit)
	line.Detail = strings.Join(change.Changes, " ")
	line.People = people(by("written", change.Author), by("approved", change.Approvers...), by("accepted", change.Acceptors...), by("released", e.Subject.Actor))
	line.Outcome = "approved"
	if len(change.Approvers)+len(change.Acceptors) == 0 {
		line.Outcome = "not approved"
	}
}

func accepted(line *Line, e *chain.Event, acceptance chain.Acceptance) {
	var rules []string
	for _, finding := range acceptance.Findings {
		rules = append(rules, finding.RuleID)
	}
	line.Subject, line.Detail, line.People = distinct(rules), acceptance.Reason, by("accepted", e.Subject.Actor)
	switch {
	case acceptance.SelfApproved:
		line.Outcome = "self-approved"
	case acceptance.Exception:
		line.Outcome = "exception"
	default:
		line.Outcome = "accepted"
	}
}

func merged(line *Line, e *chain.Event, merge chain.Merge) {
	line.Subject = fmt.Sprintf("%s at %.7s", merge.Branch, e.Subject.Commit)
	line.People = people(by("written", merge.Author), by("approved", merge.Approvers...), by("accepted", merge.Acceptors...), by("landed", e.Subject.Actor))
	line.Outcome = cmp.Or(string(merge.Decision), "no verdict")
	if merge.Mode == fact.Observe {
		line.Detail = "Observe mode: the verdict could not block."
	}
}

func bypassed(line *Line, e *chain.Event, bypass chain.Bypass) {
	merged(line, e, bypass.Merge)
	line.Detail = bypass.Cause
}

func (e evidence) described(bodies ...chain.Body) Lines {
	return func(ctx context.Context, scope Scope, emit Emit) error {
		return e.describeAll(ctx, scope.Query(chain.Types(bodies...)...), func(_ *chain.Event, line Line) error { return emit(line) })
	}
}

func (e evidence) alarms(ctx context.Context, scope Scope, emit Emit) error {
	q := scope.Query()
	q.Kind = chain.KindPlatform
	return e.describeAll(ctx, q, func(event *chain.Event, line Line) error {
		if event.Is(chain.Failure{}) {
			return nil
		}
		line.Outcome = "alarm"
		return emit(line)
	})
}

// failedSelfChecks are of the server's own chain, whose seqs mean nothing in a tenant's.
func (e evidence) failedSelfChecks(ctx context.Context, scope Scope, emit Emit) error {
	q := scope.Query(chain.Types(chain.SelfCheck{})...)
	q.Tenant, q.Labels = chain.Platform, []chain.Label{{Name: "outcome", Value: "failed"}}
	return e.describeAll(ctx, q, func(event *chain.Event, line Line) error {
		line.Subject, line.Outcome, line.Events = fmt.Sprintf("Event %d of %s", event.Seq, chain.Platform), "failed", []int64{}
		return emit(line)
	})
}

func (e evidence) describeAll(ctx context.Context, q store.Query, see func(*chain.Event, Line) error) error {
	for event, err := range e.All(ctx, q) {
		if err != nil {
			return err
		}
		line := LineOf(event)
		line.Subject, line.Detail, line.People = event.Type, Describe(event), event.Subject.Actor
		if err := see(event, line); err != nil {
			return err
		}
	}
	return nil
}
