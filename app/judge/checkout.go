package judge

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// A Checkout is the workspace of a repository on this machine.
type Checkout struct {
	*Workspace
	Repo *git.Repo
	// Account is where the repository's central policy and neighbours are cached.
	Account *git.Account
}

// OpenCheckout opens the repository that holds dir, at commits as [At] takes
// them. The caller must call Close.
func OpenCheckout(ctx context.Context, dir string, commits fact.Commits) (*Checkout, error) {
	root, err := git.Root(dir)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, root)
	if err != nil {
		return nil, err
	}
	checkout, err := checkoutOf(repo, commits)
	if err != nil {
		repo.Close()
	}
	return checkout, err
}

func checkoutOf(repo *git.Repo, commits fact.Commits) (*Checkout, error) {
	work, err := At(repo, commits)
	if err != nil {
		return nil, err
	}
	account, err := repo.PulledAccount()
	if err != nil {
		return nil, err
	}
	if account != nil {
		work.Name, work.Elsewhere = account.Repo, account.Open
	}
	return &Checkout{Workspace: work, Repo: repo, Account: account}, nil
}

// Close ends the checkout's git processes. They only read, so it does not wait for them.
func (c *Checkout) Close() {
	go c.Repo.Close()
	c.closeAccount()
}

func (c *Checkout) closeAccount() {
	if c.Account != nil {
		go c.Account.Close()
	}
}

// Unpulled is for a checkout that seems to have no policy. It returns an error
// if its account may have a central one that was never looked for.
func (c *Checkout) Unpulled() error {
	if c.Account != nil {
		return nil
	}
	if account, _ := c.Repo.Account(); account == nil || !account.MayHave(policy.CentralRepo) {
		return nil
	}
	return errors.New("the base declares no architecture, and its account's central policy has not been looked for: run `plumbgate pull`, or start one with `plumbgate init`")
}

// Governed reports whether a policy governs the repository that holds dir.
// Where git cannot say, a config folder on disk is taken for one.
func Governed(ctx context.Context, dir string) bool {
	root, err := git.Root(dir)
	if err != nil {
		return false
	}
	if checkout, err := OpenCheckout(ctx, root, fact.Commits{}); err == nil {
		defer checkout.Close()
		if governing, err := checkout.Policy(); err == nil {
			return governing != nil
		}
	}
	return slices.ContainsFunc([]string{".plumbgate", ".archrails"}, func(folder string) bool {
		_, err := os.Stat(filepath.Join(root, folder))
		return err == nil
	})
}
