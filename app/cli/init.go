package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/observe"
)

type initCommand struct {
	Central bool     `help:"Draft one central policy for many repositories, and write it here."`
	Clones  []string `arg:"" optional:"" name:"dir" help:"With --central, a clone of each repository."`
}

func (c *initCommand) Run(s *Session) error {
	if c.Central {
		return s.draftCentral(c.Clones)
	}
	if len(c.Clones) > 0 {
		return errors.New("init drafts for the repository that it runs in; folders are for `plumbgate init --central DIR...`")
	}
	root, err := git.Root(s.Dir)
	if err != nil {
		return err
	}
	checkout, err := judge.OpenCheckout(s.Context, root, fact.Commits{})
	if err != nil {
		return err
	}
	defer checkout.Close()
	survey, err := adopt.NewSurvey(s.Context, observe.New(lang.InProcess{}, ""), checkout.Whole(observe.Calls), filepath.Base(root))
	if err != nil {
		return err
	}
	switch proposal, err := survey.Propose(s.Context); {
	case err != nil:
		return err
	case proposal != nil:
		return s.propose(root, proposal)
	}
	draft, err := survey.Draft(s.Context)
	if err != nil {
		return err
	}
	if err := s.writeDraft(root, draft); err != nil {
		return err
	}
	s.describeDraft(draft)
	fmt.Fprint(s.Out, nextSteps)
	return nil
}

const nextSteps = "\nSee the result with `plumbgate graph`, correct it, and commit it. `plumbgate check` then judges each change.\n"

func (s *Session) writeDraft(root string, draft *adopt.Draft) error {
	if len(draft.Nodes) == 0 {
		return errors.New("found neither source code nor a deployment, so there is nothing to draft")
	}
	if err := s.write(root, draft.Files()...); err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "Nodes: %d. Relationships drafted: %d.\n", len(draft.Nodes), len(draft.Edges)+len(draft.Imports))
	return nil
}

// propose writes the config for an existing architecture, or shows what an
// existing config leaves out.
func (s *Session) propose(root string, p *adopt.Proposal) error {
	if !p.Configured {
		if err := s.write(root, p.Config()); err != nil {
			return err
		}
		s.list("Adopted", p.Architectures)
		s.list("Left out", p.LeftOut)
		s.proposeImports(p)
		s.describeDraft(&p.Draft)
		fmt.Fprint(s.Out, nextSteps)
		return nil
	}
	fmt.Fprintln(s.Out, "This repository has a policy already, so nothing was written.")
	if mapping := p.Mapping(); mapping != "" {
		fmt.Fprintf(s.Out, "\nIts config could also map:\n\n%s", mapping)
	}
	s.listUnmapped(p.Unmapped)
	s.proposeImports(p)
	return nil
}

func (s *Session) proposeImports(p *adopt.Proposal) {
	s.list("Nodes import each other's code, which the architecture does not allow. To allow it, add these to its relationships", p.ImportRelationships())
}

func (s *Session) write(root string, files ...adopt.File) error {
	if err := adopt.Write(root, files); err != nil {
		return err
	}
	for _, file := range files {
		fmt.Fprintln(s.Out, "Wrote", file.Path)
	}
	return nil
}

func (s *Session) describeDraft(d *adopt.Draft) {
	s.listGuesses(d)
	s.list("Not drafted", d.Gaps)
	s.listUnmapped(d.Unmapped)
	s.list("Ignored as developers' tools", d.Ignored)
}

func (s *Session) listGuesses(d *adopt.Draft) {
	var guesses []string
	for _, node := range d.Nodes {
		if node.Guess != "" {
			guesses = append(guesses, node.ID+": "+node.Guess)
		}
	}
	for _, edge := range d.Edges {
		if edge.Guess {
			guesses = append(guesses, fmt.Sprintf("%s -> %s: Inferred from a name or a port at %s:%d.", edge.From, edge.To, edge.Path, edge.Line))
		}
	}
	s.list("Guesses to check", guesses)
}

func (s *Session) listUnmapped(folders []string) {
	s.list("Source that belongs to no node", folders)
}

func (s *Session) list(title string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(s.Out, "\n%s:\n", title)
	}
	for _, item := range items {
		fmt.Fprintln(s.Out, " ", render.Visible(item))
	}
}
