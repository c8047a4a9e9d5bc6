package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNoCommit means that a name stands for no commit.
var ErrNoCommit = errors.New("no such commit")

// A Commit is one revision. The zero Commit comes before the first, and has no files.
type Commit struct {
	ID      string
	Parents []string
	// Name is the revision that it was asked for by.
	Name string
	tree string
}

// Commit returns the commit that a ref, an id or any other revision names.
func (r *Repo) Commit(revision string) (Commit, error) {
	commit, err := r.firstCommit(revision)
	if err == nil && commit.ID == "" {
		err = fmt.Errorf("%w: %q", ErrNoCommit, revision)
	}
	return commit, err
}

// Head returns the commit that is checked out.
func (r *Repo) Head() (Commit, error) { return r.firstCommit("HEAD") }

// firstCommit returns the first of the revisions that exists, or the zero Commit.
func (r *Repo) firstCommit(revisions ...string) (Commit, error) {
	names := make([]string, len(revisions))
	for i, revision := range revisions {
		if revision == "" || strings.ContainsAny(revision, "\r\n\x00") {
			return Commit{}, fmt.Errorf("%w: %q", ErrNoCommit, revision)
		}
		names[i] = revision + "^{commit}"
	}
	found, err := r.objects.get(names)
	for i, candidate := range found {
		if candidate.id != "" {
			return parseCommit(candidate, revisions[i])
		}
	}
	return Commit{}, err
}

func parseCommit(raw object, name string) (Commit, error) {
	commit := Commit{ID: raw.id, Name: name}
	for line := range strings.Lines(string(raw.data)) {
		switch key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); key {
		case "tree":
			commit.tree = value
		case "parent":
			commit.Parents = append(commit.Parents, value)
		default:
			return commit, nil
		}
	}
	return Commit{}, fmt.Errorf("commit %s cannot be read", raw.id)
}

// nearby is how many commits are cheaper to read than one more git process.
const nearby = 12

// MergeBase returns the commit from which head went its own way.
func (r *Repo) MergeBase(base, head Commit) (Commit, error) {
	if base.ID == "" || head.ID == "" {
		return Commit{}, nil
	}
	for at, steps := head, 0; steps < nearby; steps++ {
		if at.ID == base.ID || slices.Contains(at.Parents, base.ID) {
			return base, nil
		}
		if len(at.Parents) == 0 {
			break
		}
		var err error
		if at, err = r.firstCommit(at.Parents[0]); err != nil {
			return Commit{}, err
		}
	}
	out, err := r.Run("merge-base", base.ID, head.ID)
	if err != nil {
		return Commit{}, fmt.Errorf("%w: %.12s and %.12s have no common ancestor here; a shallow clone needs `git fetch --unshallow`: %w", ErrNoBase, base.ID, head.ID, err)
	}
	return r.Commit(strings.TrimSpace(string(out)))
}
