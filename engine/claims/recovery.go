package claims

import (
	"slices"
	"sort"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// MaxRecovery is the most claims that [NeededToQualify] counts.
const MaxRecovery = 200

// NeededToQualify says how many sound claims in a row, made at once, would qualify
// an agent in a capability. It is over [MaxRecovery] if those would not do.
func NeededToQualify(history []Attestation, agent, capability string, at time.Time) (needed int) {
	policy := defaultPolicy(capability)
	history = slices.Clone(relevant(history, agent, capability, at))
	for ; needed <= MaxRecovery; needed++ {
		trust := Assess(history, agent, capability, at)
		if policy.Phase(trust) == fact.Qualified {
			break
		}
		// No real obligation has a negative number, so each of these counts.
		next := Obligation{Agent: agent, Capability: capability, Pull: -1 - needed}
		history = append(history, Attestation{Obligation: next, At: at, Outcome: Sound, Confidence: policy.confidence(trust), Measured: policy.amends(trust)})
	}
	return needed
}

// BarredUntil is the day from which an agent that may not work may do so again, if
// nothing more is recorded, since its flags fade. It is zero for one that may work.
func BarredUntil(history []Attestation, agent string, at time.Time) time.Time {
	if MayWork(history, agent, at) {
		return time.Time{}
	}
	// The score may dip first, as the good fades faster than the bad, but it crosses the bar once.
	const tenYears = 3653
	days := sort.Search(tenYears, func(days int) bool { return MayWork(history, agent, at.AddDate(0, 0, days)) })
	return at.AddDate(0, 0, days)
}
