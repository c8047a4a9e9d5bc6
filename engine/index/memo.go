package index

import "sync"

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
