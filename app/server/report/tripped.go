package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func (e evidence) tripped(decision fact.Decision) Lines {
	return func(ctx context.Context, scope Scope, emit Emit) error {
		q := scope.Query()
		q.Labels = []chain.Label{{Name: chain.LabelDecision, Value: string(decision)}}
		for verdict, err := range store.AllOf[chain.Verdict](ctx, e.Ledger, q) {
			if err != nil {
				return err
			}
			s := sequelOf(verdict)
			if err := s.follow(ctx, e.Ledger, verdict.Event); err != nil {
				return err
			}
			if err := emit(s.Line); err != nil {
				return err
			}
		}
		return nil
	}
}

// A sequel is what became of a verdict's findings, up to today.
type sequel struct {
	Line
	// open are the findings that no later event has settled.
	open []fact.Finding
	// waived and accepted say that some were settled in that way.
	waived, accepted bool
}

func sequelOf(verdict store.Entry[chain.Verdict]) *sequel {
	s := &sequel{Line: LineOf(verdict.Event), open: publish.Objections(verdict.Body.Verdict)}
	var rules, summaries []string
	for _, f := range s.open {
		rules, summaries = append(rules, f.RuleID), append(summaries, fmt.Sprintf("%s: %s", f.Path, f.Summary))
	}
	s.Subject, s.Detail, s.Outcome = distinct(rules), listed(summaries, "\n"), "not merged"
	return s
}

// follow reads the change's later events until none of its findings is open.
func (s *sequel) follow(ctx context.Context, ledger *store.Ledger, verdict *chain.Event) error {
	q := store.Query{
		Tenant: verdict.Tenant, Types: chain.Types(chain.Verdict{}, chain.Acceptance{}, chain.Merge{}, chain.Bypass{}),
		Repos: []int64{verdict.Subject.RepoID}, PR: verdict.Subject.PR, After: verdict.Seq, Oldest: true,
	}
	if q.PR == 0 {
		q.Refers = verdict.Seq
	}
	for event, err := range ledger.All(ctx, q) {
		if err != nil {
			return err
		}
		before := len(s.open)
		if err := s.settle(event); err != nil {
			return err
		}
		if len(s.open) < before {
			s.Events = append(s.Events, event.Seq)
		}
		if len(s.open) == 0 {
			break
		}
	}
	return nil
}

func (s *sequel) settle(event *chain.Event) error {
	switch {
	case event.Is(chain.Verdict{}):
		later, err := chain.Decode[chain.Verdict](event)
		s.judgedAgain(later.Verdict)
		return err
	case event.Is(chain.Acceptance{}):
		acceptance, err := chain.Decode[chain.Acceptance](event)
		s.acceptedBy(event.Subject.Actor, acceptance)
		return err
	}
	merge, err := chain.MergeOf(event)
	s.open, s.People = nil, people(s.People, by("landed", event.Subject.Actor))
	switch {
	case event.Is(chain.Bypass{}):
		s.Outcome = "bypassed"
	case merge.Mode == fact.Observe:
		s.Outcome = "merged in observe mode"
	case len(merge.Acceptors) > 0: // before this verdict, on an earlier push
		s.Outcome, s.People = "accepted", people(by("accepted", merge.Acceptors...), s.People)
	default:
		s.Outcome = "merged"
	}
	return err
}

func (s *sequel) judgedAgain(later fact.Verdict) {
	severity := map[string]fact.Severity{}
	for _, f := range later.Findings {
		severity[f.Fingerprint] = f.Severity
	}
	s.close(func(f fact.Finding) bool {
		now, stands := severity[f.Fingerprint]
		s.waived = s.waived || now == fact.Warning
		return !stands || now == fact.Warning
	})
}

func (s *sequel) acceptedBy(login string, acceptance chain.Acceptance) {
	covered := map[string]bool{}
	for _, f := range acceptance.Findings {
		covered[f.Fingerprint] = true
	}
	if slices.ContainsFunc(s.open, func(f fact.Finding) bool { return covered[f.Fingerprint] }) {
		s.accepted, s.People = true, people(s.People, by("accepted", login))
		s.close(func(f fact.Finding) bool { return covered[f.Fingerprint] })
	}
}

// close settles some findings. The outcome is "fixed" only if all of them were.
func (s *sequel) close(settled func(fact.Finding) bool) {
	s.open = slices.DeleteFunc(s.open, settled)
	switch {
	case len(s.open) > 0:
	case s.waived:
		s.Outcome = "waived"
	case s.accepted:
		s.Outcome = "accepted"
	default:
		s.Outcome = "fixed"
	}
}
