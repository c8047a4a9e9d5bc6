// Package publish says what a forge shows of a verdict: as a check, as comments on
// lines, and as one summary comment. It looks at what is there before it
// writes, so publishing the same report twice changes nothing.
package publish

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Report is where one change stands.
type Report struct {
	// Site is where it is shown.
	Site    forge.Site
	Pull    int
	Head    string
	Verdict fact.Verdict
	Record  Record
	// Failure says why there is no verdict.
	Failure string
	// Accepted gives, by fingerprint, the login of whoever accepted a finding.
	Accepted map[string]string
	// Approvers may accept the findings that name none of their own.
	Approvers []string
	// Refusals gives, by fingerprint, when an agent was already stopped over a finding.
	Refusals map[string]Refusal
	// Queued marks a merge group, which only its pull request can accept for.
	Queued bool
	// Ahead marks a merge group that another stands on in the queue. The report
	// is then for that other one's check.
	Ahead bool
	// Shared marks a head that several open pull requests have.
	Shared bool
	// Note says why an acceptance was turned down.
	Note string
	// Judging marks a change whose verdict is yet to come.
	Judging bool
	// Inputs are the other repositories that the verdict was drawn from.
	Inputs []fact.Input
	// Confidential marks a verdict that was drawn from a private repository which
	// its readers may not see. Only what [Conceal] leaves of it is published.
	Confidential bool
	// Impact is set for a change to a central policy, once it is known.
	Impact *Impact
}

// A Refusal is a client's word that it stopped an agent.
type Refusal struct {
	Actor, Via string
	At         time.Time
	// Seq is the attestation's place in the ledger.
	Seq int64
}

// A Record is an event's place in the ledger.
type Record struct {
	Seq        int64
	Hash       string
	Checkpoint string
	URL        string
}

// Conclusion passes only what was allowed, accepted, or merely observed.
func (r Report) Conclusion() forge.Conclusion {
	switch {
	case r.Judging:
		return forge.Undecided
	case r.Failure != "":
		return forge.Failure
	case r.Verdict.Decision == fact.Allowed && !r.Verdict.Governed:
		return forge.Neutral
	case r.Verdict.Decision == fact.Allowed, r.isAccepted():
		return forge.Success
	case r.Verdict.Mode == fact.Observe:
		return forge.Neutral
	case r.Verdict.Decision == fact.ReviewRequired:
		return forge.ActionRequired
	}
	return forge.Failure
}

// Blocks reports whether the check holds up a merge.
func (r Report) Blocks() bool { return !r.Conclusion().Passes() }

// Worst returns the first of the reports that stand most in the way of a merge.
func Worst(reports []Report) Report {
	order := []forge.Conclusion{forge.Success, forge.Neutral, forge.Undecided, forge.ActionRequired, forge.Failure}
	worst := slices.MaxFunc(reports, func(a, b Report) int {
		return cmp.Compare(slices.Index(order, a.Conclusion()), slices.Index(order, b.Conclusion()))
	})
	worst.Shared = len(reports) > 1 && !slices.ContainsFunc(reports, func(r Report) bool { return r.Ahead })
	return worst
}

// Objections are the findings that refuse a change or ask for its review.
func Objections(v fact.Verdict) []fact.Finding {
	return slices.DeleteFunc(slices.Clone(v.Findings), func(f fact.Finding) bool { return f.Severity == fact.Warning })
}

// Pending are the objections that nobody has accepted. An error never is.
func (r Report) Pending() []fact.Finding {
	return slices.DeleteFunc(Objections(r.Verdict), r.covers)
}

func (r Report) covers(f fact.Finding) bool {
	return f.Severity == fact.Review && r.Accepted[f.Fingerprint] != ""
}

func (r Report) isAccepted() bool {
	return r.Verdict.Decision == fact.ReviewRequired && len(r.Acceptors()) > 0 && len(r.Pending()) == 0
}

// Acceptors are those who accepted any of the verdict's findings.
func (r Report) Acceptors() []string {
	logins := map[string]bool{}
	for _, f := range r.Verdict.Findings {
		if r.covers(f) {
			logins[r.Accepted[f.Fingerprint]] = true
		}
	}
	return slices.Sorted(maps.Keys(logins))
}

// JudgingTitle is that of a check which has not ended.
const JudgingTitle = "Judging this change"

// Title is the report in one line of plain text.
func (r Report) Title() string {
	switch {
	case r.Judging:
		return JudgingTitle
	case r.Failure != "":
		return "This change could not be judged"
	case r.isAccepted():
		return fmt.Sprintf("Accepted by %.200s", strings.Join(r.Acceptors(), ", "))
	case r.Conclusion() == forge.ActionRequired && len(r.Acceptors()) > 0:
		all := len(Objections(r.Verdict))
		return fmt.Sprintf("Review required: %d of %d findings are accepted", all-len(r.Pending()), all)
	}
	return render.Headline(r.Verdict)
}
