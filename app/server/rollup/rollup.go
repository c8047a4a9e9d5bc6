// Package rollup sums up a chain: what became of each change and each finding, and
// when each control was in force. The console and the report count from it.
//
// The ledger has a verdict for each push and each change of policy, so one leak can
// be in ten of them. A rollup folds them into one [Finding] of one [Change]:
//
//	seq 12  verdict  #7  refused: logs tax_id, in persist.py      raised
//	seq 15  verdict  #7  refused: the same, in other words        still open
//	seq 18  bypass   #7  merged although refused                  bypassed
//
// It is made only of events whose signatures hold, and is kept in memory, so there
// is no table in which a count could be edited. A chain only grows, so a replica reads
// each event once. Readers get a [View], which never changes and needs no lock.
package rollup

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/ledger/store"
)

// refreshInterval keeps what a page must read for itself short.
const refreshInterval = 30 * time.Second

// Rollups are those of every tenant, on one replica.
type Rollups struct {
	DB     *pgxpool.Pool
	Ledger *store.Ledger
	Log    *slog.Logger

	followers sync.Map // a *follower for each tenant
}

// Run keeps every tenant's rollup up to date until ctx ends.
func (r *Rollups) Run(ctx context.Context) {
	for ctx.Err() == nil {
		tenants, err := r.Ledger.Tenants(ctx)
		for _, tenant := range tenants {
			_, failure := r.CompleteView(ctx, tenant)
			err = errors.Join(err, failure)
		}
		if err != nil && ctx.Err() == nil {
			r.Log.Warn("cannot sum up the ledger", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(refreshInterval):
		}
	}
}

// View returns a tenant's rollup without a long wait. It is partial while a
// replica that has just started reads a long chain.
func (r *Rollups) View(ctx context.Context, tenant string) (*View, error) {
	f, _ := r.followers.LoadOrStore(tenant, &follower{rollups: r, tenant: tenant})
	return f.(*follower).advance(ctx)
}

// CompleteView returns a tenant's rollup once that has reached the end of the chain.
func (r *Rollups) CompleteView(ctx context.Context, tenant string) (*View, error) {
	for {
		view, err := r.View(ctx, tenant)
		if err != nil || !view.Partial {
			return view, err
		}
	}
}

// openPulls asks the gate's own table, since no event records that a pull request was abandoned.
func (r *Rollups) openPulls(ctx context.Context, tenant string) (map[Key]bool, error) {
	rows, _ := r.DB.Query(ctx, `
		SELECT s.repo_id, s.pull FROM standing s JOIN repository r ON r.id = s.repo_id
		WHERE s.tenant = $1 AND s.open AND r.active`, tenant)
	var key Key
	open := map[Key]bool{}
	_, err := pgx.ForEachRow(rows, []any{&key.RepoID, &key.Pull}, func() error { open[key] = true; return nil })
	return open, err
}
