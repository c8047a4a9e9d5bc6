package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A chainTx is a transaction that holds a chain's lock, and so may extend it. It takes three round
// trips however many events it adds: one to lock and read the head, and two to write.
type chainTx struct {
	ledger *Ledger
	conn   *pgx.Conn
	tenant string

	// head is the seq of the chain's last event when the transaction began, and listed
	// the last in the listing tables.
	head, listed int64
	// prev is the hash of the last event that is sealed.
	prev chain.Hash
	// time dates its events, and databaseTime is what Postgres said as it began.
	time, databaseTime time.Time
	keyrings           keyrings
	// seen has the events whose idempotency keys may come up.
	seen map[pgtype.UUID]*chain.Record

	added       []slot
	attachments attachments
	// afterEvents runs after the events are written, in the same transaction.
	afterEvents pgx.Batch
}

// A slot is an event's place in the chain. Until it is sealed, its record has only the seq.
type slot struct {
	pending *chain.Pending
	*chain.Record
	repeated bool
}

func (s slot) receipt() Receipt { return Receipt{s.Seq, chain.Hash(s.Hash), s.repeated} }

// extend calls write with the chain locked, and commits what it adds. Expected
// are the events that it will add, if any have parts or idempotency keys.
func (l *Ledger) extend(ctx context.Context, tenant string, expected []*chain.Pending, write func(*chainTx) error) error {
	err := l.inChainTx(ctx, tenant, expected, write)
	if !errors.Is(err, errNoPlatform) {
		return err
	}
	if err := l.register(ctx); err != nil {
		return err
	}
	return l.inChainTx(ctx, tenant, expected, write)
}

// register starts the platform's chain if need be, and fails if our key may not sign.
func (l *Ledger) register(ctx context.Context) error {
	return l.inChainTx(ctx, chain.Platform, nil, func(*chainTx) error { return nil })
}

func (l *Ledger) inChainTx(ctx context.Context, tenant string, expected []*chain.Pending, write func(*chainTx) error) error {
	if l.signer.Load() == nil {
		return ErrNoKey
	}
	conn, err := l.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	// The pool closes a connection that comes back inside a transaction.
	defer conn.Release()
	t := &chainTx{ledger: l, conn: conn.Conn(), tenant: tenant, seen: map[pgtype.UUID]*chain.Record{}}
	t.attachments.stored = map[chain.Hash]bool{{}: true}
	if err := t.begin(ctx, expected); err != nil {
		return err
	}
	if err := write(t); err != nil {
		return err
	}
	return t.commit(ctx)
}

// add gives an event the next seq, unless the chain has one with its idempotency key.
func (t *chainTx) add(pending *chain.Pending) slot {
	once := onceOf(&pending.Header)
	if first := t.seen[once]; first != nil && once.Valid {
		return slot{Record: first, repeated: true}
	}
	pending.Place(t.head+int64(len(t.added))+1, t.time)
	s := slot{pending: pending, Record: &chain.Record{Seq: pending.Seq}}
	t.added, t.seen[once] = append(t.added, s), s.Record
	t.attachments.add(pending)
	return s
}

func (t *chainTx) addDraft(subject chain.Subject, body chain.Body) (slot, error) {
	pending, err := t.ledger.prepare(chain.Draft{Tenant: t.tenant, Subject: subject, Body: body})
	if err != nil {
		return slot{}, err
	}
	return t.add(pending), nil
}

// seal links and signs the events that were added since it was last called.
func (t *chainTx) seal() (err error) {
	for _, s := range t.added {
		if s.Body != nil {
			continue
		}
		if err := t.checkCurrent(s.pending.Certificate); err != nil {
			return err
		}
		if *s.Record, err = s.pending.Seal(t.prev); err != nil {
			return err
		}
		t.prev = chain.Hash(s.Hash)
	}
	return nil
}

func (t *chainTx) commit(ctx context.Context) error {
	if t.listed > t.head {
		return fmt.Errorf(`%w; restore the events, or accept the loss with "ledger rebuild"`, tailCut(t.tenant, t.head, t.listed))
	}
	var batch pgx.Batch
	if len(t.added) > 0 {
		if err := t.listAndSeal(ctx); err != nil {
			return err
		}
		t.queueEvents(&batch)
	}
	batch.QueuedQueries = append(batch.QueuedQueries, t.afterEvents.QueuedQueries...)
	batch.Queue("COMMIT")
	return t.conn.SendBatch(ctx, &batch).Close()
}

// listAndSeal has Postgres write the attachments and the listing while the events
// are sealed. Those are the two costs of holding a chain, and are about equal.
func (t *chainTx) listAndSeal(ctx context.Context) error {
	var batch pgx.Batch
	t.attachments.queue(&batch, t.tenant, t.ledger.options.Kernel)
	listing(column(t.added, func(s slot) *chain.Header { return &s.pending.Header })).queue(&batch, t.tenant)
	writing := t.conn.SendBatch(ctx, &batch)
	sealErr := t.seal()
	return errors.Join(sealErr, writing.Close())
}

func (t *chainTx) queueEvents(batch *pgx.Batch) {
	batch.Queue(`INSERT INTO evidence (tenant, seq, kind, type, body, prev, hash, signature)
		SELECT $1, unnest($2::bigint[]), unnest($3::text[]), unnest($4::text[]),
			unnest($5::bytea[]), unnest($6::bytea[]), unnest($7::bytea[]), unnest($8::bytea[])`,
		t.tenant,
		column(t.added, func(s slot) int64 { return s.Seq }),
		column(t.added, func(s slot) string { return string(s.Kind) }),
		column(t.added, func(s slot) string { return s.Type }),
		column(t.added, func(s slot) []byte { return s.Body }),
		column(t.added, func(s slot) []byte { return s.Prev }),
		column(t.added, func(s slot) []byte { return s.Hash }),
		column(t.added, func(s slot) []byte { return s.Signature }))
}

func tailCut(tenant string, head, listed int64) error {
	return &chain.Fault{Tenant: tenant, Seq: head + 1, Cause: fmt.Sprintf("the tail was removed: the listing shows that the chain reached seq %d", listed)}
}
