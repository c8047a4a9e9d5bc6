package policy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

func (l *loader) readRules(setting *document.Value) map[string]fact.Severity {
	var rules map[string]fact.Severity
	for _, entry := range l.entries(setting, "a rule to its severity") {
		severity, ok := readSeverity(entry.Scalar())
		if !ok {
			l.report(configInDoubt, entry, "the severity of %s must be error, review, warning or off, and is '%s'", entry.Key, entry.Scalar())
			continue
		}
		rules = withEntry(rules, ruleID(entry.Key), severity)
	}
	return rules
}

// ruleID puts our own ids in capitals, and leaves a control's as it is.
func ruleID(written string) string {
	if id := strings.ToUpper(written); slices.Contains(RuleIDs, id) {
		return id
	}
	return written
}

// The rules that a baseline's controls rest on.
const (
	logRule   = "AR-CTRL-SENSITIVE-LOG-001"
	inputRule = "AR-INPUT-001"
)

// RuleIDs are the built-in rules, which the config may name beside controls.
var RuleIDs = []string{
	logRule, "AR-CTRL-DB-BOUNDARY-001", "AR-CTRL-AUTHZ-001", "AR-CTRL-001",
	"AR-REL-001", "AR-REL-002", "AR-IFACE-001", "AR-FLOW-001", "AR-FLOW-002", "AR-PATTERN-001",
	"AR-CALM-001", "AR-NET-001", "AR-MAP-001", "AR-MAP-002", "AR-POLICY-001", inputRule,
	"AR-DATA-001", "AR-DATA-002",
}

// SeverityOf is the severity that a policy gives a rule or a control.
func SeverityOf(p *fact.Policy, id string) fact.Severity {
	if severity, set := p.Rules[id]; set {
		return severity
	}
	switch id {
	case "AR-FLOW-002", "AR-NET-001", "AR-DATA-002", "AR-MAP-001", "AR-POLICY-001", inputRule:
		return fact.Review
	case "AR-MAP-002":
		return fact.Off
	}
	return fact.Error
}

// strictness orders severities, and modes.
func strictness[T fact.Severity | fact.Mode | string](level T) int {
	return slices.Index([]string{"off", "observe", "warning", "review", "enforce", "error"}, string(level))
}

func readSeverity(word string) (fact.Severity, bool) {
	switch document.Fold(word) {
	case "error", "critical", "high", "blocker", "block":
		return fact.Error, true
	case "review", "reviewrequired", "medium":
		return fact.Review, true
	case "warning", "warn", "low", "info":
		return fact.Warning, true
	case "off", "false":
		return fact.Off, true
	}
	return "", false
}
