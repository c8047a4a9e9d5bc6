package inventory

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/plumbgate/plumbgate/app/server/github"
)

// A Branch is a branch as it is now.
type Branch struct {
	Tip string
	// Guarded marks the default branch and protected ones, where the required check is earned.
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
	return Branch{Tip: branch.Commit.SHA, Guarded: branch.Protected || name == r.DefaultBranch}, nil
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
