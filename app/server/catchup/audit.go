package catchup

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
)

// auditedRepos bounds an audit to about 120 requests. A loss that it misses
// shows when any check of the lost time is next posted, or its pull request merged.
const auditedRepos = 20

// An auditJob looks for signs that an installation's chain has lost events. One
// runs at each start, since a restore is followed by one.
type auditJob struct {
	Installation int64 `json:"installation"`
}

func (auditJob) Kind() string { return "audit" }

func (j auditJob) InsertOpts() river.InsertOpts { return jobs.Once(jobs.Urgent(j.Installation)) }

func (s *Sweeper) queueAudits(ctx context.Context) error {
	rows, _ := s.DB.Query(ctx, `SELECT id FROM installation WHERE active`)
	audits, err := pgx.CollectRows(rows, pgx.RowToStructByPos[auditJob])
	for _, audit := range audits {
		err = errors.Join(err, s.Queue.Add(ctx, audit))
	}
	return err
}

func (s *Sweeper) audit(ctx context.Context, job *river.Job[auditJob]) error {
	repos, err := s.Inventory.Busiest(ctx, job.Args.Installation, auditedRepos)
	for _, repo := range repos {
		err = errors.Join(err, s.Inventory.Work(ctx, repo.ID, func(repo *inventory.Repo) error { return s.Gate.Audit(ctx, repo) }))
	}
	return err
}
