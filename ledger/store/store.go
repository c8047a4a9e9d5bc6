// Package store keeps the ledger in Postgres.
//
// It trusts the database with nothing: each event that it returns has had its
// hash, signature and key checked, so a row that a forger inserts decides nothing.
package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

var (
	// ErrNotFound means that the ledger has no such event, chain or kernel.
	ErrNotFound = errors.New("not in the ledger")
	// ErrUnregisteredKey means that this process's key may not sign here.
	ErrUnregisteredKey = errors.New("the signing key is not registered in this ledger")
	// ErrNoKey means that the ledger was opened without a signing key.
	ErrNoKey = errors.New("there is no signing key")
)

// Options configure a [Ledger].
type Options struct {
	// Signer signs what is appended. Without one the ledger can only be read.
	Signer *chain.Signer
	// Kernel is this build's decision code, if it has one. It is stored once,
	// and each event with a snapshot names it.
	Kernel []byte
	// Now is the clock. It defaults to time.Now.
	Now func() time.Time
}

// A Ledger is every tenant's chain. It is safe for concurrent use, and any
// number of replicas may share one database.
type Ledger struct {
	pool    *pgxpool.Pool
	options Options
	kernel  chain.Hash
	// signer is that of the options, until [Ledger.RenewKey] replaces it.
	signer atomic.Pointer[chain.Signer]

	mu       sync.Mutex
	queues   map[string]*queue    // by tenant; a key is present while its committer runs
	keyrings map[string]*keyrings // by tenant
	// selfCheck is the last one that this process recorded.
	selfCheck   chain.SelfCheck
	selfChecked time.Time
}

// New returns the ledger in a migrated database. The pool stays the caller's.
func New(pool *pgxpool.Pool, options Options) *Ledger {
	l := &Ledger{pool: pool, options: options, queues: map[string]*queue{}, keyrings: map[string]*keyrings{}}
	l.signer.Store(options.Signer)
	if options.Now == nil {
		l.options.Now = time.Now
	}
	if len(options.Kernel) > 0 {
		l.kernel = chain.Sum(options.Kernel)
	}
	return l
}

// Checkpoint returns the signed note for an event of a chain. The ledger must have a signer.
func (l *Ledger) Checkpoint(tenant string, seq int64, hash chain.Hash) string {
	return l.signer.Load().Checkpoint(tenant, seq, hash)
}

// PublicKey is the key that verifies what this process signs. The ledger must have a signer.
func (l *Ledger) PublicKey() chain.PublicKey { return l.signer.Load().Public() }

// Length returns the seq of a chain's last row, or zero if it has none.
func (l *Ledger) Length(ctx context.Context, tenant string) (seq int64, err error) {
	err = l.pool.QueryRow(ctx, "SELECT coalesce(max(seq), 0) FROM evidence WHERE tenant = $1", indexed(tenant)).Scan(&seq)
	return seq, err
}

// selectTenants skips from each tenant to the next in the index, rather than reading every row.
const selectTenants = `WITH RECURSIVE t (tenant) AS (
		SELECT least((SELECT min(tenant) FROM evidence), (SELECT min(tenant) FROM listing_event))
		UNION ALL
		SELECT least((SELECT min(tenant) FROM evidence WHERE tenant > t.tenant),
		             (SELECT min(tenant) FROM listing_event WHERE tenant > t.tenant))
		FROM t WHERE tenant IS NOT NULL)
	SELECT tenant FROM t WHERE tenant IS NOT NULL`

// Tenants lists the chains by name, including any of which only a listing remains.
func (l *Ledger) Tenants(ctx context.Context) ([]string, error) {
	rows, _ := l.pool.Query(ctx, selectTenants)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Kernel returns the stored kernel with this digest.
func (l *Ledger) Kernel(ctx context.Context, digest chain.Hash) (code []byte, err error) {
	err = l.pool.QueryRow(ctx, "SELECT content FROM evidence_kernel WHERE digest = $1", digest[:]).Scan(&code)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrNotFound
	}
	return code, err
}
