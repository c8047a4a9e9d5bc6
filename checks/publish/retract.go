package publish

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/go-github/v62/github"

	"github.com/plumbgate/plumbgate/engine/fact"
)

const retractedText = "An excerpt that this comment quoted was erased.\n"

// Retract removes a pull request's summary comment, and the comments on these
// findings. An edit would not do, since readers see a comment's earlier versions.
// Each is blanked first, in case it cannot be deleted. It returns how many it removed.
func (r Repo) Retract(ctx context.Context, pull int, findings []fact.Finding) (removed int, err error) {
	posted, err := r.inlines(ctx, pull)
	if err != nil {
		return 0, fmt.Errorf("list review comments: %w", err)
	}
	summary, err := r.summaryComment(ctx, pull)
	if err != nil {
		return 0, fmt.Errorf("list comments: %w", err)
	}
	markers := map[string]string{} // by the comment's path
	if summary.ID != 0 {
		markers[fmt.Sprint("issues/comments/", summary.ID)] = r.marker("summary")
	}
	for _, f := range findings {
		if c, has := posted[r.findingMarker(f)]; has {
			markers[fmt.Sprint("pulls/comments/", c.id)] = c.marker
		}
	}
	for _, method := range []string{http.MethodPatch, http.MethodDelete} {
		for path, marker := range markers {
			var body any
			if method == http.MethodPatch {
				body = github.IssueComment{Body: new(marker + retractedText)}
			}
			request, err := r.Client.NewRequest(method, fmt.Sprintf("repos/%s/%s/%s", r.Owner, r.Name, path), body)
			if err == nil {
				_, err = r.Client.Do(ctx, request, nil)
			}
			if err != nil {
				return 0, fmt.Errorf("retract a comment: %w", err)
			}
		}
	}
	return len(markers), nil
}
