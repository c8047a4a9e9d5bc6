// Package githost is the git half of a simulated forge: real repositories on
// disk, whose commits are made in the process and fetched with real git.
package githost

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// DefaultBranch is every repository's default branch.
const DefaultBranch = "main"

// ZeroSHA stands for a branch before it exists, and after.
const ZeroSHA = "0000000000000000000000000000000000000000"

// Files maps slash-separated paths to their content.
type Files map[string]string

// ReadFiles loads a folder, such as a fixture, as the content of a repository.
func ReadFiles(dir string) (Files, error) {
	files, root := Files{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, path)
		files[path] = string(content)
		return err
	})
	return files, err
}

// A Person is a forge's type of account.
type Person interface {
	comparable
	// Signature is "name <address>", as it stands in a commit.
	Signature() string
}

// A Change is one commit, and the push that brings it.
type Change[P Person] struct {
	// By pushes the commit. The default is the pull request's author, or else
	// the repository's owner.
	By P
	// Author wrote the commit. The default is By.
	Author  P
	Message string
	// Files are written whole.
	Files  Files
	Delete []string
	// Symlinks maps paths to targets, and Submodules maps paths to commit ids.
	Symlinks   Files
	Submodules Files
}

// Empty reports whether the change touches no path.
func (c Change[P]) Empty() bool {
	return len(c.Files)+len(c.Delete)+len(c.Symlinks)+len(c.Submodules) == 0
}

// A Commit never changes once it is made.
type Commit[P Person] struct {
	SHA, TreeID       string
	Parents           []*Commit[P]
	Tree              Tree
	Author, Committer P
	Message           string
	Time              time.Time

	seq int // above that of every ancestor
}

// A Repo is a bare repository. Only [Repo.ServeFetch] is safe for concurrent use.
type Repo[P Person] struct {
	// Commits holds every commit by its id.
	Commits map[string]*Commit[P]

	store   *store
	created time.Time
	diffs   map[[2]*Commit[P]][]FileDiff
}

// Init makes an empty repository in a folder. Its commits are dated from created on.
func Init[P Person](dir string, created time.Time) *Repo[P] {
	return &Repo[P]{Commits: map[string]*Commit[P]{}, store: newStore(dir), created: created, diffs: map[[2]*Commit[P]][]FileDiff{}}
}

// SetRef points a ref, such as refs/heads/main, at a commit.
func (repo *Repo[P]) SetRef(ref string, to *Commit[P]) { repo.store.put(ref, []byte(to.SHA+"\n")) }

// DeleteRef removes a ref that exists.
func (repo *Repo[P]) DeleteRef(ref string) { must(os.Remove(filepath.Join(repo.store.dir, ref))) }

// Commit makes a commit on top of parent, which is nil for the first.
func (repo *Repo[P]) Commit(parent *Commit[P], c Change[P]) *Commit[P] {
	next := &Commit[P]{Tree: Tree{}, Author: cmp.Or(c.Author, c.By), Committer: c.By, Message: c.Message}
	if parent != nil {
		next.Parents, next.Tree = []*Commit[P]{parent}, maps.Clone(parent.Tree)
	}
	repo.apply(c, next.Tree)
	return repo.write(next)
}

func (repo *Repo[P]) apply(c Change[P], tree Tree) {
	for _, path := range c.Delete {
		delete(tree, path)
	}
	for path, content := range c.Files {
		tree[path] = repo.store.writeBlob(modeFile, content)
	}
	for path, target := range c.Symlinks {
		tree[path] = repo.store.writeBlob(modeSymlink, target)
	}
	for path, id := range c.Submodules {
		tree[path] = Entry{Mode: modeSubmodule, ID: id, Content: "Subproject commit " + id + "\n"}
	}
}

// Merge merges head into base path by path, then makes any edits that c has.
// Where both changed a path, head's file stands, as if its author had resolved
// the conflict that way.
func (repo *Repo[P]) Merge(base, head *Commit[P], c Change[P]) *Commit[P] {
	return repo.write(&Commit[P]{Parents: []*Commit[P]{base, head}, Tree: repo.merged(base, head, c), Author: c.By, Committer: c.By, Message: c.Message})
}

// Squash is [Repo.Merge] as one commit that has head as no ancestor.
func (repo *Repo[P]) Squash(base, head *Commit[P], c Change[P]) *Commit[P] {
	return repo.write(&Commit[P]{Parents: []*Commit[P]{base}, Tree: repo.merged(base, head, c), Author: head.Author, Committer: c.By, Message: c.Message})
}

// Rebase copies each commit that head has and base lacks onto base, and returns the copies.
func (repo *Repo[P]) Rebase(base, head *Commit[P], by P) (copies []*Commit[P]) {
	tip := base
	for _, original := range head.Since(base) {
		tree := repo.merged(base, original, Change[P]{})
		tip = repo.write(&Commit[P]{Parents: []*Commit[P]{tip}, Tree: tree, Author: original.Author, Committer: by, Message: original.Message})
		copies = append(copies, tip)
	}
	return copies
}

func (repo *Repo[P]) merged(base, head *Commit[P], edits Change[P]) Tree {
	tree := maps.Clone(base.Tree)
	for _, path := range ChangedPaths(base.MergeBase(head).Tree, head.Tree) {
		if e, kept := head.Tree[path]; kept {
			tree[path] = e
		} else {
			delete(tree, path)
		}
	}
	repo.apply(edits, tree)
	return tree
}

func (repo *Repo[P]) write(c *Commit[P]) *Commit[P] {
	c.seq = len(repo.Commits)
	// A second apart, so that the same change made twice is two commits.
	c.Time = repo.created.Add(time.Duration(c.seq) * time.Second)
	c.Message = cmp.Or(c.Message, fmt.Sprintf("Change %d", c.seq))
	c.TreeID = repo.store.writeTree(c.Tree)
	var body strings.Builder
	fmt.Fprintf(&body, "tree %s\n", c.TreeID)
	for _, parent := range c.Parents {
		fmt.Fprintf(&body, "parent %s\n", parent.SHA)
	}
	fmt.Fprintf(&body, "author %s %d +0000\n", c.Author.Signature(), c.Time.Unix())
	fmt.Fprintf(&body, "committer %s %d +0000\n\n%s\n", c.Committer.Signature(), c.Time.Unix(), c.Message)
	c.SHA = repo.store.writeObject("commit", body.String())
	repo.Commits[c.SHA] = c
	return c
}

// History returns the commit and all its ancestors. A nil commit has none.
func (c *Commit[P]) History() map[*Commit[P]]bool {
	seen := map[*Commit[P]]bool{}
	for todo := []*Commit[P]{c}; len(todo) > 0; todo = todo[1:] {
		if next := todo[0]; next != nil && !seen[next] {
			seen[next] = true
			todo = append(todo, next.Parents...)
		}
	}
	return seen
}

// Since returns what git calls base..c, oldest first.
func (c *Commit[P]) Since(base *Commit[P]) []*Commit[P] {
	own, known := c.History(), base.History()
	maps.DeleteFunc(own, func(c *Commit[P], _ bool) bool { return known[c] })
	return slices.SortedFunc(maps.Keys(own), func(a, b *Commit[P]) int { return a.seq - b.seq })
}

// MergeBase returns the newest common ancestor. A repository has one root, so
// there always is one.
func (c *Commit[P]) MergeBase(other *Commit[P]) *Commit[P] {
	var newest *Commit[P]
	known := c.History()
	for ancestor := range other.History() {
		if known[ancestor] && (newest == nil || ancestor.seq > newest.seq) {
			newest = ancestor
		}
	}
	return newest
}
