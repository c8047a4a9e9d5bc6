package claims

import (
	"testing"
	"time"
)

func TestRecovery(t *testing.T) {
	now := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	if needed := NeededToQualify(nil, "a", SecurityReview, now); needed != defaultPolicy(SecurityReview).MinObservations {
		t.Errorf("a new agent needs %d claims", needed)
	}
	var flags []Attestation
	for pull := range 4 {
		flags = append(flags, Attestation{Obligation: Obligation{Agent: "a", Capability: SecurityReview, Pull: pull}, At: now, Outcome: Flagged, Confidence: Whole})
	}
	if needed := NeededToQualify(flags, "a", SecurityReview, now); needed <= 14 || needed > MaxRecovery {
		t.Errorf("a score of 1/6 cannot pass 0.75 on 14 claims, and this says %d", needed)
	}
	// The flags must fade from 4 to 4/3, which takes log2(3) half-lives.
	if days := BarredUntil(flags, "a", now).Sub(now).Hours() / 24; days != 286 {
		t.Errorf("it is barred for %v days", days)
	}
	if until := BarredUntil(nil, "a", now); !until.IsZero() {
		t.Errorf("a new agent is barred until %v", until)
	}
}

func TestAnIncidentCountsOnceInAnyCase(t *testing.T) {
	flag := Attestation{Obligation: Obligation{Agent: "a"}, Outcome: Flagged, Confidence: Whole, Incident: "INC-1"}
	again := flag
	again.Incident = "inc-1"
	if trust := Assess([]Attestation{flag, again}, "a", "", time.Time{}); trust.Observations != 1 {
		t.Errorf("it counts %d times", trust.Observations)
	}
}
