package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func claimed(line *Line, _ *chain.Event, c claimcheck.Claim) {
	line.Subject, line.Detail, line.People = c.Obligation.Capability, c.Violations(), fmt.Sprintf("by %s (%s)", c.Name, c.Obligation.Agent)
	line.Outcome = strings.ToLower(string(c.Verdict.Outcome))
}

func answeredFor(line *Line, e *chain.Event, a claimcheck.Acceptance) {
	line.Subject, line.Detail = cmp.Or(strings.Join(a.Capabilities, ", "), "claims that could not be checked"), e.Subject.Commit
	line.People, line.Outcome = by("accepted", e.Subject.Actor), terms(a.SelfApproved, a.Exception)
}

func incident(line *Line, e *chain.Event, i claimcheck.Incident) {
	line.Subject, line.Detail, line.Outcome = i.Incident.ID, string(i.Summary), strings.ToLower(string(i.Incident.Severity))
	line.People = fmt.Sprintf("reported by %s, against %s", e.Subject.Actor, strings.Join(i.Agents(), ", "))
}
