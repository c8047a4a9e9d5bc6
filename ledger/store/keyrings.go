package store

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

const selectKeys = `SELECT ` + recordColumns + ` FROM evidence e WHERE type = 'keys' AND tenant IN ($1, $2) ORDER BY seq`

// keyrings are the keys of a tenant's chain and of the platform's.
type keyrings struct {
	tenant, platform chain.Keyring
	// from is what they were read from, to save checking it again.
	from []chain.Record
}

func (l *Ledger) loadKeyrings(ctx context.Context, db querier, tenant string) (keyrings, error) {
	rows, _ := db.Query(ctx, selectKeys, tenant, chain.Platform)
	records, err := pgx.CollectRows(rows, scanRecord)
	if err != nil {
		return keyrings{}, err
	}
	return l.keyringsOf(tenant, records)
}

// keyringsOf anchors trust in our own key. That must have endorsed the platform's
// keys, and only those count in a tenant's chain. A row that does not follow is
// passed over, so a forger's key gains nothing and stops nothing; Verify names it.
func (l *Ledger) keyringsOf(tenant string, records []chain.Record) (keyrings, error) {
	l.mu.Lock()
	known := l.keyrings[tenant]
	l.mu.Unlock()
	if known != nil && slices.EqualFunc(known.from, records, func(a, b chain.Record) bool { return bytes.Equal(a.Body, b.Body) }) {
		return *known, nil
	}
	r := keyrings{from: records}
	r.platform = follow(chain.Platform, records, func(chain.PublicKey) bool { return true })
	vouched := r.platform.All()
	r.tenant = follow(tenant, records, func(key chain.PublicKey) bool { return slices.Contains(vouched, key) })
	if signer := l.signer.Load(); signer != nil && len(vouched) > 0 && !r.platform.EndorsedBy(signer.Public()) {
		return keyrings{}, unregistered(signer.Public())
	}
	if len(r.tenant.Active()) > 0 {
		l.mu.Lock()
		l.keyrings[tenant] = &r
		l.mu.Unlock()
	}
	return r, nil
}

func follow(tenant string, records []chain.Record, counts func(chain.PublicKey) bool) (ring chain.Keyring) {
	for _, record := range records {
		if record.Tenant != tenant {
			continue
		}
		if event, err := record.Open(); err == nil && counts(event.Authority()) {
			_ = ring.Admit(event)
		}
	}
	return ring
}

// open checks a record of the tenant's chain, and that its key had the right to sign it.
func (r *keyrings) open(record chain.Record) (*chain.Event, error) {
	event, err := record.Open()
	if err != nil {
		return nil, err
	}
	return event, r.tenant.Admit(event)
}

func (r *keyrings) checkSigner(key chain.PublicKey) error {
	if !slices.Contains(r.tenant.Active(), key) || !slices.Contains(r.platform.Active(), key) {
		return unregistered(key)
	}
	return nil
}

func unregistered(key chain.PublicKey) error {
	return fmt.Errorf("%w (%s): give every replica the same key, or register this one with \"ledger add-key\"", ErrUnregisteredKey, key)
}
