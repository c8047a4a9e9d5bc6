package link

import (
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Program holds the linker's queries. It is safe for concurrent use.
type Program struct {
	*inventory.Inventory
	Catalog *catalog.Catalog

	outlines   index.Query[[]index.Label]
	modules    index.Query[Module]
	homes      index.Query[[]string]
	passedOn   index.Query[[]string]
	declarers  index.Query[[]string]
	references index.Query[References]
	insides    index.Query[uint64]
	configs    configs
}

// New returns the program of the files in an inventory.
func New(files *inventory.Inventory, known *catalog.Catalog) *Program {
	p := &Program{Inventory: files, Catalog: known, configs: newConfigs()}
	p.outlines = index.Query[[]index.Label]{
		Compute: p.outline, Roots: p.judgedSource,
		Labels: func(_ string, labels []index.Label) []index.Label { return labels },
	}
	p.modules.Compute = p.findModule
	p.insides.Compute = digestInside
	p.passedOn.Compute = p.findPassedOn
	p.declarers.Compute = p.findDeclarers
	p.homes.Compute = p.findHomes
	p.references = index.Query[References]{Compute: p.findReferences, Roots: p.judgedSource, Labels: p.referenceLabels}
	return p
}

// Queries are the program's, in order.
func (p *Program) Queries() []index.AnyQuery {
	return []index.AnyQuery{&p.outlines, &p.modules, &p.homes, &p.passedOn, &p.declarers, &p.references, &p.insides}
}

func (p *Program) judgedSource(paths []string) (sources []string) {
	for _, name := range paths {
		if p.isOutlined(name) {
			sources = append(sources, name)
		}
	}
	return sources
}

// isOutlined reports a file that has an outline, and whose references can be searched.
func (p *Program) isOutlined(name string) bool {
	return p.MayBeJudgedCode(name) && p.Of(name).Role != fact.Script
}

// A Linker binds names for one answer. It belongs to one goroutine.
type Linker struct {
	*Program
	Reader *index.Reader

	// readsWhole is set for a caller that looks inside the files that it is led to.
	readsWhole bool
	files      map[string]*File
	// opened holds the files, and the parts of files, that the caller may look inside.
	opened map[string]bool
	// The rest are memos. An entry that is being computed is nil, which ends a cycle.
	lookups  map[lookup][]Entity
	members  map[lookup][]Entity
	bound    map[expression][]Entity
	lineages map[Ref][]Entity
	depth    int
}

type lookup struct {
	Ref
	name string
}

// An expression is a definition's value, a call's result or a function's.
type expression struct {
	Ref
	kind summary.Kind
}

// Linker returns a linker that depends only on the declarations that it looks up.
// Its caller must not look inside the files that it is led to, unless it opens them.
func (p *Program) Linker(r *index.Reader) *Linker {
	return &Linker{
		Program: p, Reader: r, files: map[string]*File{}, opened: map[string]bool{},
		lookups: map[lookup][]Entity{}, members: map[lookup][]Entity{}, bound: map[expression][]Entity{}, lineages: map[Ref][]Entity{},
	}
}

// ReadingLinker returns a linker that depends on all of each file that it meets.
func (p *Program) ReadingLinker(r *index.Reader) *Linker {
	l := p.Linker(r)
	l.readsWhole = true
	return l
}

// Open returns a code file, all of which the caller may look at. It is nil for a
// file that is absent or cannot be read.
func (l *Linker) Open(path string) *File {
	f := l.file(path)
	if f != nil {
		l.Reader.Open(path, f.File)
		l.opened[path] = true
	}
	return f
}

// file returns a code file, of which only the header may be looked at.
func (l *Linker) file(path string) *File {
	f, known := l.files[path]
	if known {
		return f
	}
	parsed := l.Reader.Peek(path)
	if l.readsWhole || !l.isOutlined(path) {
		l.Reader.Open(path, parsed)
		l.opened[path] = true
	} else {
		l.Reader.Depend(versionKey(path, header))
	}
	if inventory.Code(parsed) != nil {
		f = indexed.Of(parsed)
	}
	l.files[path] = f
	return f
}

// named returns all that a file declares under a name, in any spelling.
func (l *Linker) named(f *File, name string) *declarations {
	hash := nameHash(name)
	if !l.readsWhole {
		l.Reader.Depend(f.key.With(hash))
	}
	if found := f.names[hash]; found != nil {
		return found
	}
	return &declarations{}
}

// Table is the catalog's for a file's language.
func (l *Linker) Table(f *File) *catalog.Table { return l.Catalog.Table(f.Family) }

// Adopt makes a file that another linker of the same reader has opened the one
// that this linker finds at its path.
func (l *Linker) Adopt(f *File) { l.files[f.Path] = f }
