package focus

import "slices"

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
