package claims

import (
	"math"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var now = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func past(pull int, outcome Outcome, confidence Points, age time.Duration) Attestation {
	return Attestation{Obligation: Obligation{Agent: "a", Capability: SecurityReview, Pull: pull}, At: now.Add(-age), Outcome: outcome, Confidence: confidence}
}

const day = 24 * time.Hour

func TestAssess(t *testing.T) {
	other := past(1, Flagged, 8000, 0)
	other.Obligation.Capability = StyleReview
	incident := past(1, Flagged, Whole, 0)
	incident.Incident = "INC-1"
	for name, c := range map[string]struct {
		history      []Attestation
		score        Points
		observations int
	}{
		"no history":                      {nil, 5000, 0},
		"one sound claim is 2/3":          {[]Attestation{past(1, Sound, Whole, 0)}, 6667, 1},
		"part of a day does not count":    {[]Attestation{past(1, Sound, Whole, day-time.Second)}, 6667, 1},
		"sound halves in 90 days":         {[]Attestation{past(1, Sound, Whole, 90*day)}, 6000, 1},
		"flagged halves in 180 days":      {[]Attestation{past(1, Flagged, Whole, 180*day)}, 4000, 1},
		"a century leaves nothing":        {[]Attestation{past(1, Sound, Whole, 36500*day)}, 5000, 1},
		"the future is unknown":           {[]Attestation{past(1, Flagged, Whole, -time.Second)}, 5000, 0},
		"another capability is apart":     {[]Attestation{other}, 5000, 0},
		"one obligation earns once":       {[]Attestation{past(1, Sound, Whole, 0), past(1, Sound, Whole, 0)}, 6667, 1},
		"one obligation costs once":       {[]Attestation{past(1, Flagged, Whole, 0), past(1, Flagged, Whole, 0)}, 3333, 1},
		"a flag replaces the credit":      {[]Attestation{past(1, Sound, Whole, 0), past(1, Flagged, Whole, 0)}, 3333, 1},
		"a second try keeps the flag":     {[]Attestation{past(1, Flagged, Whole, 0), past(1, Sound, Whole, 0)}, 3333, 1},
		"the heavier flag stands":         {[]Attestation{past(1, Flagged, 6000, 0), past(1, Flagged, Whole, 0), past(1, Flagged, 3000, 0)}, 3333, 1},
		"an incident costs once":          {[]Attestation{incident, incident}, 3333, 1},
		"an incident outlives the credit": {[]Attestation{past(1, Sound, Whole, 0), incident}, 5000, 2},
	} {
		if got := Assess(c.history, "a", SecurityReview, now); got.Score != c.score || got.Observations != c.observations {
			t.Errorf("%s: got %+v, want %d after %d", name, got, c.score, c.observations)
		}
	}
}

func TestDecayFollowsThePowerOfTwo(t *testing.T) {
	for _, life := range []int{halfLife, flaggedHalfLife} {
		for days := range 2000 {
			want := 1e6 * math.Exp2(-float64(days)/float64(life))
			if got := decay(1e6, days, life); math.Abs(float64(got)-want) > 1.1 {
				t.Fatalf("decay over %d days of %d = %d, want %f", days, life, got, want)
			}
		}
	}
}

func TestQualityIsAWeightedMean(t *testing.T) {
	recent, old := past(1, Sound, Whole, 0), past(2, Sound, Whole, 90*day)
	recent.Measured, old.Measured = map[Dimension]Points{Thoroughness: 9000}, map[Dimension]Points{Thoroughness: 0}
	if got := Assess([]Attestation{old, recent}, "a", SecurityReview, now).Quality[Thoroughness]; got != 6000 {
		t.Errorf("got %d", got)
	}
}

func TestMayWork(t *testing.T) {
	atTheLimit := []Attestation{past(1, Flagged, Whole, 0), past(2, Flagged, 3333, 0)}
	if !MayWork(nil, "a", now) || !MayWork(atTheLimit, "a", now) || MayWork(append(atTheLimit, past(3, Flagged, 100, 0)), "a", now) {
		t.Error("work must stop just under 0.30, and not before")
	}
}

var diligent = Evidence{Approves: true, Citations: []Citation{{Path: "a.go", Line: 1, Exists: true}}, Activity: Activity{Pages: 2}, Token: TokenValid}

// career judges a claim a day, and returns the claims with the history that they make.
func career(capability string, evidence Evidence, days int) (claims []Claim, history []Attestation) {
	for pull := range days {
		at := now.Add(time.Duration(pull-days) * day)
		s := Snapshot{
			At: at, Obligation: Obligation{"key:a", capability, "shop", pull, "head"}, Mode: fact.Protocol, Ending: Done,
			Policy: PolicyFor(capability, fact.Claims{}), Trust: Assess(history, "key:a", capability, at), Evidence: evidence,
		}
		claims = append(claims, Claim{Snapshot: s, Result: Judge(&s)})
		if a, ok := claims[pull].Attestation(); ok {
			history = append(history, a)
		}
	}
	return claims, history
}

func TestDiligenceQualifiesAndARubberStampNeverDoes(t *testing.T) {
	for _, capability := range []string{SecurityReview, ArchitectureReview, StyleReview, MergeExecutor, "other"} {
		if claims, _ := career(capability, diligent, 20); claims[19].Result.Phase != fact.Qualified {
			t.Errorf("%s: the diligent agent is %s", capability, claims[19].Result.Phase)
		}
		claims, _ := career(capability, Evidence{Approves: true}, 100)
		for _, c := range claims {
			if c.Result.Phase == fact.Qualified || c.Snapshot.Trust.Score > 5000 {
				t.Fatalf("%s: the rubber stamp reached %+v", capability, c.Snapshot.Trust)
			}
		}
	}
}

func TestIncident(t *testing.T) {
	claims, history := career(SecurityReview, diligent, 30)
	for severity, want := range map[Severity]Points{Low: 3000, Medium: 5000, High: 7000, Critical: 9000} {
		incident := Incident{ID: "1", Repo: "shop", Pull: 3, Capability: SecurityReview, Severity: severity, At: now}
		flags, err := incident.Attestations(append(claims, claims[3]), "head")
		if err != nil || len(flags) != 1 || flags[0].Confidence != want {
			t.Fatalf("%s: got %+v, %v", severity, flags, err)
		}
		if phase := defaultPolicy(SecurityReview).Phase(Assess(append(history, flags...), "key:a", SecurityReview, now)); phase != fact.QualityFailed {
			t.Errorf("%s: the phase is %s", severity, phase)
		}
	}
	claims[3].Snapshot.Evidence.Objects = true
	if flags, _ := (Incident{Repo: "shop", Pull: 3, Capability: SecurityReview, Severity: Low}).Attestations(claims, "head"); len(flags) > 0 {
		t.Error("an agent that asked for changes is blamed")
	}
	if _, err := (Incident{Severity: "bad"}).Attestations(claims, "head"); err == nil {
		t.Error("an unknown severity is accepted")
	}
}

func TestCheckedWorkMakesAmendsForAnIncident(t *testing.T) {
	makesAmends(t, SecurityReview, map[Severity]int{Low: 3, Medium: 4, High: 5, Critical: 7})
	makesAmends(t, MergeExecutor, map[Severity]int{Low: 3, Medium: 5, High: 7, Critical: 8})
}

func makesAmends(t *testing.T, capability string, needed map[Severity]int) {
	policy := defaultPolicy(capability)
	for severity, want := range needed {
		claims, history := career(capability, diligent, 60)
		// The second incident finds the agent qualified again, and trips the floor anew.
		for pull, id := range []string{"first", "second"} {
			flags, _ := Incident{ID: id, Repo: "shop", Pull: pull, Severity: severity, At: now}.Attestations(claims, "head")
			history = append(history, flags...)
			amends := 0
			for ; amends < 20 && policy.Phase(Assess(history, "key:a", capability, now)) == fact.QualityFailed; amends++ {
				s := claims[0].Snapshot
				s.At, s.Obligation.Pull, s.Trust = now, len(history)+100, Assess(history, "key:a", capability, now)
				a, _ := Claim{Snapshot: s, Result: Judge(&s)}.Attestation()
				history = append(history, a)
			}
			if pull == 0 && amends != want || amends == 0 || amends > want+1 {
				t.Errorf("%s, %s, %s incident: %d sound claims made amends, want %d", capability, severity, id, amends, want)
			}
		}
	}
}
