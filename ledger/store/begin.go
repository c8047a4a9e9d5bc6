package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// maxSkew is how far ahead of ours another replica's clock is followed, to keep
// a chain's times in order without letting one wrong clock set them for good.
const maxSkew = time.Minute

// errNoPlatform means that no chain can start, as the platform's has not.
var errNoPlatform = errors.New("the ledger has no keys yet")

// lockChain holds a chain until the transaction ends. A replica that hangs while
// holding it loses it.
const lockChain = `SELECT pg_advisory_xact_lock(hashtext('plumbgate chain'), hashtext($1)),
	set_config('idle_in_transaction_session_timeout', '60s', true)`

// begin locks the chain, reads all that the transaction needs of it, and fails if our key may not sign there.
func (t *chainTx) begin(ctx context.Context, expected []*chain.Pending) (err error) {
	var batch pgx.Batch
	var keys, repeats []chain.Record
	batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	batch.Queue(lockChain, t.tenant)
	batch.Queue(`
		SELECT coalesce(e.seq, 0), e.hash, coalesce(l.seq, 0), coalesce(l.time, 'epoch'), clock_timestamp() FROM (SELECT) one
		LEFT JOIN (SELECT seq, hash FROM evidence WHERE tenant = $1 ORDER BY seq DESC LIMIT 1) e ON true
		LEFT JOIN (SELECT seq, time FROM listing_event WHERE tenant = $1 ORDER BY seq DESC LIMIT 1) l ON true`,
		t.tenant).QueryRow(t.scanHead)
	batch.Queue(selectKeys, t.tenant, chain.Platform).Query(into(&keys))
	t.queueRepeats(&batch, expected, &repeats)
	t.attachments.lookUp(&batch, t.tenant, expected)
	if err := t.conn.SendBatch(ctx, &batch).Close(); err != nil {
		return err
	}
	signer := t.ledger.signer.Load()
	if err := t.checkCurrent(signer.Certificate()); err != nil {
		return err
	}
	if t.head == 0 {
		return t.start(ctx, signer)
	}
	if t.keyrings, err = t.ledger.keyringsOf(t.tenant, keys); err != nil {
		return err
	}
	for _, record := range repeats {
		if e, err := t.keyrings.open(record); err == nil {
			t.seen[onceOf(&e.Header)] = &record
		}
	}
	return t.keyrings.checkSigner(signer.Public())
}

func (t *chainTx) scanHead(row pgx.Row) error {
	var hash []byte
	var last time.Time
	err := row.Scan(&t.head, &hash, &t.listed, &last, &t.databaseTime)
	copy(t.prev[:], hash)
	t.time = t.ledger.options.Now()
	if last.After(t.time) && last.Sub(t.time) < maxSkew {
		t.time = last
	}
	return err
}

// queueRepeats asks for the events that have the idempotency keys of those expected.
func (t *chainTx) queueRepeats(batch *pgx.Batch, expected []*chain.Pending, repeats *[]chain.Record) {
	onces := column(expected, func(p *chain.Pending) pgtype.UUID { return onceOf(&p.Header) })
	if !slices.ContainsFunc(onces, func(once pgtype.UUID) bool { return once.Valid }) {
		return
	}
	// The lateral joins hold the planner to index lookups, however small the
	// tables were when it cached the plan.
	batch.Queue(`SELECT `+recordColumns+` FROM unnest($2::uuid[]) wanted (once),
		LATERAL (SELECT seq FROM listing_event WHERE once = wanted.once LIMIT 1) l,
		LATERAL (SELECT * FROM evidence WHERE tenant = $1 AND seq = l.seq LIMIT 1) e`,
		t.tenant, onces).Query(into(repeats))
}

// start opens a chain with the platform's active keys.
func (t *chainTx) start(ctx context.Context, signer *chain.Signer) (err error) {
	own := signer.Public()
	active := []chain.PublicKey{own}
	if t.tenant != chain.Platform {
		if active, err = t.platformKeys(ctx); err != nil {
			return err
		}
	}
	if !slices.Contains(active, own) {
		return unregistered(own)
	}
	// A short-lived key may name only its root. [Ledger.ShareKeys] adds the others later, so that no append waits for the root.
	if signer.Certificate() != nil {
		active = []chain.PublicKey{own}
	}
	pending, err := signer.Prepare(t.keysDraft(active, ""))
	if err != nil {
		return err
	}
	return t.addKeys(pending)
}

// platformKeys holds the platform's chain for the rest of the transaction, so that a change of keys cannot miss a new chain.
func (t *chainTx) platformKeys(ctx context.Context) (active []chain.PublicKey, err error) {
	if _, err := t.conn.Exec(ctx, lockChain, chain.Platform); err != nil {
		return nil, err
	}
	if t.keyrings, err = t.ledger.loadKeyrings(ctx, t.conn, t.tenant); err != nil {
		return nil, err
	}
	if active = t.keyrings.platform.Active(); len(active) == 0 {
		return nil, errNoPlatform
	}
	return active, nil
}
