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
func (d *Checker) headOf(ctx context.Context, repo *inventory.Repo, s results.Standing) (*judgedHead, error) {
	if s.VerdictSeq == 0 || s.CheckName != forge.RequiredCheck {
		return nil, nil
	}
	event, body, err := d.Results.Verdict(ctx, s.Tenant, s.VerdictSeq)
	if err != nil {
		return nil, err
	}
	k := &judgedHead{Standing: s, repo: repo, event: event, verdict: body.Verdict, snapshot: body.Snapshot}
	if base := body.Snapshot.Base.Policy; base != nil {
		k.policy = *base
	}
	return k, nil
}

func (d *Checker) headOfPull(ctx context.Context, repo *inventory.Repo, pull int) (*judgedHead, error) {
	standing, err := d.Results.Standing(ctx, repo, pull)
	if err != nil {
		return nil, err
	}
	return d.headOf(ctx, repo, standing)
}

func inUse(p *fact.Policy) bool { return p != nil && len(p.Claims.Agents)+len(p.Claims.Required) > 0 }

// broken reports whether some of the policy could not be read.
func (k *judgedHead) broken() bool {
	return slices.ContainsFunc(k.policy.Problems, func(p fact.Problem) bool { return p.Fatal })
}

// repoKey names a repository in an obligation. The id outlives the name.
func repoKey(id int64) string { return strconv.FormatInt(id, 10) }

func (k *judgedHead) obligation(agent fact.Agent, capability string) claims.Obligation {
	return claims.Obligation{Agent: agent.ID(), Capability: capability, Repo: repoKey(k.RepoID), Pull: k.Pull, Head: k.Head}
}

// events selects what was recorded about this head of the pull request.
func (k *judgedHead) events() store.Query {
	return store.Query{Tenant: k.Tenant, Repos: []int64{k.RepoID}, PR: k.Pull, Commit: k.Head}
}

// under selects what was recorded under one obligation.
func (k *judgedHead) under(o claims.Obligation) store.Query {
	q := k.events()
	q.Actor, q.Labels = o.Agent, []chain.Label{{Name: labelCapability, Value: o.Capability}}
	return q
}

// draft is an event about this head. Its key needs to be unique only within the pull request.
func (k *judgedHead) draft(actor, once string, body chain.Body) chain.Draft {
	subject := k.repo.Subject(k.Pull, k.Head)
	subject.Actor, subject.Refers = actor, k.VerdictSeq
	return chain.Draft{Tenant: k.Tenant, Once: fmt.Sprintf("%d/%d/%s", k.RepoID, k.Pull, once), Subject: subject, Body: body}
}

// step records a step, unless an equal one is there already.
func (d *Checker) step(ctx context.Context, k *judgedHead, agent string, step Step) error {
	once := fmt.Sprintf("%s/%s/%s/%s/%d/%s", k.Head, agent, step.Capability, step.Action, step.Page, chain.Sum([]byte(step.Note)).Short())
	draft := k.draft(agent, once, step)
	draft.Subject.Refers = 0 // or a long diff's pages would bury the verdict's other events
	_, err := d.Ledger.Append(ctx, draft)
	return err
}

// paths lists every file of the change, whether or not a rule applies to it.
func (k *judgedHead) paths() []string {
	var paths []string
	for _, change := range k.snapshot.Changes {
		paths = append(paths, change.Path)
	}
	for _, skipped := range k.snapshot.Skipped {
		paths = append(paths, skipped.Path)
	}
	for _, unread := range k.snapshot.Unread {
		paths = append(paths, unread.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// touched lists the nodes that own any part of a changed file, before the
// change or after it. Where the policy cannot say, any node may be touched.
func (k *judgedHead) touched() []string {
	var nodes []string
	for _, required := range k.policy.Claims.Required {
		if k.broken() {
			nodes = append(nodes, required.Nodes...)
		}
	}
	paths := k.paths()
	for _, side := range []*fact.Policy{k.snapshot.Base.Policy, k.snapshot.Head.Policy} {
		if side == nil {
			continue
		}
		index := policy.NewIndex(side, k.snapshot.Repo)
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
