package merges

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
)

const (
	// maxPushed bounds the commits of one push that are looked at, and maxStrays those that are named.
	maxPushed = 1000
	maxStrays = 20
)

// recordStrays records a bypass if a push that ends in a pull request's merge
// also brings commits that belong to no merged pull request.
func (r *Recorder) recordStrays(ctx context.Context, m move, l landing, final bool) error {
	parents, err := parentsOf(ctx, m.repo, m.After)
	// Nearly every merge commit or squash stands right on the earlier tip.
	plain := slices.Equal(parents, []string{m.Before}) || slices.Equal(parents, []string{m.Before, l.merge.Head})
	if plain || err != nil {
		return err
	}
	strays, err := r.strays(ctx, m.repo, m.push)
	if len(strays) == 0 || err != nil {
		return err
	}
	if innocent, err := isOnlyMerges(ctx, m, l); innocent || err != nil {
		return err
	}
	if !final {
		return errUnaccounted
	}
	subject := m.repo.Subject(0, strays[0])
	subject.Actor = m.By
	return r.recordDirect(ctx, m, subject, fmt.Sprintf("pushed with the merge of %s%d, and part of no %s", m.repo.Site.PullSign, l.subject.PR, m.repo.Site.PullNoun), strays...)
}

// isOnlyMerges clears a push whose commits the forge is slow to match to their pull
// requests: it made the push itself, or the files are those of the one merge.
func isOnlyMerges(ctx context.Context, m move, l landing) (bool, error) {
	if logged, err := loggedMove(ctx, m.repo, m.push); logged.ByMerge || err != nil {
		return true, err
	}
	c, err := compareWithMerge(ctx, m.repo, m.push, l.merge.Head)
	return c.brought && len(c.edited)+len(c.resolved) == 0, err
}

// pushedCommits lists those that a push added, oldest first.
func pushedCommits(ctx context.Context, repo *inventory.Repo, p push) (ids []string, err error) {
	commits, err := repo.Forge.Between(ctx, p.Before, p.After, maxPushed)
	if err != nil && !errors.Is(err, forge.ErrUnavailable) {
		return nil, fmt.Errorf("list the pushed commits: %w", err)
	}
	for _, commit := range commits {
		ids = append(ids, commit.ID)
	}
	return ids, nil
}

// strays lists a push's commits that no merged pull request accounts for, newest first.
func (r *Recorder) strays(ctx context.Context, repo *inventory.Repo, p push) (strays []string, err error) {
	commits, err := pushedCommits(ctx, repo, p)
	if err != nil {
		return nil, err
	}
	a := accounting{Recorder: r, repo: repo, branch: p.Branch, commits: map[string]bool{}, pulls: map[int]bool{}}
	if a.lately, err = latelyMerged(ctx, repo, p.Branch); err != nil {
		return nil, err
	}
	for _, commit := range slices.Backward(commits) {
		accounted, err := a.accountFor(ctx, commit)
		if err != nil {
			return nil, err
		}
		if !accounted {
			strays = append(strays, commit)
		}
		if len(strays) == maxStrays {
			break
		}
	}
	return strays, nil
}

// An accounting remembers the merged pull requests that it has met, and their commits.
type accounting struct {
	*Recorder
	repo    *inventory.Repo
	branch  string
	commits map[string]bool
	pulls   map[int]bool
	lately  []forge.Pull
}

// accountFor asks the forge which pull request brought a commit, since a rebase
// gives each one a new id.
func (a accounting) accountFor(ctx context.Context, commit string) (bool, error) {
	if a.commits[commit] {
		return true, nil
	}
	if at := slices.IndexFunc(a.lately, func(pull forge.Pull) bool { return pull.MergeCommit == commit }); at >= 0 {
		return true, a.meet(ctx, a.lately[at].Number)
	}
	pulls, err := a.repo.Forge.PullsWith(ctx, commit)
	if err != nil && !errors.Is(err, forge.ErrUnavailable) {
		return false, fmt.Errorf("find a commit's pull request: %w", err)
	}
	at := slices.IndexFunc(pulls, func(pull forge.Pull) bool { return pull.Merged && pull.BaseRef == a.branch })
	if at < 0 || a.pulls[pulls[at].Number] {
		return at >= 0, nil
	}
	return true, a.meet(ctx, pulls[at].Number)
}

// meet also records the merge, in case its own event is lost.
func (a accounting) meet(ctx context.Context, pull int) error {
	a.pulls[pull] = true
	own, err := a.repo.Forge.Commits(ctx, pull)
	if err != nil && !errors.Is(err, forge.ErrUnavailable) {
		return fmt.Errorf("list a pull request's commits: %w", err)
	}
	for _, commit := range own {
		a.commits[commit.ID] = true
	}
	_, err = a.recordMerge(ctx, a.repo, pull, "")
	return err
}
