package claimcheck

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/claims"
)

// summaryRoom leaves space for one more claim within GitHub's 65,535 characters.
const summaryRoom = 40_000

// check is the status as a check run on head, which is a merge group's if it is not its own.
func (a *status) check(head, publicURL, note string) forge.Check {
	tenant := url.PathEscape(a.Tenant)
	run := forge.Check{Name: forge.ClaimsCheck, Head: head, Conclusion: a.conclusion(), Title: a.title(), DetailsURL: publicURL + "/trust/" + tenant}
	var b strings.Builder
	if note != "" {
		fmt.Fprintf(&b, "**Not accepted.** %s\n\n", quoted(note))
	}
	a.writeWants(&b)
	switch {
	case run.Conclusion != forge.ActionRequired:
	case head != a.Head:
		b.WriteString("Settle this on the pull request, and then queue it again.\n\n")
	default:
		fmt.Fprintf(&b, "A sound claim clears this check. Or an approver who has reviewed the change and had no hand in it can %s.\n\n",
			publish.HowToAccept(a.repo.Site, "plumbgate accept claims"))
		run.Button = &forge.Button{Name: forge.ClaimsButton, Description: "Answer for this commit, on the record", Verdict: a.VerdictSeq}
	}
	a.writeClaims(&b, publicURL+"/claims/"+tenant+"/")
	b.WriteString("Claims hold for one commit, and never change the verdict on it.\n")
	run.Summary = b.String()
	return run
}

func (a *status) title() string {
	switch {
	case a.isWanting() && a.acceptor != "":
		return "Accepted by " + a.acceptor
	case a.trouble != "":
		return "The claims could not be checked"
	case a.isWanting():
		return fmt.Sprintf("No sound claim of %.200s", render.Visible(strings.Join(a.pending(), ", ")))
	case len(a.claims) == 0:
		return "No claim is needed"
	}
	count := map[claims.Outcome]int{}
	for _, e := range a.claims {
		count[e.Body.Verdict.Outcome]++
	}
	var parts []string
	for _, outcome := range []claims.Outcome{claims.Sound, claims.Flagged, claims.Unverified, claims.Declined} {
		if count[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count[outcome], strings.ToLower(string(outcome))))
		}
	}
	return "Claims: " + strings.Join(parts, ", ")
}

func (a *status) writeWants(b *strings.Builder) {
	var lines []string
	if a.trouble != "" {
		lines = append(lines, a.trouble)
	}
	for _, required := range a.unmet {
		where := cmp.Or(strings.Join(required.Nodes, ", "), "this repository")
		lines = append(lines, fmt.Sprintf("A change to %s needs a sound claim of %s.", quoted(where), quoted(required.Capability)))
	}
	for _, capability := range a.doubted {
		lines = append(lines, fmt.Sprintf("An agent vouches for %s, and the evidence does not bear it out in full.", quoted(capability)))
	}
	for _, step := range a.waiting {
		agent, _ := claims.AgentWith(a.policy.Claims, step.Subject.Actor, step.Body.Capability)
		lines = append(lines, fmt.Sprintf("%s by %s was %s, and has no claim yet.",
			quoted(step.Body.Capability), quoted(cmp.Or(agent.Name, agent.Key, step.Subject.Actor)), step.Body.Action))
	}
	for _, line := range lines {
		if b.Len() < summaryRoom {
			fmt.Fprintf(b, "- %s\n", line)
		}
	}
	if len(lines) > 0 {
		b.WriteString("\n")
	}
}

func (a *status) writeClaims(b *strings.Builder, pages string) {
	for i, e := range a.claims {
		if b.Len() > summaryRoom {
			fmt.Fprintf(b, "The ledger has %d more.\n\n", len(a.claims)-i)
			return
		}
		c, result := e.Body, e.Body.Verdict
		fmt.Fprintf(b, "### %s: %s by %s\n\n", result.Outcome, quoted(c.Obligation.Capability), quoted(c.Name))
		fmt.Fprintf(b, "%s Its trust was %s, in the phase %s. [Ledger entry %d](%s%[4]d)\n\n", c.Meaning(), c.Snapshot.Trust.Score.Decimal(), result.Phase, e.Seq, pages)
		if a.dismissed[c.Review] {
			b.WriteString("The review was dismissed, and meets no requirement.\n\n")
		} else if a.outdated[e.Seq] {
			b.WriteString("The review was of the diff against another base, and meets no requirement.\n\n")
		}
		for _, check := range result.Checks {
			fmt.Fprintf(b, "- **%s %s.** %s\n", check.ID, strings.ReplaceAll(string(check.Status), "_", " "), quoted(check.Detail))
		}
		if c.Text != "" {
			fmt.Fprintf(b, "\n> %s\n", quoted(string(c.Text)))
		}
		b.WriteString("\n")
	}
}

// Meaning says in a sentence or two what a whole claim is, and what it weighs.
func (c Claim) Meaning() string {
	evidence, meaning := c.Snapshot.Evidence, "It comments on the change."
	switch {
	case c.Snapshot.Ending == claims.Decline:
		meaning = "It declined the work, at no cost."
	case c.Snapshot.Ending == claims.Failure:
		meaning = "It failed at the work."
	case c.Obligation.Capability == claims.MergeExecutor:
		meaning = "It reports a merge."
	case evidence.Approves:
		meaning = "It approves the change."
	case evidence.Objects:
		meaning = "It asks for changes."
	}
	if c.Verdict.Confidence > 0 {
		meaning += " The claim weighs " + c.Verdict.Confidence.Decimal() + "."
	}
	if c.Verdict.NeedsHuman {
		meaning += " " + cmp.Or(evidence.Error, "A check could not apply.") + " So it needs a person."
	}
	return meaning
}

// quoted is the start of what someone else wrote, as one inert line.
func quoted(text string) string {
	if short := fmt.Sprintf("%.400s", text); short != text {
		text = short + "…"
	}
	return render.Inert(text)
}
