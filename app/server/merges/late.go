package merges

// A forge can show a pull request as open for an hour after the push that merged
// it. A bypass cannot be taken back, so a push that looks like such a merge waits.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
)

const (
	// shortLag is how long any push waits for a pull request to account for it.
	shortLag = 3 * time.Second
	// longLag is how long one waits that looks like a merge.
	longLag = 2 * time.Hour
)

// errUnaccounted means that a push has commits of no pull request that shows as merged.
var errUnaccounted = errors.New("no merged pull request accounts for the push")

// awaitLateMerge snoozes a job, for longer as it ages. It is nil once the wait is over.
func awaitLateMerge(since time.Time) error {
	if age := time.Since(since); age < longLag {
		return river.JobSnooze(max(age/4, time.Second))
	}
	return nil
}

// looksMerged reports whether a push merges a pull request that does not yet show as merged.
func (r *Recorder) looksMerged(ctx context.Context, repo *inventory.Repo, p push) (bool, error) {
	if p.Forced {
		return false, nil
	}
	logged, err := loggedMove(ctx, repo, p)
	if logged.ByMerge || err != nil {
		return true, err
	}
	heads, err := r.unmergedHeads(ctx, repo, p.Branch)
	if len(heads) == 0 || err != nil {
		return false, err
	}
	pushed, err := pushedCommits(ctx, repo, p)
	if err != nil {
		return false, err
	}
	for _, head := range heads {
		if head == p.After || slices.Contains(pushed, head) {
			return true, nil
		}
	}
	if logged.After != "" && !logged.MayBeMerge {
		return false, nil // a person's push merges only the heads that it holds
	}
	for _, head := range heads { // a squash or a rebase shows only in the files
		if squashed, err := isSquashOf(ctx, repo, p, head); squashed || err != nil {
			return true, err
		}
	}
	return false, nil
}

// isSquashOf is false for a head that has the same files because it took the push in afterwards.
func isSquashOf(ctx context.Context, repo *inventory.Repo, p push, head string) (bool, error) {
	if c, err := compareWithMerge(ctx, repo, p, head); !c.brought || err != nil {
		return false, err
	}
	ancestor, err := repo.MergeBase(ctx, p.After, head)
	return ancestor != p.After, err
}

// maxLogged bounds how far back a branch's activity is read.
const maxLogged = 300

// movesSince lists a branch's moves, newest first, back to when it stood at a commit.
// It is empty if the forge's log does not reach there, or is not to be had.
func movesSince(ctx context.Context, repo *inventory.Repo, branch, commit string) ([]forge.Move, error) {
	read := 0
	moves, err := repo.Forge.Moves(ctx, branch, func(m forge.Move) bool {
		read++
		return m.After == commit || read > maxLogged
	})
	if err != nil && !errors.Is(err, forge.ErrUnavailable) {
		return nil, fmt.Errorf("list the branch's activity: %w", err)
	}
	if len(moves) == 0 || moves[len(moves)-1].Before != commit {
		return nil, nil
	}
	return moves, nil
}

// loggedMove is zero if the forge's log lacks the push.
func loggedMove(ctx context.Context, repo *inventory.Repo, p push) (forge.Move, error) {
	moves, err := movesSince(ctx, repo, p.Branch, p.Before)
	if len(moves) == 0 || moves[len(moves)-1].After != p.After {
		return forge.Move{}, err
	}
	return moves[len(moves)-1], nil
}

// unmergedHeads are those of the pull requests into a branch that either the forge or we hold to be open.
func (r *Recorder) unmergedHeads(ctx context.Context, repo *inventory.Repo, branch string) ([]string, error) {
	standings, standingsErr := r.Results.OpenPulls(ctx, repo)
	open, openErr := repo.Forge.OpenPulls(ctx)
	closed, closedErr := latelyMerged(ctx, repo, branch)
	if err := errors.Join(standingsErr, openErr, closedErr); err != nil {
		return nil, err
	}
	heads := map[int]string{}
	for _, s := range standings {
		if s.BaseRef == branch {
			heads[s.Pull] = s.Head
		}
	}
	for _, pull := range open {
		if pull.BaseRef == branch {
			heads[pull.Number] = pull.Head
		}
	}
	for _, pull := range closed {
		delete(heads, pull.Number)
	}
	return slices.Sorted(maps.Values(heads)), nil
}

func latelyMerged(ctx context.Context, repo *inventory.Repo, branch string) ([]forge.Pull, error) {
	pulls, err := repo.Forge.MergedPulls(ctx, branch)
	if err != nil && !errors.Is(err, forge.ErrUnavailable) {
		return nil, fmt.Errorf("list merged pull requests: %w", err)
	}
	return pulls, nil
}
