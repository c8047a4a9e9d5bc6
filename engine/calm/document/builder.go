package document

import (
	"fmt"
	"slices"
)

// A builder grows a tree within the limits.
type builder struct {
	values, bytes int
	err           *Error
	// spare are values that were allocated together, and pending the children of
	// the containers that are still open.
	spare   []Value
	pending []*Value
}

// newValue returns a null, and whether the limits still hold with it.
func (b *builder) newValue(parent *Value, line, depth int) (*Value, bool) {
	b.values++
	switch {
	case b.err != nil:
	case depth > maxDepth:
		b.err = &Error{line, fmt.Sprintf("values nest more than %d deep", maxDepth)}
	case b.values > maxValues:
		b.err = &Error{line, fmt.Sprintf("the file holds more than %d values", maxValues)}
	case b.bytes > maxExpanded:
		b.err = &Error{line, fmt.Sprintf("the file's aliases expand to more than %d MB", maxExpanded>>20)}
	}
	if len(b.spare) == 0 {
		b.spare = make([]Value, min(b.values+8, 256))
	}
	v := &b.spare[0]
	b.spare, v.Parent, v.Line = b.spare[1:], parent, line
	return v, b.err == nil
}

// adopt gives a container the pending values from an index on.
func (b *builder) adopt(container *Value, first int) {
	container.Children, b.pending = slices.Clone(b.pending[first:]), b.pending[:first]
	for i, child := range container.Children {
		child.index = int32(i)
	}
	if container.Kind == Object && mayRepeat(container.Children) {
		dropRepeats(container)
	}
}

// mayRepeat spares the small objects, which are most, a map.
func mayRepeat(members []*Value) bool {
	for i, member := range members {
		if i > 16 || slices.ContainsFunc(members[:i], func(earlier *Value) bool { return earlier.Key == member.Key }) {
			return true
		}
	}
	return false
}

// dropRepeats keeps the last member of each key, as JSON readers do.
func dropRepeats(object *Value) {
	kept := object.Children[:0]
	position := make(map[string]int, len(object.Children))
	for _, member := range object.Children {
		if i, seen := position[member.Key]; seen {
			member.Repeated = true
			kept[i] = member
			continue
		}
		position[member.Key] = len(kept)
		kept = append(kept, member)
	}
	object.Children = kept
}
