package fact

import "slices"

// A Control is one requirement of a CALM control, with its config read.
// Requirements of the same control share an ID.
type Control struct {
	ID          string `json:"id"`
	Description string `json:"description,omitempty"`
	// Severity is empty unless the config sets it.
	Severity    Severity `json:"severity,omitempty"`
	FixGuidance string   `json:"fix_guidance,omitempty"`

	ForbiddenInLogs  []string `json:"forbidden_in_logs,omitempty"`
	LogCallPatterns  []string `json:"log_call_patterns,omitempty"`
	MaskingFunctions []string `json:"masking_functions,omitempty"`

	ForbiddenIdentifiers  []string `json:"forbidden_identifiers,omitempty"`
	ForbiddenImports      []string `json:"forbidden_imports,omitempty"`
	ForbiddenDependencies []string `json:"forbidden_dependencies,omitempty"`
	// AllowedDependencies, if any, are the only ones that may be added.
	AllowedDependencies []string `json:"allowed_dependencies,omitempty"`
	ForbiddenCalls      []string `json:"forbidden_calls,omitempty"`
	ForbiddenLiterals   []string `json:"forbidden_literals,omitempty"`
	// ForbiddenPatterns are regular expressions in RE2 syntax.
	ForbiddenPatterns []string `json:"forbidden_patterns,omitempty"`
	Properties        []Bound  `json:"properties,omitempty"`

	ForbiddenInPayload []string `json:"forbidden_in_payload,omitempty"`
	ForbiddenInStorage []string `json:"forbidden_in_storage,omitempty"`

	// Layers are globs, from the highest layer. They and PublicAPI start at a node's folder.
	Layers    []string `json:"layers,omitempty"`
	PublicAPI []string `json:"public_api,omitempty"`
	NoCycles  bool     `json:"no_cycles,omitempty"`

	// Part names the ready control that this is, in a pack, and Clauses are
	// those of the pack's standard that it bears on.
	Part    string   `json:"part,omitempty"`
	Clauses []Clause `json:"clauses,omitempty"`

	// Unloadable says why the config could not be read in full, if it could not.
	Unloadable string `json:"unloadable,omitempty"`
	// Digest follows the meaning of the whole config, unknown keys included.
	Digest string `json:"digest,omitempty"`
	// Site is the requirement in the architecture. ConfigSite is its config, if
	// that is a file of its own.
	Site       Site `json:"site"`
	ConfigSite Site `json:"config_site,omitzero"`
}

// A Clause is one provision of a regulation or a standard.
type Clause struct {
	// Pack is the ready control that cites it, such as "pci-dss".
	Pack string `json:"pack"`
	// Standard is the text and its edition, such as "PCI DSS 4.0.1".
	Standard string `json:"standard"`
	// ID is the clause's number in that text, such as "3.3.1.2".
	ID string `json:"id"`
}

// A Bound constrains one property in config files. Values are compared as
// numbers, versions or durations where both sides read as such.
type Bound struct {
	Key string `json:"key"`
	// Files are globs; none means every config file of the node.
	Files []string `json:"files,omitempty"`
	// Required makes removing the key a violation.
	Required bool     `json:"required,omitempty"`
	OneOf    []string `json:"one_of,omitempty"`
	NoneOf   []string `json:"none_of,omitempty"`
	Min      string   `json:"min,omitempty"`
	Max      string   `json:"max,omitempty"`
	Pattern  string   `json:"pattern,omitempty"`
}

// Union returns the items that any of some controls has in one of its lists, sorted.
func Union(controls []Control, list func(Control) []string) []string {
	var all []string
	for _, control := range controls {
		all = append(all, list(control)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
