package index

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/engine/codec"
)

// A Query is one kind of stored answer.
type Query[Answer any] struct {
	// Compute works an answer out from what it reads through r, and from nothing
	// else that can differ between trees. It must accept any key that it was ever
	// given, such as the path of a file that is gone. The answer must suit package
	// codec, and is never changed afterwards.
	Compute func(r *Reader, key string) Answer
	// Roots returns the keys that must be answered once some paths have changed.
	// It is nil for a query that is answered only when asked.
	Roots func(changed []string) []string
	// Always are the roots that every tree has, such as the nodes.
	Always []string
	// Labels returns an answer's labels. Only roots may have any without a version.
	Labels func(key string, answer Answer) []Label
	// Groups, if set, returns those that a key belongs to, for [Query.HavingIn].
	Groups func(key string) []string

	// position is the query's place in its schema.
	position int
}

// AnyQuery is a *[Query] of any kind of answer.
type AnyQuery interface {
	setRank(int)
	roots(d *difference) []string
	// refresh recomputes an answer, and returns the keys that thereby change.
	refresh(v *View, key string) []Key
}

func (q *Query[Answer]) setRank(rank int) { q.position = rank }

func (q *Query[Answer]) roots(d *difference) (keys []string) {
	if q.Roots != nil {
		keys = q.Roots(d.files)
	}
	if d.from == nil {
		return slices.Concat(keys, q.Always)
	}
	return keys
}

func answerKey(rank int, key string) Key {
	return Key(rank).And(key).as(answerRecord + recordKind(rank))
}

// Ask returns the answer for a key.
func (q *Query[Answer]) Ask(r *Reader, key string) Answer {
	id := answerKey(q.position, key)
	r.Depend(id)
	return q.answer(r, id, key)
}

// Peek is Ask without the dependency on the answer. The caller must depend on a
// versioned label for each part of it that it looks at.
func (q *Query[Answer]) Peek(r *Reader, key string) Answer {
	return q.answer(r, answerKey(q.position, key), key)
}

func (q *Query[Answer]) answer(r *Reader, id Key, key string) Answer {
	q.checkOrder(r)
	if record, l := r.view.top.find(id); l != nil {
		return q.decode(l, id, record)
	}
	return q.computeOnce(r.view, id, key)
}

// checkOrder keeps the queries free of cycles, on which updating relies.
func (q *Query[Answer]) checkOrder(r *Reader) {
	if q.position >= r.rank {
		panic(fmt.Sprintf("index: query %d asks query %d, which does not come before it", r.rank, q.position))
	}
}

func (q *Query[Answer]) decode(l *layer, id Key, record []byte) Answer {
	return cached(l, id, func() (answer Answer) {
		_, value := splitAnswer(record)
		l.unmarshal(value, &answer)
		return answer
	})
}

// computeOnce answers a key that no layer has, while others who ask wait.
func (q *Query[Answer]) computeOnce(v *View, id Key, key string) Answer {
	compute, known := v.computing.Load(id)
	if !known {
		compute, _ = v.computing.LoadOrStore(id, sync.OnceValue(func() Answer {
			answer := q.compute(v, id, key)
			if v.draft != nil {
				q.store(v, id, key, answer, joinAnswer(key, codec.Marshal(&answer)))
			}
			return answer
		}))
	}
	return compute.(func() Answer)()
}

// compute also files the answer under all that it read, if the view's layer is still open.
func (q *Query[Answer]) compute(v *View, id Key, key string) Answer {
	r := &Reader{view: v, rank: q.position}
	answer := q.Compute(r, key)
	if v.draft != nil {
		v.draft.addReads(id, r.distinctReads())
	}
	return answer
}

func (q *Query[Answer]) store(v *View, id Key, key string, answer Answer, record []byte) []Label {
	labels := q.labels(key, answer)
	if _, isOwnLabels := any(answer).([]Label); !isOwnLabels { // those are large, and seldom asked for
		v.top.decoded.Store(id, answer)
	}
	v.draft.addAnswer(q.position, id, key, record, q.postings(key, labels))
	return labels
}

func (q *Query[Answer]) refresh(v *View, key string) []Key {
	id := answerKey(q.position, key)
	answer := q.compute(v, id, key)
	record := joinAnswer(key, codec.Marshal(&answer))
	old, l := v.top.below.find(id)
	if bytes.Equal(old, record) {
		return nil
	}
	labels := q.store(v, id, key, answer, record)
	if v.top.below == nil {
		return nil // nothing has read anything yet
	}
	return append(q.changedBy(key, differing(q.labelsIn(l, id, old), labels)), id)
}

// Differing lists, in order, the roots whose answers are not the same in two
// views. It looks only at the layers that the views do not share.
func (q *Query[Answer]) Differing(a, b *View) []string {
	shared, candidates := map[uint64]int{}, map[string]bool{}
	layers := slices.AppendSeq(slices.Collect(a.top.stack()), b.top.stack())
	for _, l := range layers {
		shared[l.ID]++
	}
	for _, l := range layers {
		if shared[l.ID] > 1 {
			continue
		}
		for _, key := range l.keys(q.position).all() {
			candidates[key] = true
		}
	}
	var zero Answer
	empty := codec.Marshal(&zero)
	valueIn := func(v *View, key string) []byte {
		record, l := v.top.find(answerKey(q.position, key))
		if _, value := splitAnswer(record); l != nil {
			return value
		}
		return empty
	}
	maps.DeleteFunc(candidates, func(key string, _ bool) bool { return bytes.Equal(valueIn(a, key), valueIn(b, key)) })
	return slices.Sorted(maps.Keys(candidates))
}
