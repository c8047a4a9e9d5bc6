package index

import (
	"encoding/binary"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/plumbgate/plumbgate/engine/codec"
)

// A layer holds what one tree's index has that the layers below it lack. A nil
// layer is the index of the empty tree.
type layer struct {
	header
	table
	below *layer
	// decoded caches the records that have been decoded, by key.
	decoded   sync.Map
	malformed atomic.Bool
}

type header struct {
	// Tree is the fingerprint of the tree, and names the layer's file.
	Tree uint64
	// ID tells apart layers of one tree, which may hold different answers.
	ID uint64
	// BelowTree and BelowID are those of the layer below, and zero for none.
	BelowTree, BelowID uint64
	// Files counts the files that differ from the layer below.
	Files int
	// Buckets has how many each list of postings has.
	Buckets []int
}

// The keys of no kind. The second has no record.
const (
	headerKey Key = iota
	sortedComputedKey
)

// stack yields a layer and each one below it.
func (l *layer) stack() iter.Seq[*layer] {
	return func(yield func(*layer) bool) {
		for at := l; at != nil && yield(at); at = at.below {
			continue
		}
	}
}

func (l *layer) lowest() (lowest *layer) {
	for at := range l.stack() {
		lowest = at
	}
	return lowest
}

func (l *layer) fingerprint() uint64 {
	if l == nil {
		return 0
	}
	return l.Tree
}

// find returns the topmost record under a key, and the layer that has it.
func (l *layer) find(key Key) ([]byte, *layer) {
	for ; l != nil; l = l.below {
		if record := l.get(key); record != nil {
			return record, l
		}
	}
	return nil, nil
}

// damage is [ErrDamaged] if any read from the stack has met any.
func (l *layer) damage() error {
	for at := range l.stack() {
		if at.err() != nil || at.malformed.Load() {
			return ErrDamaged
		}
	}
	return nil
}

func (l *layer) unmarshal(record []byte, pointer any) {
	if codec.Unmarshal(record, pointer) != nil {
		l.malformed.Store(true)
	}
}

// cached decodes one of a layer's records once.
func cached[T any](l *layer, key Key, decode func() T) T {
	known, ok := l.decoded.Load(key)
	if !ok {
		known, _ = l.decoded.LoadOrStore(key, decode())
	}
	return known.(T)
}

// An answer's record is its key, and then its value.
func joinAnswer(key string, value []byte) []byte {
	return append(append(binary.AppendUvarint(nil, uint64(len(key))), key...), value...)
}

func splitAnswer(record []byte) (key string, value []byte) {
	size, start := binary.Uvarint(record)
	if start <= 0 || size > uint64(len(record)-start) {
		return "", nil
	}
	return string(record[start : start+int(size)]), record[start+int(size):]
}
