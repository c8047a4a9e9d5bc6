package branchscan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/results"
)

const (
	week = 7 * 24 * time.Hour
	// settling lets a new repository's open pull requests go first.
	settling = time.Minute
	// retry is when a survey that failed, or was cut short, is due again.
	retry = time.Hour
	// timeout leaves the job the time to note that it ran out.
	timeout = 8 * time.Minute
)

// causePush is that of a survey which was due only because the branch moved.
const causePush = "push"

// withTips joins each repository r to the last known tip t of its default branch.
const withTips = `repository r LEFT JOIN branch_tip t ON t.repo_id = r.id AND t.branch = r.default_branch`

// isDue is the condition on those for a survey at the time $2.
const isDue = `r.active AND (r.survey_due <= $2 OR r.survey_cause NOT IN ('', 'first') AND t.tip <> r.survey_tip)`

// Plan gives an installation's new repositories their first survey, and starts on any that is due.
func (s *Surveyor) Plan(ctx context.Context, installation int64) error {
	var due bool
	now := s.Now()
	err := s.DB.QueryRow(ctx, `
		WITH planned AS (
			UPDATE repository SET survey_due = $3, survey_cause = 'first' WHERE id IN (
				SELECT id FROM repository WHERE installation_id = $1 AND survey_due IS NULL FOR UPDATE SKIP LOCKED))
		SELECT EXISTS (SELECT FROM `+withTips+` WHERE r.installation_id = $1 AND `+isDue+`)`,
		installation, now, now.Add(settling)).Scan(&due)
	if !due {
		return err
	}
	return s.Queue.Add(ctx, surveyJob{Installation: installation})
}

// StartDue queues a tenant's surveys that are due, without waiting for the next sweep.
func (s *Surveyor) StartDue(ctx context.Context, tenant string) error {
	rows, _ := s.DB.Query(ctx, `SELECT id FROM installation WHERE tenant = $1 AND active`, tenant)
	installations, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	for _, installation := range installations {
		err = errors.Join(err, s.Plan(ctx, installation))
	}
	return err
}

// SurveyAll has each of a tenant's repositories surveyed now.
func (s *Surveyor) SurveyAll(ctx context.Context, tenant string) error {
	_, err := s.DB.Exec(ctx, `
		UPDATE repository r SET survey_due = 'epoch', survey_cause = 'request' FROM installation i
		WHERE i.id = r.installation_id AND i.tenant = $1 AND i.active AND r.active`, tenant)
	if err != nil {
		return err
	}
	return s.StartDue(ctx, tenant)
}

// A surveyJob surveys all of an installation's repositories that are due.
type surveyJob struct {
	Installation int64 `json:"installation"`
}

func (surveyJob) Kind() string { return "survey" }

func (surveyJob) InsertOpts() river.InsertOpts {
	return jobs.Once(river.InsertOpts{Queue: "survey", MaxAttempts: 3})
}

// A schedule is when a repository's next survey is due, and why.
type schedule struct {
	due   time.Time
	cause string
}

// A task is one repository's survey within such a job.
type task struct {
	repo int64
	// planned is the schedule that it had, and fallback the one that holds if the survey fails.
	planned, fallback schedule
}

// work does one task, and snoozes for the next so that each has a job's full time.
func (s *Surveyor) work(ctx context.Context, job *river.Job[surveyJob]) error {
	t, err := s.nextTask(ctx, job.Args.Installation)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	next := t.fallback
	failure := s.Inventory.Work(ctx, t.repo, func(repo *inventory.Repo) error {
		return jobs.Guard(job.JobRow, func() error { return s.run(forge.Deferrable(ctx), repo, t.planned, &next) })
	})
	if err := s.finish(ctx, t, next, failure); err != nil {
		return err
	}
	if _, limited := forge.DelayedUntil(failure); limited {
		return failure
	}
	return river.JobSnooze(0)
}

// nextTask picks the repository that has waited longest, so that a busy one starves no other.
func (s *Surveyor) nextTask(ctx context.Context, installation int64) (t task, err error) {
	now := s.Now()
	err = s.DB.QueryRow(ctx, `
		WITH next AS (
			SELECT r.id, r.survey_due, coalesce(t.tip, '') AS tip FROM `+withTips+`
			WHERE r.installation_id = $1 AND `+isDue+` ORDER BY r.surveyed_at NULLS FIRST, r.id LIMIT 1)
		UPDATE repository r SET survey_due = $3, survey_tip = next.tip FROM next WHERE r.id = next.id
		RETURNING r.id, r.survey_cause, next.survey_due, r.survey_due`,
		installation, now, now.Add(retry)).Scan(&t.repo, &t.planned.cause, &t.planned.due, &t.fallback.due)
	t.fallback.cause = t.planned.cause
	return t, err
}

// run surveys a repository and, if that succeeds, sets its next schedule.
func (s *Surveyor) run(ctx context.Context, repo *inventory.Repo, planned schedule, next *schedule) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cause, following := planned.cause, schedule{s.Now().Add(week), "weekly"}
	if planned.due.After(s.Now()) {
		cause, following = causePush, planned
	}
	verdict, err := s.survey(ctx, repo, cause)
	if err != nil {
		return err
	}
	if lastDay, err := time.Parse(time.DateOnly, results.FirstExpiry(verdict)); err == nil {
		if expiry := lastDay.AddDate(0, 0, 1); expiry.Before(following.due) {
			following = schedule{expiry, "waiver"}
		}
	}
	*next = following
	return nil
}

// finish leaves a repository due if another survey was asked for meanwhile.
func (s *Surveyor) finish(ctx context.Context, t task, next schedule, failure error) error {
	var why string
	if failure != nil {
		s.Log.Warn("cannot survey a repository", "repo_id", t.repo, "error", failure)
		why = s.Describe(failure)
	}
	_, err := s.DB.Exec(ctx, `
		UPDATE repository SET survey_due = $3, survey_cause = $4, survey_failure = $5 WHERE id = $1 AND survey_due = $2`,
		t.repo, t.fallback.due, next.due, next.cause, why)
	if err != nil {
		return fmt.Errorf("plan the next survey: %w", err)
	}
	return nil
}
