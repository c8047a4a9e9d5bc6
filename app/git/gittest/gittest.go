// Package gittest makes real git repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The tests may run in a pull request's CI job, whose target branch their repositories lack.
func init() {
	for _, name := range []string{"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_DEFAULT_BRANCH"} {
		_ = os.Unsetenv(name) // it fails only for an invalid name
	}
}

// Files maps paths to their content, or to [Deleted].
type Files = map[string]string

// Deleted is the content that removes a file.
const Deleted = "\x00deleted"

// A Repo is a checkout in a temporary folder, on the branch main.
type Repo struct {
	t   testing.TB
	Dir string
}

// New returns a repository whose first commit holds the given files.
func New(t testing.TB, files ...Files) *Repo {
	t.Helper()
	r := &Repo{t: t, Dir: t.TempDir()}
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	r.Commit(files...)
	return r
}

// Git runs git, untouched by the machine's own settings, and returns what it printed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = append(cmd.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v: %s", strings.Join(args, " "), err, stderr.String())
	}
	return string(out)
}

// Write changes the working tree.
func (r *Repo) Write(layers ...Files) {
	r.t.Helper()
	for _, files := range layers {
		for name, content := range files {
			if err := write(filepath.Join(r.Dir, name), content); err != nil {
				r.t.Fatal(err)
			}
		}
	}
}

func write(name, content string) error {
	if content == Deleted {
		return os.RemoveAll(name)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(content), 0o644)
}

// Commit writes files and commits the whole working tree.
func (r *Repo) Commit(layers ...Files) {
	r.t.Helper()
	r.Write(layers...)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message=change")
}

// Branch starts a branch at the current commit and checks it out.
func (r *Repo) Branch(name string) { r.Git("checkout", "--quiet", "-b", name) }

// Read returns the files under a folder on disk.
func Read(t testing.TB, dir string) Files {
	t.Helper()
	files := Files{}
	err := filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(name)
		files[filepath.ToSlash(strings.TrimPrefix(name, filepath.Clean(dir)+string(filepath.Separator)))] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
