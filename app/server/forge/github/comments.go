package github

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

type commentBody struct {
	Body string `json:"body"`
}

// own lists the comments at a path that a bot wrote, and no other App. So a
// person who copies a marker cannot stand in for us.
func (r *repo) own(ctx context.Context, path string) (own []forge.Comment, err error) {
	comments, err := list[comment](ctx, r.client, path)
	for _, c := range comments {
		if byBot := c.User == nil || c.User.neutral().Bot; byBot && r.isOurs(c.App) {
			own = append(own, forge.Comment{ID: c.ID, Body: c.Body})
		}
	}
	return own, err
}

func (r *repo) Comments(ctx context.Context, pull int) ([]forge.Comment, error) {
	return r.own(ctx, r.path("issues/%d/comments", pull))
}

func (r *repo) PutComment(ctx context.Context, pull int, c forge.Comment) (int64, error) {
	if c.ID == 0 {
		return r.write(ctx, http.MethodPost, r.path("issues/%d/comments", pull), commentBody{c.Body})
	}
	_, err := r.write(ctx, http.MethodPatch, r.path("issues/comments/%d", c.ID), commentBody{c.Body})
	return c.ID, err
}

func (r *repo) DeleteComment(ctx context.Context, _ int, id int64) error {
	_, err := r.write(ctx, http.MethodDelete, r.path("issues/comments/%d", id), nil)
	return err
}

// Diffs reads the pull request's files only as far as the paths need.
func (r *repo) Diffs(ctx context.Context, pull int, paths []string) (diffs []forge.FileDiff, err error) {
	type file struct {
		Path    string `json:"filename"`
		OldPath string `json:"previous_filename"`
		Patch   string `json:"patch"`
	}
	wanted := map[string]bool{}
	for _, path := range paths {
		wanted[path] = true
	}
	err = pages(ctx, r.client, r.path("pulls/%d/files", pull), func(page []file) bool {
		for _, f := range page {
			if wanted[f.Path] {
				diffs = append(diffs, forge.FileDiff{Path: f.Path, OldPath: cmp.Or(f.OldPath, f.Path), Hunks: f.Patch})
			}
		}
		return len(diffs) < len(wanted)
	})
	return diffs, err
}

func (r *repo) Threads(ctx context.Context, pull int) ([]forge.Thread, error) {
	comments, err := r.own(ctx, r.path("pulls/%d/comments", pull))
	return convert(comments, func(c forge.Comment) forge.Thread { return forge.Thread{Comment: c} }), err
}

// AddThreads posts one review, all of which stands or falls together.
func (r *repo) AddThreads(ctx context.Context, pull int, head, heading string, threads []forge.NewThread) ([]forge.NewThread, error) {
	review := gogithub.PullRequestReviewRequest{CommitID: &head, Event: new("COMMENT"), Body: &heading}
	for _, t := range threads {
		review.Comments = append(review.Comments, &gogithub.DraftReviewComment{Path: &t.Path, Line: &t.Line, Side: new("RIGHT"), Body: &t.Body})
	}
	switch _, err := r.write(ctx, http.MethodPost, r.path("pulls/%d/reviews", pull), review); {
	case isRejected(err):
		return nil, nil // the diff moved on since it was listed, and the next head has its own turn
	case err != nil:
		return nil, err
	}
	return threads, nil
}

// isRejected tells a request that GitHub will never take from its limit on creating content, which has the same status.
func isRejected(err error) bool {
	return status(err) == http.StatusUnprocessableEntity && !strings.Contains(err.Error(), "too quickly")
}

// EditThread resolves nothing, since that needs permission to write code.
func (r *repo) EditThread(ctx context.Context, _ int, t forge.Thread) error {
	_, err := r.write(ctx, http.MethodPatch, r.path("pulls/comments/%d", t.ID), commentBody{t.Body})
	return err
}

func (r *repo) DeleteThread(ctx context.Context, _ int, t forge.Thread) error {
	_, err := r.write(ctx, http.MethodDelete, r.path("pulls/comments/%d", t.ID), nil)
	return err
}
