package publish

import (
	"context"
	"errors"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/engine/fact"
)

const retractedText = "An excerpt that this comment quoted was erased.\n"

// Retract removes a pull request's summary comment, and the comments on these
// findings. An edit would not do, since readers see a comment's earlier versions.
// Each is blanked first, in case it cannot be deleted. It returns how many there were.
func (r Commenter) Retract(ctx context.Context, pull int, findings []fact.Finding) (found int, err error) {
	posted, err := r.inlines(ctx, pull)
	if err != nil {
		return 0, err
	}
	summary, err := r.summary(ctx, pull)
	if err != nil {
		return 0, err
	}
	if summary.ID != 0 {
		_, err = r.Forge.PutComment(ctx, pull, forge.Comment{ID: summary.ID, Body: r.marker("summary") + retractedText})
		found, err = 1, errors.Join(err, r.Forge.DeleteComment(ctx, pull, summary.ID))
	}
	for _, f := range findings {
		if c, has := posted[r.findingMarker(f)]; has {
			c.thread.Body = c.marker + retractedText
			found, err = found+1, errors.Join(err, r.Forge.EditThread(ctx, pull, c.thread), r.Forge.DeleteThread(ctx, pull, c.thread))
		}
	}
	return found, err
}
