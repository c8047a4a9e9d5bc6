package console

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// leaders is how many rules, nodes and recent verdicts the overview shows.
const leaders = 6

var (
	overviewPeriods = []string{"7", "30", "90"}
	decisions       = []fact.Decision{fact.Allowed, fact.ReviewRequired, fact.Refused}
)

type overview struct {
	Days    string
	Periods []string
	// From is the first day, as a link to a list takes it.
	From string

	Total, Bypasses int64
	Decisions       []store.Count
	Chart           Chart
	Rules, Nodes    []store.Count
	Recent          []row
	Waivers         liveWaivers
}

func (c *Console) overview(r *Request) error {
	o := overview{Days: cmp.Or(r.Field("days"), "30"), Periods: overviewPeriods}
	if !slices.Contains(o.Periods, o.Days) {
		return Invalid("The overview covers 7, 30 or 90 days.")
	}
	days, _ := strconv.Atoi(o.Days)
	q := store.CountQuery{Tenant: r.Tenant, Repos: r.Repos(), Type: chain.Verdict{}.Type().Name, From: c.today().AddDate(0, 0, 1-days)}
	o.From = q.From.Format(time.DateOnly)

	var group errgroup.Group
	group.SetLimit(together)
	group.Go(func() error { return c.chart(r, q, days, &o) })
	group.Go(func() (err error) { o.Rules, err = c.most(r, q, chain.LabelRule); return err })
	group.Go(func() (err error) { o.Nodes, err = c.most(r, q, chain.LabelNode); return err })
	group.Go(func() (err error) { o.Bypasses, err = c.bypasses(r, q); return err })
	group.Go(func() (err error) { o.Recent, err = c.recent(r); return err })
	group.Go(func() (err error) { o.Waivers, err = c.liveWaivers(r); return err })
	if err := group.Wait(); err != nil {
		return err
	}
	return r.Show(views, "overview", "Overview", o)
}

func (c *Console) today() time.Time { return c.Now().UTC().Truncate(24 * time.Hour) }

func (c *Console) chart(r *Request, q store.CountQuery, days int, o *overview) error {
	q.Label, q.Daily = chain.LabelDecision, true
	counts, err := c.Ledger.Counts(r.Context(), q)
	if err != nil {
		return err
	}
	o.Chart.Title = "Verdicts on each day, by decision"
	for day := range days {
		o.Chart.Labels = append(o.Chart.Labels, q.From.AddDate(0, 0, day).Format("2 Jan"))
	}
	for _, decision := range decisions {
		series := Series{words(decision), tone(decision), make([]float64, days)}
		sum := store.Count{Value: string(decision)}
		for _, count := range counts {
			if day := int(count.Day.Sub(q.From).Hours() / 24); count.Value == sum.Value && day < days {
				series.Values[day] = float64(count.Events)
				sum.Events += count.Events
			}
		}
		o.Chart.Series, o.Decisions = append(o.Chart.Series, series), append(o.Decisions, sum)
		o.Total += sum.Events
	}
	return nil
}

// most gives the commonest values of a label.
func (c *Console) most(r *Request, q store.CountQuery, label string) ([]store.Count, error) {
	q.Label = label
	counts, err := c.Ledger.Counts(r.Context(), q)
	return counts[:min(len(counts), leaders)], err
}

func (c *Console) bypasses(r *Request, q store.CountQuery) (int64, error) {
	q.Type = chain.Bypass{}.Type().Name
	counts, err := c.Ledger.Counts(r.Context(), q)
	if len(counts) == 0 {
		return 0, err
	}
	return counts[0].Events, err
}

func (c *Console) recent(r *Request) ([]row, error) {
	q := r.Query(chain.Types(chain.Verdict{})...)
	q.Limit = leaders
	events, err := c.Ledger.List(r.Context(), q)
	return rows(events), err
}
