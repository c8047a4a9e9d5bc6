package githubsim

import (
	"cmp"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/plumbgate/plumbgate/app/dev/githost"
)

const maxCommentChars = 65536

type draftComment struct {
	Path      string `json:"path"`
	Body      string `json:"body"`
	Line      int    `json:"line"`
	StartLine int    `json:"start_line"`
	Side      string `json:"side"`
}

func listReviews(c *request) reply { return ok(page(c, c.pull.reviews, c.pull.wireReview)) }

func createReview(c *request) reply {
	var ask struct {
		CommitID string         `json:"commit_id"`
		Event    string         `json:"event"`
		Body     string         `json:"body"`
		Comments []draftComment `json:"comments"`
	}
	if refused := c.decode(&ask); refused != nil {
		return *refused
	}
	p := c.pull
	state := map[string]string{"": "PENDING", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}[ask.Event]
	reviewed := c.repo.git.Commits[cmp.Or(ask.CommitID, p.head.SHA)]
	switch {
	case state == "":
		return reviewRefusal("Variable $event of type PullRequestReviewEvent was provided invalid value")
	case !p.head.History()[reviewed]:
		return reviewRefusal("The commitOID is not part of the pull request")
	case utf8.RuneCountInString(ask.Body) > maxCommentChars:
		return reviewRefusal(bodyTooLong)
	case ask.Body == "" && len(ask.Comments) == 0 && state != "APPROVED" && state != "PENDING":
		return reviewRefusal("Body can't be blank")
	}
	var inline []ReviewComment
	for _, draft := range ask.Comments {
		anchored, problem := draft.anchor(c.repo.git.Diff(p.against(), reviewed))
		if problem != "" {
			return reviewRefusal(problem)
		}
		inline = append(inline, anchored)
	}
	return ok(p.wireReview(p.addReview(Review{By: c.sim.app.Bot, State: state, Body: ask.Body, CommitSHA: reviewed.SHA}, inline)))
}

// reviewRefusal loses the whole review. Unlike others, its errors are plain strings.
func reviewRefusal(problem string) reply {
	return reply{http.StatusUnprocessableEntity, object{
		"message": "Unprocessable Entity", "errors": []string{problem}, "documentation_url": "https://docs.github.com/rest/pulls/reviews",
	}}
}

func (d draftComment) anchor(files []githost.FileDiff) (anchored ReviewComment, problem string) {
	if problem := bodyProblem(d.Body); problem != "" {
		return anchored, problem
	}
	i := slices.IndexFunc(files, func(f githost.FileDiff) bool { return f.Path == d.Path })
	if i < 0 {
		return anchored, "Path could not be resolved"
	}
	hunk, found := hunkHolding(files[i], d.Side, cmp.Or(d.StartLine, d.Line), d.Line)
	if !found || d.StartLine == d.Line {
		return anchored, "Line could not be resolved"
	}
	return ReviewComment{Comment: Comment{Body: d.Body}, Path: d.Path, Line: d.Line, StartLine: d.StartLine, Side: d.Side, hunk: hunk}, ""
}

const bodyTooLong = "Body is too long (maximum is 65536 characters)"

func bodyProblem(body string) string {
	switch {
	case body == "":
		return "Body can't be blank"
	case utf8.RuneCountInString(body) > maxCommentChars:
		return bodyTooLong
	}
	return ""
}

func listReviewComments(c *request) reply {
	return ok(page(c, c.pull.reviewComments, c.pull.wireReviewComment))
}

func editReviewComment(c *request) reply {
	for _, p := range c.repo.pulls {
		if found := first(p.reviewComments, func(comment *ReviewComment) bool { return comment.ID == c.id("comment_id") }); found != nil {
			return c.edit(&found.Comment, func() object { return p.wireReviewComment(found) })
		}
	}
	return notFound()
}

func listComments(c *request) reply { return ok(page(c, c.pull.comments, c.pull.wireComment)) }

func listAllComments(c *request) reply {
	since, _ := time.Parse(time.RFC3339, c.query("since"))
	var listed []object
	for _, p := range c.repo.pulls {
		listed = append(listed, wireAll(filter(p.comments, func(comment *Comment) bool { return !comment.Updated.Before(since) }), p.wireComment)...)
	}
	return ok(page(c, listed, func(comment object) object { return comment }))
}

func createComment(c *request) reply {
	body, refused := c.commentBody()
	if refused != nil {
		return *refused
	}
	return created(c.pull.wireComment(c.pull.addComment(c.sim.app.Bot, body)))
}

func editComment(c *request) reply {
	p, found := c.comment()
	if found == nil {
		return notFound()
	}
	return c.edit(found, func() object { return p.wireComment(found) })
}

func deleteComment(c *request) reply {
	for _, p := range c.repo.pulls {
		if p.deleteComment(c.id("comment_id")) {
			return reply{status: http.StatusNoContent}
		}
	}
	return notFound()
}

func (c *request) comment() (*Pull, *Comment) {
	for _, p := range c.repo.pulls {
		if found := first(p.comments, func(comment *Comment) bool { return comment.ID == c.id("comment_id") }); found != nil {
			return p, found
		}
	}
	return nil, nil
}

// edit lets the App edit anyone's comment, as its write permission does on GitHub.
func (c *request) edit(comment *Comment, wire func() object) reply {
	body, refused := c.commentBody()
	if refused != nil {
		return *refused
	}
	comment.History = append(slices.Clip(comment.History), comment.Body)
	comment.Body, comment.Updated = body, c.sim.now()
	comment.Edits++
	return ok(wire())
}

func (c *request) commentBody() (body string, refused *reply) {
	var ask struct {
		Body string `json:"body"`
	}
	if refused := c.decode(&ask); refused != nil {
		return "", refused
	}
	if problem := bodyProblem(ask.Body); problem != "" {
		return "", &reply{http.StatusUnprocessableEntity, object{
			"message": "Validation Failed", "documentation_url": "https://docs.github.com/rest/issues/comments",
			"errors": []object{{"resource": "IssueComment", "code": "unprocessable", "field": "data", "message": problem}},
		}}
	}
	return ask.Body, nil
}

// hunkHolding returns the header of the hunk that shows the lines from first
// to last, on the "LEFT" or "RIGHT" side.
func hunkHolding(f githost.FileDiff, side string, first, last int) (header string, found bool) {
	hunks := map[int]string{}
	for _, line := range f.Lines() {
		if side == "LEFT" {
			line.New = line.Old
		}
		hunks[line.New] = line.Hunk
	}
	inOrder := 0 < first && first <= last
	return hunks[last], inOrder && hunks[last] != "" && hunks[first] == hunks[last]
}
