package index

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"iter"
	"maps"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// ErrDamaged means that a stored layer is not as it was written.
var ErrDamaged = errors.New("the index is damaged")

// A table maps keys to records. It is safe for concurrent use, and callers must
// not change the records that it returns.
type table interface {
	// get is nil for a key that is absent.
	get(Key) []byte
	all() iter.Seq2[Key, []byte]
	// size is about the number of bytes that it holds.
	size() int
	err() error
}

// A memoryTable is a table that is being filled, or has not been saved.
type memoryTable struct {
	mu      sync.RWMutex
	records map[Key][]byte
	bytes   int
}

func newMemoryTable() *memoryTable { return &memoryTable{records: map[Key][]byte{}} }

func (t *memoryTable) get(key Key) []byte {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.records[key]
}

func (t *memoryTable) put(key Key, record []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bytes += len(record) - len(t.records[key])
	t.records[key] = record
}

func (t *memoryTable) all() iter.Seq2[Key, []byte] { return maps.All(t.records) }
func (t *memoryTable) size() int                   { return t.bytes }
func (t *memoryTable) err() error                  { return nil }

// A fileTable reads a saved table as it is needed. The file is a run of blocks in
// the order of their keys, then a directory, then the directory's size:
//
//	block      count, each key, where each record ends, the records, checksum
//	directory  for each block its first key and where it ends, checksum
type fileTable struct {
	file      io.ReaderAt
	bytes     int
	directory []byte
	blocks    []atomic.Pointer[block]
	damaged   atomic.Bool
}

const (
	blockSize = 4 << 10
	// A directory entry is a key and an offset, of eight bytes each.
	directoryEntry = 16
)

var (
	littleEndian = binary.LittleEndian
	castagnoli   = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })
)

func openTable(file io.ReaderAt, size int) (*fileTable, error) {
	t := &fileTable{file: file, bytes: size}
	var tail [4]byte
	if _, err := file.ReadAt(tail[:], int64(size-len(tail))); err != nil {
		return nil, ErrDamaged
	}
	end := size - len(tail)
	t.directory = t.readChecked(end-int(littleEndian.Uint32(tail[:])), end)
	t.blocks = make([]atomic.Pointer[block], len(t.directory)/directoryEntry)
	return t, t.err()
}

// readChecked reads a range of the file that ends in its checksum.
func (t *fileTable) readChecked(from, to int) []byte {
	if from < 0 || to > t.bytes || to-from < crc32.Size {
		t.damaged.Store(true)
		return nil
	}
	data := make([]byte, to-from)
	_, err := t.file.ReadAt(data, int64(from))
	data, sum := data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	if err != nil || crc32.Checksum(data, castagnoli()) != littleEndian.Uint32(sum) {
		t.damaged.Store(true)
		return nil
	}
	return data
}

func (t *fileTable) block(i int) block {
	if known := t.blocks[i].Load(); known != nil {
		return *known
	}
	end := func(i int) int { return int(littleEndian.Uint64(t.directory[i*directoryEntry+8:])) }
	start := 0
	if i > 0 {
		start = end(i - 1)
	}
	b := block(t.readChecked(start, end(i)))
	if !b.isWellFormed() {
		t.damaged.Store(true)
		return nil
	}
	t.blocks[i].Store(&b)
	return b
}

func (t *fileTable) get(key Key) []byte {
	after := sort.Search(len(t.blocks), func(i int) bool { return Key(littleEndian.Uint64(t.directory[i*directoryEntry:])) > key })
	if after == 0 {
		return nil
	}
	b := t.block(after - 1)
	if i := sort.Search(b.count(), func(i int) bool { return b.key(i) >= key }); i < b.count() && b.key(i) == key {
		return b.record(i)
	}
	return nil
}

func (t *fileTable) all() iter.Seq2[Key, []byte] {
	return func(yield func(Key, []byte) bool) {
		for at := range t.blocks {
			b := t.block(at)
			for i := range b.count() {
				if !yield(b.key(i), b.record(i)) {
					return
				}
			}
		}
	}
}

func (t *fileTable) size() int { return t.bytes }

func (t *fileTable) err() error {
	if t.damaged.Load() {
		return ErrDamaged
	}
	return nil
}

type block []byte

func (b block) count() int {
	if len(b) < 4 {
		return 0
	}
	return int(littleEndian.Uint32(b))
}

func (b block) key(i int) Key { return Key(littleEndian.Uint64(b[4+8*i:])) }

// end is where a record ends, and for -1 where the first starts.
func (b block) end(i int) int {
	header := 4 + 12*b.count()
	if i < 0 {
		return header
	}
	return header + int(littleEndian.Uint32(b[4+8*b.count()+4*i:]))
}

func (b block) record(i int) []byte { return b[b.end(i-1):b.end(i):b.end(i)] }

func (b block) isWellFormed() bool {
	if b.end(-1) > len(b) {
		return false
	}
	for i := range b.count() {
		if b.end(i) < b.end(i-1) || b.end(i) > len(b) {
			return false
		}
	}
	return true
}

// writeTo saves the table in the form that [fileTable] reads.
func (t *memoryTable) writeTo(file io.Writer) error {
	w := bufio.NewWriterSize(file, 256<<10)
	var directory, buffer []byte
	written := 0
	for keys := slices.Sorted(maps.Keys(t.records)); len(keys) > 0; {
		count := 1
		for size := len(t.records[keys[0]]); count < len(keys); count++ {
			if size += 12 + len(t.records[keys[count]]); size > blockSize {
				break
			}
		}
		buffer = withChecksum(t.appendBlock(buffer[:0], keys[:count]))
		_, _ = w.Write(buffer) // Flush reports a failure
		written += len(buffer)
		directory = littleEndian.AppendUint64(littleEndian.AppendUint64(directory, uint64(keys[0])), uint64(written))
		keys = keys[count:]
	}
	directory = withChecksum(directory)
	_, _ = w.Write(littleEndian.AppendUint32(directory, uint32(len(directory))))
	return w.Flush()
}

func (t *memoryTable) appendBlock(b []byte, keys []Key) []byte {
	b = littleEndian.AppendUint32(b, uint32(len(keys)))
	for _, key := range keys {
		b = littleEndian.AppendUint64(b, uint64(key))
	}
	ends := len(b)
	b = append(b, make([]byte, 4*len(keys))...)
	for i, key := range keys {
		b = append(b, t.records[key]...)
		littleEndian.PutUint32(b[ends+4*i:], uint32(len(b)-ends-4*len(keys)))
	}
	return b
}

func withChecksum(data []byte) []byte {
	return littleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli()))
}
