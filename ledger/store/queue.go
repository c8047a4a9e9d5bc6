package store

import (
	"context"
	"time"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

const (
	maxBatch      = 256
	commitTimeout = time.Minute
	// linger is the longest that a batch waits for writers who were just answered.
	linger = time.Millisecond
)

// A request is one append.
type request struct {
	pending *chain.Pending
	slot    slot
	done    chan error
}

// A queue is the requests that wait for one chain. [Ledger.mu] guards it.
type queue struct {
	waiting []*request
	// full is closed once expected are waiting.
	expected int
	full     chan struct{}
}

// enqueue hands a request to its chain's committer, which it starts if there is none.
func (l *Ledger) enqueue(req *request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	tenant := req.pending.Tenant
	q := l.queues[tenant]
	if q == nil {
		q = &queue{}
		l.queues[tenant] = q
		go l.drain(tenant)
	}
	q.waiting = append(q.waiting, req)
	if len(q.waiting) == q.expected {
		close(q.full)
	}
}

// drain commits a chain's requests in batches until there are none. A busy writer
// comes straight back, so it lingers for them: writers would otherwise settle into
// two groups that take turns, with two commits for the work of one.
func (l *Ledger) drain(tenant string) {
	for batch := l.dequeue(tenant); len(batch) > 0; batch = l.dequeue(tenant) {
		err := l.commit(tenant, batch)
		full := l.expect(tenant, len(batch))
		for _, req := range batch {
			req.done <- err
		}
		select {
		case <-full:
		case <-time.After(linger):
		}
	}
}

// expect returns a channel that is closed once n more requests have come.
func (l *Ledger) expect(tenant string, n int) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.queues[tenant]
	q.expected, q.full = len(q.waiting)+n, make(chan struct{})
	return q.full
}

// dequeue takes the next batch. If that is empty, the queue is gone.
func (l *Ledger) dequeue(tenant string) []*request {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := l.queues[tenant]
	n := min(len(q.waiting), maxBatch)
	if n == 0 {
		delete(l.queues, tenant)
	}
	batch := q.waiting[:n]
	*q = queue{waiting: q.waiting[n:]}
	return batch
}

// commit outlives any one caller's context, as the batch belongs to several.
func (l *Ledger) commit(tenant string, batch []*request) error {
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	expected := make([]*chain.Pending, len(batch))
	for i, req := range batch {
		expected[i] = req.pending
	}
	return l.extend(ctx, tenant, expected, func(t *chainTx) error {
		for _, req := range batch {
			req.slot = t.add(req.pending)
		}
		return nil
	})
}
