package gate

// A database that is restored from a backup cannot tell what it has lost. The
// checkpoints in our own check runs can, since they lie outside it.

import (
	"context"
	"fmt"

	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Witness reads the required check on a pull request's head. If that shows an
// event which the ledger has lost, it returns the seq of the gap that records the
// loss, and how the check ended.
func (g *Gate) Witness(ctx context.Context, repo *inventory.Repo, pull int, head string) (gap int64, ended publish.Conclusion, err error) {
	runs, err := g.Publisher(repo).Runs(ctx, head, RequiredCheck)
	if len(runs) == 0 {
		return 0, publish.Undecided, err
	}
	newest := runs[len(runs)-1:]
	gap, err = g.noticeGap(ctx, repo, repo.Subject(pull, head), newest)
	return gap, newest[0].Conclusion, err
}

// noticeGap returns the seq of a gap that accounts for the runs' lost events, or zero if none is lost.
func (g *Gate) noticeGap(ctx context.Context, repo *inventory.Repo, about chain.Subject, runs []publish.Posted) (gap int64, err error) {
	for _, run := range runs {
		// After a transfer, a run may show another account's chain.
		found, _ := chain.FindCheckpoints(publish.CheckpointIn(run.Summary))
		if len(found) == 0 || found[0].Tenant != repo.Tenant() {
			continue
		}
		lost, err := g.Ledger.HasLost(ctx, found[0])
		if lost {
			gap, err = g.recordGap(ctx, about, found[0], run)
		}
		if err != nil {
			return 0, err
		}
	}
	return gap, nil
}

// recordGap adds nothing if a gap that was recorded since the run reaches as far.
func (g *Gate) recordGap(ctx context.Context, about chain.Subject, lost chain.Checkpoint, run publish.Posted) (int64, error) {
	known, err := store.ListOf[chain.Gap](ctx, g.Ledger, store.Query{Tenant: lost.Tenant})
	if err != nil {
		return 0, err
	}
	for _, gap := range known {
		if gap.Body.Lost >= lost.Seq && gap.Time.After(run.Ended) {
			return gap.Seq, nil
		}
	}
	about.Refers = 0
	receipt, err := g.Ledger.Append(ctx, chain.Draft{
		Tenant: lost.Tenant, Once: lost.Hash.String(), Subject: about, Body: chain.Gap{Checkpoint: lost.String(), Lost: lost.Seq},
	})
	if err != nil {
		return 0, fmt.Errorf("record a gap in the ledger: %w", err)
	}
	if !receipt.Repeated {
		g.Log.Error("the ledger has lost events, as it does in a restore; recorded a gap", "tenant", lost.Tenant, "lost_seq", lost.Seq, "seq", receipt.Seq)
	}
	return receipt.Seq, nil
}

// auditedPulls is how many of a repository's latest pull requests an audit looks at.
const auditedPulls = 5

// Audit holds the checks of a repository's latest pull requests against the ledger.
// An open one whose result was lost is judged again.
func (g *Gate) Audit(ctx context.Context, repo *inventory.Repo) error {
	pulls, err := repo.GitHub.RecentPulls(ctx, repo.FullName, auditedPulls)
	for _, pull := range pulls {
		gap, _, err := g.Witness(ctx, repo, pull.Number, pull.Head.SHA)
		if gap != 0 && !pull.IsClosed() {
			again := evaluationOf(repo, pull, "gap")
			again.Rerun = true
			err = g.Queue.Add(ctx, again)
		}
		if err != nil {
			return err
		}
	}
	return err
}
