package calls

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A clue is a use of a client that says what it talks to, though not at which address.
// Code that calls a driver of Redis reaches some Redis, whoever made the connection.
type clue struct {
	ID link.ID
	// Note is one of the prefixes below, and then a name.
	Note string
}

// The kinds of clue.
const (
	productClue = "product " // a driver of a kind of store
	serviceClue = "service " // the generated client of a proto service
	nodeClue    = "node "    // a library, or a package in a node's folder, that is named as a node's client
)

func (f *Finder) findClues(r *index.Reader, path string) (clues []clue) {
	for _, mark := range f.References(r, path).Marked {
		if mark.Note != "" && mark.Note != connectsNote {
			clues = append(clues, clue{mark.ID, mark.Note})
		}
	}
	return clues
}

// A clueFinder marks the clues of one file.
type clueFinder struct {
	*link.Linker
	file  *link.File
	marks []link.Mark
	// notes are those of the library names that have been met.
	notes map[string]string
}

func cluesIn(l *link.Linker, file *link.File) []link.Mark {
	if file.Family == catalog.Script || file.IsMinified() || guess.NamesGeneratedFile(file.Path) {
		return nil
	}
	c := &clueFinder{Linker: l, file: file, notes: map[string]string{}}
	for i := range file.Calls {
		call := &file.Calls[i]
		for _, callee := range l.Callees(link.Ref{File: file, Index: i}) {
			c.add(c.ofCallee(call, callee), call.Scope, call.Span)
		}
	}
	for i, scope := range file.Scopes {
		for _, base := range scope.Bases {
			for _, t := range l.TypeNamed(file, scope.Parent, base) {
				if t.Kind == link.Library {
					c.add(c.ofLibrary(link.Extend(t.Name, link.Construct)), i, scope.Span)
				}
			}
		}
	}
	return c.marks
}

func (c *clueFinder) add(note string, scope int, at summary.Span) {
	if note == "" {
		return
	}
	id, _ := c.file.Declaration(scope, at.Start)
	if !slices.ContainsFunc(c.marks, func(m link.Mark) bool { return m.ID == id && m.Note == note }) {
		c.marks = append(c.marks, link.Mark{ID: id, Note: note, Line: int32(at.Line)})
	}
}

func (c *clueFinder) ofCallee(call *summary.Call, callee link.Entity) string {
	method := spell.Last(callee.Name)
	switch {
	case callee.Kind == link.Function:
		return c.ofFunction(callee.Ref)
	case c.file.Family == catalog.CSharp && !callee.IsOurs() && guess.NamesSetUp(method):
		return c.ofLibrary([]string{method})
	case callee.Kind != link.Library:
		return ""
	}
	note := c.ofLibrary(withoutKeys(callee.Name, call.Callee))
	// A listener's annotation connects to its broker. An entity's only describes a table.
	if product, ok := strings.CutPrefix(note, productClue); ok && call.Form == summary.Annotation && !guess.ProductNamed(product).Queues() {
		return ""
	}
	return note
}

// withoutKeys drops the parts of a bound name that the callee takes by subscript. In
// settings["redis"].get(...) the key names data, and no library.
func withoutKeys(name []string, callee summary.Value) []string {
	for v := callee; (v.Kind == summary.Member || v.Kind == summary.Index) && len(v.Parts) > 0; v = v.Parts[0] {
		if v.Kind == summary.Index && len(v.Parts) > 1 {
			name = slices.DeleteFunc(slices.Clone(name), func(part string) bool { return part == v.Parts[1].LiteralText() })
		}
	}
	return name
}

func (c *clueFinder) ofLibrary(name []string) string {
	key := strings.Join(name, ".")
	note, known := c.notes[key]
	if !known {
		note = cmp.Or(driverNote(name), stubNote(name), c.namesakeNote(name))
		c.notes[key] = note
	}
	return note
}

func driverNote(name []string) string {
	if product := guess.DriverOf(name); product != nil && !guess.NamesSchema(name) {
		return productClue + product.Name
	}
	return ""
}

// stubNote is for a method of a client that the build generates, such as OrdersGrpc.OrdersBlockingStub.get.
func stubNote(name []string) string {
	for i := 1; i < len(name)-1; i++ {
		if service := guess.ServiceOf(name[i]); service != "" && (name[i-1] == service || guess.NamesGenerated(name[i-1])) {
			return serviceClue + service
		}
	}
	return ""
}

// namesakeNote is for a library that is named after a node with no code here.
func (c *clueFinder) namesakeNote(name []string) string {
	for _, host := range guess.LibraryHosts(name) {
		if node := c.Named(host); node != "" && len(c.Policy.Roots(node)) == 0 && guess.ProductOf(0, host).IsFamily() {
			return nodeClue + node
		}
	}
	return ""
}

// ofFunction is for one of the project's own: a method of a generated client, or a part of another node's client package.
func (c *clueFinder) ofFunction(function link.Ref) string {
	f, scope := function.File, function.Scope()
	if f == c.file {
		return ""
	}
	holder := cmp.Or(scope.Owner, f.Scopes[scope.Parent].Name)
	if guess.NamesGeneratedFile(f.Path) {
		if service := guess.ServiceOf(holder); service != "" {
			return serviceClue + service
		}
		return ""
	}
	owner := c.Owner(f.Path)
	isOtherNodes := owner != "" && owner != c.Owner(c.file.Path)
	if isOtherNodes && guess.NamesClientPackage(path.Base(path.Dir(f.Path)), owner) && spell.LastWord(holder) == "client" {
		return nodeClue + owner
	}
	return ""
}
