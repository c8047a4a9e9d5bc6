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
	// Labels returns an answer's labels. Only roots may have any without a version.
	Labels func(key string, answer Answer) []Label

	// position is the query's place in its schema.
	position int
}

// A Label marks an answer. One with no version can be looked up by
// [Query.Having]; one with a version can be depended on by [Reader.Depend].
type Label struct {
	Key     Key
	Version uint64
}

// Transcode implements [codec.Transcoder], since labels are much of an index.
func (l *Label) Transcode(c *codec.Coder) {
	hasVersion := l.Version != 0
	codec.Hash(c, &l.Key)
	if c.Bool(&hasVersion); hasVersion {
		codec.Hash(c, &l.Version)
	}
}

// AnyQuery is a *[Query] of any kind of answer.
type AnyQuery interface {
	rank() int
	setRank(int)
	roots(changed []string) []string
	// refresh recomputes an answer, and returns the keys that thereby change.
	refresh(v *View, key string) []Key
}

func (q *Query[Answer]) rank() int        { return q.position }
func (q *Query[Answer]) setRank(rank int) { q.position = rank }

func (q *Query[Answer]) roots(changed []string) []string {
	if q.Roots == nil {
		return nil
	}
	return q.Roots(changed)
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
	v.draft.addAnswer(q.position, id, key, record, labels)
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
	return append(differing(q.labelsIn(l, id, old), labels), id)
}

func (q *Query[Answer]) labels(key string, answer Answer) []Label {
	if q.Labels == nil {
		return nil
	}
	return q.Labels(key, answer)
}

func (q *Query[Answer]) labelsIn(l *layer, id Key, record []byte) []Label {
	if l == nil || q.Labels == nil {
		return nil
	}
	key, _ := splitAnswer(record)
	return q.Labels(key, q.decode(l, id, record))
}

// differing returns the keys of the labels that only one of two lists has. Their common ends are passed over.
func differing(before, after []Label) (keys []Key) {
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	sides := make(map[Label]uint8, len(before))
	for side, labels := range [...][]Label{before, after} {
		for _, label := range labels {
			sides[label] |= 1 << side
		}
	}
	for label, in := range sides {
		if in != 0b11 {
			keys = append(keys, label.Key)
		}
	}
	return keys
}

// Having lists, in order, the keys whose answers have a label. Callers must not change the list.
func (q *Query[Answer]) Having(r *Reader, label Key) []string {
	q.checkOrder(r)
	r.Depend(label)
	v := r.view
	known, ok := v.labelled.Load(label)
	if !ok {
		known, _ = v.labelled.LoadOrStore(label, v.having(q.position, label))
	}
	return known.([]string)
}

func (v *View) having(rank int, label Key) (found []string) {
	for l := range v.top.stack() {
		for position := range l.numbers(rank, label) {
			if keys := v.keysIn(l, rank); position < len(keys) && v.topmost(rank)[keys[position]] == layerUnlessLowest(l) {
				found = append(found, keys[position])
			}
		}
	}
	slices.Sort(found)
	return slices.Clip(slices.Compact(found))
}

func layerUnlessLowest(l *layer) *layer {
	if l.below == nil {
		return nil
	}
	return l
}

// topmost has, for each key that a layer above the lowest answers, the layer whose answer holds.
func (v *View) topmost(rank int) map[string]*layer {
	if known := v.overriding[rank].Load(); known != nil {
		return *known
	}
	layers := map[string]*layer{}
	for _, l := range slices.Backward(slices.Collect(v.top.stack())) {
		if l.below == nil {
			continue
		}
		for _, key := range v.keysIn(l, rank) {
			layers[key] = l
		}
	}
	v.overriding[rank].Store(&layers)
	return layers
}

func (v *View) keysIn(l *layer, rank int) []string {
	if l == v.top && v.draft != nil {
		return v.draft.keysOf(rank)
	}
	return l.keys(rank)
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
		for _, key := range l.keys(q.position) {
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

// A Memo caches a function's results for the life of one view. Unlike a [Query]
// it stores nothing: whoever uses a result takes over all that it read. It suits
// what is cheap, shared by many answers, or cannot be encoded.
type Memo[K comparable, V any] struct {
	Compute func(r *Reader, key K) V
}

type memoKey[K comparable, V any] struct {
	memo *Memo[K, V]
	key  K
}

type memoResult[V any] struct {
	once  sync.Once
	value V
	reads []Key
}

// Get returns the result for a key. Compute must not lead back to the same key.
func (m *Memo[K, V]) Get(r *Reader, key K) V {
	known, ok := r.view.memos.Load(memoKey[K, V]{m, key})
	if !ok {
		known, _ = r.view.memos.LoadOrStore(memoKey[K, V]{m, key}, new(memoResult[V]))
	}
	result := known.(*memoResult[V])
	result.once.Do(func() {
		own := r.Fork()
		result.value = m.Compute(own, key)
		result.reads = own.distinctReads()
	})
	r.reads = append(r.reads, result.reads...)
	return result.value
}

// OwnLabels is the Labels of a query whose answer is its labels.
func OwnLabels(_ string, labels []Label) []Label { return labels }
