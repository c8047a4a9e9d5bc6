package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A backtest is the outcome of judging history under two policies.
type backtest struct {
	Commits int `json:"commits"`
	// Totals and Groups say what enforcing the draft would have done.
	Totals  totals   `json:"totals"`
	Groups  []*group `json:"groups"`
	Changes []shift  `json:"changes"`

	groupAt map[groupKey]*group
}

type totals struct {
	Allowed        int `json:"allowed"`
	Refused        int `json:"refused"`
	ReviewRequired int `json:"review_required"`
}

// A group is the findings of one rule on one edge, which one edit of the policy clears.
type group struct {
	groupKey
	Findings int `json:"findings"`
	// Commits are those that it would have stopped, the newest first.
	Commits []string `json:"commits"`
	// Example is the newest of its findings.
	Example fact.Finding `json:"example"`
	// Edit is prose. Lines indented by four spaces are text to paste.
	Edit string `json:"edit"`
}

type groupKey struct {
	RuleID   string        `json:"rule_id"`
	Severity fact.Severity `json:"severity"`
	NodeID   string        `json:"node_id"`
	Target   string        `json:"target,omitempty"`
	// Folder tells apart the findings that belong to no node.
	Folder string `json:"folder,omitempty"`
}

// A shift is a commit that the draft judges differently.
type shift struct {
	Commit  string        `json:"commit"`
	Subject string        `json:"subject"`
	Before  fact.Decision `json:"before"`
	After   fact.Decision `json:"after"`
	// Added are the findings that only the draft has, and Removed the reverse.
	Added   []fact.Finding `json:"added"`
	Removed []fact.Finding `json:"removed"`
}

func newBacktest() *backtest {
	return &backtest{Groups: []*group{}, Changes: []shift{}, groupAt: map[groupKey]*group{}}
}

// add counts a commit's verdicts under the policy in force and under the draft.
func (b *backtest) add(commit, subject string, before, after fact.Verdict) {
	b.Commits++
	switch after.Decision {
	case fact.Refused:
		b.Totals.Refused++
	case fact.ReviewRequired:
		b.Totals.ReviewRequired++
	default:
		b.Totals.Allowed++
	}
	for _, f := range onlyIn(after, fact.Verdict{}) {
		g := b.groupOf(f)
		g.Findings++
		if !slices.Contains(g.Commits, commit) {
			g.Commits = append(g.Commits, commit)
		}
	}
	change := shift{commit, subject, before.Decision, after.Decision, onlyIn(after, before), onlyIn(before, after)}
	if len(change.Added)+len(change.Removed) > 0 {
		b.Changes = append(b.Changes, change)
	}
}

func (b *backtest) groupOf(f fact.Finding) *group {
	key := groupKey{RuleID: f.RuleID, Severity: f.Severity, NodeID: f.NodeID, Target: f.Target}
	if f.NodeID == "" {
		key.Folder = topFolders(f.Path)
	}
	if b.groupAt[key] == nil {
		b.groupAt[key] = &group{groupKey: key, Example: f, Edit: policyEdit(f)}
		b.Groups = append(b.Groups, b.groupAt[key])
	}
	return b.groupAt[key]
}

// topFolders returns a file's first two folders, which is where a service usually lies.
func topFolders(file string) string {
	names := strings.Split(file, "/")
	return strings.Join(names[:min(len(names)-1, 2)], "/")
}

// policyEdit is a finding's guidance if that has text to paste into the policy.
// Otherwise the fix is in the code, and only a waiver or a lower severity clears it.
func policyEdit(f fact.Finding) string {
	const pasted = "\n\n    "
	switch {
	case strings.Contains(f.FixGuidance, pasted):
		return f.FixGuidance
	case f.SuggestedWaiver != "":
		return "If the code is to stay, waive it in the config:" + pasted + strings.ReplaceAll(strings.TrimSpace(f.SuggestedWaiver), "\n", "\n    ")
	}
	return "If this needs no review, lower the rule in the config:" + pasted + "rules: {" + f.RuleID + ": warning}"
}

// rank puts first the groups that refuse, and then those that stop the most commits.
func (b *backtest) rank() {
	refuses := func(g *group) int { return map[fact.Severity]int{fact.Error: 1}[g.Severity] }
	slices.SortStableFunc(b.Groups, func(x, y *group) int {
		return cmp.Or(cmp.Compare(refuses(y), refuses(x)), cmp.Compare(len(y.Commits), len(x.Commits)))
	})
}

// onlyIn are the findings that stop a change in one verdict, and not so in the other.
func onlyIn(verdict, other fact.Verdict) []fact.Finding {
	severities := map[string]fact.Severity{}
	for _, f := range other.Findings {
		severities[f.Fingerprint] = f.Severity
	}
	return slices.DeleteFunc(append([]fact.Finding{}, verdict.Findings...), func(f fact.Finding) bool {
		return f.Severity == fact.Warning || severities[f.Fingerprint] == f.Severity
	})
}

func (b *backtest) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Of %s, the draft refuses %d, sends %d to review and allows %d.\n\n",
		render.Plural(b.Commits, "commit"), b.Totals.Refused, b.Totals.ReviewRequired, b.Totals.Allowed)
	for _, g := range b.Groups {
		text.WriteString(g.String() + "\n")
	}
	list := func(sign string, findings []fact.Finding) {
		for _, f := range findings {
			fmt.Fprintf(&text, "  %s %s\n", sign, render.Visible(fmt.Sprintf("%s %s %s:%d %s", f.Severity, f.RuleID, f.Path, f.Line, f.Summary)))
		}
	}
	for _, change := range b.Changes {
		fmt.Fprintf(&text, "%.10s %s -> %s: %s\n", change.Commit, change.Before, change.After, render.Visible(change.Subject))
		list("+", change.Added)
		list("-", change.Removed)
	}
	fmt.Fprintf(&text, "The draft changes %d of %d verdicts.\n", len(b.Changes), b.Commits)
	return text.String()
}

func (g *group) String() string {
	edge := cmp.Or(g.NodeID, g.Folder, ".")
	if g.Target != "" {
		edge += " -> " + g.Target
	}
	lines := []string{
		fmt.Sprintf("%s %s %s: %s, %s", g.Severity, g.RuleID, edge, render.Plural(len(g.Commits), "commit"), render.Plural(g.Findings, "finding")),
		fmt.Sprintf("  %.10s %s:%d %s", g.Commits[0], g.Example.Path, g.Example.Line, g.Example.Summary),
	}
	for line := range strings.SplitSeq(g.Edit, "\n") {
		lines = append(lines, strings.TrimRight("  "+line, " "))
	}
	for i, line := range lines {
		lines[i] = render.Visible(line)
	}
	return strings.Join(lines, "\n") + "\n"
}
