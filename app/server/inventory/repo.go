package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/mirror"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A Repo is a repository, with the means to reach it.
type Repo struct {
	ID            int64
	FullName      string
	DefaultBranch string
	CloneURL      string
	Private       bool
	// Active is false once the App is known to have lost its access.
	Active       bool
	Installation Installation
	Site         forge.Site
	Forge        forge.Repo

	client    forge.Client
	inventory *Inventory
}

// connect binds the repository to its forge, under its present name.
func (r *Repo) connect() {
	on := r.inventory.Forges.Of(r.ID)
	r.Site, r.client = on.Site(), on.Client(r.Installation.ID)
	r.Forge = r.client.Repo(forge.Repository{ID: r.ID, FullName: r.FullName, DefaultBranch: r.DefaultBranch, CloneURL: r.CloneURL, Private: r.Private})
}

// Tenant names the chain that holds the repository's events.
func (r *Repo) Tenant() string { return r.Installation.Tenant }

// Owner is the login of the repository's account.
func (r *Repo) Owner() string {
	owner, _, _ := strings.Cut(r.FullName, "/")
	return owner
}

// Name is the repository's [PolicyName].
func (r *Repo) Name() string { return PolicyName(r.Site, r.FullName) }

// PolicyName is a repository's name within its account, as policies know it. They
// call the central one the same on every forge, though not every forge allows that name.
func PolicyName(site forge.Site, fullName string) string {
	_, name, _ := strings.Cut(fullName, "/")
	if strings.EqualFold(name, site.CentralRepo) {
		return policy.CentralRepo
	}
	return name
}

// FullName undoes [PolicyName].
func FullName(site forge.Site, account, name string) string {
	if strings.EqualFold(name, policy.CentralRepo) {
		name = site.CentralRepo
	}
	return account + "/" + name
}

// FullNameOf is the [FullName] of another repository of the same account.
func (r *Repo) FullNameOf(name string) string { return FullName(r.Site, r.Owner(), name) }

// Subject starts the subject of an event about a pull request, or about none.
func (r *Repo) Subject(pull int, commit string) chain.Subject {
	return chain.Subject{RepoID: r.ID, Repo: r.FullName, PR: pull, Commit: commit}
}

// Pull reads a pull request, and with it the repository's present name and default branch.
func (r *Repo) Pull(ctx context.Context, number int) (forge.Pull, error) {
	pull, err := r.Forge.Pull(ctx, number)
	if err != nil {
		return pull, fmt.Errorf("read the pull request: %w", err)
	}
	return pull, r.update(ctx, pull.Repository)
}

func (r *Repo) learn(ctx context.Context) error {
	seen, err := r.Forge.Repository(ctx)
	if err != nil {
		return fmt.Errorf("read the repository: %w", err)
	}
	return r.update(ctx, seen)
}

func (r *Repo) update(ctx context.Context, seen forge.Repository) error {
	if seen.ID == 0 || r.describedBy(seen) {
		return nil
	}
	if seen.ID != r.ID {
		if err := r.inventory.Relist(ctx, r.Installation.ID, briefly); err != nil {
			return err
		}
		return fmt.Errorf("the name %s now belongs to another repository", r.FullName)
	}
	r.FullName = cmp.Or(seen.FullName, r.FullName)
	r.DefaultBranch = cmp.Or(seen.DefaultBranch, r.DefaultBranch)
	r.CloneURL = cmp.Or(seen.CloneURL, r.CloneURL)
	r.Private = seen.Private
	r.connect()
	return r.inventory.saveRepos(ctx, r.Installation.ID, seen)
}

func (r *Repo) describedBy(seen forge.Repository) bool {
	return r.ID == seen.ID && r.FullName == seen.FullName && r.DefaultBranch == seen.DefaultBranch &&
		r.CloneURL == seen.CloneURL && r.Private == seen.Private
}

// Read shows read the repository with these commits in it, by their full ids.
func (r *Repo) Read(ctx context.Context, commits []string, read func(*git.Repo) error) (err error) {
	objects, release, err := r.hold(ctx, commits...)
	if err != nil {
		return err
	}
	defer func() { release(err) }()
	return read(objects)
}

func (r *Repo) hold(ctx context.Context, commits ...string) (*git.Repo, func(error), error) {
	objects, release, err := r.inventory.Mirror.Hold(ctx, r.remote(), commits)
	if err != nil {
		r.client.ForgetToken() // git does not say whether the token was to blame
		return nil, nil, fmt.Errorf("fetch the commits: %w", err)
	}
	return objects, release, nil
}

// MergeBase finds where head left base. The forge can tell without any history being fetched.
func (r *Repo) MergeBase(ctx context.Context, base, head string) (string, error) {
	ancestor, err := r.Forge.MergeBase(ctx, base, head)
	if errors.Is(err, forge.ErrUnavailable) || err == nil && ancestor == "" {
		ancestor, err = r.inventory.Mirror.MergeBase(ctx, r.remote(), base, head)
	}
	if err != nil {
		return "", fmt.Errorf("find the merge base: %w", err)
	}
	return ancestor, nil
}

func (r *Repo) remote() mirror.Remote {
	return mirror.Remote{ID: r.ID, URL: r.Forge.Remote(), Token: r.Forge.GitToken}
}
