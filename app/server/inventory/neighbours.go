package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// Neighbours opens the other repositories of an installation for one judgement,
// each at one commit. It is safe for concurrent use.
type Neighbours struct {
	ctx  context.Context
	home *Repo
	// pins, unless nil, are the only repositories there are, each at its commit.
	pins []fact.Input

	mu       sync.Mutex
	opened   map[string]neighbour
	releases []func(error)
	failure  error
}

type neighbour struct {
	files  tree.Tree
	commit string
	err    error
}

// Neighbours reads default branches as they are now. The caller must call Close.
func (r *Repo) Neighbours(ctx context.Context) *Neighbours {
	return &Neighbours{ctx: ctx, home: r, opened: map[string]neighbour{}}
}

// NeighboursAt reads the commits that a snapshot recorded, and nothing else.
func (r *Repo) NeighboursAt(ctx context.Context, inputs []fact.Input) *Neighbours {
	n := r.Neighbours(ctx)
	n.pins = append([]fact.Input{}, inputs...)
	return n
}

// Open is an observe.Opener.
func (n *Neighbours) Open(name string) (tree.Tree, string, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	other, known := n.opened[strings.ToLower(name)]
	if !known {
		other.files, other.commit, other.err = n.fetch(name)
		if other.err != nil && !errors.Is(other.err, errHidden) && other.err != fs.ErrNotExist { //nolint:errorlint // a wrapped one is about our disk
			n.failure = fmt.Errorf("read the repository %s: %w", name, other.err)
			other.err = errors.New("it could not be fetched")
		}
		n.opened[strings.ToLower(name)] = other
	}
	return other.files, other.commit, other.err
}

// Err is the error of a judgement that returned judging. One that lacked a
// repository fails, whatever it concluded, since the next attempt may succeed.
// A public repository's failed check gets no cause that could name another's files.
func (n *Neighbours) Err(judging error) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	err := cmp.Or(n.failure, judging)
	if err == nil || n.home.Private || n.failure == nil && len(n.releases) == 0 {
		return err
	}
	n.home.inventory.Log.Warn("cannot judge with other repositories", "repo", n.home.FullName, "error", err)
	return unnamed{err}
}

// Close releases the trees.
func (n *Neighbours) Close() {
	for _, release := range n.releases {
		release(n.failure)
	}
}

// unnamed keeps a cause for retries to look at, and out of the failed check.
type unnamed struct{ error }

func (unnamed) Error() string {
	return "the cause may concern a private repository, so it is only in the server's log"
}

func (u unnamed) Unwrap() error { return u.error }

func (n *Neighbours) fetch(name string) (tree.Tree, string, error) {
	pin := slices.IndexFunc(n.pins, func(input fact.Input) bool { return strings.EqualFold(input.Repo, name) })
	if n.pins != nil && pin < 0 {
		return nil, "", fs.ErrNotExist
	}
	repo, err := n.home.neighbour(n.ctx, name)
	if err != nil {
		return nil, "", err
	}
	var id string
	if pin >= 0 {
		id = n.pins[pin].Commit
	} else if id, err = repo.Tip(n.ctx); err != nil {
		return nil, "", err
	}
	objects, release, err := repo.hold(n.ctx, id)
	if err != nil {
		return nil, "", err
	}
	n.releases = append(n.releases, release)
	commit, err := objects.Commit(id)
	if err != nil {
		return nil, "", err
	}
	return objects.Tree(commit), id, nil
}
