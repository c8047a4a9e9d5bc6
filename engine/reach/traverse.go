package reach

import (
	"maps"
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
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

	files    map[string]*file
	vertices map[link.ID]*vertex
	queues   [Unreached][]*vertex
	// called has the slots that the node's own code calls, and slots the reached declarations that call each.
	called map[link.ID]bool
	slots  map[link.ID]*caller
	// waiting are the methods that lack an object of their type, or a call of their slot.
	waiting map[link.ID][]method

	// These are for [traversal.guessWiring]: the slots that it has yet to look at, those that
	// lead to a method, the methods of the Go files that are loaded, and the types that it has made.
	unexamined          []link.ID
	filled, guessedMade map[link.ID]bool
	goMethods           []method
}

// A file is one that some reference leads into.
type file struct {
	*inventory.Path
	path  string
	init  link.ID
	edges *edges
	// symbols are those of its declarations, if a file#Symbol mapping sets any apart.
	symbols map[link.ID]string
	// isBooted marks one that the node's framework loads, whoever owns it.
	isBooted bool
	reached  []*vertex
}

// A vertex is a declaration that some reference leads to.
type vertex struct {
	file *file
	id   link.ID
	mode Mode
	// depth counts the references that were followed in other nodes' code.
	depth   int
	callers *caller
	// entries are what the node's own code refers to it by: itself, a slot, or zero for a manifest.
	entries []link.ID
}

// A caller is one of a list, the latest found first.
type caller struct {
	*vertex
	next *caller
}

type method struct {
	*link.Method
	file *file
}

func (g *Graph) traverse(r *index.Reader, node string) reached {
	t := &traversal{
		Graph: g, r: r, node: node, files: map[string]*file{}, vertices: map[link.ID]*vertex{},
		called: map[link.ID]bool{}, slots: map[link.ID]*caller{}, waiting: map[link.ID][]method{},
		filled: map[link.ID]bool{}, guessedMade: map[link.ID]bool{},
	}
	for _, name := range g.booted.Ask(r, node) {
		t.file(name).isBooted = true
	}
	t.addRoots()
	for t.mode = Sure; t.mode < Unreached; t.mode++ {
		for i := 0; i < len(t.queues[t.mode]) || t.mode == Guess && t.guessWiring(); i++ {
			t.visit(t.queues[t.mode][i])
		}
	}
	return t.result()
}

func (t *traversal) addRoots() {
	for _, e := range t.nodeExits.Ask(t.r, t.node) {
		if e.Path == "" {
			t.called[e.To], t.unexamined = true, append(t.unexamined, e.To)
		} else {
			t.enter(e.To, t.file(e.Path), e.To, Sure)
		}
	}
	for _, manifest := range t.commands.Having(t.r, commandLabel(t.node)) {
		for _, c := range t.commands.Ask(t.r, manifest) {
			if c.Node == t.node {
				t.enterWhole(t.file(c.Path))
			}
		}
	}
	for _, name := range t.booted.Ask(t.r, t.node) {
		t.boot(t.file(name))
	}
	for _, symlink := range t.Symlinks(t.r, t.node) {
		for _, name := range t.linkedFiles(t.r, symlink) {
			t.enterWhole(t.file(name))
		}
	}
}

func (t *traversal) file(name string) *file {
	f := t.files[name]
	if f != nil {
		return f
	}
	f = &file{Path: t.Of(name), path: name, init: link.Init(name)}
	if t.files[name] = f; t.Policy.HasSymbols() && len(t.Owners(name)) > 1 {
		f.symbols = map[link.ID]string{}
		for _, d := range t.References(t.r, name).Declarations {
			f.symbols[d.ID] = d.Symbol
		}
	}
	return f
}

func (t *traversal) enterWhole(f *file) {
	t.enter(0, f, f.init, Sure)
	for _, d := range t.References(t.r, f.path).Declarations {
		t.enter(0, f, d.ID, Sure)
	}
}

func (t *traversal) enter(entry link.ID, f *file, id link.ID, mode Mode) {
	if v := t.add(nil, f, id, mode); v != nil {
		v.entries = append(v.entries, entry)
	}
}

// add notes a reference. It returns nil for one to the node's own code, which is a root already.
func (t *traversal) add(from *vertex, f *file, id link.ID, mode Mode) *vertex {
	owner, depth := f.Owner, 0
	if f.symbols != nil {
		owner = t.OwnerAt(f.path, f.symbols[id])
	}
	if owner == t.node && f.IsJudged() {
		return nil
	}
	v := t.vertices[id]
	if v == nil {
		v = &vertex{file: f, id: id, mode: Unreached, depth: foreignDepth + 1}
		t.vertices[id] = v
	}
	if from != nil {
		v.callers, depth = &caller{from, v.callers}, from.depth
	}
	if isForeign := owner != "" && owner != t.node && !f.isBooted; isForeign || mode == Foreign {
		mode, depth = Foreign, depth+1
	}
	if depth <= foreignDepth && v.mode == Unreached {
		v.depth, t.queues[mode] = min(v.depth, depth), append(t.queues[mode], v)
	}
	return v
}

func (t *traversal) visit(v *vertex) {
	f := v.file
	if v.mode != Unreached {
		return
	}
	v.mode, f.reached = t.mode, append(f.reached, v)
	for _, e := range t.edgesOf(f).from(v.id) {
		if e.File != slotFile {
			t.add(v, t.target(f, e), e.To, t.mode)
			continue
		}
		others := t.slots[e.To]
		if t.slots[e.To] = (&caller{v, others}); others == nil {
			t.unexamined = append(t.unexamined, e.To)
			t.wake(e.To)
		}
	}
	if v.id != f.init {
		t.add(v, f, f.init, t.mode)
	} else {
		t.load(v)
	}
	t.wake(v.id)
}

func (t *traversal) edgesOf(f *file) *edges {
	if f.edges == nil {
		f.edges = new(t.edges.Ask(t.r, f.path))
	}
	return f.edges
}

// target is the file that an edge leads into. Most have been met, and an ID is cheaper to look up than a path.
func (t *traversal) target(from *file, e edge) *file {
	if v := t.vertices[e.To]; v != nil {
		return v.file
	}
	return t.file(from.edges.Files[e.File])
}

// load brings in what comes with a file: its methods, and the rest of a Go package.
func (t *traversal) load(top *vertex) {
	f := top.file
	isGo := path.Ext(f.path) == ".go"
	for i := range f.edges.Methods {
		m := method{&f.edges.Methods[i], f}
		if t.dispatch(m); isGo && m.Dispatch == link.Virtual {
			t.goMethods = append(t.goMethods, m)
		}
	}
	if isGo && t.mode != Foreign {
		for _, name := range link.GoFiles(t.r, path.Dir(f.path)) {
			sibling := t.file(name)
			t.add(top, sibling, sibling.init, t.mode)
		}
	}
}

func (t *traversal) wake(id link.ID) {
	methods, isAwaited := t.waiting[id]
	if !isAwaited {
		return
	}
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
	if m.Slot != m.Type && !t.called[m.Slot] && t.slots[m.Slot] == nil {
		t.waiting[m.Slot] = append(t.waiting[m.Slot], m)
		return
	}
	mode := t.mode
	if m.Dispatch == link.ByName {
		mode = max(mode, Guess)
	}
	// Such a method comes with the object, whoever calls it. A virtual one comes with the call.
	if m.Dispatch != link.Virtual {
		t.add(made, m.file, m.Method.Method, mode)
		return
	}
	t.filled[m.Slot] = true
	t.callThrough(m, mode)
}

// callThrough reaches a method from all that call its slot.
func (t *traversal) callThrough(m method, mode Mode) {
	if t.called[m.Slot] {
		t.enter(m.Slot, m.file, m.Method.Method, mode)
	}
	for c := t.slots[m.Slot]; c != nil; c = c.next {
		t.add(c.vertex, m.file, m.Method.Method, mode)
	}
}

func (t *traversal) result() (all reached) {
	var ids [Unreached][]link.ID
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		vertices := t.files[name].reached
		if len(vertices) == 0 {
			continue
		}
		if vertices[0].mode != Foreign { // the surest was reached first
			all.Paths = append(all.Paths, name)
		}
		for _, v := range vertices {
			ids[v.mode] = append(ids[v.mode], v.id)
		}
		for _, id := range t.sinks(t.r, name) {
			if v := t.vertices[id]; v != nil && v.mode != Unreached {
				all.Sinks = append(all.Sinks, sinkAt(v))
			}
		}
	}
	for _, list := range ids {
		slices.Sort(list)
	}
	all.Sure, all.Guess, all.Foreign = ids[Sure], ids[Guess], ids[Foreign]
	return all
}
