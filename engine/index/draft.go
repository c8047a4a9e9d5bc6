package index

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/engine/codec"
)

// A draft is a layer that is being written. It is safe for concurrent use.
type draft struct {
	*layer
	records *memoryTable

	mu       sync.Mutex
	answered [][]string
	ids      []Key
	// labels are those of the one query whose roots are being answered.
	labels, reads postings
}

func newDraft(below *layer, tree uint64, files, queries int) *draft {
	records := newMemoryTable()
	l := &layer{header: header{Tree: tree, ID: rand.Uint64() | 1, Files: files}, table: records, below: below}
	if below != nil {
		l.BelowTree, l.BelowID = below.Tree, below.ID
	}
	return &draft{layer: l, records: records, answered: make([][]string, queries)}
}

// addAnswer stores an answer's record, with the labels that it can be found by.
func (d *draft) addAnswer(rank int, id Key, key string, record []byte, labels []Key) {
	d.records.put(id, record)
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, label := range labels {
		d.labels = d.labels.with(label, len(d.answered[rank]))
	}
	d.answered[rank] = append(d.answered[rank], key)
}

// addReads files an answer under all that it read.
func (d *draft) addReads(id Key, reads []Key) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if size := len(reads) * postingSize; size > cap(d.reads)-len(d.reads) {
		d.reads = slices.Grow(d.reads, size+len(d.reads)) // append would copy a long list many times
	}
	for _, key := range reads {
		d.reads = d.reads.with(key, len(d.ids))
	}
	d.ids = append(d.ids, id)
}

func (d *draft) keysOf(rank int) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clip(d.answered[rank])
}

// closeLabels makes a query's labels ready to be looked up, once its roots are answered.
func (d *draft) closeLabels(rank int) {
	d.file(d.records, rank, d.labels)
	d.labels = d.labels[:0]
}

func (d *draft) close() {
	for rank, keys := range d.answered {
		d.keys(rank).writeTo(d.records, keys)
	}
	d.file(d.records, readsList, d.reads)
	d.computed().writeTo(d.records, d.ids)
	d.records.put(headerKey, codec.Marshal(&d.header))
}

// merged returns one layer in place of those at the top of a stack, so that a lookup
// need not search many. It leaves the lowest, and any that is much larger than those
// above it, unless the stack would stay too deep.
func (l *layer) merged(queries int) *layer {
	stack, count, size, files := slices.Collect(l.stack()), 0, 0, 0
	for ; count < len(stack)-1 && (stack[count].size() <= size || len(stack)-count > maxLayers/2); count++ {
		size, files = size+stack[count].size(), files+stack[count].Files
	}
	d := newDraft(stack[count], l.Tree, files, queries)
	for rank := range queries {
		for _, upper := range stack[:count] {
			d.takeAnswers(upper, rank)
		}
		d.closeLabels(rank)
	}
	seen := map[Key]bool{}
	for _, upper := range stack[:count] {
		d.takeReads(upper, seen)
		for key, record := range upper.all() {
			if key.kind().isOfFiles() && d.records.get(key) == nil {
				d.records.put(key, record)
			}
		}
	}
	d.close()
	return d.layer
}

// takeAnswers copies those of one query that the draft lacks, with their labels.
func (d *draft) takeAnswers(from *layer, rank int) {
	keys := from.keys(rank).all()
	numbers := slices.Repeat([]int{-1}, len(keys))
	for i, key := range keys {
		if id := answerKey(rank, key); d.records.get(id) == nil {
			numbers[i] = len(d.answered[rank])
			d.addAnswer(rank, id, key, from.get(id), nil)
		}
	}
	d.labels = from.renumbered(d.labels, rank, numbers)
}

// takeReads copies the reads of the answers that have not been seen yet.
func (d *draft) takeReads(from *layer, seen map[Key]bool) {
	ids := from.computed().all()
	numbers := slices.Repeat([]int{-1}, len(ids))
	for i, id := range ids {
		if !seen[id] {
			seen[id], numbers[i], d.ids = true, len(d.ids), append(d.ids, id)
		}
	}
	d.reads = from.renumbered(d.reads, readsList, numbers)
}
