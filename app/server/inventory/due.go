package inventory

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// Unswept lists the repositories of an installation that were never swept, the n that
// were swept longest ago, and the central one, where a lost push bears on all the others.
func (inv *Inventory) Unswept(ctx context.Context, installation int64, n int) ([]*Repo, error) {
	on := inv.Forges.Of(installation)
	if on == nil {
		return nil, nil
	}
	return inv.all(ctx, `i.id = $1 AND r.active AND (r.swept_at IS NULL OR lower(r.full_name) = lower(i.login || '/' || $3) OR r.id IN (
		SELECT id FROM repository WHERE installation_id = $1 AND active ORDER BY swept_at LIMIT $2))`, installation, n, on.Site().CentralRepo)
}

// Reachable lists the ids of an installation's repositories, or none while it is suspended.
func (inv *Inventory) Reachable(ctx context.Context, installation int64) ([]int64, error) {
	rows, _ := inv.DB.Query(ctx, `
		SELECT r.id FROM repository r JOIN installation i ON i.id = r.installation_id WHERE i.id = $1 AND i.active AND r.active`, installation)
	return pgx.CollectRows(rows, pgx.RowTo[int64])
}

// MarkSwept sends the repository to the back of the line for [Inventory.Unswept].
func (r *Repo) MarkSwept(ctx context.Context) error {
	_, err := r.inventory.DB.Exec(ctx, `UPDATE repository SET swept_at = now() WHERE id = $1`, r.ID)
	return err
}

// Recover shows take the events of a repository that may never have been delivered,
// since the last time that this succeeded.
func (r *Repo) Recover(ctx context.Context, take func(context.Context, forge.Event) error) error {
	// The overlap allows for the forge's clock, and for events that it lists late.
	var since, now time.Time
	err := r.inventory.DB.QueryRow(ctx, `SELECT recovered_at - interval '5 minutes', now() FROM repository WHERE id = $1`, r.ID).Scan(&since, &now)
	if err != nil {
		return err
	}
	missed, err := r.Forge.Missed(ctx, since)
	if err != nil {
		return err
	}
	for _, event := range missed {
		event.Installation = r.Installation.OnForge()
		if err := take(ctx, event); err != nil {
			return err
		}
	}
	_, err = r.inventory.DB.Exec(ctx, `UPDATE repository SET recovered_at = $2 WHERE id = $1`, r.ID, now)
	return err
}

// Busiest lists the n repositories of an installation that were judged last.
func (inv *Inventory) Busiest(ctx context.Context, installation int64, n int) ([]*Repo, error) {
	return inv.all(ctx, `i.id = $1 AND r.active
		ORDER BY (SELECT max(decided_at) FROM standing WHERE tenant = i.tenant AND repo_id = r.id) DESC NULLS LAST LIMIT $2`, installation, n)
}

// AskForSurvey has the next sweep record what stands on the default branch.
func (r *Repo) AskForSurvey(ctx context.Context, cause string) error {
	_, err := r.inventory.DB.Exec(ctx, `UPDATE repository SET survey_due = 'epoch', survey_cause = $2 WHERE id = $1`, r.ID, cause)
	return err
}
