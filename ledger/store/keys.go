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
	r, err := l.loadKeyrings(ctx, l.pool, chain.Platform)
	return r.platform, err
}

// AddKey lets next sign in every chain, beside the keys that may already. Our
// key names it, and it then signs too, so that each vouches for the other.
// After a failure, call it again.
func (l *Ledger) AddKey(ctx context.Context, next *chain.Signer, actor string) error {
	return l.eachChain(ctx, func(tenant string) error {
		return l.extend(ctx, tenant, nil, func(t *chainTx) error {
			if active := t.keyrings.tenant.Active(); !slices.Contains(active, next.Public()) {
				if err := t.setKeys(ctx, l.signer.Load(), append(active, next.Public()), actor); err != nil {
					return err
				}
			}
			if t.keyrings.tenant.EndorsedBy(next.Public()) {
				return nil
			}
			return t.setKeys(ctx, next, t.keyrings.tenant.Active(), actor)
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
	case l.signer.Load() != nil && key == l.signer.Load().Public():
		return errors.New("a key cannot retire itself: run this with the key that replaces it")
	}
	return l.eachChain(ctx, func(tenant string) error {
		return l.extend(ctx, tenant, nil, func(t *chainTx) error {
			active := t.keyrings.tenant.Active()
			if i := slices.Index(active, key); i >= 0 {
				return t.setKeys(ctx, l.signer.Load(), slices.Delete(active, i, i+1), actor)
			}
			return nil
		})
	})
}

// setKeys has a registered key itself, and no short-lived one, sign a change of keys.
func (t *chainTx) setKeys(ctx context.Context, signer *chain.Signer, active []chain.PublicKey, actor string) error {
	pending, err := signer.PrepareAsRoot(ctx, t.keysDraft(active, actor))
	if err != nil {
		return err
	}
	return t.addKeys(pending)
}

func (t *chainTx) keysDraft(active []chain.PublicKey, actor string) chain.Draft {
	return chain.Draft{Tenant: t.tenant, Subject: chain.Subject{Actor: actor}, Body: t.keyrings.tenant.Next(active)}
}

// addKeys seals a change of keys at once, as the next depends on its hash.
func (t *chainTx) addKeys(pending *chain.Pending) error {
	added := t.add(pending)
	if err := t.seal(); err != nil {
		return err
	}
	_, err := t.keyrings.open(*added.Record)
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
