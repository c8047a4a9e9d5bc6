package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Press answers a button, or the comment that stands for it. The event is the
// request's verdict, and is of that repository.
type Press func(ctx context.Context, repo *inventory.Repo, verdict *chain.Event, request Request) error

// OnButton says what answers a check's button.
func (s *Service) OnButton(button string, press Press) {
	if s.buttons == nil {
		s.buttons = map[string]Press{}
	}
	s.buttons[button] = press
}

// A pressJob is one press of an Accept button, or one comment that accepts.
type pressJob struct {
	Installation int64         `json:"installation"`
	Repo         int64         `json:"repo"`
	Actor        forge.Account `json:"actor"`
	forge.AcceptanceAsked
}

func (pressJob) Kind() string { return "accept" }

func (j pressJob) InsertOpts() river.InsertOpts { return jobs.Urgent(j.Installation) }

// maxReason is as many characters of a comment as are kept.
const maxReason = 1000

func (s *Service) onAsked(ctx context.Context, event forge.Event) error {
	if event.Accept == nil || s.buttons[event.Accept.Button] == nil {
		return nil
	}
	job := pressJob{Installation: event.Installation.ID, Repo: event.Repository.ID, Actor: event.Sender, AcceptanceAsked: *event.Accept}
	// A reason can never be erased, and the queue cannot hold a NUL.
	job.Reason = fmt.Sprintf("%.*s", maxReason, s.Scrubber.Text(strings.ReplaceAll(job.Reason, "\x00", "")))
	return s.Queue.Add(ctx, job)
}

func (s *Service) press(ctx context.Context, job *river.Job[pressJob]) error {
	asked := job.Args
	return s.Inventory.Work(ctx, asked.Repo, func(repo *inventory.Repo) error {
		find, via := s.named, "button"
		if asked.Verdict == 0 {
			find, via = s.answered, "comment"
		}
		verdict, err := find(ctx, repo, job)
		if verdict == nil {
			return err
		}
		return s.buttons[asked.Button](ctx, repo, verdict, Request{Tenant: repo.Tenant(), Verdict: verdict.Seq, Actor: asked.Actor, Via: via, Reason: asked.Reason})
	})
}

// named is the event that a button names. It is nil if that seq has come to name
// another, as after a transfer or a restore.
func (s *Service) named(ctx context.Context, repo *inventory.Repo, job *river.Job[pressJob]) (*chain.Event, error) {
	switch event, err := s.Ledger.Get(ctx, repo.Tenant(), job.Args.Verdict); {
	case errors.Is(err, store.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case event.Subject.RepoID != repo.ID, job.Args.Head != "" && job.Args.Head != event.Subject.Commit:
		return nil, nil
	default:
		return event, nil
	}
}

// answered is the pull request's last verdict from before a comment, or nil.
// Its writer cannot have seen a later one.
func (s *Service) answered(ctx context.Context, repo *inventory.Repo, job *river.Job[pressJob]) (*chain.Event, error) {
	if job.Args.Pull <= 0 {
		return nil, nil
	}
	// A forge may round a time down to the second.
	written := slices.MinFunc([]time.Time{job.Args.At.Add(time.Second), job.CreatedAt}, time.Time.Compare)
	verdicts, err := store.ListOf[chain.Verdict](ctx, s.Ledger, store.Query{Tenant: repo.Tenant(), Repos: []int64{repo.ID}, PR: job.Args.Pull})
	for _, verdict := range verdicts {
		if verdict.Body.Trigger != "merge_group" && verdict.Time.Before(written) {
			return verdict.Event, nil
		}
	}
	return nil, err
}

// pressAccept puts a denial on the check and in the summary comment, where whoever asked will look.
func (s *Service) pressAccept(ctx context.Context, repo *inventory.Repo, verdict *chain.Event, request Request) error {
	_, err := s.Accept(ctx, request)
	if denial, denied := errors.AsType[Denial](err); denied {
		s.Log.Info("acceptance denied", "repo", repo.FullName, "pull", verdict.Subject.PR, "why", denial)
		return s.Poster.Refresh(ctx, repo, verdict.Subject.PR, denial.Error())
	}
	return err
}
