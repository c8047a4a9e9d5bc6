// Package expiry warns of the waivers and the agents' keys that are about to expire.
//
// A warning is an event in the ledger. Its idempotency key makes it one for all
// replicas and restarts, and the feed takes it to Slack and to the webhook.
package expiry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Watcher is one replica's part in giving the warnings.
type Watcher struct {
	Ledger  *store.Ledger
	Rollups *rollup.Rollups
	Keys    *keys.Store
	Log     *slog.Logger
	Now     func() time.Time
	// Interval is the time between two checks.
	Interval time.Duration
}

// Run checks now and after each interval, until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if err := w.Check(ctx); err != nil && ctx.Err() == nil {
			w.Log.Warn("cannot look for waivers and keys that are about to expire", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(w.Interval):
		}
	}
}

// Check records each warning that is due and has not been given.
func (w *Watcher) Check(ctx context.Context) error {
	tenants, err := w.Ledger.Tenants(ctx)
	for _, tenant := range tenants {
		err = errors.Join(err, w.checkWaivers(ctx, tenant))
	}
	return errors.Join(err, w.checkKeys(ctx))
}

// checkWaivers gives one warning for a waiver that a central policy grants to many repositories.
func (w *Watcher) checkWaivers(ctx context.Context, tenant string) error {
	view, err := w.Rollups.CompleteView(ctx, tenant)
	if err != nil {
		return err
	}
	now := w.Now()
	horizon := now.Add(keys.ExpiryNotice).UTC().Format(time.DateOnly)
	var due []fact.Waiver
	repos := map[fact.Waiver][]*rollup.Repo{}
	for _, held := range view.Waivers(rollup.Period{From: now}) {
		if held.Expires > horizon {
			break
		}
		if repos[held.Waiver] == nil {
			due = append(due, held.Waiver)
		}
		repos[held.Waiver] = append(repos[held.Waiver], held.In)
	}
	for _, waiver := range due {
		err = errors.Join(err, w.record(ctx, waiverWarning(tenant, waiver, repos[waiver])))
	}
	return err
}

func waiverWarning(tenant string, waiver fact.Waiver, repos []*rollup.Repo) chain.Draft {
	body := Waiver{Waiver: waiver}
	for _, repo := range repos {
		body.Repos = append(body.Repos, repo.Name)
	}
	identity := fmt.Appendf(nil, "%q", []string{waiver.Rule, waiver.Path, waiver.Node, waiver.Reason, waiver.Expires})
	draft := chain.Draft{Tenant: tenant, Once: chain.Sum(identity).String(), Body: body}
	// An event about no one repository is for admins alone, as this one names several.
	if len(repos) == 1 {
		draft.Subject = chain.Subject{RepoID: repos[0].ID, Repo: repos[0].Name}
	}
	return draft
}

func (w *Watcher) checkKeys(ctx context.Context) error {
	all, err := w.Keys.List(ctx, "")
	for _, key := range all {
		if key.State(w.Now()) == keys.StateExpiring {
			warning := Key{ID: key.ID, Name: key.Name, Expires: key.ExpiresAt.UTC()}
			err = errors.Join(err, w.record(ctx, chain.Draft{Tenant: key.Tenant, Once: fmt.Sprint(key.ID), Body: warning}))
		}
	}
	return err
}

// record looks before it appends, since an append locks the chain even if it adds nothing.
func (w *Watcher) record(ctx context.Context, warning chain.Draft) error {
	given, err := w.Ledger.Count(ctx, store.Query{Tenant: warning.Tenant, Types: chain.Types(warning.Body), Once: warning.Once}, 1)
	if given > 0 || err != nil {
		return err
	}
	receipt, err := w.Ledger.Append(ctx, warning)
	if err == nil && !receipt.Repeated {
		w.Log.Warn(fmt.Sprint(warning.Body), "tenant", warning.Tenant, "seq", receipt.Seq)
	}
	return err
}
