package gitlab

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// mentionable is the path of a user or a group. Nothing else may go unquoted into a note.
var mentionable = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)*$`)

// AskForReview mentions them in a new note, for which GitLab gives each a to-do item and
// an email. A group cannot be a reviewer, and setting reviewers would replace the author's choice.
func (p *project) AskForReview(ctx context.Context, pull int, names []string) error {
	var mentions []string
	for _, name := range names {
		if mentionable.MatchString(name) && !strings.EqualFold(name, "all") { // @all is every member
			mentions = append(mentions, "@"+name)
		}
	}
	if len(mentions) == 0 {
		return nil
	}
	body := strings.Join(mentions, " ") + " This merge request has findings that you can accept. plumbgate's summary lists them."
	notes, err := p.Comments(ctx, pull)
	if err != nil || slices.ContainsFunc(notes, func(note forge.Comment) bool { return note.Body == body }) {
		return err
	}
	_, err = p.PutComment(ctx, pull, forge.Comment{Body: body})
	return err
}
