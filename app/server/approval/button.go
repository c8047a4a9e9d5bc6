package approval

import (
	"context"
	"errors"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Press answers a button. The event is the one that the button named, and is of that repository.
type Press func(ctx context.Context, repo *inventory.Repo, named *chain.Event, actor github.Account) error

// OnButton adds the button of another check run. Call it after [Desk.Register].
func (d *Desk) OnButton(button string, press Press) { d.buttons[button] = press }

type buttonEvent struct {
	Button struct {
		Identifier string `json:"identifier"`
	} `json:"requested_action"`
	Run struct {
		Head string `json:"head_sha"`
	} `json:"check_run"`
}

// A pressJob is one press of a check run's Accept button.
type pressJob struct {
	Installation int64          `json:"installation"`
	Repo         int64          `json:"repo"`
	Button       string         `json:"button"`
	Verdict      int64          `json:"verdict"`
	Head         string         `json:"head,omitempty"`
	Actor        github.Account `json:"actor"`
}

func (pressJob) Kind() string { return "accept" }

func (j pressJob) InsertOpts() river.InsertOpts { return jobs.Urgent(j.Installation) }

func (d *Desk) onButton(ctx context.Context, envelope webhook.Envelope, event buttonEvent) error {
	button, seq, ok := publish.Pressed(event.Button.Identifier)
	if envelope.Action != "requested_action" || !ok || d.buttons[button] == nil {
		return nil
	}
	return d.Gate.Queue.Add(ctx, pressJob{Installation: envelope.Installation.ID, Repo: envelope.Repository.ID, Button: button, Verdict: seq, Head: event.Run.Head, Actor: envelope.Sender})
}

func (d *Desk) press(ctx context.Context, job *river.Job[pressJob]) error {
	args := job.Args
	return d.Gate.Estate.Work(ctx, args.Repo, func(repo *inventory.Repo) error {
		event, err := d.Gate.Ledger.Get(ctx, repo.Tenant(), args.Verdict)
		// After a transfer or a restore, the seq on a button may have come to name another event.
		switch {
		case errors.Is(err, store.ErrNotFound):
			return nil
		case err != nil:
			return err
		case event.Subject.RepoID != repo.ID, args.Head != "" && args.Head != event.Subject.Commit:
			return nil
		}
		return d.buttons[args.Button](ctx, repo, event, args.Actor)
	})
}

// pressAccept puts a denial on the check run, the only place where its presser will look.
func (d *Desk) pressAccept(ctx context.Context, repo *inventory.Repo, verdict *chain.Event, actor github.Account) error {
	_, err := d.Accept(ctx, Request{Tenant: repo.Tenant(), Verdict: verdict.Seq, Actor: actor, Via: "button"})
	if denial, denied := errors.AsType[Denial](err); denied {
		d.Gate.Log.Info("acceptance denied", "repo", repo.FullName, "pull", verdict.Subject.PR, "why", denial)
		return d.Gate.Refresh(ctx, repo, verdict.Subject.PR, denial.Error())
	}
	return err
}
