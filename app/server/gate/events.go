package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/engine/fact"
)

func (g *Gate) onEvent(ctx context.Context, event forge.Event) error {
	switch {
	case event.Pull != nil:
		return g.onPull(ctx, event)
	case event.Group != nil && event.Group.Ended:
		return g.endGroup(ctx, event.Installation.ID, event.Repository.ID, event.Group.Head)
	case event.Group != nil:
		return g.Queue.Add(ctx, groupEvaluation(event.Installation.ID, event.Repository.ID, *event.Group))
	case event.Push != nil:
		return g.onPush(ctx, event)
	case event.Check != nil:
		return g.onCheckWanted(ctx, event)
	}
	return nil
}

func pullEvaluation(installation, repo int64, pull forge.PullRef) Evaluation {
	return Evaluation{Installation: installation, Repo: repo, Pull: pull.Number, Head: pull.Head, BaseRef: pull.BaseRef}
}

func groupEvaluation(installation, repo int64, group forge.MergeGroup) Evaluation {
	return Evaluation{Installation: installation, Repo: repo, Pull: group.Pull, Head: group.Head, BaseRef: group.BaseRef, GroupBase: group.Base}
}

func evaluationFor(installation int64, s results.Standing) Evaluation {
	e := Evaluation{Installation: installation, Repo: s.RepoID, Pull: s.Pull, Head: s.Head, BaseRef: s.BaseRef}
	if s.MergeGroup != "" {
		e.GroupBase = s.Base
	}
	return e
}

func (g *Gate) onPull(ctx context.Context, event forge.Event) error {
	evaluation := pullEvaluation(event.Installation.ID, event.Repository.ID, event.Pull.PullRef)
	evaluation.Was = event.Pull.Was
	if action := event.Pull.Action; action == forge.Closed || action == forge.Merged {
		evaluation.Head = "" // or a failed check would replace the verdict that its merge is recorded with
	}
	return g.Queue.Add(ctx, evaluation)
}

// onCheckWanted starts from our own record of the commit, since the event may leave
// out pull requests from a fork. It passes over a merge group that has ended, as no
// event would end it again.
func (g *Gate) onCheckWanted(ctx context.Context, event forge.Event) error {
	wanted, installation := event.Check, event.Installation.ID
	standings, err := g.Results.AtHead(ctx, event.Repository.ID, wanted.Head)
	for _, s := range standings {
		if wanted.Rerun {
			evaluation := evaluationFor(installation, s)
			evaluation.Rerun = true
			err = errors.Join(err, g.Queue.Add(ctx, evaluation))
		} else if s.Open {
			err = errors.Join(err, g.repost(ctx, s))
		}
	}
	for _, pull := range wanted.Pulls {
		if !slices.ContainsFunc(standings, func(s results.Standing) bool { return s.Pull == pull.Number }) {
			evaluation := pullEvaluation(installation, event.Repository.ID, pull)
			evaluation.Rerun = wanted.Rerun
			var job river.JobArgs = pipelineJob{evaluation}
			if wanted.Rerun {
				job = evaluation
			}
			err = errors.Join(err, g.Queue.Add(ctx, job))
		}
	}
	return err
}

// verdictLag is how long a pipeline waits for the verdict that its merge request's own event asks for.
const verdictLag = time.Second

// A pipelineJob gets the checks into a pipeline that began before its head had a result.
// A push raises both events together, and judging for each would double the requests.
type pipelineJob struct{ Evaluation }

func (pipelineJob) Kind() string { return "pipeline" }

func (j pipelineJob) InsertOpts() river.InsertOpts { return jobs.Once(jobs.Urgent(j.Installation)) }

func (g *Gate) followPipeline(ctx context.Context, job *river.Job[pipelineJob]) error {
	wanted := job.Args.Evaluation
	standings, err := g.Results.AtHead(ctx, wanted.Repo, wanted.Head)
	if err != nil {
		return err
	}
	for _, s := range standings {
		if s.Pull == wanted.Pull && s.Open {
			return g.repost(ctx, s)
		}
	}
	if time.Since(job.CreatedAt) < verdictLag {
		return jobs.ErrNotYet
	}
	return g.Queue.Add(ctx, wanted)
}

// repost has a standing's checks posted again as they are, for a pipeline that lacks them.
func (g *Gate) repost(ctx context.Context, s results.Standing) error {
	return g.Inventory.Work(ctx, s.RepoID, func(repo *inventory.Repo) error {
		return errors.Join(g.Poster.Repost(ctx, repo, s.Check()), g.tellFollowers(ctx, repo, s, nil))
	})
}

func (g *Gate) tellFollowers(ctx context.Context, repo *inventory.Repo, s results.Standing, snapshot *fact.Snapshot) error {
	for _, follow := range g.Followers {
		if err := follow(ctx, repo, s, snapshot); err != nil {
			return err
		}
	}
	return nil
}
