// Package branchscan surveys each default branch for what is already on it:
// violations with their age, whether a policy governs it, and the calls it makes.
//
// A survey follows each move of the branch, and comes weekly in any case. Surveys
// have a queue of their own and take one repository of an account at a time, so no
// pull request waits for one.
package branchscan

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Surveyor surveys the repositories of an inventory.
type Surveyor struct {
	DB        *pgxpool.Pool
	Ledger    *store.Ledger
	Queue     *jobs.Queue
	Inventory *inventory.Inventory
	Log       *slog.Logger
	Now       func() time.Time
	// Judge, given only a head, finds all the violations in its tree.
	Judge func(context.Context, *inventory.Repo, fact.Commits) (judge.Result, error)
	// Reconcile returns the moves of the default branch, since it stood at a
	// commit, that the ledger lacks.
	Reconcile func(ctx context.Context, repo *inventory.Repo, commit string, at time.Time) ([]string, error)
	// Describe makes a failure fit to store and to show.
	Describe func(error) string

	// decoded has each repository's latest [Record] by id, since a page reads them all.
	decoded sync.Map
}

// Register adds the surveyor's worker.
func (s *Surveyor) Register() { jobs.Handle(s.Queue, s.work) }
