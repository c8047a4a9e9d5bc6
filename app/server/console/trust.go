package console

import (
	"cmp"
	"errors"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// listed is how many of the latest claims or incidents a table shows.
const listed = 25

func (c *Console) agentsPage(r *Request) error {
	var page struct {
		Ratings      []claimcheck.Rating
		Incidents    []store.Entry[claimcheck.Incident]
		Capabilities []string
	}
	var err error
	if page.Ratings, err = c.Agents.Ratings(r.Context(), r.Tenant, r.Sees, c.Now()); err != nil {
		return err
	}
	for _, rating := range page.Ratings {
		page.Capabilities = append(page.Capabilities, rating.Capability)
	}
	slices.Sort(page.Capabilities)
	page.Capabilities = slices.Compact(page.Capabilities)
	if page.Incidents, err = store.ListOf[claimcheck.Incident](r.Context(), c.Ledger, latest(r)); err != nil {
		return err
	}
	return r.Show(views, "agents", "Agents' trust", page)
}

func latest(r *Request, labels ...chain.Label) store.Query {
	q := r.Query()
	q.Limit, q.Labels = listed, labels
	return q
}

func (c *Console) agentPage(r *Request) error {
	id := r.PathValue("agent")
	ratings, err := c.Agents.Ratings(r.Context(), r.Tenant, r.Sees, c.Now())
	if ratings = slices.DeleteFunc(ratings, func(r claimcheck.Rating) bool { return r.Agent != id }); len(ratings) == 0 {
		return cmp.Or(err, ErrNotFound)
	}
	page := struct {
		Agent, Name     string
		Barred          bool
		Ratings         []claimcheck.Rating
		Flagged, Claims []store.Entry[claimcheck.Claim]
		Incidents       []store.Entry[claimcheck.Incident]
	}{Agent: id, Name: ratings[0].Name, Barred: !ratings[0].BarredUntil().IsZero(), Ratings: ratings}
	all, flagged := latest(r), latest(r, chain.Label{Name: claimcheck.LabelOutcome, Value: string(claims.Flagged)})
	all.Actor, flagged.Actor = id, id
	var errs [3]error
	page.Claims, errs[0] = store.ListOf[claimcheck.Claim](r.Context(), c.Ledger, all)
	page.Flagged, errs[1] = store.ListOf[claimcheck.Claim](r.Context(), c.Ledger, flagged)
	page.Incidents, errs[2] = store.ListOf[claimcheck.Incident](r.Context(), c.Ledger, latest(r, chain.Label{Name: claimcheck.LabelAgent, Value: id}))
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	return r.Show(views, "agent", page.Name, page)
}

func claimPage(r *Request) error {
	event, err := r.Event()
	if err != nil {
		return err
	} else if !event.Is(claimcheck.Claim{}) {
		return ErrNotFound
	}
	body, err := chain.Decode[claimcheck.Claim](event)
	if err != nil {
		return err
	}
	return r.Show(views, "claim", "Claim "+r.PathValue("seq"), store.Entry[claimcheck.Claim]{Event: event, Body: body})
}

func (c *Console) verdictSection(r *Request, event *chain.Event, _ chain.Verdict) (template.HTML, error) {
	q := latest(r)
	q.Repos, q.PR, q.Commit = []int64{event.Subject.RepoID}, event.Subject.PR, event.Subject.Commit
	if q.PR == 0 {
		return "", nil
	}
	made, err := store.ListOf[claimcheck.Claim](r.Context(), c.Ledger, q)
	if len(made) == 0 {
		return "", err
	}
	return r.Fragment(views, "verdict-claims", made)
}

func (c *Console) takeIncident(r *Request) error {
	pull, err := strconv.ParseInt(strings.TrimPrefix(r.Field("pull"), "#"), 10, 32)
	if err != nil {
		return Invalid("Give the pull request's number.")
	}
	receipt, err := claimcheck.IncidentReport{
		Tenant: r.Tenant, Repo: r.Field("repo"), Pull: int32(pull), Reference: r.Field("reference"),
		Capability: r.Field("capability"), Severity: claims.Severity(r.Field("severity")),
		Summary: c.Scrubber.Text(r.Field("summary")), By: r.Viewer.Account.Login, At: c.Now(),
	}.Record(r.Context(), c.Keys)
	if refusal, refused := errors.AsType[keys.Refusal](err); refused {
		return Invalid("The incident was not recorded: %s.", refusal)
	} else if err != nil {
		return err
	}
	return r.Redirect(r.Path("trust") + "#incident-" + strconv.FormatInt(receipt.Seq, 10))
}

// chartPoints bounds the moments that a chart shows, however long the history.
const chartPoints = 40

// scoreChart is an agent's score until now. Its points are evenly spaced observations, not evenly spaced times.
func scoreChart(r claimcheck.Rating) Chart {
	score, threshold := Series{Name: "Score", Tone: Info}, Series{Name: "Threshold", Tone: Plain}
	chart := Chart{Title: "The score for " + r.Capability + " over time", Max: 1}
	add := func(label string, value claims.Points) {
		chart.Labels = append(chart.Labels, label)
		score.Values, threshold.Values = append(score.Values, value.Fraction()), append(threshold.Values, r.Policy.Threshold.Fraction())
	}
	add("Start", claims.Whole/2)
	for _, s := range r.Scores(chartPoints) {
		add(s.At.Format("2 Jan"), s.Score)
	}
	add("Now", r.Trust.Score)
	chart.Series = []Series{threshold, score}
	return chart
}
