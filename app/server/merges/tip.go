package merges

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// eventLag is how long a move that a sweep noticed waits for its own event, which names the pusher.
const eventLag = 20 * time.Second

// CatchUp examines the watched branches that have moved with no event to say so,
// given the tips of all. Those are the default branch, and any other that was
// guarded when a push or a pull request named it.
func (r *Recorder) CatchUp(ctx context.Context, repo *inventory.Repo, tips map[string]string) error {
	if tip, exists := tips[repo.DefaultBranch]; exists {
		if err := r.watch(ctx, repo, repo.DefaultBranch, tip); err != nil {
			return err
		}
	}
	rows, _ := r.DB.Query(ctx, `SELECT branch, tip FROM branch_tip WHERE repo_id = $1`, repo.ID)
	watched, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Branch, Tip string }])
	for _, last := range watched {
		switch tip, exists := tips[last.Branch]; {
		case !exists:
			err = errors.Join(err, r.forgetTip(ctx, repo, last.Branch))
		case tip != last.Tip:
			err = errors.Join(err, r.catchUpBranch(ctx, repo, last.Branch, last.Tip, tip))
		}
	}
	return err
}

// catchUpBranch examines each move that the forge's log has, or for want of that, all of them as one.
func (r *Recorder) catchUpBranch(ctx context.Context, repo *inventory.Repo, branch, last, tip string) error {
	moves, err := movesSince(ctx, repo, branch, last)
	if err != nil {
		return err
	}
	if len(moves) == 0 {
		return r.Queue.Add(ctx, push{Installation: repo.Installation.ID, Repo: repo.ID, BranchMoved: forge.BranchMoved{Branch: branch, Before: last, After: tip}})
	}
	for _, m := range slices.Backward(moves) {
		if !isAbsent(m.After) {
			err = errors.Join(err, r.Queue.Add(ctx, pushOf(repo, m)))
		}
	}
	return err
}

// WatchBase starts to watch a guarded branch at the tip that a pull request was judged on.
func (r *Recorder) WatchBase(ctx context.Context, repo *inventory.Repo, s results.Standing, snapshot *fact.Snapshot) error {
	if snapshot == nil || s.MergeGroup != "" || s.CheckName != forge.RequiredCheck {
		return nil
	}
	return r.watch(ctx, repo, s.BaseRef, s.Base)
}

func (r *Recorder) watch(ctx context.Context, repo *inventory.Repo, branch, tip string) error {
	_, err := r.DB.Exec(ctx, `INSERT INTO branch_tip (repo_id, branch, tip) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, repo.ID, branch, tip)
	return err
}

func (r *Recorder) forgetTip(ctx context.Context, repo *inventory.Repo, branch string) error {
	_, err := r.DB.Exec(ctx, `DELETE FROM branch_tip WHERE repo_id = $1 AND branch = $2`, repo.ID, branch)
	return err
}

// overtaken reports whether an event has been examined since a sweep read the tips that p came from.
func (r *Recorder) overtaken(ctx context.Context, repo *inventory.Repo, p push, tip string) (bool, error) {
	if p.By != "" {
		return false, nil
	}
	last, err := r.tip(ctx, repo, p.Branch)
	return last != p.Before || last == tip, err
}

func (r *Recorder) tip(ctx context.Context, repo *inventory.Repo, branch string) (tip string, err error) {
	err = r.DB.QueryRow(ctx, `SELECT tip FROM branch_tip WHERE repo_id = $1 AND branch = $2`, repo.ID, branch).Scan(&tip)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return tip, err
}

func (r *Recorder) noteTip(ctx context.Context, repo *inventory.Repo, branch, tip string) error {
	_, err := r.DB.Exec(ctx, `
		INSERT INTO branch_tip (repo_id, branch, tip) VALUES ($1, $2, $3) ON CONFLICT (repo_id, branch) DO UPDATE SET tip = $3`,
		repo.ID, branch, tip)
	return err
}
