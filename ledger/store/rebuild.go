package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Rebuild makes a tenant's listing tables again from its chain, and records that
// it did. Lists show the old tables, and appends wait, until it is done.
func (l *Ledger) Rebuild(ctx context.Context, tenant, actor string) (done chain.Rebuild, err error) {
	err = l.extend(ctx, tenant, nil, func(t *chainTx) error {
		done = chain.Rebuild{Listed: t.listed}
		t.listed = 0
		for _, table := range []string{"listing_event", "listing_label", "listing_count"} {
			if _, err := t.conn.Exec(ctx, "DELETE FROM "+table+" WHERE tenant = $1", tenant); err != nil {
				return err
			}
		}
		if done.Skipped, err = t.relist(ctx); err != nil {
			return err
		}
		_, err := t.addDraft(chain.Subject{Actor: actor}, done)
		return err
	})
	return done, err
}

// relist lists each event that is validly signed, so that one damaged row does
// not keep the rest from being found.
func (t *chainTx) relist(ctx context.Context) (skipped int, err error) {
	for from := int64(1); ; {
		records, err := span{t.tenant, from, t.head, maxPageEvents}.load(ctx, t.conn)
		if err != nil || len(records) == 0 {
			return skipped, err
		}
		var page listing
		for _, record := range records {
			if event, err := t.keyrings.open(record); err == nil {
				page = append(page, &event.Header)
			} else {
				skipped++
			}
			from = record.Seq + 1
		}
		var batch pgx.Batch
		page.queue(&batch, t.tenant)
		if err := t.conn.SendBatch(ctx, &batch).Close(); err != nil {
			return skipped, err
		}
	}
}
