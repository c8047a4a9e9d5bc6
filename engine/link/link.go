package link

import (
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Program holds the linker's queries. It is safe for concurrent use.
type Program struct {
	*inventory.Inventory
	Catalog *catalog.Catalog
	// Mark, if set, picks some of a file's declarations while its names are bound,
	// which spares another query binding them again. See [References.Marked].
	Mark func(*Linker, *File) []Mark

	outlines   index.Query[[]index.Label]
	rootsWith  index.Query[[]string]
	modules    index.Query[Module]
	homes      index.Query[[]string]
	passedOn   index.Query[[]string]
	declarers  index.Query[[]string]
	references index.Query[References]
	insides    index.Query[[]index.Label]
	configs    configs
}

// New returns the program of the files in an inventory.
func New(files *inventory.Inventory, known *catalog.Catalog) *Program {
	p := &Program{Inventory: files, Catalog: known, configs: newConfigs()}
	p.outlines = index.Query[[]index.Label]{Compute: p.outline, Roots: p.judgedSource, Labels: index.OwnLabels, Groups: p.Owners}
	p.rootsWith.Compute = p.findRootsWith
	p.modules.Compute = p.findModule
	p.insides = index.Query[[]index.Label]{Compute: digestInsides, Labels: index.OwnLabels}
	p.passedOn.Compute = p.findPassedOn
	p.declarers.Compute = p.findDeclarers
	p.homes.Compute = p.findHomes
	p.references = index.Query[References]{Compute: p.findReferences, Roots: p.judgedSource, Labels: p.referenceLabels, Groups: p.Owners}
	return p
}

// Schema returns the part of a schema that says how files are read.
func (p *Program) Schema(parser lang.Parser) *index.Schema {
	schema := p.Inventory.Schema(parser)
	schema.Abridge = abridge
	return schema
}

// Queries are the program's, in order.
func (p *Program) Queries() []index.AnyQuery {
	return []index.AnyQuery{&p.outlines, &p.rootsWith, &p.modules, &p.homes, &p.passedOn, &p.declarers, &p.references, &p.insides}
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
	// abridges is set for one that looks inside no file but its own.
	abridges bool
	table    *catalog.Table
	files    map[string]*File
	// looked has how closely the caller has looked inside each file.
	looked map[*File]look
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

// An expression is a definition's value, a call's result, a function's, or else a callee.
type expression struct {
	Ref
	kind summary.Kind
}

// Linker returns a linker that depends only on the declarations that it looks up.
// Its caller must not look inside the files that it is led to, unless it opens them.
func (p *Program) Linker(r *index.Reader) *Linker {
	return &Linker{
		Program: p, Reader: r, files: map[string]*File{}, looked: map[*File]look{},
		lookups: map[lookup][]Entity{}, members: map[lookup][]Entity{}, bound: map[expression][]Entity{}, lineages: map[Ref][]Entity{},
	}
}

// LinkerOf opens one file, and returns a linker that sees all others abridged. Its
// caller must open no other. The file is nil if it is absent or cannot be read.
func (p *Program) LinkerOf(r *index.Reader, path string) (*Linker, *File) {
	l := p.Linker(r)
	f := l.Open(path)
	l.abridges = true
	return l, f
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
		l.looked[f] = opened
	}
	return f
}

// Cite opens a file if the linker has met it, since a line of it is to be reported.
func (l *Linker) Cite(path string) {
	if f := l.files[path]; f != nil && l.looked[f] != opened {
		l.Open(path)
	}
}

// Header returns a code file, of which only the package and the wildcard imports may be looked at.
func (l *Linker) Header(path string) *File { return l.file(path) }

func (l *Linker) file(path string) *File {
	f, known := l.files[path]
	if known {
		return f
	}
	peek := l.Reader.Peek
	if l.abridges {
		peek = l.Reader.PeekAbridged
	}
	parsed := peek(path)
	if inventory.Code(parsed) != nil {
		f = indexed.Of(parsed)
	}
	if l.readsWhole || !l.isOutlined(path) {
		l.Reader.Open(path, parsed)
		l.looked[f] = opened
	} else {
		l.Reader.Depend(versionsOf(path, l.abridges).With(header))
	}
	l.files[path] = f
	return f
}

// Definitions lists a file's globals and fields of a name, in any spelling. The caller may look at their values.
func (l *Linker) Definitions(f *File, name string) []int { return l.named(f, name).defs }

// ScopesNamed lists a file's functions and types of a name, in any spelling. The
// caller may look at their parameters and results.
func (l *Linker) ScopesNamed(f *File, name string) []int { return l.named(f, name).scopes }

// named returns all that a file declares under a name, in any spelling.
func (l *Linker) named(f *File, name string) *declarations {
	hash := nameHash(name)
	if !l.readsWhole {
		l.Reader.Depend(f.key.With(hash))
	}
	if found := f.names[hash]; found != nil {
		return found
	}
	return &undeclared
}

var undeclared declarations

// Table is the catalog's for a file's language.
func (l *Linker) Table(f *File) *catalog.Table {
	if l.table == nil || l.table.Family != f.Family {
		l.table = l.Catalog.Table(f.Family)
	}
	return l.table
}

// Adopt makes a file that another linker of the same reader has opened the one
// that this linker finds at its path.
func (l *Linker) Adopt(f *File) { l.files[f.Path], l.looked[f] = f, opened }
