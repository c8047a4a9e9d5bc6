package score

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A History is how a system's past commits are judged with its true edges declared.
type History struct {
	Commits int
	// Stopped are the commits that were not allowed, newest first.
	Stopped []Stopped
}

// A Stopped is a commit that was refused or sent to review.
type Stopped struct {
	Commit  string
	Verdict fact.Verdict
}

// Replay judges the last commits up to the labelled one, each against its first parent.
func (s System) Replay(ctx context.Context, j *judge.Judge, clone string, commits int) (History, error) {
	var h History
	checkout, err := s.open(ctx, clone)
	if err != nil {
		return h, err
	}
	defer checkout.Close()
	log, err := checkout.Repo.Run("rev-list", "--first-parent", "--min-parents=1", "--max-count="+strconv.Itoa(commits), cmp.Or(s.Commit, "HEAD"))
	if err != nil {
		return h, err
	}
	policy := s.Declared().Tree()
	for commit := range strings.FieldsSeq(string(log)) {
		change, err := checkout.Past(commit)
		if err != nil {
			return h, fmt.Errorf("commit %.10s: %w", commit, err)
		}
		change.Policy = policy
		result, err := j.Judge(ctx, change)
		if err != nil {
			return h, fmt.Errorf("commit %.10s: %w", commit, err)
		}
		if h.Commits++; result.Verdict.Decision != fact.Allowed {
			h.Stopped = append(h.Stopped, Stopped{commit, result.Verdict})
		}
	}
	return h, nil
}

// String gives the figures on one line.
func (h History) String() string {
	refused := 0
	for _, stopped := range h.Stopped {
		if stopped.Verdict.Decision == fact.Refused {
			refused++
		}
	}
	return fmt.Sprintf("%d commits, %d refused, %d sent to review", h.Commits, refused, len(h.Stopped)-refused)
}

// Details lists each finding that stopped a commit, for a person to read.
func (h History) Details(out io.Writer) {
	for _, stopped := range h.Stopped {
		for _, f := range stopped.Verdict.Findings {
			if f.Severity != fact.Warning {
				fmt.Fprintf(out, "  %.10s %s  %s:%d  %s\n", stopped.Commit, f.RuleID, f.Path, f.Line, f.Summary)
			}
		}
	}
}
