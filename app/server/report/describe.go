package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/expiry"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Describe says in a line what an event records.
func Describe(e *chain.Event) string {
	for _, describe := range describers {
		if text := describe(e); text != "" {
			return text
		}
	}
	return plainMembers(e)
}

var describers = []func(*chain.Event) string{
	describer(func(b chain.Verdict) string { return render.Headline(b.Verdict) }),
	describer(func(b chain.Check) string { return b.Title }),
	describer(func(b chain.Comments) string { return fmt.Sprintf("A summary, and %d inline", len(b.Inline)) }),
	describer(func(b chain.Acceptance) string { return cmp.Or(b.Reason, "No reason was given then") }),
	describer(func(b chain.Merge) string { return "Into " + b.Branch }),
	describer(func(b chain.Bypass) string { return b.Merge.Branch + ": " + b.Cause }),
	describer(func(b chain.PolicyChange) string { return b.Branch + ": " + strings.Join(b.Changes, " ") }),
	describer(func(b chain.Installation) string { return strings.TrimSpace(b.Action + " " + listed(b.Repos, ", ")) }),
	describer(func(b chain.Failure) string { return b.Cause }),
	describer(func(b chain.Erasure) string { return b.Reason }),
	describer(func(b chain.Redaction) string {
		return fmt.Sprintf("Posted copies replaced: %d. Out of reach: %s", len(b.Replaced), strings.Join(b.Unreached, "; "))
	}),
	describer(chain.Gap.String),
	describer(exported),
	describer(func(b chain.Reason) string { return b.Text }),
	describer(func(b chain.Commits) string { return fmt.Sprintf("Commits: %d", len(b.IDs)) }),
	describer(chain.Break.String),
	describer(verified),
	describer(issued),
	describer(expiry.Key.String),
	describer(expiry.Waiver.String),
	describer(func(b keys.Revoked) string { return b.Name }),
	describer(func(b claimcheck.Shown) string { return b.Title }),
	describer(func(b claimcheck.Claim) string {
		return fmt.Sprintf("%s by %s: %s", b.Obligation.Capability, b.Name, strings.ToLower(string(b.Verdict.Outcome)))
	}),
	describer(func(b claimcheck.Step) string { return fmt.Sprintf("%s: %s", b.Capability, b.Action) }),
	describer(func(b claimcheck.Incident) string { return b.Incident.ID }),
	describer(func(b chain.Keys) string { return fmt.Sprintf("Active signing keys: %d", len(b.Active)) }),
	describer(func(b chain.SelfCheck) string {
		return cmp.Or(strings.Join(b.Problems, "; "), "The evidence is guarded")
	}),
	describer(func(b chain.Attestation) string { return render.Headline(b.Verdict) + ", through " + b.Via }),
	describer(func(b chain.Survey) string {
		return fmt.Sprintf("Violations on %s: %d", b.Branch, len(b.Verdict.Findings))
	}),
	describer(chain.Divergence.String),
	describer(replayed),
}

// describer returns a function that gives no text for an event of another type.
func describer[B chain.Body](describe func(B) string) func(*chain.Event) string {
	return func(e *chain.Event) string {
		var zero B
		if !e.Is(zero) {
			return ""
		}
		body, err := chain.Decode[B](e)
		if err != nil {
			return ""
		}
		return describe(body)
	}
}

func issued(key keys.Issued) string {
	text := key.Name + ", for " + cmp.Or(listed(key.Repos, ", "), "all repositories")
	if !key.Expires.IsZero() {
		text += ", until " + day(key.Expires)
	}
	return text
}

func exported(e chain.Export) string {
	if e.From == "" {
		return "As " + e.Form
	}
	return fmt.Sprintf("The report %q from %s to %s, as %s", e.View, e.From, e.To, e.Form)
}

func verified(v chain.Verification) string {
	if v.Restored {
		return fmt.Sprintf("It holds again, up to event %d", v.Seq)
	}
	return fmt.Sprintf("It holds up to event %d", v.Seq)
}

func replayed(r chain.Replay) string {
	var text string
	switch {
	case r.Identical+r.Different+r.Failed != 1:
		text = fmt.Sprintf("%d identical, %d different, %d could not run", r.Identical, r.Different, r.Failed)
	case r.Identical == 1:
		text = "Identical"
	case r.Different == 1:
		text = "Different"
	default:
		text = "Could not run"
	}
	if r.Deep {
		text += ", from the commits"
	}
	return text
}

// plainMembers describes an event of any type by its labels, or else by the texts at the top of its body.
func plainMembers(e *chain.Event) string {
	var parts []string
	for _, label := range e.Labels {
		parts = append(parts, label.Name+": "+label.Value)
	}
	if len(parts) > 0 {
		return listed(parts, ", ")
	}
	var members map[string]any
	if data, err := e.Data(); err != nil || canon.Unmarshal(data, &members) != nil {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if text, _ := members[name].(string); text != "" {
			parts = append(parts, fmt.Sprintf("%s: %.200s", name, text))
		}
	}
	return listed(parts, ", ")
}
