package claimcheck

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A judgedHead is a pull request at the head that was last judged. Its settings are
// those of the base, so a change cannot appoint its own reviewers.
type judgedHead struct {
	results.Standing
	repo     *inventory.Repo
	event    *chain.Event
	verdict  fact.Verdict
	snapshot *fact.Snapshot
	policy   fact.Policy
}

// headOf is nil where no claim can be made: before there is a verdict, and
// against an unguarded branch, where anyone could write settings to farm trust.
func (c *Checker) headOf(ctx context.Context, repo *inventory.Repo, s results.Standing) (*judgedHead, error) {
	if s.VerdictSeq == 0 || s.CheckName != forge.RequiredCheck {
		return nil, nil
	}
	event, body, err := c.Results.Verdict(ctx, s.Tenant, s.VerdictSeq)
	if err != nil {
		return nil, err
	}
	h := &judgedHead{Standing: s, repo: repo, event: event, verdict: body.Verdict, snapshot: body.Snapshot}
	if base := body.Snapshot.Base.Policy; base != nil {
		h.policy = *base
	}
	return h, nil
}

func (c *Checker) headOfPull(ctx context.Context, repo *inventory.Repo, pull int) (*judgedHead, error) {
	standing, err := c.Results.Standing(ctx, repo, pull)
	if err != nil {
		return nil, err
	}
	return c.headOf(ctx, repo, standing)
}

func inUse(p *fact.Policy) bool { return p != nil && len(p.Claims.Agents)+len(p.Claims.Required) > 0 }

// broken reports whether some of the policy could not be read.
func (h *judgedHead) broken() bool {
	return slices.ContainsFunc(h.policy.Problems, func(p fact.Problem) bool { return p.Fatal })
}

// repoKey names a repository in an obligation. The id outlives the name.
func repoKey(id int64) string { return strconv.FormatInt(id, 10) }

func (h *judgedHead) obligation(agent fact.Agent, capability string) claims.Obligation {
	return claims.Obligation{Agent: agent.ID(), Capability: capability, Repo: repoKey(h.RepoID), Pull: h.Pull, Head: h.Head}
}

// events selects what was recorded about this head of the pull request.
func (h *judgedHead) events() store.Query {
	return store.Query{Tenant: h.Tenant, Repos: []int64{h.RepoID}, PR: h.Pull, Commit: h.Head}
}

// under selects what was recorded under one obligation.
func (h *judgedHead) under(o claims.Obligation) store.Query {
	q := h.events()
	q.Actor, q.Labels = o.Agent, []chain.Label{{Name: labelCapability, Value: o.Capability}}
	return q
}

// draft is an event about this head. Its key needs to be unique only within the pull request.
func (h *judgedHead) draft(actor, once string, body chain.Body) chain.Draft {
	subject := h.repo.Subject(h.Pull, h.Head)
	subject.Actor, subject.Refers = actor, h.VerdictSeq
	return chain.Draft{Tenant: h.Tenant, Once: fmt.Sprintf("%d/%d/%s", h.RepoID, h.Pull, once), Subject: subject, Body: body}
}

// step records a step, unless an equal one is there already.
func (c *Checker) step(ctx context.Context, h *judgedHead, agent string, step Step) error {
	once := fmt.Sprintf("%s/%s/%s/%s/%d/%s", h.Head, agent, step.Capability, step.Action, step.Page, chain.Sum([]byte(step.Note)).Short())
	draft := h.draft(agent, once, step)
	draft.Subject.Refers = 0 // or a long diff's pages would bury the verdict's other events
	_, err := c.Ledger.Append(ctx, draft)
	return err
}

// paths lists every file of the change, whether or not a rule applies to it.
func (h *judgedHead) paths() []string {
	var paths []string
	for _, change := range h.snapshot.Changes {
		paths = append(paths, change.Path)
	}
	for _, skipped := range h.snapshot.Skipped {
		paths = append(paths, skipped.Path)
	}
	for _, unread := range h.snapshot.Unread {
		paths = append(paths, unread.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// touched lists the nodes that own any part of a changed file, before the
// change or after it. Where the policy cannot say, any node may be touched.
func (h *judgedHead) touched() []string {
	var nodes []string
	for _, required := range h.policy.Claims.Required {
		if h.broken() {
			nodes = append(nodes, required.Nodes...)
		}
	}
	paths := h.paths()
	for _, side := range []*fact.Policy{h.snapshot.Base.Policy, h.snapshot.Head.Policy} {
		if side == nil {
			continue
		}
		index := policy.NewIndex(side, h.snapshot.Repo)
		for _, path := range paths {
			nodes = append(nodes, index.Owner(path, ""))
			for _, symbol := range index.Symbols(path) {
				nodes = append(nodes, symbol.Node)
			}
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}
