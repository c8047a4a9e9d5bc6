// Package posting shows on the forge what the ledger holds: checks first, and then comments.
// It posts only what differs, so anything may be asked for at any time, and twice.
package posting

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/explain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Poster posts for every repository.
type Poster struct {
	DB        *pgxpool.Pool
	Ledger    *store.Ledger
	Queue     *jobs.Queue
	Inventory *inventory.Inventory
	Results   *results.Store
	Evaluator Evaluator
	// Explainer is nil when no model is set.
	Explainer *explain.Explainer
	Now       func() time.Time
}

// An Evaluator makes the results that are posted.
type Evaluator interface {
	// Evaluate has a pull request judged in the background.
	Evaluate(ctx context.Context, repo *inventory.Repo, pull forge.PullRef, cause string) error
	// Withdrawing reports whether any of an installation's passes is waiting to be taken back.
	Withdrawing(ctx context.Context, installation int64) (bool, error)
}

// Register adds the poster's workers.
func (p *Poster) Register() {
	jobs.Handle(p.Queue, p.reshow)
	jobs.Handle(p.Queue, p.comment)
	jobs.Handle(p.Queue, p.explain)
}

// Refresh has a pull request's checks and comments catch up with the ledger, as
// after an acceptance. The note, if any, says why one was turned down.
func (p *Poster) Refresh(ctx context.Context, repo *inventory.Repo, pull int, note string) error {
	standings, err := p.Results.OpenOfPull(ctx, repo, pull)
	if len(standings) == 0 {
		return err
	}
	return pgx.BeginFunc(ctx, p.DB, func(tx pgx.Tx) error {
		if err := p.Results.SetNote(ctx, tx, repo, pull, note); err != nil {
			return err
		}
		checks, err := p.Results.QueuedBehind(ctx, tx, repo.ID)
		if err != nil {
			return err
		}
		for _, s := range standings {
			checks = append(checks, s.Check())
		}
		if err := p.QueueChecks(ctx, tx, repo.Installation.ID, repo.ID, checks...); err != nil {
			return err
		}
		return p.QueueComments(ctx, tx, repo, pull)
	})
}

// QueueChecks has checks shown again once tx has committed.
func (p *Poster) QueueChecks(ctx context.Context, tx pgx.Tx, installation, repo int64, checks ...results.Check) error {
	for _, c := range checks {
		if err := p.Queue.AddTx(ctx, tx, reshowJob{Installation: installation, Repo: repo, Check: c}); err != nil {
			return err
		}
	}
	return nil
}

// QueueComments has a pull request's comments brought up to date once tx has committed.
func (p *Poster) QueueComments(ctx context.Context, tx pgx.Tx, repo *inventory.Repo, pull int) error {
	return p.Queue.AddTx(ctx, tx, commentJob{Installation: repo.Installation.ID, Repo: repo.ID, Pull: pull})
}

// Repost has a check posted even if the forge is believed to show it.
func (p *Poster) Repost(ctx context.Context, repo *inventory.Repo, c results.Check) error {
	return p.Queue.Add(ctx, reshowJob{Installation: repo.Installation.ID, Repo: repo.ID, Check: c, Again: true})
}
