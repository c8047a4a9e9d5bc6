package index

import (
	"encoding/binary"
	"iter"
	"math/rand/v2"
	"slices"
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
}

// headerKey is the one key of no kind.
const headerKey Key = 0

func newLayer(below *layer, tree uint64, files int) (*layer, *memoryTable) {
	records := newMemoryTable()
	l := &layer{header: header{Tree: tree, ID: rand.Uint64() | 1, Files: files}, table: records, below: below}
	if below != nil {
		l.BelowTree, l.BelowID = below.Tree, below.ID
	}
	records.put(headerKey, codec.Marshal(&l.header))
	return l, records
}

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

// keys lists those that the layer itself has an answer for, in the order in
// which its labels refer to them.
func (l *layer) keys(rank int) []string {
	id := Key(rank).as(keysRecord)
	return cached(l, id, func() (keys []string) {
		if record := l.get(id); record != nil {
			l.unmarshal(record, &keys)
		}
		return keys
	})
}

// positions yields the places among some keys of those that have a label in the layer itself.
func (l *layer) positions(label Key) iter.Seq[int] {
	return func(yield func(int) bool) {
		for record := l.get(label.as(labelRecord)); len(record) > 0; {
			position, size := binary.Uvarint(record)
			if size <= 0 || !yield(int(position)) {
				return
			}
			record = record[size:]
		}
	}
}

// readers yields the answers, in any layer, that have read a key. Some may have
// stopped reading it since, which only costs a needless recomputation.
func (l *layer) readers(key Key) iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for at := range l.stack() {
			for reader := range slices.Chunk(at.get(key.as(readersRecord)), 8) {
				if len(reader) == 8 && !yield(Key(littleEndian.Uint64(reader))) {
					return
				}
			}
		}
	}
}

// flattened returns one layer in place of all above the lowest, so that a
// lookup need not search a deep stack.
func (l *layer) flattened(schema *Schema) *layer {
	upper, files := slices.Collect(l.stack()), 0
	upper = upper[:len(upper)-1]
	for _, at := range upper {
		files += at.Files
	}
	flat, records := newLayer(l.lowest(), l.Tree, files)
	answers := newAnswerLog(records, len(schema.Queries))
	readers := map[Key][]Key{}
	for _, at := range upper {
		for key, record := range at.all() {
			switch kind := key.kind(); {
			case kind == readersRecord:
				readers[key] = slices.AppendSeq(readers[key], (&layer{table: at.table}).readers(key))
			case kind == keysRecord, kind == labelRecord, records.get(key) != nil:
			case kind >= answerRecord:
				q := schema.Queries[kind-answerRecord]
				name, _ := splitAnswer(record)
				answers.add(q.rank(), key, name, record, q.labelsIn(at, key, record))
			default:
				records.put(key, record)
			}
		}
	}
	for key, all := range readers {
		slices.Sort(all)
		record, _ := binary.Append(nil, littleEndian, slices.Compact(all)) // fails only for a type of no fixed size
		records.put(key, record)
	}
	answers.close()
	return flat
}

// An answerLog writes answers into a new layer, with their keys and labels.
type answerLog struct {
	records *memoryTable
	mu      sync.Mutex
	keys    [][]string
}

func newAnswerLog(records *memoryTable, queries int) *answerLog {
	return &answerLog{records: records, keys: make([][]string, queries)}
}

func (a *answerLog) add(rank int, id Key, key string, record []byte, labels []Label) {
	a.mu.Lock()
	position := len(a.keys[rank])
	a.keys[rank] = append(a.keys[rank], key)
	a.mu.Unlock()
	listed := make([]Key, 0, len(labels))
	for _, label := range labels {
		if label.Version == 0 {
			listed = append(listed, label.Key)
		}
	}
	a.records.put(id, record)
	a.records.extend(labelRecord, listed, binary.AppendUvarint(nil, uint64(position)))
}

func (a *answerLog) keysOf(rank int) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clip(a.keys[rank])
}

func (a *answerLog) close() {
	for rank, keys := range a.keys {
		if len(keys) > 0 {
			a.records.put(Key(rank).as(keysRecord), codec.Marshal(&keys))
		}
	}
}
