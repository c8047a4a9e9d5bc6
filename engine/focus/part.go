package focus

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// maxNames bounds the searches for names, each of which reads the whole file.
const maxNames = 64

func (o *outline) choose(blocks []int) []bool {
	kept := make([]bool, len(o.blocks))
	for _, i := range blocks {
		kept[i] = true
	}
	return kept
}

// with returns the text of the kept blocks and of those that they use. Nil keeps everything.
func (o *outline) with(kept []bool, defines func(block int) []string) []byte {
	if kept == nil {
		return []byte(o.text)
	}
	used := o.keepUsed(kept, defines)
	for _, b := range o.blocks {
		if b.kind == header {
			for _, word := range spell.Identifiers(o.textOf(b)) {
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
	for _, word := range spell.Identifiers(text) {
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
		for _, word := range spell.Identifiers(o.textOf(o.blocks[queue[0]])) {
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
