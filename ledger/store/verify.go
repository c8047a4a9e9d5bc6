package store

import (
	"context"
	"errors"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Verify checks the chain of v.Tenant as it stands, while appends go on. If it is
// broken, the error is a [*chain.Fault]. Unless v names trusted keys, the
// platform's are trusted, provided that our own key has endorsed them.
func (l *Ledger) Verify(ctx context.Context, v chain.Verifier) (chain.Summary, error) {
	var head, listed int64
	err := l.pool.QueryRow(ctx, `SELECT (SELECT coalesce(max(seq), 0) FROM evidence WHERE tenant = $1),
		(SELECT coalesce(max(seq), 0) FROM listing_event WHERE tenant = $1)`, indexed(v.Tenant)).Scan(&head, &listed)
	if err != nil {
		return chain.Summary{}, err
	}
	if err := l.anchor(ctx, &v); err != nil {
		return chain.Summary{}, err
	}
	summary, err := v.Verify(ctx, l.pages(ctx, v.Tenant, head))
	if err == nil && listed > summary.Seq {
		err = tailCut(v.Tenant, summary.Seq, listed)
	}
	return summary, err
}

// anchor gives v the keys to trust, unless it has some.
func (l *Ledger) anchor(ctx context.Context, v *chain.Verifier) error {
	keyrings, err := l.loadKeyrings(ctx, l.pool, indexed(v.Tenant))
	if err != nil && !errors.Is(err, ErrUnregisteredKey) {
		return err
	}
	// Nothing is run from a chain that the platform's keys did not start.
	if len(keyrings.tenant.Active()) == 0 {
		v.Inspect = nil
	}
	if len(v.Trusted) > 0 {
		return nil
	}
	v.Trusted = keyrings.platform.All()
	if l.signer.Load() != nil {
		v.Trusted = append(v.Trusted, l.signer.Load().Public())
	}
	return nil
}
