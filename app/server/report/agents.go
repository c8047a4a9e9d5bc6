package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func agentSections(ledger *store.Ledger) []Section {
	return []Section{{
		ID: "claims", Topic: Agents, Title: "Agents' claims", About: "Each claim of work done, and what its checks found.",
		Lines: Each(ledger, func(line *Line, _ *chain.Event, c claimcheck.Claim) {
			line.Subject, line.Detail, line.People = c.Obligation.Capability, c.Violations(), fmt.Sprintf("by %s (%s)", c.Name, c.Obligation.Agent)
			line.Outcome = strings.ToLower(string(c.Verdict.Outcome))
		}),
	}, {
		ID: "claims-accepted", Topic: Agents, Title: "Commits accepted without a sound claim", About: "A person answered for each of these in place of an agent.",
		Lines: Each(ledger, func(line *Line, e *chain.Event, a claimcheck.Acceptance) {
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
		ID: "incidents", Topic: Agents, Title: "Incidents", About: "Faults in merged changes, and the agents that had vouched for them.",
		Lines: Each(ledger, func(line *Line, e *chain.Event, i claimcheck.Incident) {
			line.Subject, line.Detail, line.Outcome = i.Incident.ID, string(i.Summary), strings.ToLower(string(i.Incident.Severity))
			line.People = fmt.Sprintf("reported by %s, against %s", e.Subject.Actor, strings.Join(i.Agents(), ", "))
		}),
	}}
}
