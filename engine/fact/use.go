package fact

import (
	"slices"
	"strings"

	"github.com/ryanuber/go-glob"
)

// A Use is a place that has something which a control's constraint names.
type Use struct {
	Site
	Kind UseKind `json:"kind"`
	// Entry is the constraint as the control states it: an item of one of its
	// lists, [Control.Allowlist] or [Bound.String].
	Entry string `json:"entry"`
	// Name is what was found, such as a dependency or a key. It is never a value,
	// which may be secret: for a literal or a pattern it is the entry again.
	Name string `json:"name"`
	// Workload and Profile say where a property applies, if the file does.
	Workload string `json:"workload,omitempty"`
	Profile  string `json:"profile,omitempty"`
	// Node is set in shared or ignored code, to the node that runs it. Engine 1 set
	// Importer instead, to the judged file that brought the ignored one in.
	Node     string `json:"node,omitempty"`
	Importer string `json:"importer,omitempty"`
	// Shape tells uses of one name apart, whatever their position and layout.
	Shape string `json:"shape,omitempty"`
}

// A UseKind is a kind of constraint, and how it fares.
type UseKind string

// The kinds of use. Decide derives PropertyRemoved from the two before it.
const (
	ForbiddenIdentifier UseKind = "identifier"
	ForbiddenImport     UseKind = "import"
	ForbiddenDependency UseKind = "dependency"
	UnlistedDependency  UseKind = "unlisted-dependency"
	ForbiddenCall       UseKind = "call"
	ForbiddenLiteral    UseKind = "literal"
	ForbiddenPattern    UseKind = "pattern"
	PropertyKept        UseKind = "property-kept"
	PropertyOutOfBounds UseKind = "property-out-of-bounds"
	PropertyRemoved     UseKind = "property-removed"
)

// Forbids returns the control's list for one of the Forbidden kinds.
func (c Control) Forbids(kind UseKind) []string {
	switch kind {
	case ForbiddenIdentifier:
		return c.ForbiddenIdentifiers
	case ForbiddenImport:
		return c.ForbiddenImports
	case ForbiddenDependency:
		return c.ForbiddenDependencies
	case ForbiddenCall:
		return c.ForbiddenCalls
	case ForbiddenLiteral:
		return c.ForbiddenLiterals
	case ForbiddenPattern:
		return c.ForbiddenPatterns
	}
	return nil
}

// States reports whether the constraint that a use breaks is one of the control's.
func (c Control) States(use Use) bool {
	switch use.Kind {
	case UnlistedDependency:
		return use.Entry == c.Allowlist()
	case PropertyOutOfBounds, PropertyRemoved:
		return slices.ContainsFunc(c.Properties, func(b Bound) bool {
			return b.String() == use.Entry && (b.Required || use.Kind != PropertyRemoved)
		})
	}
	return slices.Contains(c.Forbids(use.Kind), use.Entry)
}

// Allowlist is the allowed dependencies as one text.
func (c Control) Allowlist() string { return strings.Join(c.AllowedDependencies, ", ") }

// String states the bound in words.
func (b Bound) String() string {
	var terms []string
	for _, term := range [][2]string{
		{"", strings.Join(b.OneOf, " or ")},
		{"not ", strings.Join(b.NoneOf, " or ")},
		{"at least ", b.Min},
		{"at most ", b.Max},
		{"a match for ", b.Pattern},
	} {
		if term[1] != "" {
			terms = append(terms, term[0]+term[1])
		}
	}
	if len(terms) == 0 {
		terms = []string{"set"}
	}
	text := b.Key + " must be " + strings.Join(terms, " and ")
	if len(b.Files) > 0 {
		text += " in " + strings.Join(b.Files, ", ")
	}
	return text
}

// MatchCall reports whether a pattern names a callee. Both are names joined by
// ".", "::", "->" or "\". The pattern matches the end of the callee, so
// "logger.info" names "self.logger.info", and a * matches any part of a name.
func MatchCall(pattern, callee string) bool {
	// Most callees are told apart by their last letter, without splitting.
	if p, c := pattern[max(len(pattern), 1)-1:], callee[max(len(callee), 1)-1:]; p >= "a" && c >= "a" && p != c {
		return false
	}
	want, got := callNames(pattern), callNames(callee)
	return len(want) > 0 && len(want) <= len(got) && slices.EqualFunc(want, got[len(got)-len(want):], MatchName)
}

// MatchSpelling is [MatchCall] in any language's casing, so that mask_pii names MaskPII.
func MatchSpelling(pattern, callee string) bool {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	return MatchCall(plain(pattern), plain(callee))
}

func callNames(callee string) []string {
	return strings.FieldsFunc(callee, func(r rune) bool { return strings.ContainsRune(`.:->\()!$@ `, r) })
}

// MatchName reports whether a name fits a pattern in which * matches any text.
func MatchName(pattern, name string) bool {
	start, _, _ := strings.Cut(pattern, "*")
	return strings.HasPrefix(name, start) && glob.Glob(pattern, name) // the first test is much the cheaper
}
