package console

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/engine/fact"
)

var decisions = []fact.Decision{fact.Allowed, fact.ReviewRequired, fact.Refused}

// A listPage is one page of a list that is filtered in memory.
type listPage[T any] struct {
	Rows    []T
	Tabs    []link
	Filters []filter
	Pager   pager
}

// changes lists pull requests and pushes, each once.
func (c *console) changes(r *request) error {
	view, err := r.rollup()
	if err != nil {
		return err
	}
	states, orders := []string{"all", string(rollup.Open), string(rollup.Merged), string(rollup.Bypassed), string(rollup.Closed)}, []string{"newest", "oldest", "most_findings"}
	state, order, words := r.oneOf("state", states...), r.oneOf("sort", orders...), r.searched()
	repo, author, decision := r.text("repo"), r.text("author"), r.text("decision")

	var found []*rollup.Change
	repos, authors, counts := newCensus(), newCensus(), map[string]int{}
	for change := range view.Changes() {
		repos.count(change.Repo)
		authors.count(change.Author)
		isWanted := isRepo(repo, change.Repo) && is(author, change.Author) && is(decision, string(change.Decision))
		if !isWanted || !words.finds(change.Pull, change.Title, change.Author, change.Repo) {
			continue
		}
		if counts[string(change.State)]++; state == "all" || state == string(change.State) {
			found = append(found, change)
		}
	}
	switch order {
	case "oldest":
		slices.Reverse(found)
	case "most_findings":
		found = mostFindingsFirst(found)
	}
	page := listPage[*rollup.Change]{Tabs: r.stateTabs(state, counts, states...), Filters: []filter{
		r.offeringFrom("repo", "Repository", repos), r.offeringFrom("author", "Author", authors), choices("decision", "Latest verdict", decisions...), sorting(orders...),
	}}
	page.Rows, page.Pager = paginate(r, found)
	return r.show("changes", "Changes", page)
}

// mostFindingsFirst sorts only the few that have any.
func mostFindingsFirst(changes []*rollup.Change) []*rollup.Change {
	var tripped, clean []*rollup.Change
	for _, change := range changes {
		if len(change.Findings) > 0 {
			tripped = append(tripped, change)
		} else {
			clean = append(clean, change)
		}
	}
	slices.SortStableFunc(tripped, func(a, b *rollup.Change) int { return cmp.Compare(len(b.Findings), len(a.Findings)) })
	return append(tripped, clean...)
}
