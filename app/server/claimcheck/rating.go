package claimcheck

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Rating is where one agent stands in one capability.
type Rating struct {
	Agent, Name, Capability string
	Trust                   claims.Trust
	Policy                  claims.Policy
	Phase                   fact.Phase
	// Claims and Flagged count only those in repositories that the viewer sees.
	Claims, Flagged int

	// history is the agent's in every capability.
	history []claims.Attestation
	at      time.Time
}

// Ratings has one for each agent and capability in which a viewer can see a claim, by name.
func (r *Records) Ratings(ctx context.Context, tenant string, sees func(repo int64) bool, at time.Time) (all []Rating, err error) {
	agents, err := r.agents(ctx, tenant)
	for agent, c := range agents {
		all = append(all, c.ratings(agent, sees, at)...)
	}
	slices.SortFunc(all, func(a, b Rating) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Capability, b.Capability))
	})
	return all, err
}

func (c agentRecord) ratings(agent string, sees func(repo int64) bool, at time.Time) (all []Rating) {
	for _, m := range c.claims {
		if !sees(m.repo) {
			continue
		}
		i := slices.IndexFunc(all, func(r Rating) bool { return r.Capability == m.capability })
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
func (c agentRecord) rate(agent, capability string, at time.Time) Rating {
	r := Rating{Agent: agent, Name: c.name, Capability: capability, Policy: claims.PolicyFor(capability, fact.Claims{}), history: c.history, at: at}
	r.Trust = claims.Assess(r.history, agent, capability, at)
	r.Phase = r.Policy.Phase(r.Trust)
	return r
}

// NeededToQualify is as [claims.NeededToQualify].
func (r Rating) NeededToQualify() int {
	return claims.NeededToQualify(r.history, r.Agent, r.Capability, r.at)
}

// BarredUntil is as [claims.BarredUntil].
func (r Rating) BarredUntil() time.Time { return claims.BarredUntil(r.history, r.Agent, r.at) }

// A Score is an agent's at one moment.
type Score struct {
	At    time.Time
	Score claims.Points
}

// Scores are those after evenly spaced observations, of which it takes at most so many.
func (r Rating) Scores(most int) (scores []Score) {
	history := slices.DeleteFunc(slices.Clone(r.history), func(a claims.Attestation) bool { return a.Obligation.Capability != r.Capability })
	points := min(len(history), most)
	for point := 1; point <= points; point++ {
		until := history[:point*len(history)/points]
		at := until[len(until)-1].At
		scores = append(scores, Score{at, claims.Assess(until, r.Agent, r.Capability, at).Score})
	}
	return scores
}
