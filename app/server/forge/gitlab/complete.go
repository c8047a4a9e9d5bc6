package gitlab

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// Complete adds what no delivery has: the top-level group, whether a push was
// forced, and what a merge request's pipeline runs on.
func (g *GitLab) Complete(ctx context.Context, event forge.Event) (_ forge.Event, err error) {
	if event.Installation, err = g.groupOf(ctx, event.Repository.FullName); err != nil {
		return event, err
	}
	p := g.project(event.Repository)
	switch {
	case event.Push != nil:
		event.Push.Forced, err = p.isForced(ctx, *event.Push)
	case event.Check != nil && p.isEcho(ctx, event):
		err = forge.ErrIgnored
	case event.Check != nil && len(event.Check.Pulls) == 0:
		event.Check.Pulls, err = p.openPullsAt(ctx, event.Check.Head)
	case event.Check != nil && !event.Check.Rerun:
		err = p.completePipeline(ctx, &event)
	case event.Review != nil:
		if bot, botErr := g.bot(ctx); botErr == nil && event.Sender.ID == bot {
			err = forge.ErrIgnored // one of our own notes
		}
	}
	if errors.Is(err, forge.ErrNotFound) {
		err = forge.ErrIgnored
	}
	return event, err
}

// rememberedPipelines is far more than run at once. To forget one costs only requests.
const rememberedPipelines = 10_000

// isEcho knows an event of a pipeline that has been heard of before, and in which our
// statuses still show. Each change of a pipeline's state raises one, our own posts included.
func (p *project) isEcho(ctx context.Context, event forge.Event) bool {
	wanted := event.Check
	if wanted.Pipeline == 0 {
		return false
	}
	firstEvent, heard, _ := p.pipelineEvents.PeekOrAdd(wanted.Pipeline, event.Key)
	if !heard || firstEvent == event.Key {
		return false
	}
	bot, botErr := p.bot(ctx)
	statuses, err := p.statuses(ctx, place{project: p.id, pipeline: wanted.Pipeline, commit: wanted.Head})
	if botErr != nil || err != nil {
		return false
	}
	isOurs := map[string]bool{} // of the latest status of each of our names
	for _, status := range statuses {
		if strings.HasPrefix(status.Name, forge.RequiredCheck) {
			isOurs[status.Name] = status.Author.ID == bot
		}
	}
	hasVerdict := isOurs[forge.RequiredCheck] || isOurs[forge.AdvisoryCheck]
	return hasVerdict && !slices.Contains(slices.Collect(maps.Values(isOurs)), false)
}

// openPullsAt finds the merge requests that a branch's pipeline counts for.
func (p *project) openPullsAt(ctx context.Context, head string) (refs []forge.PullRef, err error) {
	pulls, err := p.PullsWith(ctx, head)
	for _, pull := range pulls {
		if !pull.Closed && pull.Head == head {
			refs = append(refs, pull.Ref())
		}
	}
	return refs, optional(err)
}

// completePipeline turns the commit of a merged results pipeline into its merge
// request's head, and that of a train's into a merge group.
func (p *project) completePipeline(ctx context.Context, event *forge.Event) error {
	commit := event.Check.Head
	mr, err := p.mergeRequest(ctx, event.Check.Pulls[0].Number)
	if err != nil {
		return err
	}
	pull := pullOf(&mr.BasicMergeRequest)
	isMergedResult := mr.HeadPipeline != nil && mr.HeadPipeline.SHA == commit && isMergeRequestRef(mr.HeadPipeline.Ref, "merge")
	if commit != pull.Head && !isMergedResult {
		pipelines, err := p.pipelinesOf(ctx, mr)
		if err != nil {
			return err
		}
		trains := slices.DeleteFunc(pipelines, func(pipeline *api.PipelineInfo) bool { return !isTrain(pipeline) })
		if at := slices.IndexFunc(trains, func(pipeline *api.PipelineInfo) bool { return pipeline.SHA == commit }); at >= 0 {
			p.pipelineEvents.Remove(event.Check.Pipeline) // none of a car's is an echo, since any may end it
			ended := pull.Closed || at > 0 || trains[at].Status == string(api.Canceled)
			event.Check, event.Group = nil, &forge.MergeGroup{Pull: pull.Number, Head: commit, BaseRef: pull.BaseRef, Ended: ended}
			return p.findCarBase(ctx, event.Group)
		}
	}
	if pull.Closed {
		return forge.ErrIgnored
	}
	event.Check = &forge.CheckWanted{Head: pull.Head, Pulls: []forge.PullRef{pull.Ref()}}
	return nil
}

// findCarBase finds what a car was built on. A train that fast-forwards makes no
// merge commit, and a car may then be many commits on top of the car ahead.
func (p *project) findCarBase(ctx context.Context, car *forge.MergeGroup) error {
	if car.Ended {
		return nil
	}
	parents, err := p.parents(ctx, car.Head)
	if err != nil {
		return err
	}
	if len(parents) > 1 {
		car.Base = parents[0]
		return nil
	}
	ahead, err := p.aheadOf(ctx, car)
	if err == nil {
		car.Base, err = p.MergeBase(ctx, ahead, car.Head)
	}
	return err
}

// MergeGroups finds none below the tier that has trains.
func (p *project) MergeGroups(ctx context.Context, _ map[string]string) (groups []forge.MergeGroup, err error) {
	cars, err := p.cars(ctx)
	for _, car := range cars {
		if car.Pipeline == nil || car.MergeRequest == nil {
			continue
		}
		group := forge.MergeGroup{Pull: int(car.MergeRequest.IID), Head: car.Pipeline.SHA, BaseRef: car.TargetBranch}
		if err := p.findCarBase(ctx, &group); err != nil {
			return nil, err
		}
		groups = append(groups, group)
	}
	return groups, optional(err)
}

func (p *project) cars(ctx context.Context) ([]*api.MergeTrain, error) {
	return all(ctx, func(page ...api.RequestOptionFunc) ([]*api.MergeTrain, *api.Response, error) {
		return p.api.MergeTrains.ListProjectMergeTrains(p.id, &api.ListMergeTrainsOptions{ListOptions: fullPage, Scope: new("active"), Sort: new("asc")}, page...)
	})
}

// aheadOf is the commit of the car before this one or, for the first, the target branch.
func (p *project) aheadOf(ctx context.Context, car *forge.MergeGroup) (string, error) {
	cars, err := p.cars(ctx)
	ahead := car.BaseRef
	for _, other := range cars {
		if other.Pipeline == nil || other.TargetBranch != car.BaseRef {
			continue
		}
		if other.Pipeline.SHA == car.Head {
			return ahead, nil
		}
		ahead = other.Pipeline.SHA
	}
	return car.BaseRef, optional(err)
}

// Missed gives pushes first, so that a pusher is known before their own acceptance is heard.
func (p *project) Missed(ctx context.Context, since time.Time) (events []forge.Event, err error) {
	acted, err := p.missedActivity(ctx, since)
	if optional(err) != nil {
		return nil, fmt.Errorf("list the project's activity: %w", err)
	}
	ran, err := p.missedPipelines(ctx, since)
	if optional(err) != nil {
		return nil, fmt.Errorf("list the project's pipelines: %w", err)
	}
	if len(acted)+len(ran) > 0 {
		p.reviveHook(ctx)
	}
	for _, event := range slices.Concat(acted, ran) {
		event.Repository = p.known
		switch event, err = p.Complete(ctx, event); {
		case err == nil:
			events = append(events, event)
		case !errors.Is(err, forge.ErrIgnored):
			return nil, err
		}
	}
	return events, nil
}

// missedActivity returns the pushes and the notes since a time, oldest first.
func (p *project) missedActivity(ctx context.Context, since time.Time) (events []forge.Event, err error) {
	// The filter takes a day, and leaves that day out.
	for entry, err := range p.activity(ctx, api.ListProjectVisibleEventsOptions{After: new(api.ISOTime(since.AddDate(0, 0, -2)))}) {
		if err != nil {
			return nil, err
		}
		if parseTime(entry.CreatedAt).Before(since) {
			break
		}
		if event, err := p.eventOf(ctx, entry); err == nil {
			events = append(events, event)
		} else if !errors.Is(err, forge.ErrIgnored) && !errors.Is(err, forge.ErrNotFound) {
			return nil, err
		}
	}
	slices.Reverse(events)
	return events, nil
}

// eventOf ignores an acceptance that was edited, since a maintainer can put words into anyone's note.
func (p *project) eventOf(ctx context.Context, entry *api.ProjectEvent) (forge.Event, error) {
	event := forge.Event{Key: fmt.Sprint("gitlab activity ", entry.ID), Sender: accountOf(&entry.Author)}
	if move, isMove := moveOf(entry); isMove {
		event.Push = &move.BranchMoved
		return event, nil
	}
	if entry.Note.NoteableType != "MergeRequest" {
		return event, forge.ErrIgnored
	}
	describeNote(&event, entry.Note.ID, int(entry.Note.NoteableIID), timeOf(entry.Note.CreatedAt), entry.Note.Body)
	if event.Accept == nil {
		return event, nil
	}
	note, err := result(p.api.Notes.GetMergeRequestNote(p.id, entry.Note.NoteableIID, entry.Note.ID, api.WithContext(ctx)))
	if err == nil && timeOf(note.UpdatedAt).Sub(timeOf(note.CreatedAt)) > time.Second {
		err = forge.ErrIgnored
	}
	return event, err
}

func (p *project) missedPipelines(ctx context.Context, since time.Time) ([]forge.Event, error) {
	pipelines, err := all(ctx, func(page ...api.RequestOptionFunc) ([]*api.PipelineInfo, *api.Response, error) {
		return p.api.Pipelines.ListProjectPipelines(p.id, &api.ListProjectPipelinesOptions{ListOptions: fullPage, UpdatedAfter: &since}, page...)
	})
	return convert(pipelines, func(pipeline *api.PipelineInfo) forge.Event {
		wanted := &forge.CheckWanted{Head: pipeline.SHA, Pipeline: pipeline.ID}
		digits, _, _ := strings.Cut(strings.TrimPrefix(pipeline.Ref, "refs/merge-requests/"), "/")
		if iid, err := strconv.Atoi(digits); err == nil && strings.HasPrefix(pipeline.Ref, "refs/") {
			wanted.Pulls = []forge.PullRef{{Number: iid}}
		}
		return forge.Event{Key: fmt.Sprint("gitlab pipeline ", pipeline.ID, " ", timeOf(pipeline.UpdatedAt).UnixMilli()), Check: wanted}
	}), err
}
