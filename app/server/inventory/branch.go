package inventory

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/checks/publish"
)

// A Branch is a branch as it is now.
type Branch struct {
	Tip string
	// Guarded marks the default branch and those that require our check. Only
	// against these is that check earned: anyone can give another a lax policy.
	Guarded bool
}

// Branch reads a branch. With no name, that is the default one.
func (r *Repo) Branch(ctx context.Context, name string) (Branch, error) {
	if err := r.learnDefaultBranch(ctx); err != nil {
		return Branch{}, err
	}
	name = cmp.Or(name, r.DefaultBranch)
	branch, err := r.GitHub.Branch(ctx, r.FullName, name)
	if err != nil {
		return Branch{}, fmt.Errorf("read the branch %s: %w", name, err)
	}
	// "Protected" is true under any ruleset, even one that only governs names.
	if name == r.DefaultBranch || !branch.Protected {
		return Branch{Tip: branch.Commit.SHA, Guarded: name == r.DefaultBranch}, nil
	}
	required, err := r.GitHub.ChecksOf(ctx, r.FullName, name, branch)
	if err != nil {
		return Branch{}, fmt.Errorf("read the rules of the branch %s: %w", name, err)
	}
	return Branch{Tip: branch.Commit.SHA, Guarded: slices.ContainsFunc(required, r.isOurs)}, nil
}

func (r *Repo) isOurs(check github.RequiredCheck) bool {
	return check.Context == publish.RequiredCheck && (check.App <= 0 || check.App == r.estate.App.ID)
}

// Tips gives the commit of every branch, by name. It asks git, which costs no quota.
func (r *Repo) Tips(ctx context.Context) (map[string]string, error) {
	tips, err := r.estate.Mirror.Branches(ctx, r.remote())
	if err != nil {
		r.GitHub.DoubtToken()
		return nil, fmt.Errorf("list the branches: %w", err)
	}
	return tips, nil
}

// Tip is the default branch's commit. The error is fs.ErrNotExist for a
// repository that has none yet.
func (r *Repo) Tip(ctx context.Context) (string, error) {
	if err := r.learnDefaultBranch(ctx); err != nil {
		return "", err
	}
	asked := r.DefaultBranch
	branch, err := r.Branch(ctx, asked)
	if github.Status(err) != http.StatusNotFound {
		return branch.Tip, err
	}
	if err := r.learn(ctx); github.Status(err) == http.StatusNotFound {
		return "", errHidden
	} else if err != nil {
		return "", err
	}
	if r.DefaultBranch != asked {
		return r.Tip(ctx)
	}
	return "", fs.ErrNotExist
}

// learnDefaultBranch is for a repository that only an installation event has named.
func (r *Repo) learnDefaultBranch(ctx context.Context) error {
	if r.DefaultBranch != "" {
		return nil
	}
	return r.learn(ctx)
}
