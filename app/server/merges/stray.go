package merges

import (
	"context"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
)

const (
	// maxPushed bounds the commits of one push that are looked at, and maxStrays those that are named.
	maxPushed = 1000
	maxStrays = 20
)

// recordStrays records a bypass if a push that ends in a pull request's merge
// also brings commits that belong to no merged pull request.
func (r *Recorder) recordStrays(ctx context.Context, m move, l landing) error {
	if plain, err := isPlainMerge(ctx, m.repo, m.push, l); plain || err != nil {
		return err
	}
	strays, err := r.strays(ctx, m.repo, m.push)
	if len(strays) == 0 || err != nil {
		return err
	}
	subject := m.repo.Subject(0, strays[0])
	subject.Actor = m.By
	return r.recordDirect(ctx, m, subject, fmt.Sprintf("pushed with the merge of #%d, and part of no pull request", l.subject.PR), strays...)
}

// isPlainMerge knows a merge commit or a squash that stands right on the earlier
// tip, as nearly all do, without asking GitHub.
func isPlainMerge(ctx context.Context, repo *inventory.Repo, p push, l landing) (plain bool, err error) {
	err = repo.Read(ctx, []string{p.After}, func(objects *git.Repo) error {
		commit, err := objects.Commit(p.After)
		plain = slices.Equal(commit.Parents, []string{p.Before}) || slices.Equal(commit.Parents, []string{p.Before, l.merge.Head})
		return err
	})
	return plain, err
}

// strays lists a push's commits that no merged pull request accounts for, newest first.
func (r *Recorder) strays(ctx context.Context, repo *inventory.Repo, p push) (strays []string, err error) {
	commits, err := repo.GitHub.Between(ctx, repo.FullName, p.Before, p.After, maxPushed)
	if err != nil && !github.Unavailable(err) {
		return nil, fmt.Errorf("list the pushed commits: %w", err)
	}
	a := accounting{Recorder: r, repo: repo, branch: p.Branch, commits: map[string]bool{}, pulls: map[int]bool{}}
	for _, commit := range slices.Backward(commits) {
		accounted, err := a.accountFor(ctx, commit.SHA)
		if err != nil {
			return nil, err
		}
		if !accounted {
			strays = append(strays, commit.SHA)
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
}

// accountFor asks GitHub which pull request brought a commit, since a rebase
// gives each one a new id.
func (a accounting) accountFor(ctx context.Context, commit string) (bool, error) {
	if a.commits[commit] {
		return true, nil
	}
	pulls, err := a.repo.GitHub.PullsWith(ctx, a.repo.FullName, commit)
	if err != nil && !github.Unavailable(err) {
		return false, fmt.Errorf("find a commit's pull request: %w", err)
	}
	at := slices.IndexFunc(pulls, func(pull github.Pull) bool { return pull.IsMerged() && pull.Target() == a.branch })
	if at < 0 || a.pulls[pulls[at].Number] {
		return at >= 0, nil
	}
	return true, a.meet(ctx, pulls[at].Number)
}

// meet also records the merge, in case its own event is lost.
func (a accounting) meet(ctx context.Context, pull int) error {
	a.pulls[pull] = true
	own, err := a.repo.GitHub.Commits(ctx, a.repo.FullName, pull)
	if err != nil && !github.Unavailable(err) {
		return fmt.Errorf("list a pull request's commits: %w", err)
	}
	for _, commit := range own {
		a.commits[commit.SHA] = true
	}
	_, err = a.recordMerge(ctx, a.repo, pull, "")
	return err
}
