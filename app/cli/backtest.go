package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
	"github.com/plumbgate/plumbgate/engine/tree"
)

type backtestCommand struct {
	Policy  string `placeholder:"DIR" help:"The draft, in a folder laid out like a repository. By default, the policy in the working tree."`
	Ref     string `placeholder:"REF" help:"The branch whose history is replayed, and whose policy the draft is compared with. By default, the default branch."`
	Commits uint   `default:"100" placeholder:"N" help:"How many commits to go back, along first parents (default: ${default})."`
	Format  string `enum:"text,json" default:"text" help:"One of: ${enum}."`
}

// A replayer judges commits under the policy in force and under the draft.
type replayer struct {
	*Session
	checkout       *judge.Checkout
	judge          *judge.Judge
	current, draft tree.Tree
}

func (c *backtestCommand) Run(s *Session) error {
	checkout, err := judge.OpenCheckout(s.Context, s.Dir, fact.Commits{Base: c.Ref})
	if err != nil {
		return err
	}
	defer checkout.Close()
	if checkout.NoBase != nil {
		return errors.New(strings.ReplaceAll(checkout.NoBase.Error(), "--base", "--ref"))
	}
	draft, err := s.draft(c.Policy)
	if err != nil {
		return err
	}
	tip := checkout.Tip()
	r := replayer{s, checkout, s.judge(), checkout.Repo.Tree(tip), cmp.Or(draft, checkout.Files)}
	if err := r.checkDraft(); err != nil {
		return err
	}
	log, err := checkout.Repo.Run("rev-list", "--first-parent", "--no-commit-header", "--format=%H %s", "--max-count="+strconv.Itoa(int(c.Commits)), tip.ID)
	if err != nil {
		return err
	}
	result, err := r.replay(slices.Collect(strings.Lines(string(log))))
	if err != nil {
		return err
	}
	if c.Format == "json" {
		return json.NewEncoder(s.Out).Encode(result)
	}
	_, err = fmt.Fprint(s.Out, result)
	return err
}

// checkDraft stops a run that would show nothing but the draft's own fault.
func (r replayer) checkDraft() error {
	draft, err := policy.Load(observe.Source(r.draft, r.checkout.Name, r.checkout.Elsewhere))
	if err != nil {
		return err
	}
	if draft == nil {
		return errors.New("there is no draft policy to try: write one with `plumbgate init`, or name its folder with --policy")
	}
	if problem := rules.Fatal(draft); problem != nil {
		return errors.New("the draft is broken: " + located(*problem))
	}
	return nil
}

func (r replayer) replay(log []string) (*backtest, error) {
	result := newBacktest()
	for i, line := range log {
		id, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		fmt.Fprintf(r.Err, "[%d/%d] %.10s %s\n", i+1, len(log), id, render.Visible(subject))
		before, after, err := r.verdicts(id)
		if errors.Is(err, judge.ErrShallow) {
			fmt.Fprintln(r.Err, "The clone's history ends here.")
			break
		} else if err != nil {
			return result, fmt.Errorf("commit %.10s: %w", id, err)
		}
		result.add(id, subject, before, after)
	}
	result.rank()
	return result, nil
}

func (r replayer) verdicts(commit string) (before, after fact.Verdict, err error) {
	change, err := r.checkout.Past(commit)
	if err != nil {
		return before, after, err
	}
	change.Policy = r.current
	first, err := r.judge.Judge(r.Context, change)
	if err != nil {
		return before, after, err
	}
	change.Policy = r.draft
	second, err := r.judge.Judge(r.Context, change)
	return first.Verdict, second.Verdict, err
}
