package cli

import (
	"fmt"
	"os/exec"
	"sync"
	"time"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/program"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
)

type indexCommand struct {
	Base   string `placeholder:"REF" help:"The branch to index. By default, the default branch."`
	Policy string `placeholder:"DIR" help:"Take the policy from a folder laid out like a repository, as check does."`
}

func (c *indexCommand) Run(s *Session) error {
	checkout, err := judge.OpenCheckout(s.Context, s.Dir, fact.Commits{Base: c.Base})
	if err != nil {
		return err
	}
	defer checkout.Close()
	draft, err := s.draft(c.Policy)
	if err != nil {
		return err
	}
	return s.judge().Warm(s.Context, checkout.Workspace, draft)
}

// judge returns one that keeps its index for the next command, and shows a terminal how long work goes.
func (s *Session) judge() *judge.Judge {
	j := judge.Indexed(lang.InProcess{}, s.Index)
	if s.Terminal {
		j.Progress = s.showProgress(time.Now().Add(time.Second))
	}
	return j
}

// showProgress draws one line, from a moment on, and clears it when the files are read.
func (s *Session) showProgress(next time.Time) func(done, total int) {
	const clearLine = "\r\x1b[K"
	var mu sync.Mutex
	isShown := false
	return func(done, total int) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case done == total && isShown:
			fmt.Fprint(s.Err, clearLine)
			isShown = false
		case done < total && time.Now().After(next):
			fmt.Fprintf(s.Err, "%sIndexing: %d of %d files", clearLine, done, total)
			isShown, next = true, time.Now().Add(100*time.Millisecond)
		}
	}
}

// indexInBackground starts indexing a repository in a process that outlives this one.
func (s *Session) indexInBackground(dir string) error {
	if s.Program == "" || s.Index == "" {
		return nil
	}
	indexer := exec.Command(s.Program, "index")
	indexer.Dir = dir
	return program.Detach(indexer)
}
