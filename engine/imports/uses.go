package imports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A collector gathers the uses of one file.
type collector struct {
	*Finder
	linker *link.Linker
	file   *link.File
	// node answers for the file, but for any symbols that are mapped to others.
	node  string
	found []fact.Import
	// seen has the position in found of each use.
	seen map[useKey]int
	// named are the files that imports lead to, and opened the nodes of which a
	// whole namespace is imported. A name from either is no further use.
	named, opened map[string]bool
}

// A useKey tells uses apart. One more name from a module that is imported anyway is no new use.
type useKey struct{ from, name, target, owner string }

// usesIn lists what a file uses of other nodes' code, and of its own node's if that is watched.
func (f *Finder) usesIn(r *index.Reader, name, node string) []fact.Import {
	c := &collector{Finder: f, node: node, seen: map[useKey]int{}, named: map[string]bool{}, opened: map[string]bool{}}
	if c.linker, c.file = f.LinkerOf(r, name); f.Of(name).Role == fact.Manifest {
		c.addProjects(r, name)
		return c.found
	}
	if c.file == nil || f.Role(r, name) != fact.Source {
		return nil
	}
	if entry, _ := r.Resolve(name); entry.Path != name { // a symlink uses the source that it stands for
		c.add(fact.Import{Site: fact.Site{Path: name, Line: 1}, Name: entry.Path, Target: entry.Path})
	}
	c.addStatements()
	references := f.References(r, name)
	c.addImplicit(references)
	c.addSymbols(references)
	c.addNamedInStrings()
	slices.SortStableFunc(c.found, func(a, b fact.Import) int { return cmp.Compare(a.Line, b.Line) })
	return c.found
}

// add keeps a use that a rule may object to.
func (c *collector) add(use fact.Import) {
	from, to := cmp.Or(c.OwnerAt(use.Path, use.Symbol), c.node), c.OwnerAt(use.Target, use.TargetSymbol)
	isWatchedWithin := c.watched[to] && use.Target != use.Path
	if to == "" || from == "" || from == to && !isWatchedWithin {
		return
	}
	key := useKey{use.Symbol, use.Name, use.Target, to}
	if at, known := c.seen[key]; known {
		if c.found[at].TypeOnly && !use.TypeOnly {
			c.found[at] = use
		}
		return
	}
	// One statement is one use of another node, however many of its files it names.
	if last := len(c.found) - 1; last >= 0 && from != to && c.found[last].Site == use.Site && c.OwnerAt(c.found[last].Target, c.found[last].TargetSymbol) == to {
		c.found[last].TypeOnly = c.found[last].TypeOnly && use.TypeOnly
		return
	}
	c.seen[key], c.found = len(c.found), append(c.found, use)
}

// addStatements adds the file's imports.
func (c *collector) addStatements() {
	for _, imported := range c.file.Imports {
		target := c.linker.Target(c.file, imported)
		if target == "" {
			continue
		}
		c.named[target] = true
		if imported.Name == "*" {
			c.opened[c.Owner(target)] = true
		}
		c.add(c.useBy(imported, target))
		if c.Owner(target) == "" {
			c.addPassedOn(imported)
		}
	}
}

func (c *collector) useBy(imported summary.Import, target string) fact.Import {
	site := fact.Site{Path: c.file.Path, Line: imported.Line, EndLine: imported.EndLine}
	return fact.Import{Site: site, Name: imported.Module, Target: target, TargetSymbol: imported.Name, TypeOnly: imported.TypeOnly}
}

// addImplicit adds the first use of each file that is seen without an import, as
// an autoloaded constant or a type of the same namespace is.
func (c *collector) addImplicit(references link.References) {
	implicit := slices.DeleteFunc(slices.Clone(references.All), func(r link.Reference) bool { return r.Implicit == "" })
	slices.SortStableFunc(implicit, func(a, b link.Reference) int { return cmp.Compare(a.Line, b.Line) })
	for _, reference := range implicit {
		c.addName(reference.Implicit, references.Files[reference.File], int(reference.Line))
	}
}

// addName adds a name that needs no import, unless its file is used anyway.
func (c *collector) addName(name, target string, line int) {
	owner := c.Owner(target)
	isCovered := c.named[target] || c.opened[owner] && owner != c.node
	hasMappedSymbols := len(c.Owners(target)) > 1
	if !isCovered && !hasMappedSymbols {
		c.named[target] = true
		c.add(fact.Import{Site: fact.Site{Path: c.file.Path, Line: line, EndLine: line}, Name: name, Target: target, TargetSymbol: name})
	}
}

// addSymbols adds, once for each declaration that does so, the uses of symbols that
// a file#Symbol mapping gives to a node.
func (c *collector) addSymbols(references link.References) {
	if !c.Policy.HasSymbols() {
		return
	}
	for file, target := range references.Files {
		mappings := c.Policy.Symbols(target)
		if len(mappings) == 0 {
			continue
		}
		symbols := map[link.ID]string{}
		for _, declaration := range c.References(c.linker.Reader, target).Declarations {
			symbols[declaration.ID] = declaration.Symbol
		}
		for _, reference := range references.All {
			if int(reference.File) != file || reference.Use >= link.Loads {
				continue
			}
			if symbol := mappedAs(mappings, symbols[reference.To]); symbol != "" {
				site := fact.Site{Path: c.file.Path, Line: int(reference.Line), EndLine: int(reference.Line), Symbol: references.Declarations[reference.From].Symbol}
				c.add(fact.Import{Site: site, Name: symbol, Target: target, TargetSymbol: symbol})
			}
		}
	}
}

// mappedAs is the longest mapped symbol that is, or holds, a declaration.
func mappedAs(mappings []fact.Mapping, declared string) (symbol string) {
	for _, m := range mappings {
		if strings.HasPrefix(declared+".", m.Symbol+".") && len(m.Symbol) > len(symbol) {
			symbol = m.Symbol
		}
	}
	return symbol
}
