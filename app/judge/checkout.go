package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// A Checkout is the workspace of a repository on this machine.
type Checkout struct {
	*Workspace
	Repo *git.Repo
	// Account is where the repository's central policy and neighbours are cached.
	Account *git.Account
	// NoBase is set if the clone lacks the default branch, and says what to fetch.
	// HEAD then stands in for it, so what is committed cannot be judged.
	NoBase error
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
	var noBase error
	if errors.Is(err, git.ErrNoBase) && commits.Base == "" {
		noBase, commits.Base = err, cmp.Or(commits.Head, "HEAD")
		work, err = At(repo, commits)
	}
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
	return &Checkout{Workspace: work, Repo: repo, Account: account, NoBase: noBase}, nil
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

// Unpulled is for a checkout that seems to have no policy. It returns an error if
// one may exist all the same: on a base that was never fetched, or centrally.
func (c *Checkout) Unpulled() error {
	switch {
	case c.NoBase != nil && !c.startsPolicy():
		return fmt.Errorf("HEAD declares no architecture, and %w", c.NoBase)
	case c.Account == nil && c.Repo.MayHaveCentral():
		return errors.New("the base declares no architecture, and its account's central policy has not been looked for: run `plumbgate pull`, or start one with `plumbgate init`")
	case c.Account != nil && c.Account.MayHideCentral() && !c.startsPolicy():
		return git.ErrCentralUnseen
	}
	return nil
}

// startsPolicy reports whether the work has a policy of its own, as it does after `plumbgate init`.
func (c *Checkout) startsPolicy() bool {
	own, _ := policy.Load(observe.Source(c.Files, "", nil))
	return own != nil
}

// Enforced returns a verdict as a hook acts on it. With no base, the mode is the
// change's own word, and is not taken.
func (c *Checkout) Enforced(verdict fact.Verdict) fact.Verdict {
	if c.NoBase != nil {
		verdict.Mode = fact.Enforce
	}
	return verdict
}

// Notice is a line that says so if the checkout has no base, or "".
func (c *Checkout) Notice() string {
	if c.NoBase == nil {
		return ""
	}
	return "plumbgate enforces the policy of HEAD, whatever its mode, on what is not yet committed, since " + c.NoBase.Error() + ".\n"
}
