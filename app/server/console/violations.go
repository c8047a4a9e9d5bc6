package console

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/branchscan"
)

type violationsPage struct {
	listPage[violationRow]
	Totals branchscan.Totals
	// Found counts those that pass the filters.
	Found int
}

type violationRow struct {
	branchscan.Violation
	Place place
}

// violations lists what is already on the default branches.
func (c *console) violations(r *request) error {
	repos, err := r.surveyed()
	if err != nil {
		return err
	}
	var records []branchscan.Record
	for _, repo := range repos {
		records = append(records, repo.Record)
	}
	orders := []string{"oldest", "newest", "most_severe"}
	repo, rule, node, words := r.text("repo"), r.text("rule"), r.text("node"), r.searched()

	var found []branchscan.Violation
	names, rules, nodes := map[string]int{}, map[string]int{}, map[string]int{}
	for _, v := range branchscan.Violations(records, c.Now()) {
		names[v.In.Subject.Repo]++
		rules[v.RuleID]++
		nodes[v.NodeID]++
		isWanted := isRepo(repo, v.In.Subject.Repo) && is(rule, v.RuleID) && is(node, v.NodeID)
		if isWanted && words.finds(0, v.Summary, v.Path) {
			found = append(found, v)
		}
	}
	switch r.oneOf("sort", orders...) {
	case "newest":
		slices.Reverse(found)
	case "most_severe":
		slices.SortStableFunc(found, func(a, b branchscan.Violation) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	}
	page := violationsPage{Totals: branchscan.Total(repos), Found: len(found)}
	page.Filters = []filter{r.offering("repo", "Repository", names), r.offering("rule", "Rule", rules), r.offering("node", "Node", nodes), sorting(orders...)}
	found, page.Pager = paginate(r, found)
	for _, v := range found {
		page.Rows = append(page.Rows, violationRow{v, r.placeOfViolation(v)})
	}
	return r.show("standing", "Violations on default branches", page)
}

func (r *request) placeOfViolation(v branchscan.Violation) place {
	in := v.In.Subject
	if v.Repo != "" {
		return codeAt(r.Site(), "", "", v.Repo+":"+v.Path, v.Line)
	}
	return codeAt(r.Site(), in.Repo, in.Commit, v.Path, v.Line)
}
