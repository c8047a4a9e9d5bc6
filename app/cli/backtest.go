package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
	"github.com/plumbgate/plumbgate/engine/tree"
)

type backtestCommand struct {
	Clones  []string `arg:"" optional:"" name:"dir" help:"For a central policy, the clones to replay. By default, each repository that it names is fetched."`
	Policy  string   `placeholder:"DIR" help:"The draft, in a folder laid out like a repository. By default, the policy in the working tree."`
	Ref     string   `placeholder:"REF" help:"The branch whose history is replayed, and whose policy the draft is compared with. By default, the default branch."`
	Commits uint     `default:"100" placeholder:"N" help:"How many commits to go back in each repository, along first parents (default: ${default})."`
	Format  string   `enum:"text,json" default:"text" help:"One of: ${enum}."`
}

func (c *backtestCommand) Run(s *Session) error {
	checkout, err := judge.OpenCheckout(s.Context, s.Dir, fact.Commits{Base: c.Ref})
	if err != nil {
		return err
	}
	defer checkout.Close()
	result := newBacktest()
	if err := c.replay(s, checkout, result); err != nil {
		return err
	}
	if result.rank(); c.Format == "json" {
		return json.NewEncoder(s.Out).Encode(result)
	}
	_, err = fmt.Fprint(s.Out, result)
	return err
}

func (c *backtestCommand) replay(s *Session, checkout *judge.Checkout, result *backtest) error {
	draft, err := s.draft(c.Policy)
	if err != nil {
		return err
	}
	draft = cmp.Or(draft, checkout.Files)
	drafted, err := policy.Load(observe.Source(draft, checkout.Name, checkout.Elsewhere))
	if err != nil {
		return err
	}
	name, err := checkout.Repo.Name()
	isCentral := drafted != nil && isCentralDraft(drafted, name)
	switch {
	case err != nil:
		return err
	case checkout.NoBase != nil && !isCentral:
		return errors.New(strings.ReplaceAll(checkout.NoBase.Error(), "--base", "--ref"))
	case drafted == nil:
		return errors.New("there is no draft policy to try: write one with `plumbgate init`, or name its folder with --policy")
	case rules.Fatal(drafted) != nil: // the run would show nothing but that fault
		return errors.New("the draft is broken: " + located(*rules.Fatal(drafted)))
	case isCentral:
		return c.replayGoverned(s, checkout, draft, drafted, result)
	case len(c.Clones) > 0:
		return errors.New("the draft is no central policy, so it governs no other clone")
	}
	under := func(files tree.Tree) func(*judge.Case) { return func(c *judge.Case) { c.Policy = files } }
	r := replayer{
		Session: s, judge: s.judge(), repo: checkout.Repo, work: checkout.Workspace,
		current: under(checkout.Repo.Tree(checkout.Tip())), draft: under(draft),
	}
	return r.replay(c.Commits, result)
}

// A replayer judges one repository's commits under the policy in force and under the draft.
type replayer struct {
	*Session
	judge *judge.Judge
	repo  *git.Repo
	work  *judge.Workspace
	// name is set where several repositories are replayed.
	name string
	// current and draft put a case under each policy.
	current, draft func(*judge.Case)
}

func (r replayer) replay(commits uint, result *backtest) error {
	out, err := r.repo.Run("rev-list", "--first-parent", "--no-commit-header", "--format=%H %s", fmt.Sprint("--max-count=", commits), r.work.Tip().ID)
	if err != nil {
		return err
	}
	log := slices.Collect(strings.Lines(string(out)))
	for i, line := range log {
		id, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		commit := replayed{Repo: r.name, Commit: id, Subject: subject}
		fmt.Fprintf(r.Err, "[%d/%d] %s %s\n", i+1, len(log), commit.label(), render.Visible(subject))
		before, after, err := r.verdicts(id)
		if errors.Is(err, judge.ErrShallow) {
			fmt.Fprintln(r.Err, "The clone's history ends here.")
			break
		} else if err != nil {
			return fmt.Errorf("commit %.10s: %w", id, err)
		}
		result.add(commit, before, after)
	}
	return nil
}

func (r replayer) verdicts(commit string) (before, after fact.Verdict, err error) {
	change, err := r.work.Past(commit)
	if err != nil {
		return before, after, err
	}
	r.current(&change)
	first, err := r.judge.Judge(r.Context, change)
	if err != nil {
		return before, after, err
	}
	r.draft(&change)
	second, err := r.judge.Judge(r.Context, change)
	return first.Verdict, second.Verdict, err
}
