package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func bypassed(line *Line, e *chain.Event, bypass chain.Bypass) {
	merged(line, e, bypass.Merge)
	line.Detail = bypass.Cause
}

func (r *Report) observed(ctx context.Context, emit emitter) error {
	mode := chain.Label{Name: chain.LabelMode, Value: string(fact.Observe)}
	counted := store.CountQuery{Tenant: r.Tenant, Type: chain.Verdict{}.Type().Name, Label: mode.Name, From: r.From, To: r.To}
	// The count for the whole tenant is far cheaper, and often finds nothing.
	counts, err := r.sources.Ledger.Counts(ctx, counted)
	if len(counts) == 0 {
		return err
	}
	counted.ByRepo = true
	if counts, err = r.sources.Ledger.Counts(ctx, counted); err != nil {
		return err
	}
	lastOfEach, verdicts := r.query(), map[int64]int64{}
	lastOfEach.Labels = []chain.Label{mode}
	for _, count := range counts {
		lastOfEach.Seqs, verdicts[count.RepoID] = append(lastOfEach.Seqs, count.Last), count.Events
	}
	return eachOf(ctx, r, lastOfEach, func(line Line, last store.Entry[chain.Verdict]) error {
		line.Subject, line.Outcome = "Verdicts that could not block", mode.Value
		line.Detail = fmt.Sprintf("%d in the period. This is the last.", verdicts[last.Subject.RepoID])
		return emit(line)
	})
}

func (r *Report) failedSelfChecks(ctx context.Context, emit emitter) error {
	q := r.query(chain.Types(chain.SelfCheck{})...)
	q.Labels = []chain.Label{{Name: "outcome", Value: "failed"}}
	return r.ofPlatform(ctx, q, "failed", emit)
}

// ofPlatform describes events of the server's own chain, whose seqs mean nothing in a tenant's.
func (r *Report) ofPlatform(ctx context.Context, q store.Query, outcome string, emit emitter) error {
	q.Tenant, q.Before = chain.Platform, 0
	return r.describeAll(ctx, q, func(event *chain.Event, line Line) error {
		line.Detail = fmt.Sprintf("%s (Event %d of the chain %s.)", line.Detail, event.Seq, chain.Platform)
		line.Outcome, line.Events = outcome, []int64{}
		return emit(line)
	})
}

func (r *Report) alarms(ctx context.Context, emit emitter) error {
	if err := r.breaks(ctx, emit); err != nil {
		return err
	}
	q := r.query()
	q.Kind = chain.KindPlatform
	return r.describeAll(ctx, q, func(event *chain.Event, line Line) error {
		if event.Is(chain.Failure{}) || event.Is(chain.Break{}) {
			return nil
		}
		line.Outcome = "alarm"
		return emit(line)
	})
}

// breaks reaches past the period's end, since a break that is found later casts doubt on what came before it.
func (r *Report) breaks(ctx context.Context, emit emitter) error {
	if h := r.Health; h.IsBroken() {
		detail := fmt.Sprintf("It breaks at event %d: %s. What follows that event is in doubt.", h.BreakSeq, h.BreakCause)
		if err := emit(Line{Time: *h.BrokenAt, Subject: "The chain is broken now", Detail: detail, Outcome: "broken", Events: []int64{}}); err != nil {
			return err
		}
	}
	if err := emit.all(r.omissions()); err != nil {
		return err
	}
	q := r.query(chain.Types(chain.Break{})...)
	q.To, q.Labels = time.Time{}, []chain.Label{{Name: chain.LabelChain, Value: r.Tenant}}
	err := r.describeAll(ctx, q, func(_ *chain.Event, line Line) error {
		line.Outcome = "alarm"
		return emit(line)
	})
	if err != nil {
		return err
	}
	return r.ofPlatform(ctx, q, "alarm", emit)
}

// omissions are the events that the report or its rollup had to leave out.
func (r *Report) omissions() (lines []Line) {
	faults := slices.Concat(r.Damage(), r.Rollup.Damaged)
	slices.SortFunc(faults, func(a, b *chain.Fault) int { return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Seq, b.Seq)) })
	for _, fault := range slices.CompactFunc(faults, func(a, b *chain.Fault) bool { return a.Tenant == b.Tenant && a.Seq == b.Seq }) {
		subject := fmt.Sprintf("Event %d of %s is left out", fault.Seq, fault.Tenant)
		lines = append(lines, Line{Subject: subject, Detail: "It does not verify: " + fault.Cause + ".", Outcome: "broken", Events: []int64{}})
	}
	return lines
}
