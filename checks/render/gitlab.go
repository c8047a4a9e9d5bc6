package render

import (
	"cmp"
	"io"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A qualityIssue is one entry of GitLab's Code Quality report.
type qualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// CodeQuality writes the verdict as the report that GitLab shows in a merge request.
func CodeQuality(w io.Writer, v fact.Verdict) error {
	issues := []qualityIssue{}
	for _, f := range v.Findings {
		issue := qualityIssue{Description: Visible(f.Summary), CheckName: f.RuleID, Fingerprint: f.Fingerprint, Severity: qualitySeverity(f.Severity)}
		if f.Waiver != nil {
			issue.Description += " Waived " + Visible(waiverNote(f.Waiver))
		}
		// GitLab drops an issue that lacks a path or a line.
		issue.Location.Path, issue.Location.Lines.Begin = cmp.Or(f.Path, "."), max(f.Line, 1)
		issues = append(issues, issue)
	}
	return writeJSON(w, issues)
}

func qualitySeverity(severity fact.Severity) string {
	switch severity {
	case fact.Error:
		return "blocker"
	case fact.Review:
		return "major"
	}
	return "info"
}
