package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A backtest is the outcome of judging history under two policies.
type backtest struct {
	Commits int `json:"commits"`
	// Totals and Groups say what enforcing the draft would have done.
	Totals  totals           `json:"totals"`
	Groups  []*group         `json:"groups"`
	Changes []changedVerdict `json:"changes"`
	// Repos has the totals of each repository under a central policy, and Missing those that were not found.
	Repos   map[string]*totals `json:"repos,omitempty"`
	Missing []string           `json:"missing,omitempty"`

	groupAt map[groupKey]*group
}

type totals struct {
	Allowed        int `json:"allowed"`
	Refused        int `json:"refused"`
	ReviewRequired int `json:"review_required"`
}

func (t *totals) count(decision fact.Decision) {
	switch decision {
	case fact.Refused:
		t.Refused++
	case fact.ReviewRequired:
		t.ReviewRequired++
	default:
		t.Allowed++
	}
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
	Repo     string        `json:"repo,omitempty"`
	RuleID   string        `json:"rule_id"`
	Severity fact.Severity `json:"severity"`
	NodeID   string        `json:"node_id"`
	Target   string        `json:"target,omitempty"`
	// Folder tells apart the findings that belong to no node.
	Folder string `json:"folder,omitempty"`
}

// A replayed is one commit. Repo is set under a central policy.
type replayed struct {
	Repo    string `json:"repo,omitempty"`
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
}

func (c replayed) label() string {
	return strings.TrimSpace(fmt.Sprintf("%s %.10s", render.Visible(c.Repo), c.Commit))
}

// A changedVerdict is a commit that the draft judges differently.
type changedVerdict struct {
	replayed
	Before fact.Decision `json:"before"`
	After  fact.Decision `json:"after"`
	// Added are the findings that only the draft has, and Removed the reverse.
	Added   []fact.Finding `json:"added"`
	Removed []fact.Finding `json:"removed"`
}

func newBacktest() *backtest {
	return &backtest{Groups: []*group{}, Changes: []changedVerdict{}, Repos: map[string]*totals{}, groupAt: map[groupKey]*group{}}
}

// add counts a commit's verdicts under the policy in force and under the draft.
func (b *backtest) add(c replayed, before, after fact.Verdict) {
	b.Commits++
	b.Totals.count(after.Decision)
	if c.Repo != "" {
		b.Repos[c.Repo] = cmp.Or(b.Repos[c.Repo], &totals{})
		b.Repos[c.Repo].count(after.Decision)
	}
	for _, f := range onlyIn(after, fact.Verdict{}) {
		g := b.groupOf(c.Repo, f)
		g.Findings++
		if !slices.Contains(g.Commits, c.Commit) {
			g.Commits = append(g.Commits, c.Commit)
		}
	}
	change := changedVerdict{c, before.Decision, after.Decision, onlyIn(after, before), onlyIn(before, after)}
	if len(change.Added)+len(change.Removed) > 0 {
		b.Changes = append(b.Changes, change)
	}
}

func (b *backtest) groupOf(repo string, f fact.Finding) *group {
	key := groupKey{Repo: repo, RuleID: f.RuleID, Severity: f.Severity, NodeID: f.NodeID, Target: f.Target}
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
	text.WriteString(b.byRepo())
	for _, g := range b.Groups {
		text.WriteString(g.String() + "\n")
	}
	list := func(sign string, findings []fact.Finding) {
		for _, f := range findings {
			fmt.Fprintf(&text, "  %s %s\n", sign, render.Visible(fmt.Sprintf("%s %s %s:%d %s", f.Severity, f.RuleID, f.Path, f.Line, f.Summary)))
		}
	}
	for _, change := range b.Changes {
		fmt.Fprintf(&text, "%s %s -> %s: %s\n", change.label(), change.Before, change.After, render.Visible(change.Subject))
		list("+", change.Added)
		list("-", change.Removed)
	}
	fmt.Fprintf(&text, "The draft changes %d of %d verdicts.\n", len(b.Changes), b.Commits)
	return text.String()
}

// byRepo is a table of the repositories under a central policy, or nothing.
func (b *backtest) byRepo() string {
	if len(b.Repos) == 0 {
		return ""
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "REPOSITORY\tREFUSED\tREVIEW\tALLOWED")
	for _, name := range slices.Sorted(maps.Keys(b.Repos)) {
		t := b.Repos[name]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\n", render.Visible(name), t.Refused, t.ReviewRequired, t.Allowed)
	}
	_ = table.Flush() // a Builder cannot fail
	if len(b.Missing) > 0 {
		fmt.Fprintf(&text, "Not found, and so not replayed: %s.\n", render.Visible(strings.Join(b.Missing, ", ")))
	}
	return text.String() + "\n"
}

func (g *group) String() string {
	edge := cmp.Or(g.NodeID, g.Folder, ".")
	if g.Target != "" {
		edge += " -> " + g.Target
	}
	lines := []string{
		fmt.Sprintf("%s %s %s: %s, %s", g.Severity, g.RuleID, edge, render.Plural(len(g.Commits), "commit"), render.Plural(g.Findings, "finding")),
		fmt.Sprintf("  %s %s:%d %s", replayed{Repo: g.Repo, Commit: g.Commits[0]}.label(), g.Example.Path, g.Example.Line, g.Example.Summary),
	}
	for line := range strings.SplitSeq(g.Edit, "\n") {
		lines = append(lines, strings.TrimRight("  "+line, " "))
	}
	for i, line := range lines {
		lines[i] = render.Visible(line)
	}
	return strings.Join(lines, "\n") + "\n"
}
