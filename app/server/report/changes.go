package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// tripped has a line for each verdict with a decision. Its outcome is the worst of its findings'.
func tripped(decision fact.Decision) lines {
	return func(r *Report, ctx context.Context, emit emitter) error {
		q := r.query()
		q.Labels = []chain.Label{{Name: chain.LabelDecision, Value: string(decision)}}
		return eachOf(ctx, r, q, func(line Line, verdict store.Entry[chain.Verdict]) error {
			change, err := r.changeOf(ctx, verdict.Event)
			if err != nil {
				return err
			}
			objections := publish.Objections(verdict.Body.Verdict)
			line.describeFindings(objections)
			line.follow(change, objections)
			return emit(line)
		})
	}
}

// changeOf reads the ledger for an event that is newer than the rollup.
func (r *Report) changeOf(ctx context.Context, event *chain.Event) (*rollup.Change, error) {
	if change := r.Rollup.Change(rollup.KeyOf(event)); change != nil && !r.Rollup.Partial && event.Seq <= r.Rollup.Read {
		return change, nil
	}
	return r.sources.Rollups.ReadChange(ctx, event)
}

func (line *Line) describeFindings(findings []fact.Finding) {
	var rules, summaries []string
	for _, f := range findings {
		rules, summaries = append(rules, f.RuleID), append(summaries, fmt.Sprintf("%s: %s", f.Path, f.Summary))
		line.clauses = append(line.clauses, f.Clauses...)
	}
	line.Subject, line.Detail = distinct(rules), listed(summaries, "\n")
}

// follow adds what became of some of a change's findings.
func (line *Line) follow(change *rollup.Change, findings []fact.Finding) {
	var worst rollup.Outcome
	var acceptors []string
	for _, found := range findings {
		f := change.Finding(found.Fingerprint)
		if f == nil {
			continue // its verdict came after the merge
		}
		if worst = rollup.Worse(worst, f.Outcome); f.Outcome == rollup.Accepted {
			acceptors = append(acceptors, f.By)
		}
		if f.ResolvedIn != 0 && !slices.Contains(line.Events, f.ResolvedIn) {
			line.Events = append(line.Events, f.ResolvedIn)
		}
	}
	if line.Outcome = string(worst); worst == rollup.Unresolved {
		line.Outcome = "not merged"
	}
	line.People = people(by("written", change.Author), by("accepted", acceptors...), by("landed", change.LandedBy))
}

func (r *Report) acceptances(ctx context.Context, emit emitter) error {
	return eachOf(ctx, r, r.query(), func(line Line, a store.Entry[chain.Acceptance]) error {
		var rules []string
		for _, finding := range a.Body.Findings {
			rules = append(rules, finding.RuleID)
		}
		line.Subject, line.People = distinct(rules), by("accepted", a.Subject.Actor)
		line.Outcome, line.Detail = terms(a.Body.SelfApproved, a.Body.Exception), cmp.Or(a.Body.Reason, "No reason was given.")
		reason, err := LaterReason(ctx, r.sources.Ledger, a)
		if err != nil {
			return err
		}
		if reason.Event != nil {
			line.Detail = fmt.Sprintf("%s (Given afterwards, on %s.)", reason.Body.Text, day(reason.Time))
			line.Events = append(line.Events, reason.Seq)
		}
		return emit(line)
	})
}

// LaterReason is the one that was given afterwards for an acceptance. It has no Event if there is none.
func LaterReason(ctx context.Context, ledger *store.Ledger, a store.Entry[chain.Acceptance]) (reason store.Entry[chain.Reason], err error) {
	if a.Body.Reason != "" {
		return reason, nil
	}
	given, err := store.ListOf[chain.Reason](ctx, ledger, store.Query{Tenant: a.Tenant, Refers: a.Seq, Oldest: true, Limit: 1, Damaged: func(*chain.Fault) {}})
	if len(given) > 0 {
		reason = given[0]
	}
	return reason, err
}

// terms says on what terms someone accepted.
func terms(selfApproved, exception bool) string {
	switch {
	case selfApproved:
		return "self-approved"
	case exception:
		return "exception"
	}
	return "accepted"
}

func merged(line *Line, e *chain.Event, merge chain.Merge) {
	line.Subject = fmt.Sprintf("Into %s at %.7s", merge.Branch, e.Subject.Commit)
	line.People = people(by("written", merge.Author), by("approved", merge.Approvers...), by("accepted", merge.Acceptors...), by("landed", e.Subject.Actor))
	line.Outcome = cmp.Or(string(merge.Decision), "no verdict")
	if merge.Mode == fact.Observe {
		line.Detail = "Observe mode: the verdict could not block."
	} else if e.Is(chain.Merge{}) && merge.Decision == fact.ReviewRequired && len(merge.Acceptors) > 0 {
		line.Outcome = "accepted"
	}
}
