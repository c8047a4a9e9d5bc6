// Package gaps notices that the ledger has lost events. A database that is restored
// from a backup cannot tell, but the checkpoints in our own checks lie outside it.
package gaps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Detector holds checks against the ledger.
type Detector struct {
	Ledger *store.Ledger
	Log    *slog.Logger
	// OnRestore is called before the first gap of a restore is recorded, and perhaps for later ones.
	OnRestore func(context.Context) error

	mu sync.Mutex
	// announced is when this replica last called OnRestore.
	announced time.Time
}

// Witness reads our last check on a pull request's head. If that shows an event which
// the ledger has lost, it returns the seq of the gap that records the loss. It also returns that check.
func (d *Detector) Witness(ctx context.Context, repo *inventory.Repo, pull int, head string) (gap int64, last forge.PostedCheck, err error) {
	posted, err := repo.Forge.Checks(ctx, head)
	if err != nil && !errors.Is(err, forge.ErrUnavailable) {
		return 0, last, err
	}
	posted = slices.DeleteFunc(posted, func(c forge.PostedCheck) bool { return c.Name != forge.RequiredCheck })
	if len(posted) == 0 {
		return 0, last, nil
	}
	last = posted[len(posted)-1]
	// After a transfer, a check may show another account's chain.
	found := checkpointsIn(last)
	if len(found) == 0 || found[0].Tenant != repo.Tenant() {
		return 0, last, nil
	}
	if lost, err := d.Ledger.HasLost(ctx, found[0]); !lost || err != nil {
		return 0, last, err
	}
	gap, err = d.recordGap(ctx, repo.Subject(pull, head), found[0], last.At)
	return gap, last, err
}

func checkpointsIn(check forge.PostedCheck) []chain.Checkpoint {
	found, _ := chain.FindCheckpoints(cmp.Or(check.Checkpoint, publish.CheckpointIn(check.Summary)))
	return found
}

// KeepPass records a passing check in which [Detector.Witness] found a gap, before it is written over.
func (d *Detector) KeepPass(ctx context.Context, repo *inventory.Repo, pull int, head string, check forge.PostedCheck) error {
	lost := checkpointsIn(check)[0]
	_, err := d.Ledger.Append(ctx, chain.Draft{
		Tenant: lost.Tenant, Once: "pass " + lost.Hash.String(), Subject: repo.Subject(pull, head),
		Body: chain.Gap{Checkpoint: lost.String(), Lost: lost.Seq, Passed: true},
	})
	return err
}

// PassAt returns the seq of the gap that keeps a lost pass of a head, if that pass still showed at a moment.
func (d *Detector) PassAt(ctx context.Context, repo *inventory.Repo, pull int, head string, moment time.Time) (int64, error) {
	kept, err := store.ListOf[chain.Gap](ctx, d.Ledger, store.Query{Tenant: repo.Tenant(), Repos: []int64{repo.ID}, PR: pull, Commit: head})
	for _, gap := range kept {
		if gap.Body.Passed && !gap.Time.Before(moment) {
			return gap.Seq, nil
		}
	}
	return 0, err
}

// recordGap adds nothing if a gap that was recorded since the check was shown reaches as far.
func (d *Detector) recordGap(ctx context.Context, about chain.Subject, lost chain.Checkpoint, shown time.Time) (int64, error) {
	known, err := store.ListOf[chain.Gap](ctx, d.Ledger, store.Query{Tenant: lost.Tenant})
	if err != nil {
		return 0, err
	}
	for _, gap := range known {
		if gap.Body.Lost >= lost.Seq && gap.Time.After(shown) {
			return gap.Seq, nil
		}
	}
	if err := d.announceRestore(ctx, shown); err != nil {
		return 0, err
	}
	receipt, err := d.Ledger.Append(ctx, chain.Draft{
		Tenant: lost.Tenant, Once: lost.Hash.String(), Subject: about, Body: chain.Gap{Checkpoint: lost.String(), Lost: lost.Seq},
	})
	if err != nil {
		return 0, fmt.Errorf("record a gap in the ledger: %w", err)
	}
	if !receipt.Repeated {
		d.Log.Error("the ledger has lost events, as it does in a restore; recorded a gap", "tenant", lost.Tenant, "lost_seq", lost.Seq, "seq", receipt.Seq)
	}
	return receipt.Seq, nil
}

// announceRestore calls OnRestore, unless that was done after the lost check was shown.
func (d *Detector) announceRestore(ctx context.Context, shown time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.announced.After(shown) {
		return nil
	}
	if err := d.OnRestore(ctx); err != nil {
		return err
	}
	d.announced = time.Now()
	return nil
}
