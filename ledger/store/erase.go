package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Erase destroys an excerpt wherever the tenant's chain uses it, and records who
// did so and why. Copies of the same text under another key's salt go too.
// The chain still verifies and replays.
func (l *Ledger) Erase(ctx context.Context, tenant string, excerpt chain.Hash, about chain.Subject, reason string) (Receipt, error) {
	if strings.TrimSpace(reason) == "" {
		return Receipt{}, errors.New("an erasure needs a reason")
	}
	var erasure slot
	err := l.extend(ctx, tenant, nil, func(t *chainTx) error {
		digests, err := t.copiesOf(ctx, excerpt)
		if err != nil {
			return err
		}
		if len(digests) == 0 {
			return fmt.Errorf("excerpt %s is erased already, or is %w", excerpt.Short(), ErrNotFound)
		}
		if erasure, err = t.addDraft(about, chain.Erasure{Excerpts: digests, Reason: reason}); err != nil {
			return err
		}
		t.afterEvents.Queue(`UPDATE evidence_excerpt SET salt = NULL, text = NULL, erased_by = $3
			WHERE tenant = $1 AND digest = ANY ($2)`, tenant, rawDigests(digests), erasure.Seq)
		return nil
	})
	if err != nil {
		return Receipt{}, err
	}
	return erasure.receipt(), nil
}

func (t *chainTx) copiesOf(ctx context.Context, excerpt chain.Hash) ([]chain.Hash, error) {
	rows, _ := t.conn.Query(ctx, `SELECT digest FROM evidence_excerpt WHERE tenant = $1
		AND text = (SELECT text FROM evidence_excerpt WHERE tenant = $1 AND digest = $2) ORDER BY digest`, t.tenant, excerpt[:])
	return pgx.CollectRows(rows, scanDigest)
}
