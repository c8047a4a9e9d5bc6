package gate

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Report reads a standing's verdict and acceptances from the ledger, so that
// nothing is ever shown that is not recorded.
func (g *Gate) Report(ctx context.Context, s Standing) (publish.Report, error) {
	report := publish.Report{Pull: s.Pull, Head: s.Head, Failure: s.Failure, Queued: s.MergeGroup != "", Note: s.Note}
	if on := g.Estate.Forges.Of(s.RepoID); on != nil {
		report.Site = on.Site()
	}
	if s.VerdictSeq == 0 {
		report.Judging = s.Failure == ""
		return report, nil
	}
	event, body, err := g.Verdict(ctx, s.Tenant, s.VerdictSeq)
	if err != nil {
		return report, err
	}
	report.Verdict = body.Verdict
	report.Record = publish.Record{
		Seq: event.Seq, Hash: event.Hash.String(),
		URL: fmt.Sprintf("%s/verdicts/%s/%d", g.PublicURL, url.PathEscape(s.Tenant), event.Seq),
	}
	report.Record.Checkpoint = g.Ledger.Checkpoint(s.Tenant, event.Seq, event.Hash)
	if body.Verdict.Decision != fact.Allowed {
		report.Refusals = g.Refusals(ctx, event, body.Verdict)
		if err := g.addAcceptances(ctx, &report, s, body.Snapshot); err != nil {
			return report, err
		}
	}
	return report, g.addOutside(ctx, &report, s, body.Snapshot)
}

// Confidential reports whether any of the standings is a public repository's
// that draws on a private one, so that nothing of its policy may be posted.
func (g *Gate) Confidential(ctx context.Context, standings ...Standing) (bool, error) {
	for _, s := range standings {
		if report, err := g.Report(ctx, s); report.Confidential || err != nil {
			return true, err
		}
	}
	return false, nil
}

// addOutside adds what concerns other repositories. Who can see them is asked
// each time, since that may have changed since the verdict.
func (g *Gate) addOutside(ctx context.Context, report *publish.Report, s Standing, snapshot *fact.Snapshot) error {
	sources := policy.Sources(snapshot)
	if len(sources) == 0 && !strings.EqualFold(snapshot.Repo, policy.CentralRepo) {
		return nil
	}
	repo, err := g.Estate.Repo(ctx, s.RepoID)
	if err != nil {
		return err
	}
	quotable, err := repo.MayQuote(ctx, sources...)
	report.Confidential = !quotable
	report.Inputs = slices.DeleteFunc(slices.Clone(snapshot.Inputs), func(input fact.Input) bool { return !slices.Contains(sources, input.Repo) })
	if err == nil && repo.IsCentral() {
		report.Impact, err = g.impactOf(ctx, repo, s)
	}
	return err
}

// Verdict reads a verdict, with its snapshot, from the ledger.
func (g *Gate) Verdict(ctx context.Context, tenant string, seq int64) (*chain.Event, chain.Verdict, error) {
	event, err := g.Ledger.Get(ctx, tenant, seq)
	if err != nil {
		return nil, chain.Verdict{}, fmt.Errorf("read verdict %d: %w", seq, err)
	}
	body, err := chain.Decode[chain.Verdict](event)
	return event, body, err
}

// recall bounds how many of a pull request's events of one type are read.
const recall = 100

// earlier returns the pull request's events of one type, newest first.
func earlier[B chain.Body](ctx context.Context, g *Gate, s Standing) ([]store.Entry[B], error) {
	if s.Pull == 0 {
		return nil, nil // to a query, zero means any
	}
	return store.ListOf[B](ctx, g.Ledger, store.Query{Tenant: s.Tenant, Repos: []int64{s.RepoID}, PR: s.Pull, Limit: recall})
}
