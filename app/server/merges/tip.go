package merges

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
)

// eventLag is how long a move that a sweep noticed waits for its own event, which names the pusher.
const eventLag = 20 * time.Second

// CatchUp examines the default branch if it has moved and no event said so.
func (r *Recorder) CatchUp(ctx context.Context, repo *inventory.Repo) error {
	if repo.DefaultBranch == "" {
		return nil
	}
	branch, err := repo.Branch(ctx, repo.DefaultBranch)
	if github.Unavailable(err) {
		return nil // an empty repository
	} else if err != nil {
		return err
	}
	last, err := r.tip(ctx, repo, repo.DefaultBranch)
	switch {
	case err != nil, last == branch.Tip:
		return err
	case last == "":
		return r.noteTip(ctx, repo, repo.DefaultBranch, branch.Tip)
	}
	return r.Gate.Queue.Add(ctx, push{Installation: repo.Installation.ID, Repo: repo.ID, Branch: repo.DefaultBranch, Before: last, After: branch.Tip})
}

// overtaken reports whether an event has been examined since a sweep noticed p.
func (r *Recorder) overtaken(ctx context.Context, repo *inventory.Repo, p push) (bool, error) {
	if p.By != "" {
		return false, nil
	}
	last, err := r.tip(ctx, repo, p.Branch)
	return last != p.Before, err
}

func (r *Recorder) tip(ctx context.Context, repo *inventory.Repo, branch string) (tip string, err error) {
	err = r.Gate.DB.QueryRow(ctx, `SELECT tip FROM branch_tip WHERE repo_id = $1 AND branch = $2`, repo.ID, branch).Scan(&tip)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return tip, err
}

func (r *Recorder) noteTip(ctx context.Context, repo *inventory.Repo, branch, tip string) error {
	_, err := r.Gate.DB.Exec(ctx, `
		INSERT INTO branch_tip (repo_id, branch, tip) VALUES ($1, $2, $3) ON CONFLICT (repo_id, branch) DO UPDATE SET tip = $3`,
		repo.ID, branch, tip)
	return err
}
