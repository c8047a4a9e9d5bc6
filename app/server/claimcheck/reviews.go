package claimcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A collection is one reading of a pull request's reviews.
type collection struct {
	*Checker
	*judgedHead
	job      *river.Job[checkJob]
	recorded []store.Entry[Claim]
	comments func() ([]forge.ReviewComment, error)
}

// collect records what observed bots have done on the head. It reads the forge as it
// is now, so an event may come twice, late, or before the verdict does.
func (c *Checker) collect(ctx context.Context, h *judgedHead, job *river.Job[checkJob]) error {
	if h.MergeGroup != "" || !slices.ContainsFunc(h.policy.Claims.Agents, func(a fact.Agent) bool { return a.SeenAs() == fact.Observed }) {
		return nil
	}
	pull, err := h.repo.Pull(ctx, h.Pull)
	if err != nil || pull.Head != h.Head {
		return err // a push has superseded this head, and its own verdict will bring us back
	}
	reviews, err := h.repo.Forge.Reviews(ctx, h.Pull)
	if err != nil {
		return fmt.Errorf("list reviews: %w", err)
	}
	reading := &collection{Checker: c, judgedHead: h, job: job, comments: sync.OnceValues(func() ([]forge.ReviewComment, error) {
		return h.repo.Forge.ReviewComments(ctx, h.Pull)
	})}
	if reading.recorded, err = every[Claim](ctx, c.Ledger, h.events()); err != nil {
		return err
	}
	for _, r := range reviews {
		if err := reading.take(ctx, r); err != nil {
			return err
		}
	}
	return reading.open(ctx, pull.Reviewers)
}

// bot returns the agent that an account is. Any other account has no capability.
func (h *judgedHead) bot(account forge.Account) fact.Agent {
	for _, agent := range h.policy.Claims.Agents {
		if agent.Key == "" && agent.Account == account.ID {
			return agent
		}
	}
	return fact.Agent{}
}

// take passes over a review of an old head, and one that came after the close.
func (c *collection) take(ctx context.Context, r forge.Review) error {
	agent := c.bot(r.By)
	fresh := slices.DeleteFunc(slices.Clone(agent.Capabilities), func(capability string) bool {
		return capability == claims.MergeExecutor ||
			slices.ContainsFunc(c.recorded, func(e store.Entry[Claim]) bool {
				return e.Body.Review == r.ID && e.Body.Obligation.Capability == capability
			})
	})
	switch {
	case r.Commit != c.Head:
		return nil
	case r.State == forge.Dismissed:
		return c.dismiss(ctx, r)
	case len(fresh) == 0, !c.Open && r.At.After(c.DecidedAt):
		return nil
	}
	s, claimed, err := c.readReview(ctx, r)
	if !claimed || err != nil {
		return err
	}
	s.Agent, s.Name = agent, cmp.Or(agent.Name, r.By.Login)
	for _, s.Capability = range fresh {
		if _, err := c.record(ctx, c.judgedHead, s); err != nil {
			return err
		}
	}
	return nil
}

func (c *collection) dismiss(ctx context.Context, r forge.Review) (err error) {
	if slices.ContainsFunc(c.recorded, func(e store.Entry[Claim]) bool { return e.Body.Review == r.ID }) {
		_, err = c.Ledger.Append(ctx, c.draft("", fmt.Sprint(r.ID), Dismissal{Review: r.ID}))
	}
	return err
}

// readReview finds no claim in the empty review that GitHub wraps around a reply.
// A lasting failure to gather the evidence is recorded, and asks for a human.
func (c *collection) readReview(ctx context.Context, r forge.Review) (s submission, claimed bool, err error) {
	all, err := c.comments()
	inline := slices.DeleteFunc(slices.Clone(all), func(m forge.ReviewComment) bool { return m.Review != r.ID })
	if err == nil && r.State == forge.Commented && r.Body == "" && len(inline) == 0 {
		return s, false, nil
	}
	s = submission{Review: r.ID, made: r.At, Evidence: claims.Evidence{Approves: r.State == forge.Approved, Objects: r.State == forge.ChangesRequested}}
	s.Ending, s.Evidence.Activity = claims.ReadReview(claims.Review{Body: r.Body, Approves: s.Evidence.Approves, InlineComments: len(inline)}, c.paths())
	if err == nil {
		s.Evidence.Citations, err = c.citations(ctx, inline, claims.Mentions(r.Body))
	}
	if jobs.Failing(c.job.JobRow, err) {
		c.Log.Warn("cannot check a review", "repo", c.repo.FullName, "pull", c.Pull, "review", r.ID, "error", err)
		s.Evidence.Error, err = "The review's comments, or the commit that it cites, could not be read.", nil
	}
	return s, true, err
}

func (c *collection) citations(ctx context.Context, inline []forge.ReviewComment, mentions []claims.Citation) (cited []claims.Citation, err error) {
	if len(inline)+len(mentions) == 0 {
		return nil, nil
	}
	err = c.read(ctx, c.snapshot.Commits.MergeBase, func(s sides) error {
		for _, m := range inline[:min(len(inline), maxCitations)] {
			citation, err := s.cite(claims.Citation{Path: m.Path, Line: m.Line}, m.OnBase)
			if cited = append(cited, citation); err != nil {
				return err
			}
		}
		changed := c.paths()
		for _, m := range mentions[:min(len(mentions), maxCitations)] {
			if citation, cites, err := s.mention(m, changed); err != nil {
				return err
			} else if cites {
				cited = append(cited, citation)
			}
		}
		return nil
	})
	return cited, err
}

// open opens the obligations of the bots whose review has been asked for.
func (c *collection) open(ctx context.Context, requested []forge.Account) error {
	for _, account := range requested {
		agent := c.bot(account)
		for _, capability := range agent.Capabilities {
			if err := c.step(ctx, c.judgedHead, agent.ID(), Step{Capability: capability, Action: Requested}); err != nil {
				return err
			}
		}
	}
	return nil
}
