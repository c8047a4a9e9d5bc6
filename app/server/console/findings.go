package console

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/rollup"
)

// The groups into which the outcomes of findings fall.
const (
	open     = "open"
	resolved = "resolved"
	escaped  = "reached_a_branch"
)

func groupOf(outcome rollup.Outcome) string {
	switch {
	case outcome == rollup.Unresolved:
		return open
	case outcome.Escaped():
		return escaped
	}
	return resolved
}

type findingRow struct {
	*rollup.Finding
	Change *rollup.Change
}

// Outcome is the finding's, as its change now stands.
func (f findingRow) Outcome() rollup.Outcome { return f.Change.OutcomeOf(f.Finding) }

// findings lists each once, however many verdicts repeated it. Every filter is on the same finding.
func (c *console) findings(r *request) error {
	view, err := r.rollup()
	if err != nil {
		return err
	}
	states, orders := []string{open, resolved, escaped, "all"}, []string{"newest", "oldest", "most_severe"}
	state, order, words := r.oneOf("state", states...), r.oneOf("sort", orders...), r.searched()
	repo, rule, node, outcome, period := r.text("repo"), r.text("rule"), r.text("node"), r.text("outcome"), r.period()

	var found []findingRow
	repos, rules, nodes, counts := newCensus(), newCensus(), newCensus(), map[string]int{}
	for change, f := range view.Findings() {
		repos.count(change.Repo)
		rules.count(f.Rule)
		nodes.count(f.Node)
		row := findingRow{f, change}
		isThere := isRepo(repo, change.Repo) && is(node, f.Node) && period.Has(f.Raised)
		isOfKind := (rule == "" || f.Trips(rule)) && is(outcome, string(row.Outcome()))
		if !isThere || !isOfKind || !words.finds(change.Pull, f.Summary, f.Path, change.Title, change.Author) {
			continue
		}
		group := groupOf(row.Outcome())
		if counts[group]++; state == "all" || state == group {
			found = append(found, row)
		}
	}
	switch order {
	case "oldest":
		slices.Reverse(found)
	case "most_severe":
		slices.SortStableFunc(found, func(a, b findingRow) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	}
	page := listPage[findingRow]{Tabs: r.stateTabs(state, counts, states...), Filters: []filter{
		r.offeringFrom("repo", "Repository", repos), r.offeringFrom("rule", "Rule or control", rules), r.offeringFrom("node", "Node", nodes),
		choices("outcome", "Outcome", rollup.Outcomes()...), sorting(orders...),
	}}
	page.Rows, page.Pager = paginate(r, found)
	return r.show("findings", "Findings", page)
}
