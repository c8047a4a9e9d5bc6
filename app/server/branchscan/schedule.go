// Package branchscan records what already stands on each default branch, and shows
// it: violations with their age, what nothing governs, and the estate's calls.
//
// Surveys have a queue of their own and take one repository of an account at a
// time, so no pull request waits for one.
package branchscan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/console"
	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/merges"
)

const (
	week = 7 * 24 * time.Hour
	// settling lets a new repository's open pull requests go first.
	settling = 10 * time.Minute
	// retry is when a survey that failed, or was cut short, is due again.
	retry = time.Hour
	// timeout leaves the job the time to note that it ran out.
	timeout = 8 * time.Minute
)

// A Surveyor surveys the repositories behind a gate.
type Surveyor struct {
	Gate    *gate.Gate
	History *merges.Recorder
}

// Register adds the surveyor's worker, pages and sections of the report.
func (s *Surveyor) Register(c *console.Console) {
	jobs.Handle(s.Gate.Queue, s.work)
	c.Page("estate", "Estate", console.Members, s.estatePage)
	c.Page("standing", "Standing", console.Members, s.standingPage)
	c.Handle("POST /estate/{tenant}", console.Admins, s.surveyNow)
	c.ReportSection(s.violationsSection())
	c.ReportSection(s.repositoriesSection())
}

// Plan gives an installation's new repositories their first survey, and starts on any that is due.
func (s *Surveyor) Plan(ctx context.Context, installation int64) error {
	var due bool
	now := s.Gate.Now()
	err := s.Gate.DB.QueryRow(ctx, `
		WITH planned AS (
			UPDATE repository SET survey_due = $3, survey_cause = 'first' WHERE id IN (
				SELECT id FROM repository WHERE installation_id = $1 AND survey_due IS NULL FOR UPDATE SKIP LOCKED))
		SELECT EXISTS (SELECT FROM repository WHERE installation_id = $1 AND active AND survey_due <= $2)`,
		installation, now, now.Add(settling)).Scan(&due)
	if !due {
		return err
	}
	return s.Gate.Queue.Add(ctx, round{Installation: installation})
}

// A round is the job of surveying all of an installation's repositories that are due.
type round struct {
	Installation int64 `json:"installation"`
}

func (round) Kind() string { return "survey" }

func (round) InsertOpts() river.InsertOpts {
	return jobs.Once(river.InsertOpts{Queue: "survey", MaxAttempts: 3})
}

// A turn is one repository's claim on a round.
type turn struct {
	repo  int64
	cause string
	// again is when it is due if nothing more is heard.
	again time.Time
}

// work takes one turn, and snoozes for the next so that each has a job's full time.
func (s *Surveyor) work(ctx context.Context, job *river.Job[round]) error {
	var t turn
	now := s.Gate.Now()
	err := s.Gate.DB.QueryRow(ctx, `
		UPDATE repository SET survey_due = $3 WHERE id = (
			SELECT id FROM repository WHERE installation_id = $1 AND active AND survey_due <= $2 ORDER BY survey_due, id LIMIT 1)
		RETURNING id, survey_cause, survey_due`, job.Args.Installation, now, now.Add(retry)).Scan(&t.repo, &t.cause, &t.again)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	next := t
	failure := s.Gate.Estate.Work(ctx, t.repo, func(repo *inventory.Repo) error {
		return jobs.Guard(job.JobRow, func() error { return s.take(ctx, repo, &next) })
	})
	if err := s.finish(ctx, t, next, failure); err != nil {
		return err
	}
	if _, limited := github.LimitedUntil(failure); limited {
		return failure
	}
	return river.JobSnooze(0)
}

// take surveys a repository, and moves the turn on to when the next is due.
func (s *Surveyor) take(ctx context.Context, repo *inventory.Repo, t *turn) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	verdict, err := s.survey(ctx, repo, t.cause)
	if err != nil {
		return err
	}
	t.again, t.cause = s.Gate.Now().Add(week), "weekly"
	if lastDay, err := time.Parse(time.DateOnly, gate.FirstExpiry(verdict)); err == nil && lastDay.AddDate(0, 0, 1).Before(t.again) {
		t.again, t.cause = lastDay.AddDate(0, 0, 1), "waiver"
	}
	return nil
}

// finish leaves a repository due if another survey was asked for meanwhile.
func (s *Surveyor) finish(ctx context.Context, t, next turn, failure error) error {
	var why string
	if failure != nil {
		s.Gate.Log.Warn("cannot survey a repository", "repo_id", t.repo, "error", failure)
		why = s.Gate.Describe(failure)
	}
	_, err := s.Gate.DB.Exec(ctx, `
		UPDATE repository SET survey_due = $3, survey_cause = $4, survey_failure = $5 WHERE id = $1 AND survey_due = $2`,
		t.repo, t.again, next.again, next.cause, why)
	if err != nil {
		return fmt.Errorf("plan the next survey: %w", err)
	}
	return nil
}
