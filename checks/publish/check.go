package publish

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A check belongs to a commit, not to a pull request. Anyone can make a branch
// with a lax policy, so a pass against one must not carry the required name.
const (
	RequiredCheck = "plumbgate"
	AdvisoryCheck = "plumbgate (advisory)"
	// ClaimsCheck shows what agents claim to have done.
	ClaimsCheck = "plumbgate claims"
)

// maxAnnotations is ten requests' worth. The summary links to every finding.
const maxAnnotations = 10 * annotationsPerRequest

// A Check is a check run as it should be.
type Check struct {
	Name, Head     string
	Conclusion     Conclusion
	Title, Summary string
	DetailsURL     string
	Annotations    []*github.CheckRunAnnotation
	Actions        []*github.CheckRunAction
}

// Check returns the report as the check run of that name.
func (r Report) Check(name string) Check {
	r = r.quotable()
	check := Check{
		Name: name, Head: r.Head, Conclusion: r.Conclusion(),
		Title: r.Title(), Summary: r.checkSummary(), DetailsURL: r.Record.URL,
	}
	for _, f := range r.Verdict.Findings {
		if f.Path != "" && f.Repo == "" && len(check.Annotations) < maxAnnotations {
			check.Annotations = append(check.Annotations, annotation(f))
		}
	}
	if check.Conclusion == ActionRequired && !r.Queued {
		check.Actions = Accept(FindingsButton, "Accept these findings, on the record", r.Record.Seq)
	}
	return check
}

// FindingsButton names the button that accepts a verdict's findings.
const FindingsButton = "accept"

// Accept gives a check its button. That names its verdict, so that it accepts
// only what its presser saw.
func Accept(button, description string, verdict int64) []*github.CheckRunAction {
	return []*github.CheckRunAction{{Label: "Accept", Description: description, Identifier: fmt.Sprintf("%s-%d", button, verdict)}}
}

// Pressed returns the button and the verdict that an identifier names.
func Pressed(identifier string) (button string, verdict int64, ok bool) {
	button, digits, _ := strings.Cut(identifier, "-")
	verdict, err := strconv.ParseInt(digits, 10, 64)
	return button, verdict, err == nil
}

// Digest differs between any two checks that look different.
func (c Check) Digest() string { return digest(c) }

func digest(value any) string {
	encoded, _ := json.Marshal(value) // plain data, which always encodes
	return fmt.Sprintf("%.12x", sha256.Sum256(encoded))
}

// annotation's fields are shown as plain text. It quotes no excerpt, since an
// annotation can never be edited or taken back.
func annotation(f fact.Finding) *github.CheckRunAnnotation {
	level := "notice"
	switch f.Severity {
	case fact.Error:
		level = "failure"
	case fact.Review:
		level = "warning"
	}
	title := f.RuleID
	if f.NodeID != "" {
		title += " in " + f.NodeID
	}
	return &github.CheckRunAnnotation{
		Path: &f.Path, StartLine: new(max(f.Line, 1)), EndLine: new(max(f.EndLine, f.Line, 1)),
		AnnotationLevel: &level,
		Title:           new(fmt.Sprintf("%.200s", render.Visible(title))),
		Message:         new(strings.TrimSpace(fmt.Sprintf("%.2000s\n\n%.4000s", render.Visible(f.Summary), f.FixGuidance))),
	}
}
