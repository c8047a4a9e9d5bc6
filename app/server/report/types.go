package report

import (
	"cmp"
	"maps"
	"slices"
)

// typeNames has plain words for each type of event.
var typeNames = map[string]string{
	"acceptance.explained": "Reason given",
	"agent_key.expiring":   "Key about to expire",
	"agent_key.issued":     "Key issued",
	"agent_key.revoked":    "Key revoked",
	"attestation":          "Client's verdict",
	"bypass":               "Bypass",
	"chain.broken":         "Chain broken",
	"chain.verified":       "Chain verified",
	"check.published":      "Check posted",
	"claim":                "Claim",
	"claim.dismissed":      "Claim dismissed",
	"claim.step":           "Step of a review",
	"claims.accepted":      "Accepted without a claim",
	"claims.published":     "Claims check posted",
	"comments.published":   "Comments posted",
	"commits.landed":       "Commits landed",
	"divergence":           "Client disagreed",
	"evaluation.failed":    "Could not judge",
	"excerpt.erased":       "Excerpt erased",
	"excerpt.redacted":     "Posted copies replaced",
	"ledger.gap":           "Events lost",
	"explanation.written":  "Explanation written",
	"export":               "Export",
	"findings.accepted":    "Findings accepted",
	"impact.assessed":      "Impact assessed",
	"incident.reported":    "Incident",
	"installation.changed": "Access changed",
	"keys":                 "Signing keys",
	"listing.rebuilt":      "Lists rebuilt",
	"merge":                "Merge",
	"policy.published":     "Policy changed",
	"replay":               "Replay",
	"self_check":           "Self-check",
	"survey":               "Survey",
	"verdict":              "Verdict",
	"waiver.expiring":      "Waiver about to expire",
}

// TypeName is a type of event in plain words.
func TypeName(name string) string { return cmp.Or(typeNames[name], name) }

// Types lists the types that have such words, in their order.
func Types() []string {
	return slices.SortedFunc(maps.Keys(typeNames), func(a, b string) int { return cmp.Compare(typeNames[a], typeNames[b]) })
}
