package claimcheck

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func reportSections(ledger *store.Ledger) []report.Section {
	return []report.Section{{
		ID: "claims", Topic: report.Agents, Title: "Agents' claims", About: "Each claim of work done, and what its checks found.",
		Lines: report.Each(ledger, func(line *report.Line, _ *chain.Event, c Claim) {
			line.Subject, line.Detail, line.People = c.Obligation.Capability, c.Violations(), fmt.Sprintf("by %s (%s)", c.Name, c.Obligation.Agent)
			line.Outcome = strings.ToLower(string(c.Verdict.Outcome))
		}),
	}, {
		ID: "claims-accepted", Topic: report.Agents, Title: "Commits accepted without a sound claim", About: "A person answered for each of these in place of an agent.",
		Lines: report.Each(ledger, func(line *report.Line, e *chain.Event, a Acceptance) {
			line.Subject, line.Detail = cmp.Or(strings.Join(a.Capabilities, ", "), "claims that could not be checked"), e.Subject.Commit
			line.People, line.Outcome = "accepted by "+e.Subject.Actor, "accepted"
			switch {
			case a.SelfApproved:
				line.Outcome = "self-approved"
			case a.Exception:
				line.Outcome = "exception"
			}
		}),
	}, {
		ID: "incidents", Topic: report.Agents, Title: "Incidents", About: "Faults in merged changes, and the agents that had vouched for them.",
		Lines: report.Each(ledger, func(line *report.Line, e *chain.Event, i Incident) {
			line.Subject, line.Detail, line.Outcome = i.Incident.ID, string(i.Summary), strings.ToLower(string(i.Incident.Severity))
			line.People = fmt.Sprintf("reported by %s, against %s", e.Subject.Actor, strings.Join(i.Agents(), ", "))
		}),
	}}
}

// Violations says what the claim's checks found wrong, if anything.
func (c Claim) Violations() string {
	var found []string
	for _, check := range c.Verdict.Checks {
		if check.Status == claims.Violation {
			found = append(found, check.ID+": "+check.Detail)
		}
	}
	return strings.Join(found, " ")
}
