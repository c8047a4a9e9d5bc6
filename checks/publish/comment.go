package publish

import (
	"context"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Conversation is what a pull request's summary comment should say.
type Conversation struct {
	Report
	// Fixed are the objections to earlier pushes that no longer stand.
	Fixed []fact.Finding
	// Prose gives, by fingerprint, a line of inert Markdown that a model wrote.
	Prose map[string]string
}

// A Commenter comments on a repository's pull requests. Callers take turns on any one.
type Commenter struct {
	Forge forge.Publisher
	Site  forge.Site
	// Commenting is called before each comment or batch of threads is created.
	Commenting func(context.Context) error
}

// marker opens a comment of ours. It names the App, since two may watch one repository.
func (r Commenter) marker(what string) string {
	return fmt.Sprintf("<!-- plumbgate:%d:%s -->\n", r.Site.AppID, what)
}

// PostSummary writes or edits the one summary comment, and returns its id. It
// writes none, and returns zero, for a change with nothing against it.
func (r Commenter) PostSummary(ctx context.Context, c Conversation) (int64, error) {
	c = c.quotable()
	existing, err := r.summary(ctx, c.Pull)
	if err != nil {
		return 0, err
	}
	body := c.text(r.marker("summary")+c.preface(), c.Prose, c.Impact.text()+fixedText(c.Fixed)+c.footer())
	switch {
	case existing.Body == body, existing.ID == 0 && len(Objections(c.Verdict)) == 0:
		return existing.ID, nil
	case existing.ID == 0:
		if err := r.Commenting(ctx); err != nil {
			return 0, err
		}
	}
	id, err := r.Forge.PutComment(ctx, c.Pull, forge.Comment{ID: existing.ID, Body: body})
	if err != nil {
		return 0, fmt.Errorf("post the summary comment: %w", err)
	}
	return id, nil
}

// summary is zero if there is none yet.
func (r Commenter) summary(ctx context.Context, pull int) (forge.Comment, error) {
	comments, err := r.Forge.Comments(ctx, pull)
	if err != nil {
		return forge.Comment{}, fmt.Errorf("list comments: %w", err)
	}
	for _, comment := range comments {
		if strings.HasPrefix(comment.Body, r.marker("summary")) {
			return comment, nil
		}
	}
	return forge.Comment{}, nil
}
