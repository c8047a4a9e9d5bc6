package githubsim

import (
	"cmp"
	"slices"
	"time"
)

// A Review is a review of a pull request.
type Review struct {
	ID int64
	By *Account
	// State is "APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED" or "PENDING".
	State string
	Body  string
	// CommitSHA is the commit reviewed. The default is the head.
	CommitSHA string
	Time      time.Time
}

// A ReviewComment is an inline comment.
type ReviewComment struct {
	Comment
	ReviewID  int64
	CommitSHA string
	Path      string
	Line      int
	StartLine int
	Side      string

	hunk string
}

// A Comment is a comment in a pull request's conversation.
type Comment struct {
	ID               int64
	By               *Account
	Body             string
	Created, Updated time.Time
	// Edits counts the requests that changed it.
	Edits int
	// History holds its earlier bodies, which GitHub shows to any reader.
	History []string
}

// Review submits a review as a person or a bot. Its inline comments need only
// Path, Line and Body, and may name places that do not exist.
func (p *Pull) Review(review Review, inline ...ReviewComment) Review {
	defer p.Repo.sim.act()()
	return *p.addReview(review, inline)
}

// Approve submits an approval with no text.
func (p *Pull) Approve(by *Account) Review { return p.Review(Review{By: by, State: "APPROVED"}) }

// Dismiss dismisses a review.
func (p *Pull) Dismiss(review Review, by *Account) {
	defer p.Repo.sim.act()()
	stored := p.review(review.ID)
	stored.State = "DISMISSED"
	p.announceReview("dismissed", stored, by)
}

// Say adds a comment to the conversation.
func (p *Pull) Say(by *Account, body string) Comment {
	defer p.Repo.sim.act()()
	return *p.addComment(by, body)
}

// EditComment changes anyone's comment in the conversation, as a person with write access can.
func (p *Pull) EditComment(id int64, by *Account, body string) {
	defer p.Repo.sim.act()()
	c := first(p.comments, func(c *Comment) bool { return c.ID == id })
	c.Body, c.Updated = body, p.Repo.sim.now()
	p.Repo.raise("issue_comment", by, object{"action": "edited", "comment": p.wireComment(c), "issue": object{"number": p.Number}})
}

// DeleteComment deletes a comment of either kind, as a maintainer can.
func (p *Pull) DeleteComment(id int64) {
	defer p.Repo.sim.act()()
	p.deleteComment(id)
}

func (p *Pull) deleteComment(id int64) (found bool) {
	before := len(p.comments) + len(p.reviewComments)
	p.comments = slices.DeleteFunc(p.comments, func(c *Comment) bool { return c.ID == id })
	p.reviewComments = slices.DeleteFunc(p.reviewComments, func(c *ReviewComment) bool { return c.ID == id })
	return len(p.comments)+len(p.reviewComments) < before
}

// Reviews returns the reviews, oldest first.
func (p *Pull) Reviews() []Review {
	defer p.Repo.sim.look()()
	return copies(p.reviews)
}

// ReviewComments returns the inline comments, oldest first.
func (p *Pull) ReviewComments() []ReviewComment {
	defer p.Repo.sim.look()()
	return copies(p.reviewComments)
}

// Comments returns the conversation, oldest first.
func (p *Pull) Comments() []Comment {
	defer p.Repo.sim.look()()
	return copies(p.comments)
}

func (p *Pull) addReview(review Review, inline []ReviewComment) *Review {
	review.ID, review.Time = p.Repo.sim.nextID(), p.Repo.sim.now()
	review.State, review.CommitSHA = cmp.Or(review.State, "COMMENTED"), cmp.Or(review.CommitSHA, p.head.SHA)
	p.reviews = append(p.reviews, &review)
	p.requested = slices.DeleteFunc(p.requested, func(a *Account) bool { return a == review.By })
	for _, c := range inline {
		c.Comment = p.newComment(review.By, c.Body)
		c.ReviewID, c.CommitSHA, c.Side = review.ID, review.CommitSHA, cmp.Or(c.Side, "RIGHT")
		p.reviewComments = append(p.reviewComments, &c)
	}
	if review.State != "PENDING" {
		p.announceReview("submitted", &review, review.By)
	}
	return &review
}

func (p *Pull) addComment(by *Account, body string) *Comment {
	c := p.newComment(by, body)
	p.comments = append(p.comments, &c)
	p.Repo.raise("issue_comment", by, object{"action": "created", "comment": p.wireComment(&c), "issue": object{"number": p.Number, "pull_request": object{"url": p.apiURL()}}})
	return &c
}

func (p *Pull) newComment(by *Account, body string) Comment {
	now := p.Repo.sim.now()
	return Comment{ID: p.Repo.sim.nextID(), By: by, Body: body, Created: now, Updated: now}
}

func (p *Pull) review(id int64) *Review {
	return first(p.reviews, func(review *Review) bool { return review.ID == id })
}

// outdated reports whether the commented file has changed since. GitHub looks
// only at the commented lines.
func (p *Pull) outdated(c *ReviewComment) bool {
	then := p.Repo.git.Commits[c.CommitSHA]
	return then == nil || then.Tree[c.Path].ID != p.head.Tree[c.Path].ID
}
