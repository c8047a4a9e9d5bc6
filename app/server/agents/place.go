package agents

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/mcp"
	"github.com/plumbgate/plumbgate/app/outbox"
	"github.com/plumbgate/plumbgate/app/server/clientreports"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/mirror"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// open calls use with the workspace of a repository and commit, as it would land on the default branch.
// So the policy is always that branch's.
func (e *Endpoint) open(ctx context.Context, place mcp.Place, use func(mcp.Work) error) error {
	repo, err := keys.From(ctx).Repo(ctx, place.Repo)
	if err != nil {
		return e.publicError(err)
	}
	var answer error
	err = e.read(ctx, repo, place.Commit, func(work *judge.Workspace) {
		answer = use(mcp.Work{Workspace: work, Judged: func(edit judge.Edit) fact.Verdict { return e.judged(ctx, repo, edit) }})
	})
	return cmp.Or(e.publicError(err), answer)
}

// judged records a verdict and masks its answer. Advice is given even if it cannot be recorded.
func (e *Endpoint) judged(ctx context.Context, repo *inventory.Repo, edit judge.Edit) fact.Verdict {
	if edit.Verdict.Governed {
		if err := e.Registry.Record(ctx, repo, outbox.NewReport(repo.Name(), clientreports.ViaServer, edit), rand.Text()); err != nil {
			e.Log.Error("cannot record an agent's verdict", "repo", repo.FullName, "error", err)
		}
	}
	return withinScope(ctx, edit).MapExcerpts(func(text fact.Excerpt) fact.Excerpt { return fact.Excerpt(e.Scrubber.Text(string(text))) })
}

func (e *Endpoint) read(ctx context.Context, repo *inventory.Repo, revision string, use func(*judge.Workspace)) error {
	commits, err := locate(ctx, repo, revision)
	if errors.Is(err, mirror.ErrNoCommit) || errors.Is(err, forge.ErrUnavailable) {
		return keys.Refusal(fmt.Sprintf("%s has no commit or branch %q: push it, and give a commit by its full id", repo.FullName, cmp.Or(revision, repo.DefaultBranch)))
	} else if err != nil {
		return err
	}
	return repo.Read(ctx, []string{commits.Base, commits.Head, commits.MergeBase}, func(objects *git.Repo) error {
		if err := e.slots.Acquire(ctx, 1); err != nil {
			return err
		}
		defer e.slots.Release(1)
		work, err := judge.At(objects, commits)
		if err != nil {
			return err
		}
		neighbours := repo.Neighbours(ctx)
		defer neighbours.Close()
		work.Name, work.Tenant = repo.Name(), strconv.FormatInt(repo.Installation.ID, 10)
		work.Elsewhere = scopedOpener(ctx, *work, neighbours.Open)
		use(work)
		return neighbours.Err(nil)
	})
}

// locate takes a commit's full id, a branch, or nothing for the default branch.
func locate(ctx context.Context, repo *inventory.Repo, revision string) (commits fact.Commits, err error) {
	base, err := repo.Branch(ctx, "")
	if err != nil || revision == "" {
		return fact.Commits{Base: base.Tip, Head: base.Tip, MergeBase: base.Tip}, err
	}
	if !fs.ValidPath(revision) { // with .. it would name another repository's branch
		return commits, mirror.ErrNoCommit
	}
	commits = fact.Commits{Base: base.Tip, Head: strings.ToLower(revision)}
	if len(commits.Head) != len(base.Tip) || strings.Trim(commits.Head, "0123456789abcdef") != "" {
		branch, err := repo.Branch(ctx, revision)
		if err != nil {
			return commits, err
		}
		commits.Head = branch.Tip
	}
	commits.MergeBase, err = repo.MergeBase(ctx, commits.Base, commits.Head)
	return commits, err
}
