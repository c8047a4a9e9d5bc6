package publish

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// maxInline caps the live comments on a pull request's lines. Past about 30 in
// one review, GitHub starts to fail.
const maxInline = 20

const (
	fixedOpen  = "**Fixed.** This no longer applies.\n\n<details><summary>What it was</summary>\n\n"
	fixedClose = "\n</details>"
)

// An inline is a comment of ours on a line.
type inline struct {
	id int64
	// marker and text make up the comment while its finding stands.
	marker, text string
	fixed        bool
}

func (c inline) body() string {
	if c.fixed {
		return c.marker + fixedOpen + c.text + fixedClose
	}
	return c.marker + c.text
}

// PostReview gives each objection one comment on its line, across all pushes,
// and marks those that are fixed. It returns the fingerprints that have one.
func (r Repo) PostReview(ctx context.Context, report Report) ([]string, error) {
	report = report.quotable()
	posted, err := r.inlines(ctx, report.Pull)
	if err != nil {
		return nil, fmt.Errorf("list review comments: %w", err)
	}
	var commented []string
	var fresh []fact.Finding
	stands := map[string]fact.Finding{}
	for _, f := range report.Verdict.Findings {
		stands[r.findingMarker(f)] = f
		if _, has := posted[r.findingMarker(f)]; has {
			commented = append(commented, f.Fingerprint)
		} else if f.Severity != fact.Warning && f.Repo == "" && !report.covers(f) {
			fresh = append(fresh, f)
		}
	}
	if err := r.update(ctx, posted, stands); err != nil {
		return nil, err
	}
	// An open thread can hold up a merge, which observing must never do.
	if len(fresh) == 0 || len(commented) >= maxInline || report.Verdict.Mode == fact.Observe {
		return commented, nil
	}
	added, err := r.review(ctx, report, fresh, maxInline-len(commented))
	return append(commented, added...), err
}

func (r Repo) findingMarker(f fact.Finding) string { return r.marker("finding:" + f.Fingerprint) }

// inlines returns our comments by marker.
func (r Repo) inlines(ctx context.Context, pull int) (map[string]inline, error) {
	prefix := strings.TrimSuffix(r.marker("finding:"), " -->\n")
	posted := map[string]inline{}
	err := each(ctx, r, fmt.Sprintf("pulls/%d/comments", pull), func(comment *github.PullRequestComment) bool {
		if marker, text, _ := strings.Cut(comment.GetBody(), "\n"); strings.HasPrefix(marker, prefix) && isBot(comment.User) {
			c := inline{id: comment.GetID(), marker: marker + "\n"}
			text, c.fixed = strings.CutPrefix(text, fixedOpen)
			c.text = strings.TrimSuffix(text, fixedClose)
			posted[c.marker] = c
		}
		return true
	})
	return posted, err
}

// update marks the comments whose finding is gone as fixed, and takes the mark
// off one that has come back. A comment is reworded once it misquotes its line.
func (r Repo) update(ctx context.Context, posted map[string]inline, stands map[string]fact.Finding) error {
	for _, marker := range slices.Sorted(maps.Keys(posted)) {
		was := posted[marker]
		f, standing := stands[marker]
		now := was
		now.fixed = !standing
		if standing && !strings.Contains(was.text, quotation(f)) {
			now.text = render.FindingMarkdown(f)
		}
		if now == was {
			continue
		}
		_, _, err := r.Client.PullRequests.EditComment(ctx, r.Owner, r.Name, was.id, &github.PullRequestComment{Body: new(now.body())})
		if err != nil && !refused(err, http.StatusNotFound) {
			return fmt.Errorf("update a comment: %w", err)
		}
	}
	return nil
}

// quotation is a finding's excerpt as its comment has it.
func quotation(f fact.Finding) string {
	_, quoted, _ := strings.Cut(render.FindingMarkdown(fact.Finding{EvidenceExcerpt: f.EvidenceExcerpt}), "```")
	return strings.TrimSpace(quoted)
}

// review comments on up to room findings. The summary has the rest.
func (r Repo) review(ctx context.Context, report Report, findings []fact.Finding, room int) (commented []string, err error) {
	diff, err := r.hunks(ctx, report.Pull, findings)
	if err != nil {
		return nil, fmt.Errorf("list the changed files: %w", err)
	}
	request := &github.PullRequestReviewRequest{
		CommitID: &report.Head, Event: new("COMMENT"),
		Body: new("plumbgate: " + render.Inert(render.Headline(report.Verdict))),
	}
	for _, f := range findings {
		if line, ok := diff.anchor(f); ok && len(commented) < room {
			body := inline{marker: r.findingMarker(f), text: render.FindingMarkdown(f)}.body()
			request.Comments = append(request.Comments, &github.DraftReviewComment{Path: &f.Path, Line: &line, Side: new("RIGHT"), Body: &body})
			commented = append(commented, f.Fingerprint)
		}
	}
	if len(commented) == 0 {
		return nil, nil
	}
	if err := r.Commenting(ctx); err != nil {
		return nil, err
	}
	_, _, err = r.Client.PullRequests.CreateReview(ctx, r.Owner, r.Name, report.Pull, request)
	switch {
	case refused(err, http.StatusUnprocessableEntity) && !strings.Contains(err.Error(), "too quickly"):
		return nil, nil // the diff moved on since it was listed, and the next head has its own turn
	case err != nil:
		return nil, fmt.Errorf("post the review: %w", err)
	}
	return commented, nil
}
