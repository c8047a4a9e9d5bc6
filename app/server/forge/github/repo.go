package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// A repo is an installation's client for one repository.
type repo struct {
	*installation
	known forge.Repository
}

// path is an address under the repository's.
func (r *repo) path(format string, args ...any) string {
	return "repos/" + r.known.FullName + "/" + fmt.Sprintf(format, args...)
}

func (r *repo) Repository(ctx context.Context) (forge.Repository, error) {
	return r.installation.Repository(ctx, r.known.FullName)
}

func (r *repo) Remote() string {
	return cmp.Or(r.known.CloneURL, r.app.config.Host.Web.JoinPath(r.known.FullName+".git").String())
}

func (r *repo) GitToken(ctx context.Context) (string, error) {
	if !r.app.config.Host.serves(r.Remote()) {
		return "", nil
	}
	return r.tokens.token(ctx)
}

// MergeBase is empty if GitHub keeps failing to say, as it does when the diff takes it too long to make.
func (r *repo) MergeBase(ctx context.Context, base, head string) (string, error) {
	for range 3 {
		comparison, err := get[struct {
			MergeBase commit `json:"merge_base_commit"`
		}](ctx, r.client, r.path("compare/%s...%s?per_page=1", base, head))
		if status(err) < http.StatusInternalServerError {
			return comparison.MergeBase.SHA, err
		}
	}
	return "", nil
}

func (r *repo) Between(ctx context.Context, base, head string, limit int) (commits []forge.Commit, err error) {
	err = pages(ctx, r.client, r.path("compare/%s...%s", base, head), func(page struct{ Commits []commit }) bool {
		commits = append(commits, convert(page.Commits, commit.neutral)...)
		return len(commits) < limit
	})
	return commits, err
}

func (r *repo) Moves(ctx context.Context, branch string, known func(forge.Move) bool) (moves []forge.Move, err error) {
	err = pages(ctx, r.client, r.path("activity?ref=%s", url.QueryEscape("refs/heads/"+branch)), func(page []move) bool {
		for _, m := range page {
			if known(m.neutral(branch)) {
				return false
			}
			moves = append(moves, m.neutral(branch))
		}
		return true
	})
	return moves, err
}

func (r *repo) Pull(ctx context.Context, number int) (forge.Pull, error) {
	seen, err := get[pull](ctx, r.client, r.path("pulls/%d", number))
	return seen.neutral(), err
}

func (r *repo) OpenPulls(ctx context.Context) ([]forge.Pull, error) {
	pulls, err := list[pull](ctx, r.client, r.path("pulls?state=open"))
	return convert(pulls, pull.neutral), err
}

const latestFirst = "sort=updated&direction=desc"

func (r *repo) RecentPulls(ctx context.Context, n int) ([]forge.Pull, error) {
	pulls, err := get[[]pull](ctx, r.client, r.path("pulls?state=all&%s&per_page=%d", latestFirst, n))
	return convert(pulls, pull.neutral), err
}

func (r *repo) MergedPulls(ctx context.Context, branch string) ([]forge.Pull, error) {
	closed, err := get[[]pull](ctx, r.client, r.path("pulls?state=closed&%s&per_page=100&base=%s", latestFirst, url.QueryEscape(branch)))
	return slices.DeleteFunc(convert(closed, pull.neutral), func(p forge.Pull) bool { return !p.Merged }), err
}

func (r *repo) PullsWith(ctx context.Context, commit string) ([]forge.Pull, error) {
	pulls, err := get[[]pull](ctx, r.client, r.path("commits/%s/pulls?per_page=100", commit))
	return convert(slices.DeleteFunc(pulls, func(p pull) bool { return !p.isInto(r.known.ID) }), pull.neutral), err
}

// Commits stops at 250, as GitHub does.
func (r *repo) Commits(ctx context.Context, pull int) ([]forge.Commit, error) {
	commits, err := list[commit](ctx, r.client, r.path("pulls/%d/commits", pull))
	return convert(commits, commit.neutral), err
}

func (r *repo) Reviews(ctx context.Context, pull int) ([]forge.Review, error) {
	reviews, err := list[review](ctx, r.client, r.path("pulls/%d/reviews", pull))
	return convert(slices.DeleteFunc(reviews, func(r review) bool { return r.State == "PENDING" }), review.neutral), err
}

func (r *repo) ReviewComments(ctx context.Context, pull int) (remarks []forge.ReviewComment, err error) {
	comments, err := list[comment](ctx, r.client, r.path("pulls/%d/comments", pull))
	for _, c := range comments {
		if c.Subject == "file" {
			c.Line = 0
		}
		if c.ReplyTo == 0 {
			remarks = append(remarks, forge.ReviewComment{Review: c.Review, Path: c.Path, Line: c.Line, OnBase: c.Side == "LEFT"})
		}
	}
	return remarks, err
}

// Missed finds the comments that accept. So these work, at a sweep's pace, even
// for an App that does not subscribe to their event.
func (r *repo) Missed(ctx context.Context, since time.Time) (events []forge.Event, err error) {
	comments, err := list[comment](ctx, r.client, r.path("issues/comments?since=%s", since.UTC().Format(time.RFC3339)))
	for _, c := range comments {
		// Anyone with write access can edit another's comment.
		if event, ok := c.acceptance(); ok && c.Updated.Equal(c.Created) {
			event.Installation.ID, event.Repository = r.tokens.installation, r.known
			events = append(events, event)
		}
	}
	return events, optional(err)
}
