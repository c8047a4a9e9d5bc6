package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

type checkCommand struct {
	Base   string `placeholder:"REF" help:"The branch that the change is meant for. By default, the default branch."`
	Head   string `placeholder:"REF" xor:"change" help:"The commit to judge. By default, the working tree with its untracked files."`
	Diff   string `placeholder:"FILE" xor:"change" help:"Judge a unified diff; - is standard input."`
	All    bool   `xor:"change" help:"List the violations that already stand in the whole working tree."`
	Policy string `placeholder:"DIR" help:"Take both sides' policy from a folder laid out like a repository."`
	Format string `enum:"text,json,sarif,markdown,gitlab" default:"text" help:"One of: ${enum}."`
}

func (c *checkCommand) Run(s *Session) error {
	checkout, err := judge.OpenCheckout(s.Context, s.Dir, fact.Commits{Base: c.Base, Head: c.Head})
	if err != nil {
		return err
	}
	defer checkout.Close()
	if checkout.NoBase != nil && !c.All {
		return checkout.NoBase
	}
	change, err := c.change(s, checkout)
	if err != nil {
		return err
	}
	if change.Policy, err = s.draft(c.Policy); err != nil {
		return err
	}
	result, err := s.judge().Judge(s.Context, change)
	if err != nil {
		return err
	}
	if !result.Verdict.Governed {
		if err := c.checkUngoverned(checkout); err != nil {
			return err
		}
	}
	if c.Policy == "" { // a draft is nobody's policy yet
		s.attester("check")(checkout, result.Whole())
	}
	if c.All {
		return s.report(result, nil, c.Format)
	}
	return s.report(result, baseOf(checkout), c.Format)
}

// baseOf names what a checkout's work is judged against. Before the first commit it is nil.
func baseOf(checkout *judge.Checkout) *render.Base {
	tip := checkout.Tip()
	if tip.ID == "" {
		return nil
	}
	return &render.Base{Ref: strings.TrimPrefix(strings.TrimPrefix(tip.Name, "refs/remotes/"), "refs/heads/"), Commit: tip.ID}
}

func (c *checkCommand) change(s *Session, checkout *judge.Checkout) (judge.Case, error) {
	switch {
	case c.All:
		return checkout.Whole(observe.Standing), nil
	case c.Diff == "":
		return checkout.Case()
	}
	text, err := s.readInput(c.Diff, tree.MaxPatch)
	if err != nil {
		return judge.Case{}, err
	}
	patch, err := tree.ParsePatch(text)
	if err != nil {
		return judge.Case{}, err
	}
	return checkout.Patch(patch)
}

// checkUngoverned refuses to pass a change for lack of a policy that may exist.
func (c *checkCommand) checkUngoverned(checkout *judge.Checkout) error {
	if c.Policy != "" {
		return fmt.Errorf("%s holds no policy: it has neither %s nor a *.calm.json", c.Policy, policy.ConfigPath)
	}
	return checkout.Unpulled()
}

// draft returns the folder that --policy names, or nil.
func (s *Session) draft(dir string) (tree.Tree, error) {
	if dir == "" {
		return nil, nil
	}
	if _, err := os.ReadDir(s.path(dir)); err != nil {
		return nil, fmt.Errorf("--policy needs a folder: %w", err)
	}
	return tree.Folder(s.path(dir)), nil
}

// readInput reads a file, or standard input for "-". It stops one byte past
// the limit, which is enough for the reader of the bytes to refuse them.
func (s *Session) readInput(name string, limit int64) ([]byte, error) {
	in := s.In
	if name != "-" {
		file, err := os.Open(s.path(name))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	return io.ReadAll(io.LimitReader(in, limit+1))
}

// report prints a verdict, and returns its exit code.
func (s *Session) report(result judge.Result, base *render.Base, format string) (err error) {
	fmt.Fprint(s.Err, render.Inputs(result.Snapshot.Inputs))
	s.noteUnusedSettings(result.Snapshot.Base.Policy)
	if base != nil && format == "text" {
		fmt.Fprintln(s.Out, base)
	} else if base != nil && format != "json" {
		fmt.Fprintln(s.Err, base)
	}
	switch verdict := result.Verdict; format {
	case "json":
		err = render.JSON(s.Out, verdict, base)
	case "gitlab":
		err = render.CodeQuality(s.Out, verdict)
	case "sarif":
		err = render.SARIF(s.Out, verdict)
	case "markdown":
		err = render.Markdown(s.Out, verdict)
	default:
		err = render.Text(s.Out, verdict, s.Colour)
	}
	if err != nil {
		return err
	}
	return exitFor(result.Verdict)
}

func exitFor(verdict fact.Verdict) exitCode {
	switch {
	case verdict.Mode == fact.Observe || verdict.Decision == fact.Allowed:
		return exitOK
	case verdict.Decision == fact.Refused:
		return exitRefused
	}
	return exitReview
}

// noteUnusedSettings tells of the parts of the config that were left out, such as
// a waiver with no expiry, since the verdict would otherwise be a surprise.
func (s *Session) noteUnusedSettings(p *fact.Policy) {
	if p == nil {
		return
	}
	for _, problem := range p.Problems {
		if problem.Area == fact.InConfig && !problem.Warning {
			fmt.Fprintln(s.Err, located(problem))
		}
	}
}
