package git_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
)

func TestStatusRemembersNothingThatHidesAnEdit(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit(gittest.Files{"a/one.py": "1", "b/two.py": "2"})
	index, cache := filepath.Join(r.Dir, ".git", "index"), filepath.Join(r.Dir, ".git", "plumbgate-status")
	expect := func(when string, want ...string) {
		t.Helper()
		before, repo := must(os.ReadFile(index)), open(t, r.Dir)
		if got := changedPaths(treeOf(repo, "HEAD"), repo.WorkTree()); !slices.Equal(got, want) {
			t.Errorf("%s, the changes are %q, want %q", when, got, want)
		}
		if !bytes.Equal(before, must(os.ReadFile(index))) {
			t.Errorf("%s, the user's index was written", when)
		}
	}
	expect("at first")
	r.Write(gittest.Files{"a/one.py": "3", "b/new.py": ""})
	expect("after an edit of the same size", "a/one.py", "b/new.py")
	r.Write(gittest.Files{".gitignore": "new.py\n"})
	expect("once a file is ignored", ".gitignore", "a/one.py")
	r.Git("add", "--force", "b/new.py")
	expect("once it is staged", ".gitignore", "a/one.py", "b/new.py")

	copies := must(filepath.Glob(filepath.Join(cache, "*", "index")))
	if len(copies) != 1 {
		t.Fatalf("the copies of the index are %q", copies)
	}
	damaged := bytes.Replace(must(os.ReadFile(copies[0])), []byte("new.py"), []byte("old.py"), 1)
	must(0, os.WriteFile(copies[0], damaged, 0o600))
	expect("with a damaged copy", ".gitignore", "a/one.py", "b/new.py")

	must(0, os.Rename(cache, filepath.Join(t.TempDir(), "gone")))
	must(0, os.Symlink("nowhere/at/all", cache))
	expect("with a broken link for a cache", ".gitignore", "a/one.py", "b/new.py")
}
