// Package judge is the one caller of Observe and Decide. Every surface hands it
// a change in the form that it has, and gets the same verdict.
package judge

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Judge judges changes, and keeps its index from one to the next. It is safe
// for concurrent use.
type Judge struct {
	observer *observe.Observer
	// Progress, if set, is told how many files have been read. Set it before the first judgement.
	Progress func(done, total int)
}

// New returns a judge that reads source with a parser: [lang.InProcess] for a
// command that runs once, and a [lang.Pool] for a process that must live on.
// Its index is only in memory.
func New(parser lang.Parser) *Judge { return Indexed(parser, "") }

// Indexed is [New] with the index in a folder, which several processes may share.
func Indexed(parser lang.Parser, dir string) *Judge {
	return &Judge{observer: observe.New(parser, dir)}
}

// UserIndex is the folder of the user's own index, or "" if the user has no cache folder.
func UserIndex() string {
	cache, err := os.UserCacheDir()
	if dir := os.Getenv("XDG_CACHE_HOME"); filepath.IsAbs(dir) { // which only Linux would heed
		cache, err = dir, nil
	}
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "plumbgate", "index")
}

// Warm indexes the branch that some work is meant for, so that changes to it are judged quickly.
// The policy is the branch's own, unless a draft is given.
func (j *Judge) Warm(ctx context.Context, w *Workspace, draft tree.Tree) error {
	c := w.newCase(&tree.Landing{Base: tree.Empty, Head: w.repo.Tree(w.tip)})
	c.Policy, c.Progress = draft, j.Progress
	return j.observer.Warm(ctx, c)
}

// A Case is a change to judge. A [Workspace] makes one from commits, a
// working tree or a patch; the caller may then set the rest.
type Case = observe.Request

// A Result is a verdict and all that it was decided from.
type Result struct {
	Snapshot *fact.Snapshot
	Verdict  fact.Verdict
}

// Judge observes a case and decides it. A case with no date is judged today.
func (j *Judge) Judge(ctx context.Context, c Case) (Result, error) {
	snapshot, err := j.Observe(ctx, c)
	if err != nil {
		return Result{}, err
	}
	return Result{Snapshot: snapshot, Verdict: decide.Decide(snapshot)}, nil
}

// Observe takes a case's snapshot and decides nothing.
func (j *Judge) Observe(ctx context.Context, c Case) (*fact.Snapshot, error) {
	if c.Date == "" {
		c.Date = Day(time.Now())
	}
	c.Progress = j.Progress
	return j.observer.Observe(ctx, c)
}

// Day returns the date by which waivers expire at a moment.
func Day(moment time.Time) string { return moment.UTC().Format(time.DateOnly) }
