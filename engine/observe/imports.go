package observe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/imports"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// observeImports finds the uses of other nodes' code that the change adds or
// removes. An ignored file that it newly imports becomes part of the change.
func (o *observation) observeImports() {
	resolvers := [2]*imports.Resolver{imports.New(o.base.peek()), imports.New(o.head.peek())}
	var found [2][]fact.Import
	for changes := slices.Clone(o.changes); len(changes) > 0; {
		resolved := resolveImports(changes, resolvers)
		changes = nil
		for _, sides := range resolved {
			found[0], found[1] = append(found[0], sides[0]...), append(found[1], sides[1]...)
			for _, imported := range sides[1] {
				changes = append(changes, o.unignore(imported)...)
			}
		}
		o.judge(changes)
	}
	base, head := collect(o, always, func(f *file) []fact.Import { return append(f.symbolUses(resolvers), f.linked()...) })
	o.snapshot.Base.Imports, o.snapshot.Head.Imports = o.foreign(append(found[0], base...)), o.foreign(append(found[1], head...))
}

// resolveImports reads every file's imports before it follows any. Reading them
// may find fault with a file, at which another's import would then be looking.
func resolveImports(changes []change, resolvers [2]*imports.Resolver) [][2][]fact.Import {
	codes, resolved := make([][2]*summary.Code, len(changes)), make([][2][]fact.Import, len(changes))
	each(len(changes), func(i int) {
		if c := changes[i]; c.head.parts == nil || near(change.importsDiffer)(c) {
			codes[i] = [2]*summary.Code{c.base.references(), c.head.references()}
		}
	})
	each(len(changes), func(i int) {
		if codes[i][1] != nil {
			changes[i].noteUses(codes[i], resolvers[1])
			resolved[i] = changes[i].imports(codes[i], resolvers)
		}
	})
	return resolved
}

func (c change) importsDiffer() bool {
	same := func(a, b summary.Import) bool { return a.Module == b.Module && a.Name == b.Name }
	after := c.head.references().Imports
	return !slices.EqualFunc(c.base.references().Imports, after, same) || c.head.fault != nil || slices.ContainsFunc(after, c.gains().uses)
}

// imports resolves those that only one side of a file has, since the rest would subtract.
func (c change) imports(codes [2]*summary.Code, resolvers [2]*imports.Resolver) (found [2][]fact.Import) {
	for side, f := range c.sides() {
		seen := importedBy(codes[1-side])
		for _, imported := range codes[side].Imports {
			if seen[keyOf(imported)] {
				continue
			}
			seen[keyOf(imported)] = true
			target := resolvers[side].Resolve(f.path, codes[side], imported)
			// One more name from a file that is imported anyway is no new use of it.
			anyway := func(other summary.Import) bool {
				return other.Module == imported.Module && (other.Name == "*" || resolvers[1-side].Resolve(f.path, codes[1-side], other) == target)
			}
			if target != "" && (f.side.index.Symbols(target) != nil || !slices.ContainsFunc(codes[1-side].Imports, anyway)) {
				site := fact.Site{Path: f.path, Line: imported.Line, EndLine: imported.EndLine}
				found[side] = append(found[side], fact.Import{Site: site, Name: imported.Module, Target: target, TargetSymbol: imported.Name, Importer: f.importer})
			}
		}
	}
	return found
}

func keyOf(imported summary.Import) [2]string { return [2]string{imported.Module, imported.Name} }

func importedBy(code *summary.Code) map[[2]string]bool {
	names := map[[2]string]bool{}
	for _, imported := range code.Imports {
		names[keyOf(imported)] = true
	}
	return names
}

// linked is the use that a symlink makes of the source that it stands for.
func (f *file) linked() []fact.Import {
	if f.role != fact.Source || f.entry.Path == f.path {
		return nil
	}
	return []fact.Import{{Site: fact.Site{Path: f.path, Line: 1}, Name: f.entry.Path, Target: f.entry.Path}}
}

// references are a source file's package and imports.
func (f *file) references() *summary.Code {
	if !f.readable() || f.role != fact.Source {
		return &summary.Code{}
	}
	code, err := lang.References(f.path, f.text)
	if err != nil {
		f.fault = err
		return &summary.Code{}
	}
	return code
}

// foreign keeps the uses of code that another node owns, one for each statement.
func (o *observation) foreign(all []fact.Import) []fact.Import {
	all = slices.DeleteFunc(all, func(i fact.Import) bool {
		owner := o.index.Owner(i.Target, i.TargetSymbol)
		return owner == "" || owner == o.index.Owner(i.Path, i.Symbol)
	})
	return slices.CompactFunc(all, func(a, b fact.Import) bool {
		return a.Site == b.Site && o.index.Owner(a.Target, a.TargetSymbol) == o.index.Owner(b.Target, b.TargetSymbol)
	})
}

// unignore returns the ignored files that an import brings into judged code,
// as if they were new. A vendored library is left alone unless it is edited too.
func (o *observation) unignore(imported fact.Import) (changes []change) {
	if !o.head.exempt(imported.Target) || o.Scope == Standing {
		return nil
	}
	for _, name := range o.head.peek().packageOf(imported.Target) {
		reason, ignored := o.index.Ignored(name)
		skipped := slices.IndexFunc(o.snapshot.Skipped, func(s fact.Skipped) bool { return s.Path == name })
		f := o.head.file(name)
		if !ignored || f.role != fact.Source || f.importer != "" || skipped < 0 && strings.HasSuffix(reason, " code") {
			continue
		}
		if skipped >= 0 {
			o.snapshot.Skipped = slices.Delete(o.snapshot.Skipped, skipped, skipped+1)
		}
		f.importer = cmp.Or(imported.Importer, imported.Path)
		changes = append(changes, change{&file{side: o.base, path: name}, f})
	}
	return changes
}

// answerable is the node that owns a file, or else the one that imports it.
func (f *file) answerable() string {
	if node := f.node(); node != "" || f.importer == "" {
		return node
	}
	return f.side.Component(f.importer)
}

// Locate is where a path leads, through any symlinks, or "" if nowhere.
func (s *side) Locate(name string) (target string, isFolder bool) {
	if tree.CheckPath(name) != nil {
		return "", false
	}
	if entry := s.resolve(name); entry.Exists() {
		return entry.Path, entry.Kind == tree.Dir
	}
	return "", false
}

// Folder lists the files directly in a folder.
func (s *side) Folder(dir string) (names []string) {
	if dir == "." {
		dir = ""
	} else if target, isFolder := s.Locate(dir); isFolder {
		dir = target
	} else {
		return nil
	}
	lists, err := s.tree.List(dir)
	s.failure.set(err)
	for _, entry := range slices.Concat(lists...) {
		if entry.Kind != tree.Dir {
			names = append(names, entry.Path)
		}
	}
	return names
}
