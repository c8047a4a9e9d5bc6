// Package constraints finds the places that have what a control forbids or bounds:
// an identifier, an import, a call, a literal, a pattern, a dependency or a setting.
//
// Say that a control has forbidden_calls: [subprocess.run], and that a file reads
//
//	import subprocess as sp
//	sp.run(command)
//
// [Finder.Find] spells the callee as it is written, as it was imported and by its
// receiver's type, and reports a [fact.Use] on the second line. It names what it
// finds; package rules decides what that means. A search looks at one file alone,
// and reads its text only for forbidden_patterns.
package constraints

import (
	"regexp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Finder looks for what a set of controls forbids or bounds. It is safe for concurrent use.
type Finder struct {
	identifiers, imports, calls, literals, dependencies []string
	patterns                                            []*regexp.Regexp
	// allowlists are the controls that allow only some dependencies.
	allowlists []fact.Control
	bounds     []bound
}

// New returns the finder for a set of controls.
func New(controls []fact.Control) *Finder {
	forbidden := func(kind fact.UseKind) []string {
		return fact.Union(controls, func(c fact.Control) []string { return c.Forbids(kind) })
	}
	f := &Finder{
		identifiers: forbidden(fact.ForbiddenIdentifier), imports: forbidden(fact.ForbiddenImport), calls: forbidden(fact.ForbiddenCall),
		literals: forbidden(fact.ForbiddenLiteral), dependencies: forbidden(fact.ForbiddenDependency), bounds: newBounds(controls),
	}
	for _, source := range forbidden(fact.ForbiddenPattern) {
		// The policy reports a pattern that does not compile.
		if pattern, err := regexp.Compile("(?m)" + source); err == nil {
			f.patterns = append(f.patterns, pattern)
		}
	}
	for _, control := range controls {
		same := func(other fact.Control) bool { return other.Allowlist() == control.Allowlist() }
		if len(control.AllowedDependencies) > 0 && !slices.ContainsFunc(f.allowlists, same) {
			f.allowlists = append(f.allowlists, control)
		}
	}
	return f
}

// IsEmpty reports that no control constrains anything.
func (f *Finder) IsEmpty() bool {
	return len(f.identifiers)+len(f.imports)+len(f.calls)+len(f.literals)+len(f.patterns)+len(f.dependencies)+len(f.allowlists)+len(f.bounds) == 0
}

// Find returns the places in a code or config file that have what a constraint names.
func (f *Finder) Find(r *index.Reader, file *index.File) []fact.Use {
	s := &search{Finder: f, File: file.File, path: file.Path}
	if len(f.identifiers)+len(f.literals)+len(f.patterns) > 0 {
		s.File = file.WithWords()
	}
	if len(f.patterns) > 0 {
		s.text = r.Text(file.Path)
	}
	s.findIdentifiers()
	s.findImports()
	s.findCalls()
	s.findLiterals()
	s.findPatterns()
	s.findDependencies()
	s.findProperties()
	return s.found
}

// A search looks through one file.
type search struct {
	*Finder
	*summary.File
	path  string
	text  []byte
	found []fact.Use
	// outer holds the first global or field of each name, once it is needed.
	outer map[string]*summary.Def
}

func (s *search) add(use fact.Use, span summary.Span) {
	use.Site = fact.Site{Path: s.path, Line: span.Line, EndLine: span.EndLine, Symbol: s.Symbol(s.ScopeAt(span.Start))}
	s.found = append(s.found, use)
}
