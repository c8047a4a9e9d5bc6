package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// Branch reads a branch. With no name, that is the default one.
func (r *Repo) Branch(ctx context.Context, name string) (forge.Branch, error) {
	if err := r.learnDefaultBranch(ctx); err != nil {
		return forge.Branch{}, err
	}
	name = cmp.Or(name, r.DefaultBranch)
	branch, err := r.Forge.Branch(ctx, name)
	if err != nil {
		return forge.Branch{}, fmt.Errorf("read the branch %s: %w", name, err)
	}
	return branch, nil
}

// Tips gives the commit of every branch, by name. It asks git, which costs no quota.
func (r *Repo) Tips(ctx context.Context) (map[string]string, error) {
	tips, err := r.inventory.Mirror.Branches(ctx, r.remote())
	if err != nil {
		r.client.ForgetToken()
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
	if !errors.Is(err, forge.ErrNotFound) {
		return branch.Tip, err
	}
	if err := r.learn(ctx); errors.Is(err, forge.ErrNotFound) {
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
