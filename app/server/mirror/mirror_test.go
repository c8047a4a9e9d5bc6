package mirror

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/app/server/metrics"
)

// An origin serves a line of commits over smart HTTP, to those who know the token.
type origin struct {
	Remote
	commits []string
	fetches atomic.Int64
}

func newOrigin(t *testing.T, commits int) *origin {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "origin.git")
	var stream strings.Builder
	for i := range commits {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter T <t@example.com> %d +0000\ndata 0\nM 644 inline n\ndata <<END\n%d\nEND\n", i, i)
	}
	_, err := run(t.Context(), dir, nil, "init", "--bare", "--quiet")
	must(t, err)
	load := exec.Command("git", "fast-import", "--quiet")
	load.Env, load.Stdin = append(os.Environ(), isolated(dir)...), strings.NewReader(stream.String())
	must(t, load.Run())
	list, err := run(t.Context(), dir, nil, "rev-list", "--reverse", "main")
	must(t, err)

	o := &origin{commits: strings.Fields(list)}
	backend := &cgi.Handler{Path: load.Path, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(dir), "GIT_HTTP_EXPORT_ALL=1"}}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "x-access-token" || password != "token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if r.Method == http.MethodGet {
			o.fetches.Add(1)
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	o.Remote = Remote{ID: 1, URL: web.URL + "/origin.git", Token: func(context.Context) (string, error) { return "token", nil }}
	return o
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, root string, limit int64) *Mirror {
	t.Helper()
	m, err := Open(root, limit, metrics.New())
	must(t, err)
	t.Cleanup(m.Close)
	return m
}

// read fails unless the commit and its files are all there.
func read(ctx context.Context, m *Mirror, remote Remote, commit string) error {
	repo, release, err := m.Hold(ctx, remote, []string{commit})
	if err == nil {
		_, err = repo.Run("cat-file", "blob", commit+":n")
		release(err)
	}
	return err
}

func TestReadersShareFetchesAndAMissingCommitFailsOnlyItsOwn(t *testing.T) {
	o, m := newOrigin(t, 24), open(t, t.TempDir(), 1<<30)
	var group errgroup.Group
	for _, commit := range o.commits {
		group.Go(func() error { return read(t.Context(), m, o.Remote, commit) })
	}
	must(t, group.Wait())
	fetches := o.fetches.Load()
	must(t, read(t.Context(), m, o.Remote, o.commits[3]))
	if fetches >= 12 || o.fetches.Load() != fetches {
		t.Errorf("%d fetches, then %d", fetches, o.fetches.Load())
	}

	fresh, absent := open(t, t.TempDir(), 1<<30), strings.Repeat("a", 40)
	must(t, read(t.Context(), fresh, o.Remote, o.commits[1]))
	c := fresh.acquire(o.ID)
	c.want([]string{absent})
	must(t, read(t.Context(), fresh, o.Remote, o.commits[0]))
	if err := read(t.Context(), fresh, o.Remote, absent); !errors.Is(err, ErrNoCommit) {
		t.Errorf("got %v", err)
	}
}

func TestRepackKeepsCommitsThatNoRefHolds(t *testing.T) {
	o, m := newOrigin(t, 6), open(t, t.TempDir(), 1<<30)
	for _, commit := range o.commits[:5] {
		must(t, read(t.Context(), m, o.Remote, commit))
		m.copies[o.ID].refs = 0
	}
	m.copies[o.ID].fetches = fetchesPerRepack
	must(t, read(t.Context(), m, o.Remote, o.commits[5]))
	if packs, _ := filepath.Glob(filepath.Join(m.copies[o.ID].dir, "objects", "pack", "*.pack")); len(packs) > 2 {
		t.Errorf("packs: %v", packs)
	}
	for _, commit := range o.commits {
		must(t, read(t.Context(), m, o.Remote, commit))
	}
}

func TestCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	o, m := newOrigin(t, 1), open(t, t.TempDir(), 1<<30)
	for _, id := range []int64{1, 2, 1, 3} {
		o.ID = id
		must(t, read(t.Context(), m, o.Remote, o.commits[0]))
		m.limit = 2 * m.copies[id].size.Load()
	}
	if left, _ := os.ReadDir(m.dir); len(left) != 2 || m.copies[2] != nil {
		t.Errorf("left: %v", left)
	}
}

func TestDamagedCopyIsFetchedAfresh(t *testing.T) {
	o := newOrigin(t, 1)
	for _, lost := range []string{"objects/pack", ".."} {
		m := open(t, t.TempDir(), 1<<30)
		must(t, read(t.Context(), m, o.Remote, o.commits[0]))
		must(t, os.RemoveAll(filepath.Join(m.copies[o.ID].dir, lost)))
		if read(t.Context(), m, o.Remote, o.commits[0]) == nil {
			t.Fatalf("read without %s", lost)
		}
		must(t, read(t.Context(), m, o.Remote, o.commits[0]))
	}
}

func TestProcessesOnOneFolderKeepApart(t *testing.T) {
	root := t.TempDir()
	if a, b := open(t, root, 1), open(t, root, 1); a.dir == b.dir {
		t.Errorf("both use %s", a.dir)
	}
}

func TestOnlyCommitIdsAndHTTPReachGit(t *testing.T) {
	o, m := newOrigin(t, 1), open(t, t.TempDir(), 1<<30)
	for _, commit := range []string{"", "main", "--all", o.commits[0] + ":refs/x"} {
		if err := read(t.Context(), m, o.Remote, commit); err == nil || !strings.Contains(err.Error(), "not a commit id") {
			t.Errorf("%q: %v", commit, err)
		}
	}
	o.URL = "file://" + t.TempDir()
	if err := read(t.Context(), m, o.Remote, o.commits[0]); err == nil || !strings.Contains(err.Error(), "not allowed") {
		t.Errorf("got %v", err)
	}
}

func TestTokenFollowsNoRedirect(t *testing.T) {
	o, m := newOrigin(t, 1), open(t, t.TempDir(), 1<<30)
	moved := httptest.NewServer(http.RedirectHandler(o.URL+"/info/refs?service=git-upload-pack", http.StatusFound))
	defer moved.Close()
	o.URL = moved.URL
	if err := read(t.Context(), m, o.Remote, o.commits[0]); err == nil || o.fetches.Load() > 0 {
		t.Errorf("%d fetches, error %v", o.fetches.Load(), err)
	}
}
