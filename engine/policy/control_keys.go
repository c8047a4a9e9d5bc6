package policy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A listKey is a key of a control's config that holds a list of words.
type listKey struct {
	// names are the key and its synonyms. Any of them may be hyphenated or in camel case.
	names []string
	field func(*fact.Control) *[]string
	// free marks a list of any texts, rather than of names.
	free bool
	// label and effect are for describing a change to it.
	label  string
	effect effect
}

var listKeys = []listKey{
	{names: []string{"forbidden_in_logs", "forbidden_log_fields", "forbidden_fields_in_logs", "never_log", "do_not_log"},
		field: func(c *fact.Control) *[]string { return &c.ForbiddenInLogs }, label: "the fields forbidden in logs", effect: restricts},
	{names: []string{"log_call_patterns", "log_calls", "log_functions", "loggers"},
		field: func(c *fact.Control) *[]string { return &c.LogCallPatterns }, label: "the log calls", effect: restricts},
	{names: []string{"masking_functions", "mask_functions", "maskers", "redaction_functions", "redact_functions", "sanitizers", "allowed_masking_functions", "masking_calls",
		"masking_function", "masking_helpers", "masking_methods", "allowed_maskers", "masked_by", "redactors", "sanitizer_functions", "safe_functions"},
		field: func(c *fact.Control) *[]string { return &c.MaskingFunctions }, label: "the masking functions", effect: permits},
	{names: []string{"forbidden_identifiers", "forbidden_fields", "forbidden_symbols", "forbidden_names"},
		field: func(c *fact.Control) *[]string { return &c.ForbiddenIdentifiers }, label: "the forbidden identifiers", effect: restricts},
	{names: []string{"forbidden_imports", "forbidden_modules"},
		field: func(c *fact.Control) *[]string { return &c.ForbiddenImports }, label: "the forbidden imports", effect: restricts},
	{names: []string{"forbidden_dependencies", "forbidden_libraries", "forbidden_packages"},
		field: func(c *fact.Control) *[]string { return &c.ForbiddenDependencies }, label: "the forbidden dependencies", effect: restricts},
	{names: []string{"allowed_dependencies", "allowed_libraries", "allowed_packages"},
		field: func(c *fact.Control) *[]string { return &c.AllowedDependencies }, label: "the allowed dependencies", effect: confines},
	{names: []string{"forbidden_calls", "forbidden_functions", "forbidden_methods", "forbidden_apis"},
		field: func(c *fact.Control) *[]string { return &c.ForbiddenCalls }, label: "the forbidden calls", effect: restricts},
	{names: []string{"forbidden_literals", "forbidden_strings"},
		field: func(c *fact.Control) *[]string { return &c.ForbiddenLiterals }, label: "the forbidden literals", effect: restricts, free: true},
	{names: []string{"forbidden_patterns", "forbidden_regexes", "forbidden_regex"},
		field: func(c *fact.Control) *[]string { return &c.ForbiddenPatterns }, label: "the forbidden patterns", effect: restricts, free: true},
	{names: []string{"forbidden_in_payload", "forbidden_in_payloads", "forbidden_payload_fields", "never_send"},
		field: func(c *fact.Control) *[]string { return &c.ForbiddenInPayload }, label: "the fields forbidden in payloads", effect: restricts},
	{names: []string{"forbidden_in_storage", "forbidden_storage_fields", "never_store"},
		field: func(c *fact.Control) *[]string { return &c.ForbiddenInStorage }, label: "the fields forbidden in storage", effect: restricts},
	{names: []string{"layers"},
		field: func(c *fact.Control) *[]string { return &c.Layers }, label: "the layers", effect: orders},
	{names: []string{"public_api"},
		field: func(c *fact.Control) *[]string { return &c.PublicAPI }, label: "the public API", effect: confines},
}

var (
	guidanceKeys = []string{"fix_guidance", "guidance", "remediation"}
	// calmKeys are those that CALM asks of every config.
	calmKeys = []string{"control-id", "name", "description"}
	// groupKeys hold further keys.
	groupKeys = []string{"constraints", "rules", "config", "parameters", "plumbgate"}
	boundKeys = []string{"properties", "required_properties", "required_values", "required_settings", "required_config", "config_properties", "bounded_properties"}
)

func isOneOf(plain string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return document.SameFolded(plain, name) })
}

// checkSpelling lets other tools' keys be, unless one is a misspelling of one of ours.
// After a well-spelt "forbidden", two letters make another word: files, fields.
func (l *loader) checkSpelling(c *fact.Control, member *document.Value) {
	key, known := plainKey(member.Key), []string{"required_properties"}
	for _, list := range listKeys {
		known = append(known, list.names...)
	}
	known = slices.DeleteFunc(known, func(name string) bool { return len(name) < len("forbidden_") || name == "public_api" })
	known = append(known, moduleKeysNear(member)...)
	word, near := nearest(key, known)
	forbids := strings.HasPrefix(key, "forbidden")
	switch {
	case near && (!forbids || distance(key, document.Fold(word), 2) < 2):
		l.markUnloadable(c, controlMisspelt, member, "the key '"+member.Key+"' is unknown; did you mean '"+word+"'?")
	case forbids:
		l.report(controlUnknownKey, member, "in the control '%s', nothing enforces the key '%s'%s", c.ID, member.Key, suggestion(key, known))
	default:
		if word, near := nearest(key, []string{"severity", "fix_guidance"}); near {
			l.report(controlUnknownKey, member, "in the control '%s', the key '%s' has no effect; did you mean '%s'?", c.ID, member.Key, word)
		}
	}
}
