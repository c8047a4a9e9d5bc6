package merges

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// skew allows for the forge's clock, and for the time between reading a tip and recording it.
const skew = time.Hour

// Reconcile holds the forge's log of the default branch, since it stood at a commit,
// against the ledger. It has each move that no merge or bypass accounts for
// examined as its event would have, and returns where those moves led.
func (r *Recorder) Reconcile(ctx context.Context, repo *inventory.Repo, commit string, at time.Time) (unrecorded []string, err error) {
	moves, err := repo.Forge.Moves(ctx, repo.DefaultBranch, func(m forge.Move) bool {
		return m.After == commit && !m.Time.After(at) || m.Time.Before(at.Add(-skew))
	})
	if err != nil && !errors.Is(err, forge.ErrUnavailable) {
		return nil, fmt.Errorf("list the branch's activity: %w", err)
	}
	for _, m := range moves {
		events, err := r.landings(ctx, repo, m.After)
		if err != nil {
			return nil, err
		}
		if len(events) > 0 || isAbsent(m.Before) || isAbsent(m.After) {
			continue
		}
		unrecorded = append(unrecorded, m.After)
		if err := r.Queue.Add(ctx, pushOf(repo, m)); err != nil {
			return nil, err
		}
	}
	return unrecorded, nil
}

func pushOf(repo *inventory.Repo, m forge.Move) push {
	return push{Installation: repo.Installation.ID, Repo: repo.ID, BranchMoved: m.BranchMoved, By: cmp.Or(m.By.Login, ghost)}
}

// ghost is the forges' name for an account that is gone.
const ghost = "ghost"

// landings are the merges and bypasses that name a commit.
func (r *Recorder) landings(ctx context.Context, repo *inventory.Repo, commit string) ([]*chain.Event, error) {
	return r.Ledger.List(ctx, store.Query{
		Tenant: repo.Tenant(), Types: chain.Types(chain.Merge{}, chain.Bypass{}), Repos: []int64{repo.ID}, Commit: commit,
	})
}
