// Package focus narrows an edited source file to the part that the edit can
// bear on, without parsing it. Text gates then look at that part alone, so an
// edit of one function does not pay for the calls and logs of all the others.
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
		texts[side] = o.wide(e.edited[side], e.names)
	}
	return texts
}

func (o *outline) wide(blocks []int, names []string) []byte {
	kept := o.choose(blocks)
	if !o.keepUsers(kept, names, o.names) {
		kept = nil
	}
	return o.with(kept, o.names)
}

// maxNames bounds the searches for names, each of which reads the whole file.
const maxNames = 64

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

func (o *outline) choose(blocks []int) []bool {
	kept := make([]bool, len(o.blocks))
	for _, i := range blocks {
		kept[i] = true
	}
	return kept
}

// variablesOf is names, for all blocks but functions.
func (o *outline) variablesOf(i int) []string {
	if o.blocks[i].kind == function {
		return nil
	}
	return o.names(i)
}

// with returns the text of the kept blocks and of those that they use. Nil keeps everything.
func (o *outline) with(kept []bool, defines func(block int) []string) []byte {
	if kept == nil {
		return []byte(o.text)
	}
	used := o.keepUsed(kept, defines)
	for _, b := range o.blocks {
		if b.kind == header {
			for word := range words(o.textOf(b)) {
				used[word] = true
			}
		}
	}
	var narrow []byte
	for i, b := range o.blocks {
		if kept[i] || b.kind == header || b.kind == footer || b.kind == imports && needsImport(o.textOf(b), used) {
			narrow = append(narrow, o.text[b.start:b.end]...)
		}
	}
	return narrow
}

func needsImport(text string, used map[string]bool) bool {
	for word := range words(text) {
		if used[word] && !isKeyword(word) {
			return true
		}
	}
	return importsEverything(text)
}

// keepUsers adds the blocks that mention the names, and those that mention what
// these pass on. It gives up when there are too many names.
func (o *outline) keepUsers(kept []bool, names []string, passesOn func(block int) []string) bool {
	searched := map[string]bool{}
	for names = slices.Clone(names); len(names) > 0; names = names[1:] {
		if searched[names[0]] {
			continue
		}
		if searched[names[0]] = true; len(searched) > maxNames {
			return false
		}
		for at := range occurrences(o.text, names[0]) {
			if i := o.blockAt(at); !kept[i] && o.blocks[i].kind >= statement {
				kept[i], names = true, append(names, passesOn(i)...)
			}
		}
	}
	return true
}

// keepUsed adds the blocks that define what the kept ones mention, and so on. It
// returns all the words that are mentioned.
func (o *outline) keepUsed(kept []bool, defines func(block int) []string) map[string]bool {
	var queue []int
	for i, b := range o.blocks {
		if kept[i] && b.kind != comment {
			queue = append(queue, i)
		}
	}
	used, definers := map[string]bool{}, map[string][]int{}
	if len(queue) > 0 {
		definers = o.definers(defines)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for word := range words(o.textOf(o.blocks[queue[0]])) {
			if used[word] {
				continue
			}
			used[word] = true
			for _, i := range definers[word] {
				if !kept[i] {
					kept[i], queue = true, append(queue, i)
				}
			}
		}
	}
	return used
}

func (o *outline) definers(defines func(block int) []string) map[string][]int {
	definers := make(map[string][]int, len(o.blocks))
	for i, b := range o.blocks {
		if b.kind >= statement {
			for _, name := range defines(i) {
				definers[name] = append(definers[name], i)
			}
		}
	}
	return definers
}

func (o *outline) blockAt(offset int) int {
	i, _ := slices.BinarySearchFunc(o.blocks, offset, func(b block, offset int) int { return b.end - 1 - offset })
	return i
}
