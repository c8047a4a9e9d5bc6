package rules

import (
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/policy"
)

// Explain documents one rule, in Markdown that also reads well as plain text.
func (r *Rule) Explain() string {
	return fmt.Sprintf("## %s\n\nThe change %s. Default severity: %s.\n\n%s\n\nTo fix: %s\n", r.ID, r.Title, r.Severity, r.Doc, r.Fix)
}

// Reference documents every rule. It is the text of docs/rules.md.
func Reference() string {
	var b strings.Builder
	b.WriteString("# Rules\n\n" +
		"An `error` refuses a change, a `review` asks a person, and a `warning` only shows. " +
		"The config's `rules` key sets any rule to one of these, or to `off`. " +
		"[How a verdict is decided](verdicts.md) covers what counts as new, lowering and waivers.\n\n" +
		"This page is the output of `plumbgate rules --format markdown`.\n\n" +
		"| Rule | Severity | The change... |\n|---|---|---|\n")
	for _, rule := range All() {
		fmt.Fprintf(&b, "| [`%s`](#%s) | %s | %s |\n", rule.ID, strings.ToLower(rule.ID), rule.Severity, rule.Title)
	}
	for _, rule := range All() {
		b.WriteString("\n" + rule.Explain())
	}
	return b.String()
}

// packCaveat goes with every listing of a pack.
const packCaveat = "A pack gives evidence that changes were checked against these controls. It is no certification: " +
	"it covers only the clauses listed, and only the part of each that code and infrastructure show. The summaries are not the standard's words."

// ExplainPack lists a pack's clauses and controls, in Markdown that also reads well as plain text.
func ExplainPack(pack *policy.Pack) string {
	var b strings.Builder
	fmt.Fprintf(&b, "## plumbgate:%s\n\n%s.\n\n%s\n", pack.ID, pack.Title, packCaveat)
	for _, clause := range pack.Clauses {
		fmt.Fprintf(&b, "\n### %s %s\n\n%s\n\n", pack.Standard, clause.ID, clause.Summary)
		for _, name := range clause.Controls {
			description, severity := policy.DescribeReady(name)
			fmt.Fprintf(&b, "- %s (%s): %s\n", name, severity, description)
		}
	}
	return b.String()
}

// PackReference documents every pack. It is the text of docs/packs.md.
func PackReference() string {
	var b strings.Builder
	b.WriteString("# Packs\n\nA pack is a regulation or a standard, as a list of [ready controls](controls.md#ready-controls). Name it as a control's `config-url`:\n\n" +
		"```json\n{\"controls\": {\"pci-dss\": {\"description\": \"Checkout handles cards.\", \"requirements\": [\n" +
		"  {\"requirement-url\": \"plumbgate:control\", \"config-url\": \"plumbgate:pci-dss\"}\n]}}}\n```\n\n" + packCaveat + "\n\n" +
		"A finding names its clauses, in its summary and under `clauses` in JSON. A `severity` beside the `config-url` holds for all of the pack's controls. " +
		"A pack's content is policy: the changelog names each release that changes it, and a stored verdict replays under the content that it was decided with. " +
		"`plumbgate rules PACK` lists one.\n")
	for _, pack := range policy.Packs() {
		fmt.Fprintf(&b, "\n## %s\n\n%s.\n\n| Clause | In short | Controls |\n|---|---|---|\n", pack.ID, pack.Title)
		for _, clause := range pack.Clauses {
			fmt.Fprintf(&b, "| %s | %s | `%s` |\n", clause.ID, clause.Summary, strings.Join(clause.Controls, "`, `"))
		}
	}
	return b.String()
}
