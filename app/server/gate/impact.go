package gate

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// maxTrials bounds the open pull requests that one proposed policy is tried on.
const maxTrials = 50

// An impactJob works out what a pull request to the central repository would do
// to the others. It informs that pull request's reviewers, and decides nothing.
type impactJob struct {
	Installation int64 `json:"installation"`
	Repo         int64 `json:"repo"`
	Pull         int   `json:"pull"`
	Verdict      int64 `json:"verdict"`
}

func (impactJob) Kind() string { return "impact" }

func (j impactJob) InsertOpts() river.InsertOpts { return jobs.Once(jobs.Background(j.Installation)) }

func (g *Gate) impact(ctx context.Context, job *river.Job[impactJob]) error {
	return g.Inventory.Work(ctx, job.Args.Repo, func(central *inventory.Repo) error {
		standing, err := g.Results.Standing(ctx, central, job.Args.Pull)
		if err != nil || !standing.Open || standing.VerdictSeq != job.Args.Verdict {
			return err
		}
		event, verdict, err := g.Results.Verdict(ctx, standing.Tenant, standing.VerdictSeq)
		if err != nil || !verdict.Snapshot.TouchesPolicy() {
			return err
		}
		body, err := g.assess(ctx, central, verdict.Snapshot)
		if err != nil {
			return err
		}
		// It tells of many repositories, so it belongs to none, and only admins read it.
		draft := chain.Draft{Tenant: standing.Tenant, Once: strconv.FormatInt(event.Seq, 10), Subject: chain.Subject{Refers: event.Seq}, Body: body}
		if _, err := g.Ledger.Append(ctx, draft); err != nil {
			return err
		}
		return g.Poster.Refresh(ctx, central, standing.Pull, standing.Note)
	})
}

// A trial is a central repository before and after a change.
type trial struct {
	*Gate
	*tree.Landing
	neighbours *inventory.Neighbours
	left       int
}

func (g *Gate) assess(ctx context.Context, central *inventory.Repo, s *fact.Snapshot) (impact chain.Impact, err error) {
	repos, err := central.Dependents(ctx, s.Base.Policy, s.Head.Policy)
	if err != nil {
		return impact, err
	}
	if impact.Unmatched, err = central.Unmatched(ctx, policy.RepoPatterns(s.Head.Policy)); err != nil {
		return impact, err
	}
	t := &trial{Gate: g, neighbours: central.Neighbours(ctx), left: maxTrials}
	defer t.neighbours.Close()
	err = central.Read(ctx, []string{s.Commits.Base, s.Commits.Head, s.Commits.MergeBase}, func(objects *git.Repo) error {
		change, err := judge.Commits(objects, s.Commits)
		t.Landing = change.Landing
		for i := 0; err == nil && i < len(repos); i++ {
			var affected []fact.Affected
			affected, err = t.try(ctx, repos[i])
			impact.Repos = append(impact.Repos, affected...)
		}
		return t.neighbours.Err(err)
	})
	return impact, err
}

// with opens the account as it would be with these files in the central repository.
func (t *trial) with(central tree.Tree) observe.Opener {
	return func(name string) (tree.Tree, string, error) {
		if strings.EqualFold(name, policy.CentralRepo) {
			return central, "", nil
		}
		return t.neighbours.Open(name)
	}
}

// try returns nothing for a repository to which the change makes no difference.
func (t *trial) try(ctx context.Context, repo *inventory.Repo) ([]fact.Affected, error) {
	before, beforeErr := policy.Effective(observe.Source(tree.Empty, repo.Name(), t.with(t.Base)))
	after, afterErr := policy.Effective(observe.Source(tree.Empty, repo.Name(), t.with(t.Head)))
	if err := cmp.Or(beforeErr, afterErr); err != nil || reflect.DeepEqual(before, after) {
		return nil, err
	}
	affected := fact.Affected{Repo: repo.Name(), Before: before.Mode, After: after.Mode}
	standings, err := t.Results.OpenPulls(ctx, repo)
	for _, s := range slices.DeleteFunc(standings, func(s results.Standing) bool { return s.VerdictSeq == 0 }) {
		_, recorded, err := t.Results.Verdict(ctx, s.Tenant, s.VerdictSeq)
		if err != nil {
			return nil, err
		}
		affected.Pulls = append(affected.Pulls, fact.AffectedPull{
			Number: s.Pull, Before: recorded.Verdict.Decision, After: t.decide(ctx, repo, recorded.Snapshot.Commits),
		})
	}
	return []fact.Affected{affected}, err
}

// decide is empty for a pull request that cannot be tried, which spoils no other.
func (t *trial) decide(ctx context.Context, repo *inventory.Repo, commits fact.Commits) fact.Decision {
	if t.left--; t.left < 0 {
		return ""
	}
	result, err := t.Judge.Among(ctx, repo, t.neighbours, commits, func(c *judge.Case) { c.Elsewhere = t.with(t.Head) })
	if err != nil {
		t.Log.Warn("cannot try a proposed policy", "repo", repo.FullName, "head", commits.Head, "error", err)
	}
	return result.Verdict.Decision
}
