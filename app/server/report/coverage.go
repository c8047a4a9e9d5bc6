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

// A sample is the period's last verdict in a repository with one value of a label.
type sample struct {
	store.Entry[chain.Verdict]
	// verdicts counts those that it stands for.
	verdicts int64
}

// samples shows see a sample for each repository and each wanted value of a label.
func (e evidence) samples(ctx context.Context, scope Scope, label string, wanted func(value string) bool, see func(sample) error) error {
	counts, err := e.countByRepo(ctx, scope, label, wanted)
	if err != nil {
		return err
	}
	for _, count := range counts {
		last, err := store.GetOf[chain.Verdict](ctx, e.Ledger, scope.Tenant, count.Last)
		if err != nil {
			return err
		}
		if last.Subject.RepoID != count.RepoID || !slices.Contains(last.Labels, chain.Label{Name: label, Value: count.Value}) {
			return store.ErrMisled
		}
		if err := see(sample{last, count.Events}); err != nil {
			return err
		}
	}
	return nil
}

// countByRepo asks about the whole tenant first, which is far cheaper and often finds nothing.
func (e evidence) countByRepo(ctx context.Context, scope Scope, label string, wanted func(string) bool) ([]store.Count, error) {
	unwanted := func(c store.Count) bool { return !wanted(c.Value) }
	q := store.CountQuery{Tenant: scope.Tenant, Type: chain.Verdict{}.Type().Name, Label: label, From: scope.From, To: scope.To}
	counts, err := e.Counts(ctx, q)
	if err != nil || len(slices.DeleteFunc(counts, unwanted)) == 0 {
		return nil, err
	}
	q.ByRepo = true
	counts, err = e.Counts(ctx, q)
	slices.SortStableFunc(counts, func(a, b store.Count) int { return cmp.Compare(a.RepoID, b.RepoID) })
	return slices.DeleteFunc(counts, unwanted), err
}

func (s sample) line(subject, detail, outcome string) Line {
	return Line{Time: s.Time, Repo: s.Subject.Repo, Subject: subject, Detail: detail, Outcome: outcome, Events: []int64{s.Seq}}
}

func (e evidence) covered(ctx context.Context, scope Scope, emit Emit) error {
	return e.samples(ctx, scope, chain.LabelPolicy, func(string) bool { return true }, func(s sample) error { return emit.All(s.nodes()) })
}

// nodes has a line for each node with code in the repository, and one for the rest.
func (s sample) nodes() (lines []Line) {
	policy, outcome := s.Body.Snapshot.Base.Policy, "covered"
	if policy.Mode == fact.Observe {
		outcome = string(fact.Observe)
	}
	hasCode := map[string]bool{}
	for _, m := range policy.Mapping {
		hasCode[m.Node] = hasCode[m.Node] || m.Repo == "" || m.Repo == s.Body.Snapshot.Repo
	}
	var others []string
	for _, node := range policy.Nodes {
		if hasCode[node.ID] {
			detail := fmt.Sprintf("Controls: %s. Verdicts on %s under this policy: %d.", cmp.Or(Controls(policy, node), "none"), s.Body.BaseRef, s.verdicts)
			lines = append(lines, s.line(node.ID, detail, outcome))
		} else {
			others = append(others, node.ID)
		}
	}
	if len(others) > 0 {
		lines = append(lines, s.line("Nodes with no code here", listed(others, ", ")+". Calls to them are judged.", ""))
	}
	return lines
}

// Controls names those that the architecture puts on a node: its own and the root's.
func Controls(policy *fact.Policy, node fact.Node) string {
	var ids []string
	for _, control := range slices.Concat(policy.Controls, node.Controls) {
		if control.Unloadable != "" {
			control.ID += " (config not loaded)"
		}
		ids = append(ids, control.ID)
	}
	return distinct(ids)
}

func (e evidence) waivers(ctx context.Context, scope Scope, emit Emit) error {
	type known struct {
		repo   int64
		waiver fact.Waiver
	}
	seen, first := map[known]bool{}, scope.From.Format(time.DateOnly)
	return e.samples(ctx, scope, chain.LabelWaivers, func(lastDay string) bool { return lastDay >= first }, func(s sample) error {
		for _, w := range Live(s.Body.Snapshot.Base.Policy, scope.From) {
			if key := (known{s.Subject.RepoID, w}); !seen[key] {
				seen[key] = true
				detail := fmt.Sprintf("For %s, until %s: %s", cmp.Or(distinct([]string{w.Node, w.Path}), "everything"), w.Expires, w.Reason)
				if err := emit(s.line(w.Rule, detail, "waived")); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Live returns a policy's waivers for its own repository that have not expired before a day.
func Live(policy *fact.Policy, day time.Time) (live []fact.Waiver) {
	if policy == nil {
		return nil
	}
	for _, w := range policy.Waivers {
		if w.Repo == "" && w.Expires >= day.UTC().Format(time.DateOnly) {
			live = append(live, w)
		}
	}
	return live
}

func (e evidence) observed(ctx context.Context, scope Scope, emit Emit) error {
	return e.samples(ctx, scope, chain.LabelMode, func(mode string) bool { return mode == string(fact.Observe) }, func(s sample) error {
		return emit(s.line("Verdicts that could not block", fmt.Sprintf("%d in the period. This is the last.", s.verdicts), string(fact.Observe)))
	})
}
