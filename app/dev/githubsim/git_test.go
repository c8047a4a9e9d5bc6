package githubsim

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func git(dir string, token bearer, args ...string) (string, error) {
	header := "http.extraHeader=Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", header}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("git %v: %w: %s", args, err, out)
	}
	return strings.TrimSpace(string(out)), err
}

func TestGitAcceptsWhatTheSimulatorWrites(t *testing.T) {
	w := newWorld(t)
	w.shop.Push(DefaultBranch, Change{Files: Files{"a/b/c d.txt": "x"}, Symlinks: Files{"link": "README.md"}, Submodules: Files{"lib": strings.Repeat("1", 40)}})
	merged := w.shop.Open(Proposal{Change: Change{By: w.alice, Files: Files{"new.txt": "new\n"}, Delete: []string{"src.txt"}}})
	w.shop.Push(DefaultBranch, Change{Files: Files{"later.txt": "later\n"}})
	merged.Merge(w.bob)
	for _, version := range []string{"0", "2"} {
		dir, token := t.TempDir(), w.token(nil)
		_, err := git(dir, token, "-c", "protocol.version="+version, "clone", "--bare", w.URL+"/acme/shop.git", ".")
		check(t, err)
		_, err = git(dir, token, "fsck", "--strict")
		check(t, err)
		files, err := git(dir, token, "ls-tree", "-r", "--name-only", "HEAD")
		check(t, err)
		equal(t, "files", files, "README.md\na/b/c d.txt\nlater.txt\nlib\nlink\nnew.txt\nsrc/app.py")
	}
}

func TestShallowFilteredFetchOfADeletedFork(t *testing.T) {
	w := newWorld(t)
	pr := w.shop.Open(Proposal{Fork: true, Change: Change{By: w.bob, Files: Files{"fork.txt": "from a fork"}}})
	pr.DeleteFork()
	dir, token := t.TempDir(), w.token(nil)
	for _, args := range [][]string{
		{"init", "--bare"}, {"remote", "add", "origin", w.URL + "/acme/shop.git"},
		{"fetch", "--depth=1", "--filter=blob:none", "origin", pr.Head()},
	} {
		_, err := git(dir, token, args...)
		check(t, err)
	}
	content, err := git(dir, token, "show", pr.Head()+":fork.txt")
	check(t, err)
	equal(t, "content", content, "from a fork")
}

func TestGitChecksTheToken(t *testing.T) {
	w := newWorld(t)
	other := w.CreateRepo(w.acme, "other", nil)
	reach := func(token bearer) bool {
		_, err := git(t.TempDir(), token, "ls-remote", w.URL+"/acme/shop.git")
		return err == nil
	}
	token := w.token(nil)
	equal(t, "a good token", reach(token), true)
	equal(t, "an unknown token", reach("ghs_wrong"), false)
	equal(t, "another repository's token", reach(w.token(object{"repository_ids": []int64{other.ID}})), false)
	equal(t, "a token without contents", reach(w.token(object{"permissions": object{"checks": "write"}})), false)
	w.in.Suspend()
	equal(t, "a suspended token", reach(token), false)
	w.in.Unsuspend()
	w.Advance(time.Hour)
	equal(t, "an expired token", reach(token), false)
}
