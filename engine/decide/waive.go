package decide

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
)

// suggestedDays is the life of the waiver that a refusal suggests: enough for an
// urgent fix and its follow-up.
const suggestedDays = 14

// waiverFor returns the first live waiver that covers a violation, or nil. A
// waiver's path may name the call or the place that the finding is shown at.
func waiverFor(p *fact.Policy, v rules.Violation, at fact.Site, date string) *fact.Waiver {
	for _, w := range p.Waivers {
		inNode := w.Node == "" || w.Node == v.Node
		inPath := w.Path == "" || policy.Match(w.Path, v.Site.Path) || policy.Match(w.Path, at.Path)
		inScope := w.Repo == "" && inNode && inPath
		if w.Rule == v.Rule && inScope && live(w, date) {
			return &w
		}
	}
	return nil
}

// live reports whether a waiver holds on a day. One without a reason or a
// readable expiry never does.
func live(w fact.Waiver, date string) bool {
	last, errLast := time.Parse(time.DateOnly, w.Expires)
	today, errToday := time.Parse(time.DateOnly, date)
	isUnexpired := errLast == nil && errToday == nil && !today.After(last)
	return isUnexpired && strings.TrimSpace(w.Reason) != ""
}

func suggestWaiver(f fact.Finding, s *fact.Snapshot) string {
	today, err := time.Parse(time.DateOnly, s.Date)
	if err != nil {
		return ""
	}
	// Only the central policy can waive, and without a repository it would for all.
	var where, repo string
	config := s.Base.Policy.Settings[""]
	if slices.Contains(s.Base.Policy.UnderBaseline.Rules, f.RuleID) {
		config = s.Base.Policy.Settings["baseline"]
	}
	if config.Repo != "" {
		where, repo = "  # in the repository "+config.Repo, "repo: "+rules.Quote(s.Repo)+", "
	}
	return fmt.Sprintf("waivers:%s\n  - {rule: %s, %spath: %s, reason: \"Say why\", expires: %s}",
		where, rules.Quote(f.RuleID), repo, rules.Quote(f.Path), today.AddDate(0, 0, suggestedDays).Format(time.DateOnly))
}
