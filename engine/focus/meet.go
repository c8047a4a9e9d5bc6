package focus

import (
	"slices"
	"strings"
)

// Meet returns the declarations of a file in which something from one of the
// sources may get to one of the sinks, with the variables that they use. Both
// are offsets in the text. It is empty if there are none, and the whole text if
// that cannot be narrowed.
func Meet(language string, text []byte, sources, sinks []int) []byte {
	o := skim(language, text)
	if o == nil {
		return text
	}
	reached := o.choose(o.blocksAt(sources))
	var variables []string
	for i := range o.blocks {
		if reached[i] {
			variables = append(variables, o.sets(i)...)
		}
	}
	if !o.keepUsers(reached, variables, o.sets) {
		return text
	}
	met := slices.DeleteFunc(o.blocksAt(sinks), func(i int) bool { return !reached[i] })
	if len(met) == 0 {
		return nil
	}
	return o.with(o.choose(met), o.sets)
}

func (o *outline) blocksAt(offsets []int) []int {
	blocks := make([]int, len(offsets))
	for i, offset := range offsets {
		blocks[i] = o.blockAt(offset)
	}
	slices.Sort(blocks)
	return slices.Compact(blocks)
}

// sets returns the variables and fields to which a block may give a value.
func (o *outline) sets(i int) []string {
	switch b := o.blocks[i]; {
	case b.kind == header, b.kind == imports && strings.Contains(o.textOf(b), " as "):
		return withoutKeywords(o.textOf(b))
	case b.kind == statement:
		return o.declaredBy(b)
	case b.kind > statement:
		// A declaration may be taken for a function, as in var url = get() or get = () => url.
		target, _, assigns := strings.Cut(b.lead, "=")
		if assigns && !strings.Contains(target, "(") {
			return append(withoutKeywords(target), o.assignedIn(b)...)
		}
		return o.assignedIn(b)
	}
	return nil
}
