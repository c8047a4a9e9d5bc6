// Package hook stops a coding agent's write before it reaches the disk. It
// reads a host's request, applies the edit in memory, and answers as that host
// expects.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// Most hosts let a write through when its hook times out, so we give up first.
const (
	deadline    = 20 * time.Second
	hostTimeout = 30 // seconds
)

// coldFiles is how many files it takes for indexing to be the likely cause of a missed deadline.
const coldFiles = 200

// A Gate answers hosts.
type Gate struct {
	Judge *judge.Judge
	// Dir is the working directory, for a request that names none.
	Dir string
	// Judged is told of each verdict, and must not wait for the network.
	Judged func(*judge.Checkout, judge.Edit)
	// KeepIndexing is given a folder whose index was not ready by the deadline.
	KeepIndexing func(dir string) error
}

// An answer is what we think of a request, before a host's words are put to it.
type answer struct {
	// decision is empty outside a governed repository.
	decision fact.Decision
	// reason is for the agent or the person. With Allowed it is only advice.
	reason string
	// notice is for the log, and is also part of any reason.
	notice string
}

// Serve reads one request and answers it. It returns the process's exit code.
func (g *Gate) Serve(ctx context.Context, host *Host, in io.Reader, out, errOut io.Writer) int {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	req, err := readRequest(in, g.Dir)
	var a answer
	if err != nil {
		a = failClosed(ctx, req.located().roots, err)
	} else {
		a = g.answerInTime(ctx, req)
	}
	if a.reason == "" {
		fmt.Fprint(errOut, a.notice)
	}
	if req.namesEvent && host.inEditor != nil {
		host = host.inEditor
	}
	if req.stopping {
		return host.stop(a, req.stoppedBefore).send(out, errOut)
	}
	return host.edit(a).send(out, errOut)
}

// answerInTime gives up at the deadline even on work that cannot be interrupted.
func (g *Gate) answerInTime(ctx context.Context, req request) answer {
	about, done := make(chan []string, 1), make(chan answer, 1)
	var isCold atomic.Bool
	g.Judge.Progress = func(_, total int) { isCold.CompareAndSwap(false, total >= coldFiles) }
	go func() {
		req := req.located()
		about <- req.dirs()
		a, err := g.answer(ctx, req)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			a = failClosed(ctx, req.dirs(), err)
		}
		done <- a
	}()
	select {
	case a := <-done:
		return a
	case <-ctx.Done():
	}
	dirs := req.roots
	if len(about) > 0 {
		dirs = <-about
	}
	if isCold.Load() && len(req.roots) > 0 && g.KeepIndexing(req.roots[0]) == nil {
		return failClosed(ctx, dirs, errors.New("it is still indexing the repository; try again in a moment"))
	}
	return failClosed(ctx, dirs, fmt.Errorf("there was no verdict within %v", deadline))
}

func (g *Gate) answer(ctx context.Context, req request) (answer, error) {
	switch {
	case req.stopping:
		return g.judgeRoots(ctx, req.roots)
	case req.unknownInput:
		return unlessUngoverned(ctx, req.dirs(), answer{decision: fact.ReviewRequired, reason: "plumbgate cannot read this tool's input, so it cannot judge the edit."}), nil
	}
	a, err := g.judgeEdits(ctx, req.edits)
	if a.decision == "" && err == nil {
		a = unlessUngoverned(ctx, req.roots, answerOutside(req.edits))
	}
	return a, err
}

// answerOutside is for a session in a governed repository that writes outside
// of it. Cursor wants an answer even then.
func answerOutside(edits []edit) answer {
	for _, e := range edits {
		if guardsTheGate(e.path) {
			return needsConsent(e.path)
		}
	}
	return answer{decision: fact.Allowed}
}

func (g *Gate) judgeRoots(ctx context.Context, roots []string) (all answer, err error) {
	for _, root := range roots {
		a, err := g.judgeWork(ctx, root)
		if err != nil {
			return answer{}, err
		}
		all = worse(all, a)
	}
	return all, nil
}

func failClosed(ctx context.Context, dirs []string, cause error) answer {
	reason := fmt.Sprintf("plumbgate could not judge this, so it is stopped: %v", cause)
	return unlessUngoverned(context.WithoutCancel(ctx), dirs, answer{decision: fact.Refused, reason: reason})
}

// worse returns the answer that lets less through, with both reasons.
func worse(a, b answer) answer {
	if b.decision.Rank() > a.decision.Rank() {
		a, b = b, a
	}
	if a.reason != "" && b.reason != "" {
		a.reason += "\n"
	}
	a.reason, a.notice = a.reason+b.reason, cmp.Or(a.notice, b.notice)
	return a
}
