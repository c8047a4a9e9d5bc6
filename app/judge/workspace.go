package judge

import (
	"cmp"
	"errors"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// Commits returns the case of merging commits.Head into commits.Base. They may
// be any revisions. MergeBase is worked out if it is empty, which needs history.
func Commits(repo *git.Repo, commits fact.Commits) (Case, error) {
	work, err := At(repo, commits)
	if err != nil {
		return Case{}, err
	}
	return work.Case()
}

// A Workspace is a line of work, with the branch that it is meant for.
type Workspace struct {
	// Files are the work as it stands.
	Files tree.Tree
	// Name, Tenant and Elsewhere go into each case, as its Repo, Account and Elsewhere.
	Name, Tenant string
	Elsewhere    observe.Opener

	repo *git.Repo
	// tip is the base branch's, from the commit that the work stands on, and
	// ancestor their merge base.
	tip, from, ancestor git.Commit
	// committed says that Files are those of from.
	committed bool
}

// At returns the work in commits.Head, or in the working tree if that is empty.
// An empty Base is the default branch.
func At(repo *git.Repo, commits fact.Commits) (*Workspace, error) {
	w := &Workspace{repo: repo, committed: commits.Head != ""}
	var err error
	if w.tip, err = commitOr(repo, commits.Base, repo.DefaultBranch); err != nil {
		return nil, err
	}
	if w.from, err = commitOr(repo, commits.Head, repo.Head); err != nil {
		return nil, err
	}
	if w.Files = repo.WorkTree(); w.committed {
		w.Files = repo.Tree(w.from)
	}
	w.ancestor, err = commitOr(repo, commits.MergeBase, func() (git.Commit, error) { return repo.MergeBase(w.tip, w.from) })
	return w, err
}

func commitOr(repo *git.Repo, revision string, otherwise func() (git.Commit, error)) (git.Commit, error) {
	if revision == "" {
		return otherwise()
	}
	return repo.Commit(revision)
}

// Case returns the case of merging the work as it stands.
func (w *Workspace) Case() (Case, error) {
	c, err := w.Propose(w.Files)
	c.Commits.Head = w.commit()
	return c, err
}

// Whole returns the case that reads all of the work, for the scope
// [observe.Standing] or [observe.Calls].
func (w *Workspace) Whole(scope observe.Scope) Case {
	c := w.newCase(&tree.Landing{Base: tree.Empty, Head: w.Files})
	c.Scope, c.Commits = scope, fact.Commits{Head: w.commit()}
	return c
}

// Propose returns the case of merging files that grew from the work's commit.
func (w *Workspace) Propose(files tree.Tree) (Case, error) {
	landing, err := tree.Merge(w.repo.Tree(w.ancestor), w.repo.Tree(w.tip), files)
	return w.newCase(landing), err
}

// Patch returns the case of a patch. A diff does not say what it was made
// against, so it goes on the first of these that it fits: the base's tip, the
// merge base, the work's commit, and the work as it stands.
func (w *Workspace) Patch(patch *tree.Patch) (Case, error) {
	onTip := *w
	onTip.ancestor = w.tip
	var mismatch error
	for _, start := range []struct {
		work  *Workspace
		files tree.Tree
	}{{&onTip, w.repo.Tree(w.tip)}, {w, w.repo.Tree(w.ancestor)}, {w, w.repo.Tree(w.from)}, {w, w.Files}} {
		patched, err := patch.Apply(start.files)
		if err == nil {
			return start.work.Propose(patched)
		}
		if !errors.Is(err, tree.ErrMismatch) {
			return Case{}, err
		}
		mismatch = cmp.Or(mismatch, err)
	}
	return Case{}, mismatch
}

// Policy returns the policy that governs the work, or nil if there is none.
func (w *Workspace) Policy() (*fact.Policy, error) {
	return policy.Load(observe.Source(w.repo.Tree(w.tip), w.Name, w.Elsewhere))
}

func (w *Workspace) newCase(landing *tree.Landing) Case {
	return Case{Landing: landing, Repo: w.Name, Account: w.Tenant, Elsewhere: w.Elsewhere, Commits: fact.Commits{Base: w.tip.ID, MergeBase: w.ancestor.ID}}
}

func (w *Workspace) commit() string {
	if w.committed {
		return w.from.ID
	}
	return ""
}
