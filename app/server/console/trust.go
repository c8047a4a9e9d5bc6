package console

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

const (
	// latestClaims is how many claims or incidents a table shows.
	latestClaims = 25
	// chartPoints bounds the moments that a score's chart shows, however long the history.
	chartPoints = 40
)

func (r *request) latest(labels ...chain.Label) store.Query {
	q := r.query()
	q.Limit, q.Labels = latestClaims, labels
	return q
}

func (c *console) agents(r *request) (err error) {
	var page struct {
		Ratings      []claimcheck.Rating
		Incidents    []store.Entry[claimcheck.Incident]
		Capabilities []string
		// MayReport says that the viewer is an admin, and that an incident could count against someone.
		MayReport bool
	}
	if page.Ratings, err = c.Agents.Ratings(r.Context(), r.Tenant, r.Sees, c.Now()); err != nil {
		return err
	}
	for _, rating := range page.Ratings {
		page.Capabilities = append(page.Capabilities, rating.Capability)
	}
	slices.Sort(page.Capabilities)
	page.Capabilities = slices.Compact(page.Capabilities)
	if page.Incidents, err = store.ListOf[claimcheck.Incident](r.Context(), c.Ledger, r.latest()); err != nil {
		return err
	}
	if page.MayReport, err = r.mayReportIncident(); err != nil {
		return err
	}
	return r.show("agents", "Agents' trust", page)
}

func (c *console) agent(r *request) error {
	id := r.PathValue("agent")
	all, err := c.Agents.Ratings(r.Context(), r.Tenant, r.Sees, c.Now())
	if err != nil {
		return err
	}
	var page struct {
		Agent, Name     string
		BarredUntil     time.Time
		Ratings         []rating
		Flagged, Claims []store.Entry[claimcheck.Claim]
		Incidents       []store.Entry[claimcheck.Incident]
	}
	for _, rated := range all {
		if rated.Agent == id {
			page.Ratings = append(page.Ratings, rating{rated})
		}
	}
	if page.Ratings == nil {
		return errNotFound
	}
	page.Agent, page.Name, page.BarredUntil = id, page.Ratings[0].Name, page.Ratings[0].BarredUntil()
	made, flagged := r.latest(), r.latest(chain.Label{Name: claimcheck.LabelOutcome, Value: string(claims.Flagged)})
	made.Actor, flagged.Actor = id, id
	var errs [3]error
	page.Claims, errs[0] = store.ListOf[claimcheck.Claim](r.Context(), c.Ledger, made)
	page.Flagged, errs[1] = store.ListOf[claimcheck.Claim](r.Context(), c.Ledger, flagged)
	page.Incidents, errs[2] = store.ListOf[claimcheck.Incident](r.Context(), c.Ledger, r.latest(chain.Label{Name: claimcheck.LabelAgent, Value: id}))
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	return r.show("agent", page.Name, page)
}

// A rating explains itself on an agent's page.
type rating struct{ claimcheck.Rating }

// Why says what puts the agent in its phase.
func (r rating) Why() string {
	p, score := r.Policy, r.Trust.Score.Decimal()
	switch r.Phase {
	case fact.Bootstrap:
		return fmt.Sprintf("It is new to this work: trust is judged from %d observations on.", p.MinObservations)
	case fact.Borderline:
		return fmt.Sprintf("Its score of %s is within %s of the threshold, %s.", score, p.Margin.Decimal(), p.Threshold.Decimal())
	case fact.BelowThreshold:
		return fmt.Sprintf("Flagged claims and incidents have brought its score to %s, under the threshold of %s.", score, p.Threshold.Decimal())
	case fact.QualityFailed:
		return fmt.Sprintf("Incidents have brought its %s to %s, under the floor of %s.", p.Dimension, r.Trust.Quality[p.Dimension].Decimal(), p.Floor.Decimal())
	}
	return fmt.Sprintf("Its score of %s is clear of the threshold, %s.", score, p.Threshold.Decimal())
}

// Recovery says what it takes to qualify. It is empty for an agent that does.
func (r rating) Recovery() string {
	needed := r.NeededToQualify()
	if needed == 0 {
		return ""
	}
	run := plural(needed, "sound claim")
	if needed > claims.MaxRecovery {
		run = "over " + plural(claims.MaxRecovery, "sound claim")
	}
	return fmt.Sprintf("From today it would take %s in a row. A claim is sound when it passes every check on the work behind it. A flag also loses half its weight every 180 days.", run)
}

// Chart is the score until now. Its points are evenly spaced observations, not evenly spaced times.
func (r rating) Chart() chart {
	labels, scores := []string{"Start"}, []float64{(claims.Whole / 2).Fraction()}
	for _, s := range r.Scores(chartPoints) {
		labels, scores = append(labels, s.At.Format("2 Jan")), append(scores, s.Score.Fraction())
	}
	labels, scores = append(labels, "Now"), append(scores, r.Trust.Score.Fraction())
	return chart{Title: "The score for " + r.Capability + " over time", Max: 1, Labels: labels, Series: []series{
		{"threshold", plain, slices.Repeat([]float64{r.Policy.Threshold.Fraction()}, len(labels))}, {"score", info, scores},
	}}
}

func (c *console) claim(r *request) (err error) {
	var page struct {
		store.Entry[claimcheck.Claim]
		Change *rollup.Change
	}
	if page.Event, err = r.event(); err != nil {
		return err
	} else if !page.Is(claimcheck.Claim{}) {
		return errNotFound
	}
	if page.Body, err = chain.Decode[claimcheck.Claim](page.Event); err != nil {
		return err
	}
	if page.Change, err = c.Rollups.ReadChange(r.Context(), page.Event); err != nil {
		return err
	}
	return r.show("claim", "Claim "+r.PathValue("seq"), page)
}

// claimsOn lists the latest claims on a pull request's commit.
func (r *request) claimsOn(subject chain.Subject) ([]store.Entry[claimcheck.Claim], error) {
	if subject.PR == 0 {
		return nil, nil
	}
	q := r.latest()
	q.Repos, q.PR, q.Commit = []int64{subject.RepoID}, subject.PR, subject.Commit
	return store.ListOf[claimcheck.Claim](r.Context(), r.console.Ledger, q)
}
