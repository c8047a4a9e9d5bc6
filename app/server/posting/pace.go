package posting

import (
	"cmp"
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/jobs"
)

// GitHub allows an installation to create 80 things a minute and 500 an hour.
// Comments stop well short of that, which leaves the rest for checks.
const (
	commentsPerMinute = 50
	commentsPerHour   = 400
)

// longestYield bounds how long a comment waits for other pull requests' checks.
const longestYield = 15 * time.Minute

// awaitCommentTurn snoozes a comment's job, before it has made any request,
// while a pass is waiting to be withdrawn or the installation has no slot free.
func (p *Poster) awaitCommentTurn(ctx context.Context, job *river.Job[commentJob]) error {
	if time.Since(job.CreatedAt) < longestYield {
		if withdrawing, err := p.Evaluator.Withdrawing(ctx, job.Args.Installation); withdrawing || err != nil {
			return cmp.Or(err, jobs.ErrNotYet)
		}
	}
	var free *time.Time
	err := p.DB.QueryRow(ctx, `SELECT greatest(
		(SELECT taken_at + interval '1 minute' FROM comment_slot WHERE installation_id = $1 ORDER BY taken_at DESC OFFSET $2 LIMIT 1),
		(SELECT taken_at + interval '1 hour' FROM comment_slot WHERE installation_id = $1 ORDER BY taken_at DESC OFFSET $3 LIMIT 1))`,
		job.Args.Installation, commentsPerMinute-1, commentsPerHour-1).Scan(&free)
	if now := p.Now(); free != nil && free.After(now) {
		return river.JobSnooze(max(free.Sub(now), time.Second))
	}
	return err
}

// takeCommentSlot counts a comment that is about to be created, for all replicas.
func (p *Poster) takeCommentSlot(ctx context.Context, installation int64) error {
	_, err := p.DB.Exec(ctx, `
		WITH expired AS (DELETE FROM comment_slot WHERE installation_id = $1 AND taken_at < $2::timestamptz - interval '1 hour')
		INSERT INTO comment_slot (installation_id, taken_at) VALUES ($1, $2)`, installation, p.Now())
	return err
}
