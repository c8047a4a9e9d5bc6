package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// ErrNoBase means that the clone lacks the branch that a change is meant for,
// or the history that leads to it. The error's text says what to fetch.
var ErrNoBase = errors.New("the change has no base in this clone")

// usualDefaults are the names that a default branch has, the likeliest first.
var usualDefaults = []string{"main", "master", "trunk", "develop"}

// DefaultBranch returns the tip of the branch that changes are meant for: in CI
// the target of the pull request, and otherwise the remote's default branch.
//
// It is never merely what is checked out, since a change would then pass by
// being committed, unless the repository has nothing else.
func (r *Repo) DefaultBranch() (Commit, error) {
	if target := cmp.Or(os.Getenv("GITHUB_BASE_REF"), os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")); target != "" {
		return r.namedBranch(target)
	}
	if name := os.Getenv("CI_DEFAULT_BRANCH"); name != "" {
		return r.namedBranch(name)
	}
	tip, err := r.firstCommit("refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master")
	if err != nil || tip.ID != "" {
		return tip, err
	}
	refs, err := r.branches()
	if err != nil {
		return Commit{}, err
	}
	if name := refs.likelyDefault(); name != "" {
		return r.Commit(name)
	}
	head, err := r.Head()
	if err != nil || head.ID == "" {
		return head, err // before the first commit there is nothing to fetch
	}
	if remotes, _ := r.Run("remote"); len(remotes) > 0 {
		remote, _, _ := strings.Cut(string(remotes), "\n")
		return Commit{}, fmt.Errorf("%w: run `%s`, with your default branch for main, or name a base with --base", ErrNoBase, r.fetchCommand(remote, "main"))
	}
	if slices.ContainsFunc(refs.local, func(name string) bool { return name != refs.current }) {
		return Commit{}, fmt.Errorf("%w: no branch is called %s, and there is no remote to `git fetch` one from; name a base with --base", ErrNoBase, strings.Join(usualDefaults, " or "))
	}
	return head, nil
}

// namedBranch returns a branch that CI has named.
func (r *Repo) namedBranch(name string) (Commit, error) {
	tip, err := r.firstCommit("refs/remotes/origin/" + name)
	if err != nil || tip.ID != "" {
		return tip, err
	}
	// A pull request from a fork may come from a branch of the same name.
	refs, err := r.branches()
	if err != nil {
		return Commit{}, err
	}
	if name != refs.current && slices.Contains(refs.local, name) {
		return r.Commit("refs/heads/" + name)
	}
	return Commit{}, fmt.Errorf("%w: run `%s`", ErrNoBase, r.fetchCommand("origin", name))
}

// fetchCommand brings a branch into a clone, and the history that a merge base needs.
func (r *Repo) fetchCommand(remote, branch string) string {
	deepen := ""
	if shallow, _ := r.Run("rev-parse", "--is-shallow-repository"); strings.HasPrefix(string(shallow), "true") {
		deepen = "--unshallow "
	}
	return fmt.Sprintf("git fetch %s%s +refs/heads/%s:refs/remotes/%[2]s/%[3]s", deepen, remote, branch)
}

// branchList holds the short names of a repository's branches, such as main and origin/main.
type branchList struct {
	local, remote []string
	// current is the branch that is checked out, if any.
	current string
}

func (r *Repo) branches() (branchList, error) {
	out, err := r.Run("for-each-ref", "--format=%(HEAD)%(refname)", "refs/heads", "refs/remotes")
	var list branchList
	for line := range strings.Lines(string(out)) {
		ref := strings.TrimSpace(line[1:])
		name, isLocal := strings.CutPrefix(ref, "refs/heads/")
		if !isLocal {
			list.remote = append(list.remote, strings.TrimPrefix(ref, "refs/remotes/"))
			continue
		}
		list.local = append(list.local, name)
		if line[0] == '*' {
			list.current = name
		}
	}
	return list, err
}

// likelyDefault returns the ref that is most likely the default branch, or "".
func (b branchList) likelyDefault() string {
	for _, name := range append([]string{"HEAD"}, usualDefaults...) {
		// A clone of develop alone does not make that the default.
		isSure := name == "HEAD" || name == "main" || name == "master"
		for _, tracked := range b.remote {
			if _, branch, _ := strings.Cut(tracked, "/"); branch == name && (isSure || len(b.remote) > 1) {
				return "refs/remotes/" + tracked
			}
		}
		// Once anything has been fetched, the work is no base for itself.
		if slices.Contains(b.local, name) && (name != b.current || len(b.remote) == 0) {
			return "refs/heads/" + name
		}
	}
	return ""
}
