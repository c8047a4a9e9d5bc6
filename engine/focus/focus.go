// Package focus narrows a source file to the part that an edit, or a word, can
// bear on, without parsing it. Gates then look at that part alone, so an edit of
// one function does not pay for the calls and logs of all the others.
//
// It only ever chooses what is worth parsing: facts come from whole files. The
// edited text is always kept, and in any doubt so is everything else.
package focus

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// An Edit is two versions of a file, with the declarations in which they differ.
type Edit struct {
	sides  [2]*outline
	edited [2][]int
	// names are those that the edited declarations define, on either side.
	names []string
}

// Compare returns the edit between two texts, or nil if it cannot be narrowed.
func Compare(language string, base, head []byte) *Edit {
	before, after := skim(language, base), skim(language, head)
	if before == nil || after == nil {
		return nil
	}
	var removed, added []int
	for _, h := range tree.Hunks(before.texts(), after.texts()) {
		removed, added = appendRange(removed, h.Start, h.End), appendRange(added, h.ReplStart, h.ReplEnd)
	}
	if before.reachesAll(removed) || after.reachesAll(added) {
		return nil
	}
	return &Edit{[2]*outline{before, after}, [2][]int{removed, added}, slices.Concat(before.namesOf(removed), after.namesOf(added))}
}

// Near returns each side's edited declarations and the variables that they use.
// Like Wide, it keeps their imports and the types around them, so that it parses.
func (e *Edit) Near() (texts [2][]byte) {
	for side, o := range e.sides {
		kept := o.choose(e.edited[side])
		if o.editsImports(e.edited[side]) && !o.keepUsers(kept, e.names, o.names) {
			kept = nil
		}
		texts[side] = o.with(kept, o.variablesOf)
	}
	return texts
}

// Wide returns each side's edited declarations, all that use them, and all that those use.
func (e *Edit) Wide() (texts [2][]byte) {
	for side, o := range e.sides {
		kept := o.choose(e.edited[side])
		if !o.keepUsers(kept, e.names, o.names) {
			kept = nil
		}
		texts[side] = o.with(kept, o.names)
	}
	return texts
}

func appendRange(list []int, from, to int) []int {
	for i := from; i < to; i++ {
		list = append(list, i)
	}
	return list
}

func (o *outline) texts() []string {
	texts := make([]string, len(o.blocks))
	for i, b := range o.blocks {
		texts[i] = o.textOf(b)
	}
	return texts
}

func (o *outline) namesOf(blocks []int) (names []string) {
	for _, i := range blocks {
		names = append(names, o.names(i)...)
	}
	return names
}

// reachesAll reports whether one of the blocks bears on code that does not name it.
func (o *outline) reachesAll(blocks []int) bool {
	return slices.ContainsFunc(blocks, func(i int) bool {
		b := o.blocks[i]
		return b.kind == header || b.kind == footer || b.kind == imports && importsEverything(o.textOf(b))
	})
}

// editsImports reports an edit that can change what unedited code means.
func (o *outline) editsImports(blocks []int) bool {
	return slices.ContainsFunc(blocks, func(i int) bool { return o.blocks[i].kind == imports })
}
