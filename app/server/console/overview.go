package console

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/app/server/branchscan"
	"github.com/plumbgate/plumbgate/app/server/integrity"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// topRows is how many rows each of the overview's tables has.
const topRows = 6

type overview struct {
	Days    int
	Periods []link
	// From is the period's first day.
	From time.Time

	Health   integrity.Health
	Verdicts chart
	// Findings has those that were raised in the period, by how they stand now.
	Findings chart
	// Raised counts those, and RaisedBefore those of as many days before.
	Raised, RaisedBefore int
	// Open counts every open finding, however old.
	Open, Resolved, Escaped, Bypasses int
	Rules, Nodes                      []ranked
	Recent                            []*rollup.Change
	Waivers                           []rollup.Waiver

	Totals branchscan.Totals
	// Repos are those that most need attention, of RepoCount.
	Repos     []repoRow
	RepoCount int
}

type ranked struct {
	Value string
	Count int
}

type repoRow struct {
	branchscan.Repository
	Open int
}

func (c *console) overview(r *request) error {
	chosen := r.oneOf("days", "30", "7", "90")
	var o overview
	o.Days, _ = strconv.Atoi(chosen)
	o.From = c.today().AddDate(0, 0, 1-o.Days)
	for _, days := range []string{"7", "30", "90"} {
		o.Periods = append(o.Periods, link{Label: days + " days", URL: r.With("days", days), Current: days == chosen})
	}

	var repos []branchscan.Repository
	var openByRepo map[int64]int
	var group errgroup.Group
	group.Go(func() (err error) { o.Health, err = c.Integrity.Health(r.Context(), r.Tenant); return err })
	group.Go(func() (err error) { repos, err = c.Surveys.Repositories(r.Context(), r.Tenant, r.Repos()); return err })
	group.Go(func() error { return c.chartVerdicts(r, &o) })
	group.Go(func() error {
		view, err := r.rollup()
		if err == nil {
			openByRepo = o.countFindings(view)
			o.countChanges(view)
			o.Waivers = view.Waivers(rollup.Period{From: c.Now()})
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	o.rankRepos(repos, openByRepo)
	return r.show("overview", "Overview", o)
}

func (c *console) today() time.Time { return c.Now().UTC().Truncate(24 * time.Hour) }

// daily is an empty chart with a point for each day of the period.
func (o *overview) daily(title string) chart {
	days := chart{Title: title}
	for day := range o.Days {
		days.Labels = append(days.Labels, o.From.AddDate(0, 0, day).Format("2 Jan"))
	}
	return days
}

// dayOf is the place of a moment of the period in such a chart.
func (o *overview) dayOf(moment time.Time) int {
	return min(int(moment.Sub(o.From).Hours()/24), o.Days-1)
}

func (c *console) chartVerdicts(r *request, o *overview) error {
	counts, err := c.Ledger.Counts(r.Context(), store.CountQuery{
		Tenant: r.Tenant, Repos: r.Repos(), Type: chain.Verdict{}.Type().Name, Label: chain.LabelDecision, From: o.From, Daily: true,
	})
	o.Verdicts = o.daily("Verdicts on each day, by decision")
	for _, decision := range decisions {
		values := o.Verdicts.add(words(decision), toneOf(decision))
		for _, count := range counts {
			if count.Value == string(decision) {
				values[o.dayOf(count.Day)] += float64(count.Events)
			}
		}
	}
	return err
}

// countFindings also returns how many are open in each repository.
func (o *overview) countFindings(view *rollup.View) (openByRepo map[int64]int) {
	o.Findings = o.daily("Findings raised on each day, by how they stand now")
	daily := map[string][]float64{resolved: o.Findings.add("resolved", good), open: o.Findings.add("open", warn), escaped: o.Findings.add("reached a branch", bad)}
	before := rollup.Period{From: o.From.AddDate(0, 0, -o.Days), To: o.From}
	groups, rules, nodes, openByRepo := map[string]int{}, map[string]int{}, map[string]int{}, map[int64]int{}
	for change, f := range view.Findings() {
		group := groupOf(change.OutcomeOf(f))
		if group == open {
			o.Open++
			openByRepo[change.RepoID]++
		}
		switch {
		case before.Has(f.Raised):
			o.RaisedBefore++
		case !f.Raised.Before(o.From):
			o.Raised++
			groups[group]++
			rules[f.Rule]++
			nodes[f.Node]++
			daily[group][o.dayOf(f.Raised)]++
		}
	}
	o.Resolved, o.Escaped, o.Rules, o.Nodes = groups[resolved], groups[escaped], ranking(rules), ranking(nodes)
	return openByRepo
}

func ranking(occurrences map[string]int) (top []ranked) {
	delete(occurrences, "")
	for _, value := range commonest(occurrences, topRows) {
		top = append(top, ranked{value, occurrences[value]})
	}
	return top
}

func (o *overview) countChanges(view *rollup.View) {
	for change := range view.Changes() {
		if len(o.Recent) < topRows {
			o.Recent = append(o.Recent, change)
		}
		if change.State == rollup.Bypassed && !change.Updated.Before(o.From) {
			o.Bypasses++
		}
	}
}

func (o *overview) rankRepos(repos []branchscan.Repository, openByRepo map[int64]int) {
	o.Totals, o.RepoCount = branchscan.Total(repos), len(repos)
	for _, repo := range repos {
		o.Repos = append(o.Repos, repoRow{repo, openByRepo[repo.ID]})
	}
	slices.SortStableFunc(o.Repos, func(a, b repoRow) int {
		return cmp.Or(cmp.Compare(b.Open+len(b.Verdict.Findings), a.Open+len(a.Verdict.Findings)), cmp.Compare(a.Protection(), b.Protection()))
	})
	o.Repos = o.Repos[:min(len(o.Repos), topRows)]
}

// Trend compares the findings raised with those of the period before.
func (o overview) Trend() string {
	before := " the " + strconv.Itoa(o.Days) + " days before"
	switch more := o.Raised - o.RaisedBefore; {
	case o.RaisedBefore == 0: // the server may not have been there
		return "and none on record in" + before
	case more > 0:
		return number(more) + " more than in" + before
	case more < 0:
		return number(-more) + " fewer than in" + before
	}
	return "as many as in" + before
}

// FirstWaivers are those that expire soonest.
func (o overview) FirstWaivers() []rollup.Waiver { return o.Waivers[:min(len(o.Waivers), 2*topRows)] }
