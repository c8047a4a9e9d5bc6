// Package mirror keeps shallow, bare copies of repositories within a bound on
// disk. It checks nothing out, runs nothing from a repository, and stores
// neither a remote's address nor a token.
package mirror

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/server/metrics"
)

// maxCommits bounds a copy's list of shallow commits, which each fetch sends.
const maxCommits = 4096

// A Remote is where a repository is fetched from.
type Remote struct {
	ID  int64
	URL string
	// Token gives the password, or nothing for an address that must not have one.
	Token func(context.Context) (string, error)
}

// A Mirror is one process's cache.
type Mirror struct {
	// OnLongWait, if set, is told of a caller that waits on another's slow fetch.
	// It may end the caller's context.
	OnLongWait func(context.Context)
	// OnSlowFetch, if set, is told of a caller whose own fetch is slow, or was
	// the last time. It too may end the caller's context.
	OnSlowFetch func(context.Context)

	dir     string
	lock    *os.File
	limit   int64
	metrics *metrics.Metrics
	// patience is how long a fetch may take before it counts as slow.
	patience  time.Duration
	freeSpace func() (int64, error)
	oversize  sync.Map // the downloads that are known not to fit

	mu     sync.Mutex
	copies map[int64]*repoCopy
}

// Open claims and empties a folder under root that no other process is using.
// Starting empty leaves nothing to repair after a crash.
func Open(root string, limit int64, m *metrics.Metrics) (*Mirror, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, fmt.Errorf("the server needs git: %w", err)
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	for slot := 0; ; slot++ {
		dir := filepath.Join(root, strconv.Itoa(slot))
		lock, err := os.OpenFile(dir+".lock", os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return nil, err
		}
		switch err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err {
		case nil:
			_ = os.RemoveAll(dir) // copies get fresh names, so a leftover only wastes space
			return &Mirror{
				dir: dir, lock: lock, limit: limit, metrics: m, copies: map[int64]*repoCopy{},
				patience: 2 * time.Second, freeSpace: func() (int64, error) { return FreeSpace(root) },
			}, nil
		case syscall.EWOULDBLOCK:
			lock.Close()
		default:
			lock.Close()
			return nil, fmt.Errorf("lock %s: %w", lock.Name(), err)
		}
	}
}

// Close deletes the cache.
func (m *Mirror) Close() {
	_ = os.RemoveAll(m.dir)
	m.lock.Close()
}

// Hold fetches the commits that are not here yet, without their history, and
// opens the repository. Each commit is a full id. The caller must call release,
// with its error if reading failed.
func (m *Mirror) Hold(ctx context.Context, remote Remote, commits []string) (repo *git.Repo, release func(error), err error) {
	c := m.acquire(remote.ID)
	leave := func(failure error) {
		if failure != nil && ctx.Err() == nil {
			c.inspect(ctx)
		}
		m.release(remote.ID, c)
	}
	if err = m.unlessOversize(remote, 1, commits, func() error { return c.fetch(ctx, remote, commits) }); err == nil {
		repo, err = git.Open(ctx, c.dir, isolated(c.dir)...)
	}
	if err != nil {
		leave(err)
		return nil, nil, err
	}
	return repo, func(failure error) { repo.Close(); leave(failure) }, nil
}

// MergeBase fetches two commits with all their history to find where they part.
// It is for when GitHub will not say.
func (m *Mirror) MergeBase(ctx context.Context, remote Remote, base, head string) (ancestor string, err error) {
	c := m.acquire(remote.ID)
	defer m.release(remote.ID, c)
	err = m.unlessOversize(remote, wholeHistory, []string{base, head}, func() (err error) {
		ancestor, err = c.mergeBase(ctx, remote, base, head)
		return err
	})
	return ancestor, err
}

func (m *Mirror) acquire(id int64) *repoCopy {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.copies[id] == nil {
		m.copies[id] = newCopy(filepath.Join(m.dir, fmt.Sprintf("%d-%d.git", id, time.Now().UnixNano())), m)
	}
	m.copies[id].readers++
	return m.copies[id]
}

// release ends one reader's use of a copy. A copy that is worn out goes with its last reader.
func (m *Mirror) release(id int64, c *repoCopy) {
	m.mu.Lock()
	c.readers--
	c.used = time.Now()
	if m.copies[id] == c && c.wornOut() {
		delete(m.copies, id)
	}
	unused := m.copies[id] != c && c.readers == 0
	m.mu.Unlock()
	if unused {
		_ = os.RemoveAll(c.dir)
	}
	m.makeRoom(reserve)
}
