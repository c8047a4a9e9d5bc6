package publish

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/go-github/v62/github"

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

// marker opens a comment of ours. It names the App, since two may watch one repository.
func (r Repo) marker(what string) string {
	return fmt.Sprintf("<!-- plumbgate:%d:%s -->\n", r.AppID, what)
}

// isBot keeps a person who copies a marker from standing in for us.
func isBot(user *github.User) bool {
	return user == nil || user.GetType() == "Bot" || strings.HasSuffix(user.GetLogin(), "[bot]")
}

// An issueComment has the field that go-github's lacks.
type issueComment struct {
	ID   int64        `json:"id"`
	Body string       `json:"body"`
	User *github.User `json:"user"`
	App  *github.App  `json:"performed_via_github_app"`
}

// PostSummary writes or edits the one summary comment, and returns its id. It
// writes none, and returns zero, for a change with nothing against it.
func (r Repo) PostSummary(ctx context.Context, c Conversation) (int64, error) {
	c = c.quotable()
	existing, err := r.summaryComment(ctx, c.Pull)
	if err != nil {
		return 0, fmt.Errorf("list comments: %w", err)
	}
	body := c.text(r.marker("summary")+c.preface(), c.Prose, c.Impact.text()+fixedText(c.Fixed)+c.footer())
	var posted *github.IssueComment
	switch {
	case existing.Body == body, existing.ID == 0 && len(Objections(c.Verdict)) == 0:
		return existing.ID, nil
	case existing.ID == 0:
		if err := r.Commenting(ctx); err != nil {
			return 0, err
		}
		posted, _, err = r.Client.Issues.CreateComment(ctx, r.Owner, r.Name, c.Pull, &github.IssueComment{Body: &body})
	default:
		posted, _, err = r.Client.Issues.EditComment(ctx, r.Owner, r.Name, existing.ID, &github.IssueComment{Body: &body})
	}
	if err != nil {
		return 0, fmt.Errorf("post the summary comment: %w", err)
	}
	return posted.GetID(), nil
}

func (r Repo) summaryComment(ctx context.Context, pull int) (found issueComment, err error) {
	err = each(ctx, r, fmt.Sprintf("issues/%d/comments", pull), func(comment issueComment) bool {
		if strings.HasPrefix(comment.Body, r.marker("summary")) && isBot(comment.User) && r.isApp(comment.App) {
			found = comment
		}
		return found.ID == 0
	})
	return found, err
}

// each shows visit the items of a repository's list, until it returns false.
func each[T any](ctx context.Context, r Repo, path string, visit func(T) bool) error {
	for page := 1; page != 0; {
		request, err := r.Client.NewRequest("GET", fmt.Sprintf("repos/%s/%s/%s?per_page=100&page=%d", r.Owner, r.Name, path, page), nil)
		if err != nil {
			return err
		}
		var items []T
		reply, err := r.Client.Do(ctx, request, &items)
		if err != nil {
			return err
		}
		for _, item := range items {
			if !visit(item) {
				return nil
			}
		}
		page = reply.NextPage
	}
	return nil
}
