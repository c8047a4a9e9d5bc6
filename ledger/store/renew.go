package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// renewAfter leaves a replica nearly all of [chain.CertificateLife] to outlast an outage of its root.
const renewAfter = time.Hour

// ErrKeyExpired means that a short-lived key was not renewed in time.
var ErrKeyExpired = errors.New("this replica's short-lived signing key is out of date")

// KeyExpiry is when our short-lived key stops signing. It is zero for a key in a file.
func (l *Ledger) KeyExpiry() time.Time {
	if certificate := l.signer.Load().Certificate(); certificate != nil {
		return certificate.Expiry()
	}
	return time.Time{}
}

// RenewKey has the root certify a new short-lived key, if ours is one and is due.
// Appends go on under the old key meanwhile, and if it fails.
func (l *Ledger) RenewKey(ctx context.Context) error {
	signer, now := l.signer.Load(), l.options.Now()
	certificate := signer.Certificate()
	if certificate == nil || certificate.Covers(now) && certificate.Covers(now.Add(chain.CertificateLife-renewAfter)) {
		return nil
	}
	renewed, err := signer.Renew(ctx, now)
	if err == nil {
		l.signer.Store(renewed)
	}
	return err
}

// checkCurrent holds a certificate to the database's clock as well as ours. That is
// one clock for all replicas, so no wrong clock of theirs can put a key in a chain
// after one that was certified later than it expired, which would not verify.
func (t *chainTx) checkCurrent(certificate *chain.Certificate) error {
	if certificate == nil || certificate.Covers(t.time) && certificate.Covers(t.databaseTime) {
		return nil
	}
	return fmt.Errorf("%w: it holds until %s, and by the database's clock it is %s", ErrKeyExpired,
		certificate.Expiry().Format(time.RFC3339), t.databaseTime.UTC().Format(time.RFC3339))
}

// ShareKeys lets all of the platform's keys sign in each chain that a short-lived
// key has started. Such a key may name only its own root, and there may be a spare.
func (l *Ledger) ShareKeys(ctx context.Context) error {
	platform, err := l.Keys(ctx)
	if err != nil || len(platform.Active()) < 2 {
		return err
	}
	return l.eachChain(ctx, func(tenant string) error {
		if known, err := l.loadKeyrings(ctx, l.pool, tenant); err != nil || !known.lackKeys() {
			return err
		}
		return l.extend(ctx, tenant, nil, func(t *chainTx) error {
			if !t.keyrings.lackKeys() {
				return nil
			}
			return t.setKeys(ctx, l.signer.Load(), t.keyrings.platform.Active(), "")
		})
	})
}

// lackKeys reports whether the tenant's chain still has only the root that started it, of the platform's several.
func (r *keyrings) lackKeys() bool {
	return len(r.tenant.All()) == 1 && !slices.Equal(r.tenant.Active(), r.platform.Active())
}
