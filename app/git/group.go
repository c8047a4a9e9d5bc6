package git

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/policy"
)

// groupPolicy holds a GitLab group's central policy, since no project's name may start with a dot.
const groupPolicy = "plumbgate-policy"

// maxGroupDepth is how deep GitLab nests subgroups.
const maxGroupDepth = 20

// Account returns the account of the remote "origin", or nil if there is no such
// remote. That is the group in which [Repo.FindAccount] has found a central
// policy, or else the repository's direct owner.
func (r *Repo) Account() (*Account, error) {
	owners, err := r.owners()
	if len(owners) == 0 {
		return nil, err
	}
	if i := slices.IndexFunc(owners, func(a *Account) bool { return exists(a.folder(groupPolicy)) }); i >= 0 {
		return owners[i].asGroup(), nil
	}
	return owners[len(owners)-1], nil
}

// FindAccount is [Repo.Account], but asks the remote where the central policy
// is: beside the repository, or in a group above it.
func (r *Repo) FindAccount() (*Account, error) {
	direct, err := r.Account()
	if direct == nil || direct.isGroup || exists(direct.folder(policy.CentralRepo)) || strings.HasPrefix(direct.identity(), "github.com/") {
		return direct, err
	}
	if err := direct.fetch(policy.CentralRepo, 1); err == nil || !direct.isAbsent(policy.CentralRepo, err) {
		return direct, nil // Pull says what went wrong
	}
	owners, err := r.owners()
	// The top-level group comes first, since a server reads no subgroup's policy.
	for _, owner := range owners {
		if !owner.mayHold(groupPolicy) {
			continue
		}
		if err := owner.fetch(groupPolicy, 1); err == nil {
			return owner.asGroup(), nil
		} else if !owner.isAbsent(groupPolicy, err) {
			return nil, fmt.Errorf("cannot pull %s: %w", groupPolicy, err)
		}
	}
	return direct, err
}

func (a *Account) asGroup() *Account {
	if a.isGroup = true; a.Repo == groupPolicy {
		a.Repo = policy.CentralRepo
	}
	return a
}

// lacksSubgroup reports a name in a subgroup, where the account is no group.
func (a *Account) lacksSubgroup(repo string) bool { return !a.isGroup && strings.Contains(repo, "/") }

// stored returns the name under which the forge keeps a repository.
func (a *Account) stored(repo string) string {
	if a.isGroup && repo == policy.CentralRepo {
		return groupPolicy
	}
	return repo
}

// MayHaveCentral reports whether a central policy could govern the repository,
// as far as can be told with no network.
func (r *Repo) MayHaveCentral() bool {
	owners, _ := r.owners()
	if len(owners) == 0 {
		return false
	}
	return owners[len(owners)-1].mayHold(policy.CentralRepo) || slices.ContainsFunc(owners, func(a *Account) bool { return a.mayHold(groupPolicy) })
}

// ErrCentralUnseen is for a repository that has no policy, unless its account hides a central one.
var ErrCentralUnseen = errors.New("no policy was found, but a forge answers alike for a central repository that does not exist " +
	"and one that your git credentials cannot read: get access and run `plumbgate pull`, or, if there is none, `plumbgate pull --no-central`")

// MayHideCentral reports whether a pull found no central repository, on a forge that
// would answer the same for a private one, and nobody has said that there is none.
func (a *Account) MayHideCentral() bool {
	wasSeen := exists(a.folder(policy.CentralRepo))
	return !wasSeen && !a.isFolder() && !exists(a.noCentralNote())
}

// ConfirmNoCentral takes the user's word that the account has no central repository.
// Later pulls still look for one.
func (a *Account) ConfirmNoCentral() error {
	if err := os.MkdirAll(a.cache, 0o700); err != nil {
		return err
	}
	return os.WriteFile(a.noCentralNote(), nil, 0o600)
}

func (a *Account) noCentralNote() string { return filepath.Join(a.cache, "no-central") }

// owners returns an account for each folder in the path of the remote "origin", the outermost first.
func (r *Repo) owners() ([]*Account, error) {
	out, _ := r.Run("config", "--get", "remote.origin.url") // it fails when the key is absent
	remote := strings.TrimRight(strings.TrimSpace(string(out)), `/\`)
	if !strings.ContainsAny(remote, `/\:`) {
		return nil, nil
	}
	root, err := cacheRoot()
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(remote, ".") {
		remote = filepath.Join(r.Dir, remote)
	}
	name := strings.TrimSuffix(remote, ".git")
	var owners []*Account
	for end := len(name); len(owners) <= maxGroupDepth; {
		cut := strings.LastIndexAny(name[:end], `/\:`) + 1
		if len(owners) > 0 && cut <= pathStart(remote) {
			break
		}
		a := &Account{ctx: r.ctx, prefix: remote[:cut], suffix: remote[len(name):], Repo: filepath.ToSlash(name[cut:])}
		a.cache = filepath.Join(root, fmt.Sprintf("%.12x", sha256.Sum256([]byte(a.identity()))))
		owners, end = append(owners, a), max(cut-1, 0)
	}
	slices.Reverse(owners)
	return owners, nil
}

// pathStart returns the position of the first name after a remote's host.
func pathStart(remote string) int {
	scheme, rest, isURL := strings.Cut(remote, "://")
	if isURL {
		return len(scheme) + len("://") + strings.IndexByte(rest, '/') + 1
	}
	return strings.IndexAny(remote, `:/\`) + 1
}
