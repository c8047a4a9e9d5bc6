// Package git reads a repository as trees. One git process answers for all of
// its objects; nothing is checked out, and nothing in the repository is run.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// ErrNoRepository means that no repository holds a folder.
var ErrNoRepository = errors.New("not inside a git repository")

// A Repo is an open repository, bare or not. It is safe for concurrent use.
type Repo struct {
	// Dir is the root of the working tree, or the folder of a bare repository.
	Dir string

	ctx     context.Context
	env     []string
	objects *objects
	// folders holds parsed tree objects by id, shared by the trees of all commits.
	folders sync.Map
	// trees holds a *storedTree for each root that has been asked for.
	trees sync.Map
}

// Root returns the root of the working tree that holds a path, which need not exist yet.
func Root(name string) (string, error) {
	dir, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("%s is %w", name, ErrNoRepository)
		}
		dir = filepath.Dir(dir)
	}
}

// Open starts reading the repository at dir. Every git process gets env besides
// our own environment, and ends with ctx. The caller must call Close.
func Open(ctx context.Context, dir string, env ...string) (*Repo, error) {
	repo := &Repo{Dir: dir, ctx: ctx, env: env}
	var err error
	repo.objects, err = startObjects(repo.command("cat-file", "--batch"))
	return repo, err
}

// Close ends the repository's git process. Its trees are of no use afterwards.
func (r *Repo) Close() { r.objects.close() }

// Run runs a git command in the repository and returns its output.
func (r *Repo) Run(args ...string) ([]byte, error) {
	cmd := r.command(args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, failure(args[max(0, slices.IndexFunc(args, isVerb))], err, stderr.String())
	}
	return out, nil
}

func (r *Repo) command(args ...string) *exec.Cmd {
	// Replacement refs would let one object stand in for another.
	cmd := exec.CommandContext(r.ctx, "git", append([]string{"--no-replace-objects"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = append(append(cmd.Environ(), "GIT_OPTIONAL_LOCKS=0"), r.env...)
	return cmd
}

func isVerb(arg string) bool { return !strings.HasPrefix(arg, "-") }

func failure(verb string, err error, stderr string) error {
	if said := strings.TrimSpace(stderr); said != "" {
		return fmt.Errorf("git %s: %s (%w)", verb, said, err)
	}
	return fmt.Errorf("git %s: %w", verb, err)
}
