package claims

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// An Incident is a fault that reached a merged pull request despite a review.
type Incident struct {
	ID   string `json:"id"`
	Repo string `json:"repo"`
	Pull int    `json:"pull"`
	// Capability is the work that missed the fault. Empty stands for all of it.
	Capability string    `json:"capability,omitempty"`
	Severity   Severity  `json:"severity"`
	At         time.Time `json:"at"`
}

// A Severity is how grave an incident is.
type Severity string

// The severities of an incident.
const (
	Low      Severity = "LOW"
	Medium   Severity = "MEDIUM"
	High     Severity = "HIGH"
	Critical Severity = "CRITICAL"
)

// Attestations returns what the incident costs the agents that vouched for the
// pull request's merged head: one flag each, with zero for thoroughness and for
// the quality that the work has a floor on. An agent vouched if it claimed the
// work done and asked for no change.
func (i Incident) Attestations(claims []Claim, head string) ([]Attestation, error) {
	rank := slices.Index([]Severity{Low, Medium, High, Critical}, i.Severity)
	if rank < 0 {
		return nil, fmt.Errorf("the severity %q is not LOW, MEDIUM, HIGH or CRITICAL", i.Severity)
	}
	var flags []Attestation
	for _, c := range Latest(claims, head) {
		o := c.Snapshot.Obligation
		if o.Repo == i.Repo && o.Pull == i.Pull && cmp.Or(i.Capability, o.Capability) == o.Capability && c.vouches() {
			flags = append(flags, Attestation{
				Obligation: o, At: i.At, Outcome: Flagged, Confidence: [...]Points{3000, 5000, 7000, 9000}[rank],
				Incident: i.ID, Measured: map[Dimension]Points{Thoroughness: 0, cmp.Or(c.Snapshot.Policy.Dimension, Thoroughness): 0},
			})
		}
	}
	return flags, nil
}

func (c Claim) vouches() bool { return c.Snapshot.Ending == Done && !c.Snapshot.Evidence.Objects }
