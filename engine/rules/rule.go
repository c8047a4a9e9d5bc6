// Package rules holds the rules, one value and one file each, and the binding
// of calls to nodes that they share with the graph.
//
// A rule is a pure function of a [Pass]. It reports what it sees; package
// decide subtracts the base's violations, lowers and waives.
package rules

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Rule is one thing that a change can do wrong, with its own documentation.
type Rule struct {
	ID string
	// Severity is the default, which the config's rules key overrides.
	Severity fact.Severity
	// Title completes the sentence "The change ...".
	Title string
	// Doc says what trips the rule and what does not, in paragraphs of Markdown.
	Doc string
	// Fix says how to get past it.
	Fix   string
	Scope Scope
	// Architectural marks a rule that holds with no control, and so not under a baseline alone.
	Architectural bool
	Run           func(*Pass)
}

// A Scope says what a rule looks at.
type Scope int

const (
	// Code rules see one side's facts. They run on both sides, and only what the
	// head adds is a finding.
	Code Scope = iota
	// Documents rules see one side's own policy, and are subtracted likewise.
	Documents
	// Change rules see both sides at once, and run once.
	Change
)

// All returns the rules, in the order of their documentation.
func All() []*Rule {
	return []*Rule{
		sensitiveLog,
		databaseBoundary,
		guardRemoved,
		controlConfig,
		constraint,
		relationship,
		foreignImport,
		interfaceUse,
		dataAccess,
		flowIntegrity,
		flowStep,
		pattern,
		validity,
		unknownDestination,
		unknownAsset,
		unmapped,
		uncontrolled,
		policyChange,
		input,
	}
}

// Lookup returns the rule with the given id, or nil. Findings under an authored
// control's own id come from the rule [ConstraintID].
func Lookup(id string) *Rule {
	for _, rule := range All() {
		if strings.EqualFold(rule.ID, id) {
			return rule
		}
	}
	return nil
}
