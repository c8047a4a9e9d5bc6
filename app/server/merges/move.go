package merges

import (
	"context"
	"errors"
	"slices"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/mirror"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A move is a push with the verdict on what it changed.
type move struct {
	push
	judge.Result
	repo *inventory.Repo
	// compared is false if the earlier tip does not exist, or no longer does. Only
	// the policy at the later one is then known.
	compared bool
	// lent are the changed files that other repositories read as policy.
	lent []fact.Document
}

func (m move) changesPolicy() bool {
	return m.Snapshot.TouchesPolicy() || !m.compared && m.Verdict.Governed || len(m.lent) > 0
}

func (r *Recorder) measure(ctx context.Context, repo *inventory.Repo, p push) (m move, err error) {
	m = move{push: p, repo: repo}
	if !isAbsent(p.Before) {
		m.Result, err = r.Judge.Judge(ctx, repo, p.commits())
		m.compared = !errors.Is(err, mirror.ErrNoCommit)
	}
	if !m.compared {
		m.Result, err = r.judgeAt(ctx, repo, p.After)
	}
	if err == nil && p.Branch == repo.DefaultBranch {
		m.lent, err = m.lentEdits(ctx)
	}
	return m, err
}

// judgeAt judges no change at a commit, which shows the policy there.
func (r *Recorder) judgeAt(ctx context.Context, repo *inventory.Repo, commit string) (judge.Result, error) {
	return r.Judge.Judge(ctx, repo, fact.Commits{Base: commit, Head: commit, MergeBase: commit})
}

// lentEdits lists the files that a push changed among those that other
// repositories read as policy. They need be no policy here.
func (m move) lentEdits(ctx context.Context) ([]fact.Document, error) {
	lent, err := m.repo.Lent(ctx)
	if len(lent) == 0 || !m.compared {
		return lent, err
	}
	err = m.repo.Read(ctx, []string{m.Before, m.After}, func(objects *git.Repo) error {
		change, err := judge.Commits(objects, m.commits())
		if err != nil {
			return err
		}
		lent = slices.DeleteFunc(lent, func(d fact.Document) bool { return isSame(change.Landing, d.Path) })
		return nil
	})
	return lent, err
}

// isSame takes a file that cannot be looked up as changed, which costs only work.
func isSame(l *tree.Landing, name string) bool {
	before, _, beforeErr := tree.Resolve(l.Base, name)
	after, _, afterErr := tree.Resolve(l.Head, name)
	return beforeErr == nil && afterErr == nil && before.ID == after.ID
}
