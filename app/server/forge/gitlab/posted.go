package gitlab

import (
	"cmp"
	"context"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Checks also looks in the merged results of a head, where its statuses are if it has any.
func (p *project) Checks(ctx context.Context, commit string) (checks []forge.PostedCheck, err error) {
	bot, err := p.bot(ctx)
	if err != nil {
		return nil, err
	}
	places, err := p.mergedResultsOf(ctx, commit)
	if optional(err) != nil {
		return nil, err
	}
	for _, at := range append(places, place{project: p.id, commit: commit}) {
		statuses, err := p.statuses(ctx, at)
		if err != nil {
			return nil, err
		}
		for _, status := range statuses {
			if status.Author.ID == bot {
				checks = append(checks, postedCheck(commit, status))
			}
		}
	}
	slices.SortFunc(checks, func(a, b forge.PostedCheck) int { return cmp.Compare(a.ID, b.ID) })
	return checks, nil
}

// mergedResultsOf finds, for each merge request with this head, the newest merged result that runs it.
func (p *project) mergedResultsOf(ctx context.Context, head string) (places []place, err error) {
	pulls, err := p.PullsWith(ctx, head)
	for _, pull := range slices.DeleteFunc(pulls, func(pull forge.Pull) bool { return pull.Head != head }) {
		pipelines, err := result(p.api.MergeRequests.ListMergeRequestPipelines(p.id, int64(pull.Number), api.WithContext(ctx)))
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(pipelines, func(pipeline *api.PipelineInfo) bool { return isMergeRequestRef(pipeline.Ref, "merge") })
		if at < 0 || pipelines[at].SHA == head {
			continue
		}
		runs, err := p.runsHead(ctx, pipelines[at], head)
		if err != nil {
			return nil, err
		}
		if runs {
			places = append(places, place{project: p.id, commit: pipelines[at].SHA})
		}
	}
	return places, err
}

var conclusions = map[string]forge.Conclusion{string(api.Success): forge.Success, string(api.Failed): forge.Failure}

func postedCheck(head string, status *api.CommitStatus) forge.PostedCheck {
	address, fragment, _ := strings.Cut(status.TargetURL, "#")
	check := forge.Check{Name: status.Name, Head: head, Conclusion: conclusions[status.Status], Title: status.Description, DetailsURL: address}
	if checkpoint, err := chain.ExpandCheckpoint(fragment); err == nil {
		check.Checkpoint = checkpoint.String()
	}
	return forge.PostedCheck{Check: check, ID: status.ID, At: timeOf(cmp.Or(status.FinishedAt, status.CreatedAt))}
}

// ReplaceSummary has nothing to do, since a status has no summary.
func (p *project) ReplaceSummary(context.Context, forge.PostedCheck, string) error { return nil }
