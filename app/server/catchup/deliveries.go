package catchup

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

const (
	// deliveriesKept is the longest that a forge keeps them.
	deliveriesKept = 72 * time.Hour
	// A delivery shows in the list only once it has been answered or has timed out.
	deliveriesOverlap = 5 * time.Minute
)

type redeliverJob struct{}

func (redeliverJob) Kind() string { return "sweep_deliveries" }

func (redeliverJob) InsertOpts() river.InsertOpts { return periodic(river.InsertOpts{}) }

// redeliver asks again for each delivery since the last sweep that never got through.
func (s *Sweeper) redeliver(ctx context.Context, _ *river.Job[redeliverJob]) error {
	started := time.Now()
	since := started.Add(-deliveriesKept)
	err := s.DB.QueryRow(ctx, `SELECT swept_at - $1::interval FROM delivery_sweep`, deliveriesOverlap).Scan(&since)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	var failures error
	for _, f := range s.Inventory.Forges {
		failures = errors.Join(failures, f.Redeliver(ctx, since))
	}
	if failures != nil {
		return failures
	}
	_, err = s.DB.Exec(ctx, `INSERT INTO delivery_sweep (swept_at) VALUES ($1) ON CONFLICT (single) DO UPDATE SET swept_at = $1`, started)
	return err
}
