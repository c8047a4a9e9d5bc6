package claimcheck

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// The limits of what an agent writes.
const (
	maxText  = 4000
	maxNotes = 200
)

// A work is one call of a protocol agent, under one obligation.
type work struct {
	*Checker
	*judgedHead
	agent fact.Agent
	o     claims.Obligation
	// pinned says that the call named its head. Without that, an agent could
	// vouch for a push that it never saw.
	pinned bool
	secret []byte
}

func (c *Checker) workOn(ctx context.Context, caller keys.Caller, target Target) (*work, error) {
	repo, err := caller.Repo(ctx, target.Repo)
	if err != nil {
		return nil, err
	}
	var h *judgedHead
	if target.Pull > 0 && target.Pull <= math.MaxInt32 {
		h, err = c.headOfPull(ctx, repo, target.Pull)
	}
	switch {
	case err != nil:
		return nil, err
	case h == nil:
		return nil, refuse("%s has no judged pull request %d into a branch that requires the check: if it is new, try again in a few seconds", repo.FullName, target.Pull)
	case target.Head != "" && !strings.EqualFold(target.Head, h.Head):
		return nil, refuse("the head that was last judged is %s: work on any other is superseded, at no cost, so call begin_review again", h.Head)
	}
	w := &work{Checker: c, judgedHead: h, pinned: target.Head != ""}
	if err := w.appoint(caller.Name, target.Capability); err != nil {
		return nil, err
	}
	return w, c.DB.QueryRow(ctx, `SELECT secret FROM claim_secret`).Scan(&w.secret)
}

// appoint finds the agent that a key is, and the capability that it means.
func (w *work) appoint(key, capability string) error {
	at := slices.IndexFunc(w.policy.Claims.Agents, func(a fact.Agent) bool { return a.Key == key })
	if at < 0 {
		return refuse("the config on %s does not list the key %q under agents", w.BaseRef, key)
	}
	w.agent = w.policy.Claims.Agents[at]
	if capability == "" && len(w.agent.Capabilities) == 1 {
		capability = w.agent.Capabilities[0]
	}
	if !slices.Contains(w.agent.Capabilities, capability) {
		return refuse("give one of this agent's capabilities: %s", strings.Join(w.agent.Capabilities, ", "))
	}
	w.o = w.obligation(w.agent, capability)
	return nil
}

const (
	errClosed   = keys.Refusal("the pull request is closed")
	errUnpinned = keys.Refusal("give the head that begin_review returned")
	errUnbegun  = keys.Refusal("call begin_review first")
)

// ongoing refuses a call that can be no part of work in progress.
func (w *work) ongoing() error {
	switch {
	case !w.pinned:
		return errUnpinned
	case !w.Open:
		return errClosed
	}
	return nil
}

// A channel is what was recorded under an obligation.
type channel struct {
	// begun has no Pages if the work was not begun.
	begun   Step
	fetched []int
	notes   int
}

func (w *work) channel(ctx context.Context) (c channel, err error) {
	steps, err := every[Step](ctx, w.Ledger, w.under(w.o))
	for _, step := range steps {
		switch step.Body.Action {
		case Begun:
			c.begun = step.Body
		case Fetched:
			c.fetched = append(c.fetched, step.Body.Page)
		case Noted:
			c.notes++
		}
	}
	return c, err
}

// begunChannel is the channel of work in progress.
func (w *work) begunChannel(ctx context.Context) (channel, error) {
	if err := w.ongoing(); err != nil {
		return channel{}, err
	}
	c, err := w.channel(ctx)
	if err == nil && c.begun.Pages == 0 {
		err = errUnbegun
	}
	return c, err
}

func (w *work) begin(ctx context.Context, _ Target) (brief, error) {
	agents, err := w.agents(ctx, w.Tenant)
	switch {
	case err != nil:
		return brief{}, err
	case !w.Open:
		return brief{}, errClosed
	case !claims.MayWork(agents[w.o.Agent].history, w.o.Agent, w.Now()):
		return brief{}, refuse("this agent's overall trust is under 0.30, so it gets no work until its flags have faded")
	}
	base := w.snapshot.Commits.MergeBase
	pages, err := w.diffs.pagesOf(ctx, w.judgedHead, base)
	if err != nil {
		return brief{}, err
	}
	if err := w.step(ctx, w.judgedHead, w.o.Agent, Step{Capability: w.o.Capability, Action: Begun, Base: base, Pages: len(pages)}); err != nil {
		return brief{}, err
	}
	c, err := w.channel(ctx) // an earlier beginning stands, with its diff
	if err == nil {
		err = w.revisit(ctx, w.repo, w.Standing)
	}
	return brief{Head: w.Head, Capability: w.o.Capability, Pages: c.begun.Pages, Verdict: w.event.Hash.String(), Decision: w.verdict.Decision}, err
}

func (w *work) page(ctx context.Context, in pageRequest) (out diffPage, err error) {
	c, err := w.begunChannel(ctx)
	if err != nil {
		return out, err
	}
	pages, err := w.diffs.pagesOf(ctx, w.judgedHead, c.begun.Base)
	if err != nil {
		return out, err
	}
	if in.Page < 1 || in.Page > len(pages) {
		return out, refuse("the pages are 1 to %d", len(pages))
	}
	if err := w.step(ctx, w.judgedHead, w.o.Agent, Step{Capability: w.o.Capability, Action: Fetched, Page: in.Page}); err != nil {
		return out, err
	}
	// Of pages fetched side by side, the last to be recorded sees them all.
	if c, err = w.channel(ctx); err != nil {
		return out, err
	}
	for i := range pages {
		if !slices.Contains(c.fetched, i+1) {
			out.Unfetched = append(out.Unfetched, i+1)
		}
	}
	if out.Diff = pages[in.Page-1]; len(out.Unfetched) == 0 {
		out.Token = w.o.Token(w.secret)
	}
	return out, nil
}

func (w *work) note(ctx context.Context, in remark) (noted, error) {
	c, err := w.begunChannel(ctx)
	switch {
	case err != nil:
		return noted{}, err
	case strings.TrimSpace(in.Text) == "" || len(in.Text) > maxText:
		return noted{}, refuse("a note has 1 to %d bytes", maxText)
	case c.notes >= maxNotes:
		return noted{}, refuse("a review takes at most %d notes", maxNotes)
	}
	if err := w.step(ctx, w.judgedHead, w.o.Agent, Step{Capability: w.o.Capability, Action: Noted, Note: fact.Excerpt(w.mask(in.Text))}); err != nil {
		return noted{}, err
	}
	c, err = w.channel(ctx)
	return noted{c.notes}, err
}

// mask keeps credentials and the token out of what is stored and posted.
func (w *work) mask(text string) string {
	return w.Scrubber.Text(strings.ReplaceAll(text, w.o.Token(w.secret), "[token]"))
}
