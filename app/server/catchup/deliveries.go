package catchup

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/github"
)

const (
	// GitHub keeps deliveries for three days.
	deliveriesKept = 72 * time.Hour
	// A delivery shows in the list only once it has been answered or has timed out.
	deliveriesOverlap = 5 * time.Minute
	// maxDeliveries is what one sweep reads. Sweeping the repositories finds the rest.
	maxDeliveries = 10000
)

type redeliverJob struct{}

func (redeliverJob) Kind() string { return "sweep_deliveries" }

func (redeliverJob) InsertOpts() river.InsertOpts { return periodic(river.InsertOpts{}) }

// redeliver asks again for each delivery since the last sweep that never got through.
func (s *Sweeper) redeliver(ctx context.Context, _ *river.Job[redeliverJob]) error {
	started := time.Now()
	since := started.Add(-deliveriesKept)
	err := s.Gate.DB.QueryRow(ctx, `SELECT swept_at - $1::interval FROM delivery_sweep`, deliveriesOverlap).Scan(&since)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	var recent []github.Delivery
	app := s.Gate.Estate.App
	err = app.Deliveries(ctx, func(delivery github.Delivery) bool {
		if delivery.DeliveredAt.Before(since) {
			return false
		}
		recent = append(recent, delivery)
		return len(recent) < maxDeliveries
	})
	if github.Unavailable(err) {
		return nil // not every GitHub lists them
	} else if err != nil {
		return err
	}
	for _, id := range failed(recent) {
		if err := app.Redeliver(ctx, id); err != nil && !github.Unavailable(err) {
			return err
		}
	}
	_, err = s.Gate.DB.Exec(ctx, `INSERT INTO delivery_sweep (swept_at) VALUES ($1) ON CONFLICT (single) DO UPDATE SET swept_at = $1`, started)
	return err
}

// failed takes attempts newest first, and returns, oldest first, the first
// attempts that no success has followed. So a delivery that can never succeed
// is let go once it is too old to be listed. GitHub's own filter would miss timeouts.
func failed(attempts []github.Delivery) (ids []int64) {
	succeeded := map[string]bool{}
	for _, attempt := range attempts {
		succeeded[attempt.GUID] = succeeded[attempt.GUID] || attempt.StatusCode/100 == 2
	}
	for _, attempt := range slices.Backward(attempts) {
		if !attempt.Redelivery && !succeeded[attempt.GUID] {
			ids = append(ids, attempt.ID)
		}
	}
	return ids
}
