package inventory

import (
	"context"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Register follows installs, suspensions, removals, renames and transfers.
func (inv *Inventory) Register(hooks *webhook.Receiver) { hooks.Learn(inv.onAccess) }

func (inv *Inventory) onAccess(ctx context.Context, event forge.Event) error {
	access := event.Access
	if access == nil {
		return nil
	}
	repos := slices.Concat(access.Added, access.Removed, access.Deleted)
	if len(repos) == 0 && !access.Started && !access.Ended {
		return nil // Admit has learnt all that there is to it
	}
	if err := inv.apply(ctx, event.Installation.ID, access); err != nil {
		return err
	}
	return inv.record(ctx, event, repos)
}

func (inv *Inventory) apply(ctx context.Context, installation int64, access *forge.AccessChanged) error {
	if access.Ended {
		return inv.deactivate(ctx, installation)
	}
	if access.Started { // no event tells what was missed, so everything is swept afresh
		if _, err := inv.DB.Exec(ctx, `UPDATE repository SET swept_at = NULL WHERE installation_id = $1`, installation); err != nil {
			return err
		}
	}
	if err := inv.saveRepos(ctx, installation, access.Added...); err != nil {
		return err
	}
	// This spares a repository that another installation has taken over.
	_, err := inv.DB.Exec(ctx, `UPDATE repository SET active = false, deleted = deleted OR id = ANY($3) WHERE installation_id = $1 AND id = ANY($2)`,
		installation, idsOf(slices.Concat(access.Removed, access.Deleted)), idsOf(access.Deleted))
	return err
}

func idsOf(repos []forge.Repository) []int64 {
	ids := []int64{}
	for _, repo := range repos {
		ids = append(ids, repo.ID)
	}
	return ids
}

// record leaves a trace of the times at which the server could not see a change.
func (inv *Inventory) record(ctx context.Context, event forge.Event, repos []forge.Repository) error {
	var tenant string
	body := chain.Installation{ID: event.Installation.ID, Action: event.Access.Action}
	if err := inv.DB.QueryRow(ctx, `SELECT tenant, login FROM installation WHERE id = $1`, body.ID).Scan(&tenant, &body.Account); err != nil {
		return err
	}
	for _, repo := range repos {
		body.Repos = append(body.Repos, repo.FullName)
	}
	_, err := inv.Ledger.Append(ctx, chain.Draft{Tenant: tenant, Once: event.Key, Subject: chain.Subject{Actor: event.Sender.Login}, Body: body})
	return err
}
