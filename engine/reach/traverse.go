package reach

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
)

// foreignDepth is how many references deep another node's code is followed. That
// is enough for a client package which lies in the folder of the node that it calls.
const foreignDepth = 3

// A traversal finds what one node reaches, in one mode after the other.
type traversal struct {
	*Graph
	r    *index.Reader
	node string
	mode Mode

	files    map[string]*edges
	vertices map[link.ID]*vertex
	// order has the vertices as they were reached.
	order  []*vertex
	queues [Unreached][]*vertex
	// slots has, for each that reached code calls, the declarations that do.
	slots map[link.ID][]*vertex
	// waiting are the methods that lack an object of their type, or a call of their slot.
	waiting map[link.ID][]method
}

// A vertex is a declaration that some reference leads to.
type vertex struct {
	path string
	link.Declaration
	mode Mode
	// depth counts the references that were followed in other nodes' code.
	depth   int
	from    []*vertex
	entries []Entry
}

type method struct {
	link.Method
	path string
}

func (g *Graph) traverse(r *index.Reader, node string) reached {
	t := &traversal{
		Graph: g, r: r, node: node,
		files: map[string]*edges{}, vertices: map[link.ID]*vertex{}, slots: map[link.ID][]*vertex{}, waiting: map[link.ID][]method{},
	}
	t.addRoots()
	for t.mode = Sure; t.mode < Unreached; t.mode++ {
		for i := 0; i < len(t.queues[t.mode]); i++ {
			t.visit(t.queues[t.mode][i])
		}
	}
	return t.result()
}

func (t *traversal) addRoots() {
	for _, file := range t.exits.Having(t.r, exitLabel(t.node)) {
		for _, e := range t.exits.Ask(t.r, file) {
			if e.Node == t.node {
				t.enter(Entry{Path: file, To: e.To}, e.Path, e.To, Sure)
			}
		}
	}
	for _, manifest := range t.commands.Having(t.r, commandLabel(t.node)) {
		for _, c := range t.commands.Ask(t.r, manifest) {
			if c.Node == t.node {
				t.enterWhole(manifest, c.Path)
			}
		}
	}
	for _, symlink := range t.Symlinks(t.r, t.node) {
		for _, file := range t.linkedFiles(t.r, symlink) {
			t.enterWhole(symlink, file)
		}
	}
}

func (t *traversal) enterWhole(from, file string) {
	t.enter(Entry{Path: from}, file, link.Init(file), Sure)
	for _, d := range t.edgesOf(file).Declarations {
		t.enter(Entry{Path: from}, file, d.ID, Sure)
	}
}

func (t *traversal) enter(entry Entry, file string, id link.ID, mode Mode) {
	if v := t.add(nil, file, id, mode); v != nil {
		v.entries = append(v.entries, entry)
	}
}

// add notes a reference. It returns nil for one to the node's own code, which is a root already.
func (t *traversal) add(from *vertex, file string, id link.ID, mode Mode) *vertex {
	v := t.vertices[id]
	if v == nil {
		v = &vertex{path: file, Declaration: link.Declaration{ID: id}, mode: Unreached, depth: foreignDepth + 1}
		if len(t.Owners(file)) > 1 {
			v.Symbol = t.edgesOf(file).declaration(id).Symbol
		}
		t.vertices[id] = v
	}
	owner, depth := t.OwnerAt(file, v.Symbol), 0
	if owner == t.node && t.Of(file).IsJudged() {
		return nil
	}
	if from != nil {
		v.from, depth = append(v.from, from), from.depth
	}
	if isForeign := owner != "" && owner != t.node; isForeign || mode == Foreign {
		mode, depth = Foreign, depth+1
	}
	if depth <= foreignDepth && v.mode == Unreached {
		v.depth, t.queues[mode] = min(v.depth, depth), append(t.queues[mode], v)
	}
	return v
}

func (t *traversal) visit(v *vertex) {
	if v.mode != Unreached {
		return
	}
	v.mode, t.order = t.mode, append(t.order, v)
	file := t.edgesOf(v.path)
	own := file.declaration(v.ID)
	v.Symbol = own.Symbol
	for _, e := range own.Out {
		if !e.IsSlot {
			t.add(v, file.Files[e.File], e.To, t.mode)
		} else if t.slots[e.To] = append(t.slots[e.To], v); len(t.slots[e.To]) == 1 {
			t.wake(e.To)
		}
	}
	if top := link.Init(v.path); v.ID != top {
		t.add(v, v.path, top, t.mode)
	} else {
		t.load(v, file)
	}
	t.wake(v.ID)
}

// load brings in what comes with a file: its methods, and the rest of a Go package.
func (t *traversal) load(top *vertex, file *edges) {
	for _, m := range file.Methods {
		t.dispatch(method{m, top.path})
	}
	if path.Ext(top.path) == ".go" && t.mode != Foreign {
		for _, sibling := range link.GoFiles(t.r, path.Dir(top.path)) {
			t.add(top, sibling, link.Init(sibling), t.mode)
		}
	}
}

func (t *traversal) wake(id link.ID) {
	methods := t.waiting[id]
	delete(t.waiting, id)
	for _, m := range methods {
		t.dispatch(m)
	}
}

// dispatch reaches a method once its type is made and its slot is called.
func (t *traversal) dispatch(m method) {
	made := t.vertices[m.Type]
	if made == nil || made.mode == Unreached {
		t.waiting[m.Type] = append(t.waiting[m.Type], m)
		return
	}
	var ownCallers []string
	if m.Slot != m.Type {
		ownCallers = slices.DeleteFunc(slices.Clone(t.Referring(t.r, m.Slot)), func(file string) bool { return !t.Owns(t.node, file) })
		if len(ownCallers)+len(t.slots[m.Slot]) == 0 {
			t.waiting[m.Slot] = append(t.waiting[m.Slot], m)
			return
		}
	}
	mode := t.mode
	if m.Dispatch == link.ByName {
		mode = max(mode, Guess)
	}
	// Such a method comes with the object, whoever calls it. A virtual one comes with the call.
	if m.Dispatch != link.Virtual {
		t.add(made, m.path, m.Method.Method, mode)
		return
	}
	for _, file := range ownCallers {
		t.enter(Entry{Path: file, To: m.Slot}, m.path, m.Method.Method, mode)
	}
	for _, caller := range t.slots[m.Slot] {
		t.add(caller, m.path, m.Method.Method, mode)
	}
}

func (t *traversal) edgesOf(file string) *edges {
	if t.files[file] == nil {
		t.files[file] = new(t.edges.Ask(t.r, file))
	}
	return t.files[file]
}

func (t *traversal) result() (all reached) {
	byFile := map[string][]*vertex{}
	for _, v := range t.order {
		byFile[v.path] = append(byFile[v.path], v)
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		vertices, sinks := byFile[name], t.sinks(t.r, name)
		slices.SortFunc(vertices, func(a, b *vertex) int { return cmp.Compare(a.ID, b.ID) })
		var ids [Unreached][]link.ID
		for _, v := range vertices {
			if ids[v.mode] = append(ids[v.mode], v.ID); slices.Contains(sinks, v.ID) {
				all.Sinks = append(all.Sinks, Sink{Path: name, ID: v.ID, Mode: v.mode, Entries: entriesTo(v)})
			}
		}
		all.Files = append(all.Files, File{name, ids[Sure], ids[Guess], ids[Foreign]})
	}
	return all
}
