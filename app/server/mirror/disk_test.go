package mirror

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
)

func TestFullDiskEvictsBelowTheLimit(t *testing.T) {
	o, m := newOrigin(t, 1), open(t, t.TempDir(), 1<<30)
	for o.ID = 1; o.ID <= 3; o.ID++ {
		must(t, read(t.Context(), m, o.Remote, o.commits[0]))
	}
	// The disk has room for two copies beside the reserve.
	size := m.copies[1].size.Load()
	m.freeSpace = func() (int64, error) {
		copies, err := os.ReadDir(m.dir)
		return reserve + int64(2-len(copies))*size, err
	}
	must(t, read(t.Context(), m, o.Remote, o.commits[0]))
	if len(m.copies) != 2 || m.copies[3] == nil || m.copies[4] == nil {
		t.Errorf("left: %v", m.copies)
	}
}

func TestFetchThatFindsNoSpaceEmptiesTheCacheAndTriesAgain(t *testing.T) {
	o, m := newOrigin(t, 1), open(t, t.TempDir(), 1<<30)
	must(t, read(t.Context(), m, o.Remote, o.commits[0]))
	idle, token := m.copies[o.ID].dir, o.Token
	o.ID++
	o.Token = func(ctx context.Context) (string, error) { // as under a quota, which free space does not show
		if _, err := os.Stat(idle); err == nil {
			return "", errors.New("fatal: write error: Disk quota exceeded")
		}
		return token(ctx)
	}
	must(t, read(t.Context(), m, o.Remote, o.commits[0]))
}

func TestOversizeCommitsAreDownloadedOnce(t *testing.T) {
	o, m := newOrigin(t, 2), open(t, t.TempDir(), 100)
	for range 3 {
		if err := read(t.Context(), m, o.Remote, o.commits[0]); err == nil || !strings.Contains(err.Error(), "PLUMBGATE_CACHE_MB") {
			t.Fatalf("got %v", err)
		}
	}
	if o.fetches.Load() != 1 {
		t.Errorf("%d downloads", o.fetches.Load())
	}
	m.limit = 1 << 30
	must(t, read(t.Context(), m, o.Remote, o.commits[1]))
}

func TestWaitingOnASlowFetchStepsAside(t *testing.T) {
	o, m := newOrigin(t, 2), open(t, t.TempDir(), 1<<30)
	m.patience = 0
	started, finish, slow := make(chan struct{}), make(chan struct{}), o.Remote
	slow.Token = func(ctx context.Context) (string, error) {
		close(started)
		<-finish
		return o.Token(ctx)
	}
	first := make(chan error)
	go func() { first <- read(t.Context(), m, slow, o.commits[0]) }()
	<-started
	waiter, cancel := context.WithCancel(t.Context())
	m.OnLongWait = func(context.Context) { cancel() }
	if err := read(waiter, m, o.Remote, o.commits[1]); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(finish)
	must(t, <-first)
}
