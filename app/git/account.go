package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// An Account is the owner of a repository, with this user's cache of its other
// repositories. Only [Account.Pull] uses the network.
type Account struct {
	// Repo is the name of our own repository in the account.
	Repo string

	ctx context.Context
	// prefix and suffix surround a repository's name in its URL.
	prefix, suffix string
	cache          string
	// isGroup says that the central policy is called [groupPolicy].
	isGroup bool

	mu     sync.Mutex
	opened []*Repo
}

// pulledRef is where a cached repository keeps its default branch.
const pulledRef = "refs/pulled"

// PulledAccount is Account, but nil unless something of it has been pulled.
// Those who never pull do not pay for a git process to find that out.
func (r *Repo) PulledAccount() (*Account, error) {
	if root, err := cacheRoot(); err != nil || !exists(root) {
		return nil, nil //nolint:nilerr // a user with no cache folder has pulled nothing
	}
	account, err := r.Account()
	if err != nil || account == nil || !exists(account.cache) {
		return nil, err
	}
	return account, nil
}

func cacheRoot() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "plumbgate", "accounts"), err
}

// identity is the account's host and path, alike over HTTPS and SSH and without credentials.
func (a *Account) identity() string {
	if parsed, err := url.Parse(a.prefix); err == nil && parsed.Host != "" {
		return strings.ToLower(parsed.Hostname() + parsed.Path)
	}
	if _, address, overSSH := strings.Cut(a.prefix, "@"); overSSH {
		return strings.ToLower(strings.Replace(address, ":", "/", 1))
	}
	return a.prefix
}

// mayHold reports whether the account could hold a repository, as far as can be
// told with no network.
func (a *Account) mayHold(repo string) bool {
	folder := strings.TrimPrefix(a.prefix, "file://")
	return !a.isFolder() || exists(folder+repo) || exists(folder+repo+".git")
}

func (a *Account) folder(repo string) string {
	return filepath.Join(a.cache, url.PathEscape(strings.ToLower(a.stored(repo)))+".git")
}

// absence is the file that records that the account has no such repository.
func (a *Account) absence(repo string) string { return a.folder(repo) + ".absent" }

// Open returns a repository's default branch as it was last pulled, and its
// commit. The error is fs.ErrNotExist if the pull found no such repository.
func (a *Account) Open(repo string) (tree.Tree, string, error) {
	cached, tip, err := a.openPulled(repo)
	if err != nil {
		return nil, "", err
	}
	return cached.Tree(tip), tip.ID, nil
}

func (a *Account) openPulled(repo string) (*Repo, Commit, error) {
	if !exists(a.folder(repo)) {
		if exists(a.absence(repo)) || a.lacksSubgroup(repo) {
			return nil, Commit{}, fs.ErrNotExist
		}
		return nil, Commit{}, errors.New("it has not been pulled; run `plumbgate pull`")
	}
	cached, err := a.open(a.folder(repo))
	if err != nil {
		return nil, Commit{}, err
	}
	tip, err := cached.Commit(pulledRef)
	return cached, tip, err
}

func (a *Account) open(folder string) (*Repo, error) {
	// Inside a git hook, GIT_DIR names the user's repository.
	cached, err := Open(a.ctx, folder, "GIT_DIR="+folder)
	if err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.opened = append(a.opened, cached)
	}
	return cached, err
}

// Pull fetches a repository's default branch with the user's own credentials,
// and then opens it. If the fetch fails, what was cached stays.
func (a *Account) Pull(repo string) (tree.Tree, string, error) {
	if err := a.refresh(repo, 1); err != nil {
		return nil, "", err
	}
	return a.Open(repo)
}

// PullHistory is [Account.Pull] for that many of the branch's last commits.
func (a *Account) PullHistory(repo string, depth uint) (*Repo, Commit, error) {
	if err := a.refresh(repo, depth); err != nil {
		return nil, Commit{}, err
	}
	return a.openPulled(repo)
}

// refresh fetches a repository, or records that the account has none of that name.
func (a *Account) refresh(repo string, depth uint) error {
	if a.lacksSubgroup(repo) {
		return nil
	}
	err := a.fetch(repo, depth)
	// GitHub answers alike for a repository that is hidden, so a copy that was once pulled is never dropped.
	if err != nil && !exists(a.folder(repo)) && a.isAbsent(repo, err) {
		return os.WriteFile(a.absence(repo), nil, 0o600)
	}
	return err
}

// LookUp asks whether the account has a repository, and fetches nothing of it. If
// it has none, the error is fs.ErrNotExist, as [Account.Open]'s is from then on.
func (a *Account) LookUp(repo string) error {
	if a.lacksSubgroup(repo) {
		return fs.ErrNotExist
	}
	if err := os.MkdirAll(a.cache, 0o700); err != nil {
		return err
	}
	switch _, err := a.runOnRemote(a.cache, repo, "ls-remote", "account", "HEAD"); {
	case err == nil:
		return os.RemoveAll(a.absence(repo))
	case a.isAbsent(repo, err):
		return cmp.Or(os.WriteFile(a.absence(repo), nil, 0o600), fs.ErrNotExist)
	default:
		return err
	}
}

// isAbsent reports whether a fetch failed because there is no such repository.
func (a *Account) isAbsent(repo string, err error) bool {
	said := strings.ToLower(err.Error())
	// The last is git's own word for a remote that turns out to be a folder.
	return !a.mayHold(repo) || slices.ContainsFunc([]string{"not found", "could not be found", "does not appear to be a git repository"}, func(words string) bool {
		return strings.Contains(said, words)
	})
}

func (a *Account) fetch(repo string, depth uint) error {
	if err := os.MkdirAll(a.cache, 0o700); err != nil {
		return err
	}
	folder := a.folder(repo)
	if exists(folder) {
		return a.fetchInto(folder, repo, depth)
	}
	// A first fetch that fails must leave nothing that looks like a copy.
	fresh, err := os.MkdirTemp(a.cache, "fetch")
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	if _, err := a.runner(fresh).Run("init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	if err := a.fetchInto(fresh, repo, depth); err != nil {
		return err
	}
	return os.Rename(fresh, folder)
}

func (a *Account) fetchInto(folder, repo string, depth uint) error {
	_, err := a.runOnRemote(folder, repo, "fetch", "--quiet", "--no-tags", fmt.Sprint("--depth=", depth), "account", "+HEAD:"+pulledRef)
	return err
}

// runOnRemote runs git with a repository of the account as the remote "account".
func (a *Account) runOnRemote(folder, repo string, args ...string) ([]byte, error) {
	// The URL may hold a token, which must not show on a command line.
	remote := "PLUMBGATE_REMOTE=" + a.prefix + (&url.URL{Path: a.stored(repo)}).EscapedPath() + a.suffix
	return a.runner(folder, remote).Run(append([]string{"--config-env=remote.account.url=PLUMBGATE_REMOTE"}, args...)...)
}

func (a *Account) runner(folder string, env ...string) *Repo {
	return &Repo{Dir: folder, ctx: a.ctx, env: append(env, "GIT_DIR="+folder, "LC_ALL=C")}
}

// Close ends the git processes of the repositories that were opened.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, cached := range a.opened {
		cached.Close()
	}
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
