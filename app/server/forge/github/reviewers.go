package github

import (
	"context"
	"net/http"
	"strings"

	gogithub "github.com/google/go-github/v62/github"
)

// AskForReview tries each name alone if the list is turned down, since GitHub drops a
// whole request for one person or team that is no collaborator.
func (r *repo) AskForReview(ctx context.Context, pull int, names []string) error {
	var request gogithub.ReviewersRequest
	owner, _, _ := strings.Cut(r.known.FullName, "/")
	for _, name := range names {
		switch org, slug, isTeam := strings.Cut(name, "/"); {
		case !isTeam:
			request.Reviewers = append(request.Reviewers, name)
		case strings.EqualFold(org, owner): // a slug alone would name this organisation's team
			request.TeamReviewers = append(request.TeamReviewers, slug)
		}
	}
	if len(request.Reviewers)+len(request.TeamReviewers) == 0 {
		return nil
	}
	_, err := r.write(ctx, http.MethodPost, r.path("pulls/%d/requested_reviewers", pull), request)
	switch {
	case !isRejected(err):
		return err
	case len(names) == 1:
		return nil
	}
	for _, name := range names {
		if err := r.AskForReview(ctx, pull, []string{name}); err != nil {
			return err
		}
	}
	return nil
}
