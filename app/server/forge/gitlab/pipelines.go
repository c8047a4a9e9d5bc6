package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// A check is shown as a commit status, which GitLab files as a job in one
// pipeline. Only a merge request's latest pipeline counts, and it may run on a
// commit that is in no branch. So each post starts from the merge request, finds
// that pipeline, reads what it shows, and writes only if that differs. Our own
// posts raise pipeline events, which ask for the check again: writing nothing
// the second time is what ends that loop.

// A place is a pipeline to post into. With no pipeline, GitLab makes one for the ref.
type place struct {
	project, pipeline int64
	commit, ref       string
}

func placeOf(pipeline *api.PipelineInfo) place {
	return place{project: pipeline.ProjectID, pipeline: pipeline.ID, commit: pipeline.SHA, ref: pipeline.Ref}
}

// HoldCheck keeps a pipeline from turning green before there is a verdict.
func (p *project) HoldCheck(ctx context.Context, c forge.Check) error {
	_, err := p.publish(ctx, c, true)
	if errors.Is(err, errPipelineDue) {
		return nil // with no pipeline, nothing is green
	}
	return err
}

// PostCheck has no use for again: GitLab has no re-run of a status to answer.
func (p *project) PostCheck(ctx context.Context, c forge.Check, _ bool) (int64, error) {
	return p.publish(ctx, c, false)
}

// publish returns the id of the first status. With hold, it leaves any status of ours as it is.
func (p *project) publish(ctx context.Context, c forge.Check, hold bool) (id int64, err error) {
	// Any status that has not succeeded holds up its pipeline, whatever its name.
	if c.Name == forge.AdvisoryCheck && hold {
		return 0, nil
	} else if c.Name == forge.AdvisoryCheck && !c.Conclusion.Passes() {
		c.Conclusion, c.Title = forge.Neutral, "Advisory, so not blocking. "+c.Title
	}
	if len(c.Pulls) == 0 {
		return p.publishOnCommit(ctx, c, hold)
	}
	for _, pull := range c.Pulls {
		posted, postErr := p.publishOnMergeRequest(ctx, pull, c, hold)
		id, err = cmp.Or(id, posted), errors.Join(err, postErr)
	}
	return id, err
}

// publishOnCommit is for a train's car, whose commit exists only for its pipeline.
func (p *project) publishOnCommit(ctx context.Context, c forge.Check, hold bool) (int64, error) {
	pipelines, err := result(p.api.Pipelines.ListProjectPipelines(p.id, &api.ListProjectPipelinesOptions{SHA: &c.Head}, api.WithContext(ctx)))
	if err != nil {
		return 0, fmt.Errorf("list the commit's pipelines: %w", err)
	}
	// Once a car has merged, the target branch runs a pipeline on the same commit.
	at := slices.IndexFunc(pipelines, isTrain)
	if at < 0 {
		return 0, nil
	}
	return p.setStatus(ctx, placeOf(pipelines[at]), c, hold)
}

func isTrain(pipeline *api.PipelineInfo) bool { return isMergeRequestRef(pipeline.Ref, "train") }

func isMergeRequestRef(ref, kind string) bool {
	return strings.HasPrefix(ref, "refs/merge-requests/") && strings.HasSuffix(ref, "/"+kind)
}

func (p *project) publishOnMergeRequest(ctx context.Context, pull int, c forge.Check, hold bool) (id int64, err error) {
	mr, err := p.mergeRequest(ctx, pull)
	if err != nil {
		return 0, fmt.Errorf("read the merge request: %w", err)
	}
	pipelines, err := p.pipelinesOf(ctx, mr)
	if err != nil {
		return 0, err
	}
	if !hold && mr.SHA == c.Head {
		// An external status check needs no pipeline, so it does not wait for one.
		err = p.answerStatusCheck(ctx, pull, c)
	}
	places, placeErr := p.placesFor(ctx, mr, pipelines, c.Head)
	if placeErr == nil {
		id, placeErr = p.publishInPipelines(ctx, mr, places, c, hold)
	}
	if errors.Is(placeErr, forge.ErrUnavailable) && p.hasCIOff(ctx) {
		return 0, err // it takes no status, and still gets its notes
	}
	if err = errors.Join(err, placeErr); err != nil || hold || c.Conclusion == forge.Undecided {
		return id, err
	}
	others := slices.DeleteFunc(pipelines, func(pipeline *api.PipelineInfo) bool { return slices.Contains(places, placeOf(pipeline)) })
	return id, p.endStrayJobs(ctx, mr, others, c)
}

// pipelinesOf lists a merge request's latest pipelines, newest first.
func (p *project) pipelinesOf(ctx context.Context, mr *api.MergeRequest) ([]*api.PipelineInfo, error) {
	pipelines, err := result(p.api.MergeRequests.ListMergeRequestPipelines(p.id, mr.IID, api.WithContext(ctx)))
	if optional(err) != nil {
		return nil, fmt.Errorf("list the merge request's pipelines: %w", err)
	}
	if head := mr.HeadPipeline; head != nil {
		pipelines = slices.DeleteFunc(pipelines, func(listed *api.PipelineInfo) bool { return listed.ID == head.ID })
		pipelines = append(pipelines, &api.PipelineInfo{ID: head.ID, ProjectID: head.ProjectID, SHA: head.SHA, Ref: head.Ref, Status: head.Status})
	}
	for _, pipeline := range pipelines {
		pipeline.ProjectID = cmp.Or(pipeline.ProjectID, p.id)
	}
	slices.SortFunc(pipelines, func(a, b *api.PipelineInfo) int { return cmp.Compare(b.ID, a.ID) })
	return pipelines, nil
}

func (p *project) publishInPipelines(ctx context.Context, mr *api.MergeRequest, places []place, c forge.Check, hold bool) (id int64, err error) {
	for _, at := range places {
		posted, err := p.setStatus(ctx, at, c, hold)
		if closedFork := at.project != p.id && errors.Is(err, forge.ErrUnavailable); err != nil && !closedFork {
			return 0, err
		}
		id = cmp.Or(id, posted)
	}
	if id != 0 || mr.SHA != c.Head {
		return id, nil // a head that is no more gets no pipeline of ours
	}
	if len(places) == 0 {
		if err := p.awaitPipeline(ctx, mr); err != nil {
			return 0, err
		}
	}
	own := place{project: p.id, commit: c.Head, ref: mr.SourceBranch}
	if isFromFork(&mr.BasicMergeRequest) {
		// The fork's branch may be called as one of ours is.
		own.ref = fmt.Sprintf("refs/merge-requests/%d/head", mr.IID)
	}
	return p.setStatus(ctx, own, c, hold)
}

// placesFor finds the pipelines that count for a head: the one that GitLab calls
// the head pipeline, and the newest, which it may be about to. A train's is left
// to the verdict on its own commit.
func (p *project) placesFor(ctx context.Context, mr *api.MergeRequest, pipelines []*api.PipelineInfo, head string) (places []place, err error) {
	pipelines = slices.DeleteFunc(slices.Clone(pipelines), isTrain)
	for i, pipeline := range pipelines {
		if isHeadPipeline := mr.HeadPipeline != nil && mr.HeadPipeline.ID == pipeline.ID; i > 0 && !isHeadPipeline {
			continue
		}
		runs, err := p.runsHead(ctx, pipeline, head)
		if err != nil {
			return nil, err
		}
		if runs {
			places = append(places, placeOf(pipeline))
		}
	}
	return places, nil
}

// runsHead reports whether a pipeline runs on a head, or on its merge into the target.
func (p *project) runsHead(ctx context.Context, pipeline *api.PipelineInfo, head string) (bool, error) {
	if pipeline.SHA == head || !isMergeRequestRef(pipeline.Ref, "merge") {
		return pipeline.SHA == head, nil
	}
	parents, err := p.parents(ctx, pipeline.SHA)
	return slices.Contains(parents, head), optional(err)
}

// pipelineLag is how long after a push a project's own pipeline may take to appear.
const pipelineLag = 10 * time.Second

var errPipelineDue = errors.New("the project's own pipeline is yet to start")

// awaitPipeline holds a status back while it would make a second pipeline beside
// the project's own, and be the only job in it. That pipeline's event ends the wait early.
func (p *project) awaitPipeline(ctx context.Context, mr *api.MergeRequest) error {
	changed := timeOf(mr.UpdatedAt)
	if time.Since(changed).Abs() >= pipelineLag {
		return nil
	}
	if configured, err := p.hasCI(ctx, mr.SHA); !configured {
		return err
	}
	return fmt.Errorf("%w: %w", errPipelineDue, &forge.Delay{Until: changed.Add(pipelineLag), Cause: "the wait for it"})
}

// hasCI reports whether a commit configures pipelines of its own.
func (p *project) hasCI(ctx context.Context, commit string) (bool, error) {
	set, err := p.settings(ctx)
	if err != nil || set.CIConfigPath != "" {
		return err == nil, optional(err)
	}
	_, err = result(p.api.RepositoryFiles.GetFileMetaData(p.id, ".gitlab-ci.yml", &api.GetFileMetaDataOptions{Ref: &commit}, api.WithContext(ctx)))
	return err == nil, optional(err)
}

func (p *project) hasCIOff(ctx context.Context) bool {
	set, err := p.settings(ctx)
	return err == nil && set.BuildsAccessLevel == api.DisabledAccessControl
}

// endStrayJobs ends what we left pending in the pipelines that no longer count,
// each of which would otherwise run for ever.
func (p *project) endStrayJobs(ctx context.Context, mr *api.MergeRequest, pipelines []*api.PipelineInfo, c forge.Check) error {
	for _, pipeline := range pipelines {
		if !isUnfinished(pipeline.Status) || isTrain(pipeline) || pipeline.ProjectID != p.id {
			continue
		}
		ours, err := p.shownIn(ctx, placeOf(pipeline))
		if stray := ours[c.Name]; stray == nil || !isUnfinished(stray.Status) {
			if optional(err) != nil {
				return err
			}
			continue
		}
		if err := p.endStrayJob(ctx, mr, pipeline, c); err != nil {
			return err
		}
	}
	return nil
}

// endStrayJob fails the job of an earlier head, which never had a verdict. If c
// itself is of an earlier head, a later one's job is not c's to end.
func (p *project) endStrayJob(ctx context.Context, mr *api.MergeRequest, pipeline *api.PipelineInfo, c forge.Check) error {
	sameHead, err := p.runsHead(ctx, pipeline, c.Head)
	if err != nil || !sameHead && mr.SHA != c.Head {
		return err
	}
	if !sameHead {
		c = forge.Check{Name: c.Name, Conclusion: forge.Failure, Title: "Not judged: a later push replaced this commit"}
	}
	_, err = p.writeStatus(ctx, placeOf(pipeline), c)
	return err
}
