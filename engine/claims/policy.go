package claims

import (
	"slices"
	"strconv"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// Points are basis points: 10,000 is 1. Integers keep the ends of a margin exact.
type Points int

// Whole is a score of 1.
const Whole Points = 10000

// Fraction is for showing points. Nothing is decided on it.
func (p Points) Fraction() float64 { return float64(p) / float64(Whole) }

// Decimal writes the fraction to two places.
func (p Points) Decimal() string { return strconv.FormatFloat(p.Fraction(), 'f', 2, 64) }

// The capabilities that have figures of their own. Any other name is allowed.
const (
	SecurityReview     = "security-review"
	ArchitectureReview = "architecture-review"
	StyleReview        = "style-review"
	MergeExecutor      = "merge-executor"
)

// A Dimension is a quality of work that can be measured.
type Dimension string

// The dimensions that have a floor.
const (
	Thoroughness Dimension = "thoroughness"
	Precision    Dimension = "precision"
)

// A Policy is what it takes to be trusted with one capability.
type Policy struct {
	Threshold Points `json:"threshold"`
	// Margin is how far from the threshold, on either side, is borderline.
	Margin          Points `json:"margin"`
	MinObservations int    `json:"min_observations"`
	// Floor is the least that Dimension may be, once it has been measured.
	Dimension Dimension `json:"dimension,omitempty"`
	Floor     Points    `json:"floor,omitempty"`
	// Checked are the phases in which a violation is flagged.
	Checked []fact.Phase `json:"checked,omitempty"`
	// Critical makes a check that does not apply, in those phases, ask for a human.
	Critical bool `json:"critical,omitempty"`
}

// PolicyFor returns a capability's policy under a repository's settings.
func PolicyFor(capability string, settings fact.Claims) Policy {
	p := defaultPolicy(capability)
	if phases, ok := settings.CheckedPhases[capability]; ok {
		p.Checked = phases
	}
	return p
}

func defaultPolicy(capability string) Policy {
	failing := []fact.Phase{fact.BelowThreshold, fact.QualityFailed}
	switch capability {
	case SecurityReview:
		return Policy{Threshold: 7000, Margin: 500, MinObservations: 10, Dimension: Thoroughness, Floor: 6000,
			Checked: append(failing, fact.Bootstrap), Critical: true}
	case ArchitectureReview:
		return Policy{Threshold: 6500, Margin: 500, MinObservations: 8, Dimension: Thoroughness, Floor: 6000, Checked: failing}
	case StyleReview:
		return Policy{Threshold: 5000, Margin: 1000, MinObservations: 5}
	case MergeExecutor:
		return Policy{Threshold: 8000, Margin: 500, MinObservations: 15, Dimension: Precision, Floor: 7000,
			Checked: append(failing, fact.Bootstrap, fact.Borderline), Critical: true}
	}
	return Policy{Threshold: 7000, Margin: 1000, MinObservations: 10}
}

// Phase returns the first phase that fits an agent's trust.
func (p Policy) Phase(t Trust) fact.Phase {
	quality, measured := t.Quality[p.Dimension]
	switch {
	case t.Observations == 0 || t.Observations < p.MinObservations:
		return fact.Bootstrap
	case max(t.Score-p.Threshold, p.Threshold-t.Score) <= p.Margin:
		return fact.Borderline
	case t.Score < p.Threshold:
		return fact.BelowThreshold
	case measured && quality < p.Floor:
		return fact.QualityFailed
	}
	return fact.Qualified
}

func (p Policy) checks(phase fact.Phase) bool { return slices.Contains(p.Checked, phase) }

// confidence is the weight of a sound claim, which trust scales.
func (p Policy) confidence(t Trust) Points {
	const usual, least Points = 7000, 500
	switch p.Phase(t) {
	case fact.Bootstrap, fact.Borderline:
		return usual
	case fact.BelowThreshold:
		return max(least, ratio(int64(usual*t.Score), int64(Whole)))
	}
	return min(Whole, ratio(int64(usual*(Whole+t.Score-p.Threshold)), int64(Whole)))
}

// amends is what a sound claim measures while an incident holds a quality under
// its floor. At any other time it measures nothing, or a long record would outweigh
// every incident. It is a tenth over the floor, since checks cannot show understanding.
func (p Policy) amends(t Trust) map[Dimension]Points {
	if quality, measured := t.Quality[p.Dimension]; !measured || quality >= p.Floor {
		return nil
	}
	return map[Dimension]Points{p.Dimension: p.Floor + Whole/10}
}

// ratio divides, rounding to the nearest point.
func ratio(n, d int64) Points { return Points((2*n + d) / (2 * d)) }
