package gitlab

import (
	"cmp"
	"context"
	"slices"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// GitLab has no object for a review, so reviews are put together from notes. An
// approval, a request for changes and a comment on the whole are one review each.
// Comments on lines belong to their author's next such note on that commit, or
// with none, make a review of their own.

// reviewStates gives the meaning of the system notes that are reviews.
var reviewStates = map[string]forge.ReviewState{
	"approved this merge request": forge.Approved,
	"requested changes":           forge.ChangesRequested,
}

func (p *project) Reviews(ctx context.Context, pull int) ([]forge.Review, error) {
	reviews, _, err := p.readReviews(ctx, pull)
	if err != nil {
		return nil, err
	}
	approvals, err := result(p.api.MergeRequestApprovals.GetConfiguration(p.id, int64(pull), api.WithContext(ctx)))
	if err != nil {
		return nil, err
	}
	// Most resets of approval leave no note, so only the present list says which stand.
	stands := map[int64]bool{}
	for _, approval := range approvals.ApprovedBy {
		stands[accountOf(approval.User).ID] = true
	}
	for i, review := range slices.Backward(reviews) {
		if review.State != forge.Approved {
			continue
		}
		if !stands[review.By.ID] {
			reviews[i].State = forge.Dismissed
		}
		delete(stands, review.By.ID)
	}
	return reviews, nil
}

func (p *project) ReviewComments(ctx context.Context, pull int) ([]forge.ReviewComment, error) {
	_, comments, err := p.readReviews(ctx, pull)
	return comments, err
}

func (p *project) readReviews(ctx context.Context, pull int) ([]forge.Review, []forge.ReviewComment, error) {
	discussions, err := p.discussions(ctx, pull, false)
	if err != nil {
		return nil, nil, err
	}
	versions, err := all(ctx, func(page ...api.RequestOptionFunc) ([]*api.MergeRequestDiffVersion, *api.Response, error) {
		return p.api.MergeRequests.GetMergeRequestDiffVersions(p.id, int64(pull), &api.GetMergeRequestDiffVersionsOptions{ListOptions: fullPage}, page...)
	})
	if err != nil {
		return nil, nil, err
	}
	reviews, comments := assembleReviews(discussions, versions)
	return reviews, comments, nil
}

func assembleReviews(discussions []*api.Discussion, versions []*api.MergeRequestDiffVersion) (reviews []forge.Review, comments []forge.ReviewComment) {
	type pass struct {
		author int64
		commit string
	}
	// next holds the review that an earlier comment on a line would belong to.
	next := map[pass]int64{}
	for _, discussion := range slices.Backward(discussions) {
		note := discussion.Notes[0]
		review := forge.Review{
			ID: note.ID, By: account(note.Author.ID, note.Author.Username), State: forge.Commented,
			At: timeOf(note.CreatedAt), Commit: headAt(versions, timeOf(note.CreatedAt)),
		}
		key := pass{review.By.ID, review.Commit}
		switch {
		case note.System:
			review.State = reviewStates[note.Body]
		case note.Position == nil:
			review.Body = note.Body
		default:
			comments = append(comments, commentAt(note.Position, cmp.Or(next[key], note.ID)))
		}
		if joinsAnother := note.Position != nil && next[key] != 0; review.State != "" && !joinsAnother {
			reviews, next[key] = append(reviews, review), note.ID
		}
	}
	slices.Reverse(reviews)
	slices.Reverse(comments)
	return reviews, comments
}

// headAt is the head that a merge request had at a time.
func headAt(versions []*api.MergeRequestDiffVersion, at time.Time) string {
	var newest api.MergeRequestDiffVersion
	for _, version := range versions {
		if !timeOf(version.CreatedAt).After(at) && version.ID > newest.ID {
			newest = *version
		}
	}
	return newest.HeadCommitSHA
}

func commentAt(position *api.NotePosition, review int64) forge.ReviewComment {
	if position.NewLine == 0 && position.OldLine != 0 {
		return forge.ReviewComment{Review: review, Path: position.OldPath, Line: int(position.OldLine), OnBase: true}
	}
	return forge.ReviewComment{Review: review, Path: position.NewPath, Line: int(position.NewLine)}
}
