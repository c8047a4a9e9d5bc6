package tree

// A Peeker is a tree that is costly to list exactly, as a working tree is.
type Peeker interface {
	Peek() Tree
}

// Peek returns a tree that is cheap to list, and may hold more: the files that git ignores.
func Peek(t Tree) Tree {
	if peeker, ok := t.(Peeker); ok {
		return peeker.Peek()
	}
	return t
}

// Peek implements [Peeker].
func (o *Overlay) Peek() Tree {
	if under := Peek(o.under); under != o.under {
		return &Overlay{under: under, edits: o.edits, sources: o.sources}
	}
	return o
}
