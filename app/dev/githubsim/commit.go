package githubsim

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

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

// A Change is one commit, and the push that brings it.
type Change struct {
	// By pushes the commit. The default is the pull request's author, or else
	// the repository's owner.
	By *Account
	// Author wrote the commit. The default is By.
	Author  *Account
	Message string
	// Files are written whole.
	Files  Files
	Delete []string
	// Symlinks maps paths to targets, and Submodules maps paths to commit ids.
	Symlinks   Files
	Submodules Files
}

func (c Change) empty() bool {
	return len(c.Files)+len(c.Delete)+len(c.Symlinks)+len(c.Submodules) == 0
}

type commit struct {
	sha, treeID string
	seq         int // above that of every ancestor
	parents     []*commit
	tree        tree
	author      *Account
	committer   *Account
	message     string
	time        time.Time
}

// commitChange makes a commit on top of parent, which is nil for the first.
func (r *Repo) commitChange(parent *commit, c Change) *commit {
	next := &commit{tree: tree{}, author: cmp.Or(c.Author, c.By), committer: c.By, message: c.Message}
	if parent != nil {
		next.parents, next.tree = []*commit{parent}, maps.Clone(parent.tree)
	}
	for _, path := range c.Delete {
		delete(next.tree, path)
	}
	for path, content := range c.Files {
		next.tree[path] = r.store.writeBlob(modeFile, content)
	}
	for path, target := range c.Symlinks {
		next.tree[path] = r.store.writeBlob(modeSymlink, target)
	}
	for path, id := range c.Submodules {
		next.tree[path] = entry{mode: modeSubmodule, id: id, content: "Subproject commit " + id + "\n"}
	}
	return r.writeCommit(next)
}

// commitMerge merges head into base path by path. Where both changed a path,
// head's file stands, as if its author had resolved the conflict that way.
func (r *Repo) commitMerge(base, head *commit, by *Account, message string, squash bool) *commit {
	merged := &commit{parents: []*commit{base, head}, tree: maps.Clone(base.tree), author: by, committer: by, message: message}
	if squash {
		merged.parents, merged.author = []*commit{base}, head.author
	}
	for _, path := range changedPaths(mergeBase(base, head).tree, head.tree) {
		if e, kept := head.tree[path]; kept {
			merged.tree[path] = e
		} else {
			delete(merged.tree, path)
		}
	}
	return r.writeCommit(merged)
}

func (r *Repo) writeCommit(c *commit) *commit {
	c.seq = len(r.commits)
	// A second apart, so that the same change made twice is two commits.
	c.time = r.created.Add(time.Duration(c.seq) * time.Second)
	c.message = cmp.Or(c.message, fmt.Sprintf("Change %d", c.seq))
	c.treeID = r.store.writeTree(c.tree)
	var body strings.Builder
	fmt.Fprintf(&body, "tree %s\n", c.treeID)
	for _, parent := range c.parents {
		fmt.Fprintf(&body, "parent %s\n", parent.sha)
	}
	fmt.Fprintf(&body, "author %s <%s> %d +0000\n", c.author.Login, c.author.Email(), c.time.Unix())
	fmt.Fprintf(&body, "committer %s <%s> %d +0000\n\n%s\n", c.committer.Login, c.committer.Email(), c.time.Unix(), c.message)
	c.sha = r.store.writeObject("commit", body.String())
	r.commits[c.sha] = c
	return c
}

// history returns the commit and all its ancestors. A nil commit has none.
func (c *commit) history() map[*commit]bool {
	seen := map[*commit]bool{}
	for todo := []*commit{c}; len(todo) > 0; todo = todo[1:] {
		if next := todo[0]; next != nil && !seen[next] {
			seen[next] = true
			todo = append(todo, next.parents...)
		}
	}
	return seen
}

// since returns what git calls base..c, oldest first.
func (c *commit) since(base *commit) []*commit {
	own, known := c.history(), base.history()
	maps.DeleteFunc(own, func(c *commit, _ bool) bool { return known[c] })
	return slices.SortedFunc(maps.Keys(own), func(a, b *commit) int { return a.seq - b.seq })
}

// mergeBase returns the newest common ancestor. A repository has one root, so
// there always is one.
func mergeBase(a, b *commit) *commit {
	var newest *commit
	known := a.history()
	for c := range b.history() {
		if known[c] && (newest == nil || c.seq > newest.seq) {
			newest = c
		}
	}
	return newest
}
