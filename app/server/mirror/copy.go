package mirror

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// ErrNoCommit means that the remote does not have a commit.
var ErrNoCommit = errors.New("the repository has no such commit")

const (
	// heldRefs name the latest commits, so that a fetch brings only what differs from them.
	heldRefs = 64
	// Each fetch adds a pack, and reading slows with their number.
	fetchesPerRepack = 64
	// wholeHistory is the depth that git takes as unlimited.
	wholeHistory = 1<<31 - 1
	// checkInterval is how often a download that is under way is looked at.
	checkInterval = 200 * time.Millisecond
)

// A repoCopy is one bare repository.
type repoCopy struct {
	dir    string
	mirror *Mirror
	size   atomic.Int64
	// damaged is set once files have gone missing, as a cleaner of old files can cause.
	damaged atomic.Bool

	readers int       // guarded by the mirror's lock
	used    time.Time // likewise

	// Parallel fetches die on shallow.lock, so they take turns.
	turn          chan struct{}
	fetches, refs int  // guarded by the turn
	slow          bool // likewise: a slow download has yet to succeed
	turnTaken     atomic.Pointer[time.Time]

	mu     sync.Mutex
	have   map[string]bool
	wanted map[string]bool // by those who wait for the turn
}

func newCopy(dir string, m *Mirror) *repoCopy {
	return &repoCopy{dir: dir, mirror: m, turn: make(chan struct{}, 1), have: map[string]bool{}, wanted: map[string]bool{}}
}

func (c *repoCopy) wornOut() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.have) > maxCommits || c.size.Load() > c.mirror.limit || c.damaged.Load()
}

// inspect tells, after a failure, whether the copy itself is to blame.
func (c *repoCopy) inspect(ctx context.Context) {
	_ = c.inTurn(ctx, func() error {
		_, err := run(ctx, c.dir, nil, "rev-list", "--objects", "--all", "--max-count=1", "--quiet")
		c.damaged.Store(err != nil && ctx.Err() == nil)
		return nil
	})
}

// fetch brings in commits, and with them those of everyone who is waiting, so
// that a busy repository needs fewer fetches than it has readers.
func (c *repoCopy) fetch(ctx context.Context, remote Remote, commits []string) error {
	if err := checkIDs(commits); err != nil {
		return err
	}
	if len(c.want(commits)) == 0 {
		return nil
	}
	return c.inTurn(ctx, func() error {
		own := c.want(commits)
		if len(own) == 0 {
			return nil
		}
		all := own // a first fetch takes nobody else's, so that it is known whose do not fit
		if c.fetches > 0 {
			all = c.takeWanted(own)
		}
		err := c.download(ctx, remote, 1, all)
		if errors.Is(err, ErrNoCommit) && len(all) > len(own) {
			return c.download(ctx, remote, 1, own) // the missing one may be somebody else's
		}
		return err
	})
}

// want notes and returns the commits that are missing, each once.
func (c *repoCopy) want(commits []string) (missing []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, commit := range commits {
		if !c.have[commit] && !slices.Contains(missing, commit) {
			c.wanted[commit] = true
			missing = append(missing, commit)
		}
	}
	return missing
}

func (c *repoCopy) takeWanted(own []string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := slices.Collect(maps.Keys(c.wanted))
	clear(c.wanted)
	if len(all) > heldRefs {
		return own
	}
	return all
}

func (c *repoCopy) mergeBase(ctx context.Context, remote Remote, base, head string) (ancestor string, err error) {
	if err := checkIDs([]string{base, head}); err != nil {
		return "", err
	}
	err = c.inTurn(ctx, func() error {
		if err := c.download(ctx, remote, wholeHistory, []string{base, head}); err != nil {
			return err
		}
		if ancestor, err = run(ctx, c.dir, nil, "merge-base", base, head); err != nil {
			return fmt.Errorf("%.12s and %.12s have no common ancestor: %w", base, head, err)
		}
		return nil
	})
	return ancestor, err
}

func (c *repoCopy) inTurn(ctx context.Context, work func() error) error {
	if err := c.takeTurn(ctx); err != nil {
		return err
	}
	defer func() { c.turnTaken.Store(nil); <-c.turn }()
	c.turnTaken.Store(new(time.Now()))
	return work()
}

func (c *repoCopy) takeTurn(ctx context.Context) error {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for {
		taken := c.turnTaken.Load()
		if isSlow := taken != nil && time.Since(*taken) > c.mirror.patience; isSlow && c.mirror.OnLongWait != nil {
			c.mirror.OnLongWait(ctx)
		}
		select {
		case c.turn <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
	}
}

func (c *repoCopy) download(ctx context.Context, remote Remote, depth int, commits []string) error {
	if c.size.Load() > c.mirror.limit {
		return &oversizeError{limit: c.mirror.limit} // the next attempt gets a fresh copy
	}
	refspecs := make([]string, len(commits))
	for i, commit := range commits {
		c.refs++
		refspecs[i] = fmt.Sprintf("+%s:refs/held/%d", commit, c.refs%heldRefs)
	}
	attempt := func(ctx context.Context) error {
		if err := c.prepare(ctx); err != nil {
			return err
		}
		return fetchFrom(ctx, c.dir, remote, depth, refspecs)
	}
	err := c.withinLimit(ctx, attempt)
	if isDiskFull(err) {
		c.mirror.makeRoom(math.MaxInt64)
		err = c.withinLimit(ctx, attempt)
		c.damaged.Store(isDiskFull(err)) // what it has gathered may be what fills the disk
	}
	if c.size.Load() > c.mirror.limit {
		return &oversizeError{limit: c.mirror.limit, certain: c.fetches == 0}
	}
	if err != nil {
		return err
	}
	c.fetches++
	c.slow = false
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, commit := range commits {
		c.have[commit] = true
		delete(c.wanted, commit)
	}
	return nil
}

func (c *repoCopy) prepare(ctx context.Context) (err error) {
	_ = os.Remove(filepath.Join(c.dir, "shallow.lock")) // of a git that was killed, since we have the turn
	unfinished, _ := filepath.Glob(filepath.Join(c.dir, "objects", "pack", "tmp_*"))
	for _, pack := range unfinished {
		_ = os.Remove(pack)
	}
	switch {
	case c.fetches == 0:
		if err := os.MkdirAll(c.dir, 0o700); err != nil {
			return err
		}
		_, err = run(ctx, c.dir, nil, "init", "--bare", "--quiet", "--template=")
	case c.fetches%fetchesPerRepack == 0:
		// A geometric repack keeps unreachable objects. Failing to tidy costs only speed.
		_, _ = run(ctx, c.dir, nil, "repack", "-d", "-n", "--quiet", "--geometric=2", "--no-write-bitmap-index")
	}
	return err
}

// withinLimit makes room for a download, and stops it as soon as the copy outgrows the whole cache.
func (c *repoCopy) withinLimit(ctx context.Context, download func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done, started := make(chan error, 1), time.Now()
	c.reportIfSlow(ctx, started)
	go func() { done <- download(ctx) }()
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			c.measure()
			return err
		case <-ticker.C:
			c.reportIfSlow(ctx, started)
			if c.measure() > c.mirror.limit {
				cancel()
			} else {
				c.mirror.makeRoom(reserve)
			}
		}
	}
}

func (c *repoCopy) reportIfSlow(ctx context.Context, started time.Time) {
	c.slow = c.slow || time.Since(started) > c.mirror.patience
	if c.slow && c.mirror.OnSlowFetch != nil {
		c.mirror.OnSlowFetch(ctx)
	}
}

func (c *repoCopy) measure() (size int64) {
	packs, _ := os.ReadDir(filepath.Join(c.dir, "objects", "pack"))
	for _, pack := range packs {
		if info, err := pack.Info(); err == nil {
			size += info.Size()
		}
	}
	c.size.Store(size)
	return size
}

// checkIDs keeps anything but an object id off git's command line.
func checkIDs(commits []string) error {
	for _, commit := range commits {
		if len(commit) != 40 || strings.Trim(commit, "0123456789abcdef") != "" {
			return fmt.Errorf("%q is not a commit id", commit)
		}
	}
	return nil
}
