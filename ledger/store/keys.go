package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Keys returns the platform's keyring: the keys that sign, or once signed, here.
func (l *Ledger) Keys(ctx context.Context) (chain.Keyring, error) {
	r, err := l.loadRings(ctx, l.pool, chain.Platform)
	return r.platform, err
}

// AddKey lets next sign in every chain, beside the keys that may already. Our
// key names it, and it then signs too, so that each vouches for the other.
// After a failure, call it again.
func (l *Ledger) AddKey(ctx context.Context, next *chain.Signer, actor string) error {
	successor := New(l.pool, Options{Signer: next, Now: l.options.Now})
	return l.eachChain(ctx, func(tenant string) error {
		return l.extend(ctx, tenant, nil, func(t *turn) error {
			if active := t.rings.tenant.Active(); !slices.Contains(active, next.Public()) {
				if err := t.setKeys(append(active, next.Public()), actor); err != nil {
					return err
				}
			}
			if t.rings.tenant.EndorsedBy(next.Public()) {
				return nil
			}
			t.ledger = successor
			return t.setKeys(t.rings.tenant.Active(), actor)
		})
	})
}

// RetireKey ends a key's right to sign in every chain. What it signed before
// still verifies. After a failure, call it again.
func (l *Ledger) RetireKey(ctx context.Context, key chain.PublicKey, actor string) error {
	ring, err := l.Keys(ctx)
	switch {
	case err != nil:
		return err
	case !slices.Contains(ring.All(), key):
		return fmt.Errorf("key %s: %w", key, ErrNotFound)
	case l.options.Signer != nil && key == l.options.Signer.Public():
		return errors.New("a key cannot retire itself: run this with the key that replaces it")
	}
	return l.eachChain(ctx, func(tenant string) error {
		return l.extend(ctx, tenant, nil, func(t *turn) error {
			active := t.rings.tenant.Active()
			if i := slices.Index(active, key); i >= 0 {
				return t.setKeys(slices.Delete(active, i, i+1), actor)
			}
			return nil
		})
	})
}

// setKeys seals its event at once, as the next depends on its hash.
func (t *turn) setKeys(active []chain.PublicKey, actor string) error {
	added, err := t.addDraft(chain.Subject{Actor: actor}, t.rings.tenant.Next(active))
	if err != nil {
		return err
	}
	if err := t.seal(); err != nil {
		return err
	}
	_, err = t.rings.open(*added.Record)
	return err
}

// eachChain visits the platform's chain first: any chain that starts after that
// takes its keys from there, and any that started before is in the list.
func (l *Ledger) eachChain(ctx context.Context, visit func(tenant string) error) error {
	if err := visit(chain.Platform); err != nil {
		return err
	}
	tenants, err := l.Tenants(ctx)
	for _, tenant := range tenants {
		if failure := visit(tenant); failure != nil {
			err = errors.Join(err, fmt.Errorf("chain of %s: %w", tenant, failure))
		}
	}
	return err
}
