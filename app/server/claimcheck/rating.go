package claimcheck

import (
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/console"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A rating is where one agent stands in one capability, for a page.
type rating struct {
	Agent, Name, Capability string
	Trust                   claims.Trust
	Policy                  claims.Policy
	Phase                   fact.Phase
	// Claims and Flagged count only those in repositories that the viewer sees.
	Claims, Flagged int

	history []claims.Attestation
	at      time.Time
}

// ratings has one for each capability in which the viewer can see a claim.
func (c career) ratings(agent string, sees func(repo int64) bool, at time.Time) (all []rating) {
	for _, m := range c.claims {
		if !sees(m.repo) {
			continue
		}
		i := slices.IndexFunc(all, func(r rating) bool { return r.Capability == m.capability })
		if i < 0 {
			i, all = len(all), append(all, c.rate(agent, m.capability, at))
		}
		if all[i].Claims++; m.outcome == claims.Flagged {
			all[i].Flagged++
		}
	}
	return all
}

// rate needs no repository's settings, which bear on what is checked and not on the phase.
func (c career) rate(agent, capability string, at time.Time) rating {
	r := rating{Agent: agent, Name: c.name, Capability: capability, Policy: claims.PolicyFor(capability, fact.Claims{}), at: at}
	r.history = slices.DeleteFunc(slices.Clone(c.history), func(a claims.Attestation) bool { return a.Obligation.Capability != capability })
	r.Trust = claims.Assess(r.history, agent, capability, at)
	r.Phase = r.Policy.Phase(r.Trust)
	return r
}

// chartPoints bounds the moments that a chart shows, however long the history.
const chartPoints = 40

// Chart is the score from before the first observation until now. Its points
// are evenly spaced observations, not evenly spaced times.
func (r rating) Chart() console.Chart {
	score := console.Series{Name: "Score", Tone: console.Info}
	threshold := console.Series{Name: "Threshold", Tone: console.Plain}
	chart := console.Chart{Title: "The score for " + r.Capability + " over time", Max: 1}
	add := func(label string, history []claims.Attestation, at time.Time) {
		chart.Labels = append(chart.Labels, label)
		score.Values = append(score.Values, claims.Assess(history, r.Agent, r.Capability, at).Score.Fraction())
		threshold.Values = append(threshold.Values, r.Policy.Threshold.Fraction())
	}
	add("Start", nil, r.at)
	points := min(len(r.history), chartPoints)
	for point := 1; point <= points; point++ {
		until := r.history[:point*len(r.history)/points]
		at, layout := until[len(until)-1].At, "2 Jan 2006"
		if r.at.Sub(r.history[0].At) < 24*time.Hour {
			layout = "15:04"
		}
		add(at.Format(layout), until, at)
	}
	add("Now", r.history, r.at)
	chart.Series = []console.Series{threshold, score}
	return chart
}
