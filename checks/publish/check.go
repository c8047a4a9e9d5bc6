package publish

import (
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// maxAnnotations is ten requests' worth on GitHub. The summary links to every finding.
const maxAnnotations = 500

// Check returns the report as the check of that name.
func (r Report) Check(name string) forge.Check {
	r = r.quotable()
	check := forge.Check{
		Name: name, Head: r.Head, Conclusion: r.Conclusion(),
		Title: r.Title(), Summary: r.checkSummary(), DetailsURL: r.Record.URL, Checkpoint: r.Record.Checkpoint,
	}
	for _, f := range r.Verdict.Findings {
		if f.Path != "" && f.Repo == "" && len(check.Annotations) < maxAnnotations {
			check.Annotations = append(check.Annotations, annotation(f))
		}
	}
	if check.Conclusion == forge.ActionRequired && !r.Queued {
		check.Button = &forge.Button{Name: forge.FindingsButton, Description: "Accept these findings, on the record", Verdict: r.Record.Seq}
	}
	return check
}

// annotation's fields are shown as plain text. It quotes no excerpt, since an
// annotation can never be edited or taken back.
func annotation(f fact.Finding) forge.Annotation {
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
	return forge.Annotation{
		Path: f.Path, Line: max(f.Line, 1), EndLine: max(f.EndLine, f.Line, 1), Level: level,
		Title:   fmt.Sprintf("%.200s", render.Visible(title)),
		Message: strings.TrimSpace(fmt.Sprintf("%.2000s\n\n%.4000s", render.Visible(f.Summary), f.FixGuidance)),
	}
}
