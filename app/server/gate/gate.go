// Package gate takes a pull request or a merge group to a published verdict.
//
// An event only says what to look at. An evaluation reads the forge as it is now,
// judges, records the verdict in the ledger, and only then shows it. So events
// may be repeated or reordered, and a job may stop at any point and run again.
package gate

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/server/gaps"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/judging"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/app/server/posting"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/app/server/scrub"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Gate has changes judged, records their verdicts, and has those posted.
type Gate struct {
	DB        *pgxpool.Pool
	Ledger    *store.Ledger
	Queue     *jobs.Queue
	Inventory *inventory.Inventory
	Judge     *judging.Judge
	Results   *results.Store
	Poster    *posting.Poster
	Gaps      *gaps.Detector
	Scrubber  *scrub.Scrubber
	Metrics   *metrics.Metrics
	Log       *slog.Logger
	// Now is the clock by which waivers expire.
	Now func() time.Time
	// Followers hear of each evaluation once its check is shown.
	Followers []Follower
}

// A Follower is told where a pull request or a merge group stands, perhaps more
// than once. The snapshot is nil if nothing was judged, as when it has closed.
type Follower func(context.Context, *inventory.Repo, results.Standing, *fact.Snapshot) error

// Register adds the gate's events and workers.
func (g *Gate) Register(hooks *webhook.Receiver) {
	hooks.On(g.onEvent)
	jobs.Handle(g.Queue, g.evaluate)
	jobs.Handle(g.Queue, g.followPipeline)
	jobs.Handle(g.Queue, g.followBase)
	jobs.Handle(g.Queue, g.recheck)
	jobs.Handle(g.Queue, g.impact)
}
