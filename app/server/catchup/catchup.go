// Package catchup finds what the webhooks did not bring: failed deliveries, new
// installations, pull requests without a result, waivers that have expired, and
// jobs that were cut short.
package catchup

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/branchscan"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/merges"
	"github.com/plumbgate/plumbgate/app/server/redact"
	"github.com/plumbgate/plumbgate/app/server/webhook"
)

// reposPerSweep cost two requests each. At one sweep a minute, that is a quarter
// of an installation's smallest quota.
const reposPerSweep = 10

// A Sweeper asks each feature in turn to catch up.
type Sweeper struct {
	DB        *pgxpool.Pool
	Queue     *jobs.Queue
	Inventory *inventory.Inventory
	Log       *slog.Logger

	Gate     *gate.Gate
	Merges   *merges.Recorder
	Surveyor *branchscan.Surveyor
	Redactor *redact.Redactor
	Interval time.Duration

	hooks *webhook.Receiver
}

// Register adds the periodic sweeps, and one for each account that the App is let into.
func (s *Sweeper) Register(hooks *webhook.Receiver) {
	s.hooks = hooks
	hooks.On(s.onAccess)
	queue := s.Queue
	jobs.Handle(queue, s.sweepAll)
	jobs.Handle(queue, s.sweepInstallation)
	jobs.Handle(queue, s.sweepRepo)
	jobs.Handle(queue, s.redeliver)
	jobs.Handle(queue, s.audit)
	queue.Every(s.Interval, allJob{})
	queue.Every(s.Interval, redeliverJob{})
}

// Start sweeps at once, for whatever happened while the server was down.
func (s *Sweeper) Start(ctx context.Context) error {
	return errors.Join(s.queueAudits(ctx), s.Now(ctx))
}

// Now runs the periodic sweeps out of turn.
func (s *Sweeper) Now(ctx context.Context) error {
	return errors.Join(s.Queue.Add(ctx, allJob{}), s.Queue.Add(ctx, redeliverJob{}))
}

// periodic gives up early, since the next sweep is never far off.
func periodic(opts river.InsertOpts) river.InsertOpts {
	opts.MaxAttempts = 3
	return jobs.Once(opts)
}

type allJob struct{}

func (allJob) Kind() string { return "sweep" }

func (allJob) InsertOpts() river.InsertOpts { return periodic(river.InsertOpts{}) }

// sweepAll goes on with the installations that it knows if it cannot list them.
func (s *Sweeper) sweepAll(ctx context.Context, _ *river.Job[allJob]) error {
	if err := s.Inventory.Discover(ctx); err != nil {
		s.Log.Warn("cannot list installations", "error", err)
	}
	installations, err := s.Inventory.Installations(ctx)
	for _, installation := range installations {
		err = errors.Join(err, s.Queue.Add(ctx, installationJob{Installation: installation.ID}), s.Redactor.CatchUp(ctx, installation.Tenant))
	}
	return errors.Join(err, s.Gate.ExpireWaivers(ctx))
}

func (s *Sweeper) onAccess(ctx context.Context, event forge.Event) error {
	if access := event.Access; access != nil && (access.Started || len(access.Added) > 0) {
		return s.Queue.Add(ctx, installationJob{Installation: event.Installation.ID, Event: event.Key})
	}
	return nil
}

type installationJob struct {
	Installation int64 `json:"installation"`
	// Event is the delivery that asked for this sweep, if one did.
	Event string `json:"event,omitempty"`
}

func (installationJob) Kind() string { return "sweep_installation" }

func (j installationJob) InsertOpts() river.InsertOpts { return periodic(jobs.Soon(j.Installation)) }

func (s *Sweeper) sweepInstallation(ctx context.Context, job *river.Job[installationJob]) error {
	id, fresh := job.Args.Installation, s.Interval
	if job.Args.Event != "" {
		fresh = 0
	}
	listErr := s.Inventory.Relist(ctx, id, fresh)
	repos, err := s.Inventory.Unswept(ctx, id, reposPerSweep)
	for _, repo := range repos {
		err = errors.Join(err, s.Queue.Add(ctx, repoJob{Installation: id, Repo: repo.ID, Event: job.Args.Event}), repo.MarkSwept(ctx))
	}
	return errors.Join(listErr, err, s.resumeJobs(ctx, id), s.Surveyor.Plan(ctx, id))
}

func (s *Sweeper) resumeJobs(ctx context.Context, installation int64) error {
	repos, err := s.Inventory.Reachable(ctx, installation)
	if err != nil {
		return err
	}
	return s.Queue.Resume(ctx, repos)
}

type repoJob struct {
	Installation int64  `json:"installation"`
	Repo         int64  `json:"repo"`
	Event        string `json:"event,omitempty"`
}

func (repoJob) Kind() string { return "sweep_repository" }

func (j repoJob) InsertOpts() river.InsertOpts { return periodic(jobs.Background(j.Installation)) }

func (s *Sweeper) sweepRepo(ctx context.Context, job *river.Job[repoJob]) error {
	return s.Inventory.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		tips, unread := repo.Tips(ctx)
		closed, err := s.Gate.CatchUp(ctx, repo, tips)
		for _, pull := range closed {
			err = errors.Join(err, s.Queue.Add(ctx, merges.Closed{Installation: repo.Installation.ID, Repo: repo.ID, Pull: pull}))
		}
		err = errors.Join(err, repo.Recover(ctx, s.hooks.Recover))
		if unread != nil {
			return errors.Join(err, unread)
		}
		return errors.Join(err, s.Merges.CatchUp(ctx, repo, tips))
	})
}
