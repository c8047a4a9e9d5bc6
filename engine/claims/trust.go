package claims

import (
	"strings"
	"time"
)

// An Attestation is one piece of evidence for or against an agent.
type Attestation struct {
	Obligation Obligation `json:"obligation"`
	At         time.Time  `json:"at"`
	// Outcome is Sound or Flagged.
	Outcome    Outcome `json:"outcome"`
	Confidence Points  `json:"confidence"`
	// Incident is the id of the incident that it comes from, if any.
	Incident string `json:"incident,omitempty"`
	// Measured holds any qualities of the work that were measured.
	Measured map[Dimension]Points `json:"measured,omitempty"`
}

// Trust is what an agent's history amounts to at one time.
type Trust struct {
	// Score is α / (α + β), from α = β = 1: sound claims add to α, flagged ones to β.
	Score        Points `json:"score"`
	Observations int    `json:"observations"`
	// Quality holds the weighted mean of each dimension that has been measured.
	Quality map[Dimension]Points `json:"quality,omitempty"`
}

// Evidence halves in weight over these many days. The bad is remembered longer.
const (
	halfLife        = 90
	flaggedHalfLife = 180
)

// leastToWork is the overall score under which an agent gets no work.
const leastToWork Points = 3000

// Assess returns an agent's trust at a time, for one capability or, given "",
// over all. History is in the ledger's order, and may hold other agents and
// later events.
//
// An obligation or an incident counts once, however often it is repeated. The
// worst of its outcomes stands, so a second try cannot wash out a flag.
func Assess(history []Attestation, agent, capability string, at time.Time) Trust {
	const precision = 100 // weights are in hundredths of a point
	alpha, beta := int64(Whole)*precision, int64(Whole)*precision
	var trust Trust
	sums, weights := map[Dimension]int64{}, map[Dimension]int64{}
	for _, a := range relevant(history, agent, capability, at) {
		weight, days := int64(a.Confidence)*precision, int(at.Sub(a.At)/(24*time.Hour))
		if a.Outcome == Sound {
			alpha += decay(weight, days, halfLife)
		} else {
			beta += decay(weight, days, flaggedHalfLife)
		}
		for dimension, value := range a.Measured {
			sums[dimension] += decay(weight, days, halfLife) * int64(value)
			weights[dimension] += decay(weight, days, halfLife)
		}
		trust.Observations++
	}
	trust.Score, trust.Quality = ratio(alpha*int64(Whole), alpha+beta), means(sums, weights)
	return trust
}

// MayWork reports whether an agent may be given work. One with no history may.
func MayWork(history []Attestation, agent string, at time.Time) bool {
	return Assess(history, agent, "", at).Score >= leastToWork
}

// relevant keeps one attestation for each obligation and each incident.
func relevant(history []Attestation, agent, capability string, at time.Time) []Attestation {
	type cause struct {
		obligation Obligation
		incident   string
	}
	var kept []Attestation
	places := map[cause]int{}
	for _, a := range history {
		o := a.Obligation
		if o.Agent != agent || capability != "" && o.Capability != capability || a.At.After(at) {
			continue
		}
		c := cause{obligation: o}
		if a.Incident != "" {
			c = cause{Obligation{Capability: o.Capability}, strings.ToLower(a.Incident)}
		}
		if place, counted := places[c]; !counted {
			kept, places[c] = append(kept, a), len(kept)
		} else if a.cost() > kept[place].cost() {
			kept[place] = a
		}
	}
	return kept
}

func (a Attestation) cost() Points {
	if a.Outcome == Flagged {
		return a.Confidence
	}
	return 0
}

func means(sums, weights map[Dimension]int64) map[Dimension]Points {
	var quality map[Dimension]Points
	for dimension, weight := range weights {
		if weight == 0 {
			continue // so old that it has faded away
		}
		if quality == nil {
			quality = map[Dimension]Points{}
		}
		quality[dimension] = ratio(sums[dimension], weight)
	}
	return quality
}

// decay returns weight × 2^(−days / life) in fixed point, which unlike floating
// point gives the same bits on every machine.
func decay(weight int64, days, life int) int64 {
	const (
		bits = 31
		// root is 2^(−1/180), the decay of one day at the longer half-life.
		root = 2139229982
	)
	factor, power := int64(1)<<bits, int64(root)
	for steps := days % life * (flaggedHalfLife / life); steps > 0; steps >>= 1 {
		if steps&1 == 1 {
			factor = factor * power >> bits
		}
		power = power * power >> bits
	}
	return weight * factor >> bits >> (days / life)
}
