package gitlab

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

func (p *project) mergeRequest(ctx context.Context, iid int) (*api.MergeRequest, error) {
	return result(p.api.MergeRequests.GetMergeRequest(p.id, int64(iid), nil, api.WithContext(ctx)))
}

var errNoHead = errors.New("GitLab does not show the merge request's head yet")

func (p *project) Pull(ctx context.Context, number int) (forge.Pull, error) {
	mr, err := p.mergeRequest(ctx, number)
	if err != nil {
		return forge.Pull{}, err
	}
	pull := pullOf(&mr.BasicMergeRequest)
	if pull.Head == "" && !pull.Closed {
		return forge.Pull{}, errNoHead
	}
	// The reply does not describe the project. Its address alone shows a change of name.
	if mr.WebURL != "" && !strings.Contains(mr.WebURL, "/"+p.known.FullName+"/-/") {
		pull.Repository, err = p.Repository(ctx)
	}
	return pull, err
}

// pullOf takes one that is "locked", as it is while it merges, for open.
func pullOf(mr *api.BasicMergeRequest) forge.Pull {
	pull := forge.Pull{
		Number: int(mr.IID), Title: mr.Title, Author: accountOf(mr.Author), CreatedAt: timeOf(mr.CreatedAt),
		Assignees: convert(mr.Assignees, accountOf), Reviewers: convert(mr.Reviewers, accountOf),
		Head: mr.SHA, BaseRef: mr.TargetBranch, Draft: mr.Draft, Uncommented: mr.UserNotesCount == 0,
		Closed: mr.State == "closed" || mr.State == "merged", Merged: mr.State == "merged",
	}
	if !isFromFork(mr) {
		pull.HeadRef = mr.SourceBranch
	}
	if pull.Merged {
		// A fast-forward makes no merge commit.
		pull.MergeCommit = cmp.Or(mr.MergeCommitSHA, mr.SquashCommitSHA, mr.SHA)
		pull.MergedAt, pull.MergedBy = timeOf(mr.MergedAt), accountOf(cmp.Or(mr.MergeUser, mr.MergedBy)) //nolint:staticcheck // merge_user is empty after a merge by push
	}
	return pull
}

func isFromFork(mr *api.BasicMergeRequest) bool { return mr.SourceProjectID != mr.TargetProjectID }

func (p *project) OpenPulls(ctx context.Context) ([]forge.Pull, error) {
	open, err := all(ctx, func(page ...api.RequestOptionFunc) ([]*api.BasicMergeRequest, *api.Response, error) {
		return p.api.MergeRequests.ListProjectMergeRequests(p.id, &api.ListProjectMergeRequestsOptions{ListOptions: fullPage, State: new("opened")}, page...)
	})
	return convert(open, pullOf), err
}

func (p *project) MergedPulls(ctx context.Context, branch string) ([]forge.Pull, error) {
	merged, err := result(p.api.MergeRequests.ListProjectMergeRequests(p.id, &api.ListProjectMergeRequestsOptions{
		ListOptions: fullPage, State: new("merged"), TargetBranch: &branch, OrderBy: new("updated_at"),
	}, api.WithContext(ctx)))
	return convert(merged, pullOf), err
}

func (p *project) RecentPulls(ctx context.Context, n int) ([]forge.Pull, error) {
	recent, err := result(p.api.MergeRequests.ListProjectMergeRequests(p.id, &api.ListProjectMergeRequestsOptions{
		ListOptions: api.ListOptions{PerPage: int64(n)}, OrderBy: new("updated_at"),
	}, api.WithContext(ctx)))
	return convert(recent, pullOf), err
}

func (p *project) PullsWith(ctx context.Context, commit string) ([]forge.Pull, error) {
	found, err := all(ctx, func(page ...api.RequestOptionFunc) ([]*api.BasicMergeRequest, *api.Response, error) {
		return p.api.Commits.ListMergeRequestsByCommit(p.id, commit, page...)
	})
	return convert(slices.DeleteFunc(found, func(mr *api.BasicMergeRequest) bool { return mr.TargetProjectID != p.id }), pullOf), err
}

func (p *project) Commits(ctx context.Context, pull int) ([]forge.Commit, error) {
	commits, err := all(ctx, func(page ...api.RequestOptionFunc) ([]*api.Commit, *api.Response, error) {
		return p.api.MergeRequests.GetMergeRequestCommits(p.id, int64(pull), &api.GetMergeRequestCommitsOptions{ListOptions: fullPage}, page...)
	})
	slices.Reverse(commits)
	return convert(commits, commitOf), err
}
