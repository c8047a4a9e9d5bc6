package reach

import (
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/link"
)

// A node may be handed its objects by code that it never calls: the main package of a
// program that runs as several nodes, or a container that a file configures. Rapid type
// analysis then finds no object of the types that the node uses, and these guesses do.

// maxCandidates is how many shared files may implement a slot for all to be taken for its target.
const maxCandidates = 12

// guessWiring reaches what the node uses and never makes. It reports whether there was any.
func (t *traversal) guessWiring() bool {
	waiting := len(t.queues[Guess])
	for _, slot := range t.unexamined {
		if !t.filled[slot] {
			t.guessImplementations(slot)
		}
	}
	t.unexamined = nil
	for _, m := range t.goMethods {
		if v := t.vertices[m.Method.Method]; v != nil && v.mode <= Guess {
			t.guessMakers(v, m)
		}
	}
	return len(t.queues[Guess]) > waiting
}

// guessImplementations takes a slot that nothing reached fills to lead to any shared type that could.
func (t *traversal) guessImplementations(slot link.ID) {
	var shared []*file
	for _, name := range t.Implementing(t.r, slot) {
		switch f := t.file(name); f.Owner {
		case t.node:
			return
		case "":
			shared = append(shared, f)
		}
	}
	if len(shared) > maxCandidates {
		return
	}
	for _, f := range shared {
		for i, m := range t.edgesOf(f).Methods {
			if m.Slot == slot && m.Dispatch == link.Virtual {
				t.callThrough(method{&f.edges.Methods[i], f}, Guess)
				t.guessMakers(t.vertices[m.Method], method{&f.edges.Methods[i], f})
			}
		}
	}
}

// guessMakers reaches the making of a method's type, and the functions beside it that make one.
func (t *traversal) guessMakers(from *vertex, m method) {
	made := t.vertices[m.Type]
	if isMade := made != nil && made.mode != Unreached; isMade || t.guessedMade[m.Type] || m.file.Owner != "" {
		return
	}
	t.guessedMade[m.Type] = true
	if path.Ext(m.file.path) != ".go" { // where a method may lie in another file than its type
		t.add(from, m.file, m.Type, Guess)
	}
	for _, name := range t.Referring(t.r, m.Type) {
		if path.Dir(name) != path.Dir(m.file.path) {
			continue
		}
		for _, maker := range t.Uses(t.r, name, m.Type) {
			// A method that makes one is likely the program's own wiring, which makes all else too.
			if path.Ext(name) != ".go" || !strings.Contains(maker.Symbol, ".") {
				t.add(from, t.file(name), maker.ID, Guess)
			}
		}
	}
}
