package constraints

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// findDependencies ignores versions, so that a bump is never new. A list of the
// allowed is about what ships, and leaves out what only tests and builds use.
func (s *search) findDependencies() {
	for _, dependency := range s.Dependencies {
		names := func(entry string) bool { return namesDependency(entry, dependency.Name) }
		for _, entry := range s.dependencies {
			if names(entry) {
				s.add(fact.Use{Kind: fact.ForbiddenDependency, Entry: entry, Name: dependency.Name}, dependency.Span)
			}
		}
		for _, control := range s.allowlists {
			if !dependency.Development && !slices.ContainsFunc(control.AllowedDependencies, names) {
				s.add(fact.Use{Kind: fact.UnlistedDependency, Entry: control.Allowlist(), Name: dependency.Name}, dependency.Span)
			}
		}
	}
}

// namesDependency accepts the whole name, either half of Maven's group:artifact,
// and a module or scope that the name lies under.
func namesDependency(entry, name string) bool {
	normal := func(text string) string { return strings.ReplaceAll(strings.ToLower(text), "_", "-") }
	entry, name = normal(entry), normal(name)
	group, artifact, _ := strings.Cut(name, ":")
	return fact.MatchName(entry, name) || fact.MatchName(entry+"/*", name) ||
		artifact != "" && (fact.MatchName(entry, group) || fact.MatchName(entry, artifact))
}
