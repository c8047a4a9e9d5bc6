package feed

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/store"
)

const (
	pageSize     = 100
	longestRetry = time.Minute
	// deliveryTimeout is the least that Standard Webhooks recommends, so that a
	// replica which is told to stop can wait for the answer.
	deliveryTimeout = 15 * time.Second
	// clockSlack is more than replicas' clocks may differ by.
	clockSlack = 5 * time.Minute
)

// A worker delivers one tenant's chain to one sink, until it reaches the end.
type worker struct {
	*dispatcher
	tenant string
	retry  backoff
	// progressed is when it began, or last moved the cursor forward.
	progressed atomic.Pointer[time.Time]
}

func (d *dispatcher) newWorker(tenant string) *worker {
	w := &worker{dispatcher: d, tenant: tenant}
	w.noteProgress()
	return w
}

func (w *worker) noteProgress() {
	w.retry = w.newBackoff()
	w.progressed.Store(new(time.Now()))
}

func (w *worker) sinceProgress() time.Duration { return time.Since(*w.progressed.Load()) }

func (w *worker) run(ctx context.Context) {
	for ctx.Err() == nil {
		isAtEnd, err := w.deliverPage(ctx)
		if isAtEnd {
			return
		}
		if err == nil || errors.Is(err, errCursorMoved) || ctx.Err() != nil {
			continue
		}
		wait := w.retry.next()
		if refusal, ok := errors.AsType[*statusError](err); ok {
			wait = max(wait, refusal.retryAfter)
		}
		w.log.Warn("cannot deliver an event", "tenant", w.tenant, "error", err, "retry_in", wait.Round(time.Millisecond).String())
		sleep(ctx, wait)
	}
}

func (w *worker) deliverPage(ctx context.Context) (isAtEnd bool, err error) {
	saved, err := w.resume(ctx)
	if err != nil {
		return false, err
	}
	rows, err := w.Ledger.Tail(ctx, w.tenant, saved.Seq, pageSize)
	if err != nil {
		return false, err
	}
	at := saved
	for i, row := range rows {
		switch at = at.movedTo(row); {
		case w.sink.Wants(row):
			err = w.deliver(ctx, row, saved, at)
		case i == len(rows)-1:
			err = w.move(ctx, saved, at)
		default:
			continue
		}
		if err != nil {
			return false, err
		}
		saved = at
		w.noteProgress()
	}
	return len(rows) == 0, nil
}

// resume returns the cursor, after making it if there is none, or moving it back
// if the chain has lost the event that it names.
func (w *worker) resume(ctx context.Context) (cursor, error) {
	saved, err := loadCursor(ctx, w.DB, w.sink.Name(), w.tenant)
	if errors.Is(err, pgx.ErrNoRows) {
		return w.start(ctx)
	}
	if saved.Seq == 0 || err != nil {
		return saved, err
	}
	if held, err := w.Ledger.Holds(ctx, w.tenant, saved.Position); held || err != nil {
		return saved, err
	}
	// Whatever has taken the place of the lost events was written after them.
	back, err := cursorBefore(ctx, w.Ledger, w.tenant, saved.Time.Add(-clockSlack))
	if err != nil {
		return saved, err
	}
	w.log.Error("the chain has lost events that were delivered", "tenant", w.tenant, "lost_seq", saved.Seq, "resuming_after", back.Seq)
	return back, w.move(ctx, saved, back)
}

func (w *worker) start(ctx context.Context) (first cursor, err error) {
	if backfill := w.sink.Backfill(); backfill > 0 {
		if first, err = cursorBefore(ctx, w.Ledger, w.tenant, time.Now().Add(-backfill)); err != nil {
			return first, err
		}
	}
	return first, w.move(ctx, cursor{}, first)
}

// deliver sends a row and moves the cursor. Once it has begun it outlasts ctx, so
// that a replica which is told to stop leaves nothing to be sent twice.
func (w *worker) deliver(ctx context.Context, row store.Row, from, to cursor) error {
	select {
	case w.requests <- struct{}{}:
		defer func() { <-w.requests }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	sending, cancel := context.WithTimeout(context.WithoutCancel(ctx), deliveryTimeout)
	defer cancel()
	if err := w.sink.Send(sending, w.tenant, row); err != nil {
		w.failed.Inc()
		return err
	}
	w.delivered.Inc()
	return w.move(ctx, from, to)
}

func (w *worker) move(ctx context.Context, from, to cursor) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return moveCursor(ctx, w.DB, w.sink.Name(), w.tenant, from, to)
}

// A backoff doubles its wait up to [longestRetry], with jitter.
type backoff struct{ wait time.Duration }

func (f *Feed) newBackoff() backoff { return backoff{f.Interval} }

func (b *backoff) next() time.Duration {
	wait := b.wait - rand.N(b.wait/4)
	b.wait = min(2*b.wait, longestRetry)
	return wait
}
