package index

import (
	"iter"
	"math/bits"
	"slices"
)

// A posting ties a key to a number. A layer has one list of postings for the labels
// of each query, whose numbers are positions among that query's keys, and one for
// all that was read, whose numbers are positions among the answers that it computed.
//
// A list is stored as a hash table, with a record for each bucket. To fill it is
// only to append, which matters since a whole tree has millions of postings.
type postings []byte

const (
	postingSize = 12
	// bucketSize is about how many postings a bucket has.
	bucketSize = 64
	// readsList is the number of the list of reads. Those of labels have their query's rank.
	readsList = 255
)

func (p postings) with(key Key, number int) postings {
	return littleEndian.AppendUint32(littleEndian.AppendUint64(p, uint64(key)), uint32(number))
}

func (p postings) all() iter.Seq2[Key, int] {
	return func(yield func(Key, int) bool) {
		for rest := p; len(rest) >= postingSize; rest = rest[postingSize:] {
			if !yield(Key(littleEndian.Uint64(rest)), int(littleEndian.Uint32(rest[8:]))) {
				return
			}
		}
	}
}

func bucketKey(list int, bucket Key) Key { return (Key(list)<<32 | bucket).as(postingsRecord) }

// file stores a list in the layer, whose records are still being written.
func (l *layer) file(records *memoryTable, list int, p postings) {
	if len(p) == 0 {
		return
	}
	buckets := 1 << bits.Len(uint(len(p)/postingSize/bucketSize))
	sizes := make([]int, buckets)
	for key := range p.all() {
		sizes[key%Key(buckets)] += postingSize
	}
	sorted, room := make([]postings, buckets), make(postings, len(p))
	for i, size := range sizes {
		sorted[i], room = room[:0:size], room[size:]
	}
	for key, number := range p.all() {
		bucket := &sorted[key%Key(buckets)]
		*bucket = bucket.with(key, number)
	}
	for i, bucket := range sorted {
		records.put(bucketKey(list, Key(i)), bucket)
	}
	l.Buckets = append(l.Buckets, make([]int, max(0, list+1-len(l.Buckets)))...)
	l.Buckets[list] = buckets
}

func (l *layer) buckets(list int) Key {
	if list >= len(l.Buckets) {
		return 0
	}
	return Key(l.Buckets[list])
}

// bucket is the one of the layer's own list that has a key's postings.
func (l *layer) bucket(list int, key Key) postings {
	if l.buckets(list) == 0 {
		return nil
	}
	return l.get(bucketKey(list, key%l.buckets(list)))
}

// renumbered appends one of the layer's lists to another. A posting's new number is
// at the position of its old one, and is negative if the posting is to be dropped.
func (l *layer) renumbered(to postings, list int, numbers []int) postings {
	for bucket := range l.buckets(list) {
		for key, number := range postings(l.get(bucketKey(list, bucket))).all() {
			if number < len(numbers) && numbers[number] >= 0 {
				to = to.with(key, numbers[number])
			}
		}
	}
	return to
}

// readers yields the answers that read a key when they were last computed.
func (l *layer) readers(wanted Key) iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for at := range l.stack() {
			for key, number := range at.bucket(readsList, wanted).all() {
				if key != wanted {
					continue
				}
				if id, ok := at.computed().at(number); ok && l.lastToCompute(id, at) && !yield(id) {
					return
				}
			}
		}
	}
}

// lastToCompute reports whether no layer above one has worked an answer out again.
func (l *layer) lastToCompute(id Key, lower *layer) bool {
	for at := l; at != lower; at = at.below {
		ids := cached(at, sortedComputedKey, func() []Key { return slices.Sorted(slices.Values(at.computed().all())) })
		if _, again := slices.BinarySearch(ids, id); again {
			return false
		}
	}
	return true
}
