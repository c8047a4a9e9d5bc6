package inventory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// briefly keeps a burst of refused jobs from each listing a large account.
const briefly = 5 * time.Second

// Admit learns an event's installation and repository, and reports whether the
// server may serve them.
func (inv *Inventory) Admit(ctx context.Context, event forge.Event) (bool, error) {
	install := event.Installation
	if install.ID == 0 {
		return false, nil
	}
	if known, err := inv.Repo(ctx, event.Repository.ID); err == nil && known.Active &&
		known.Installation.ID == install.ID && known.describedBy(event.Repository) {
		return true, nil
	}
	// An event shows that the installation was alive, whatever the payload says.
	// If it no longer is, the forge refuses the next request.
	install.Suspended = false
	served, err := inv.saveInstallation(ctx, install)
	if err == nil && !served {
		inv.Log.Warn("ignored an account that neither PLUMBGATE_GITHUB_ACCOUNTS nor PLUMBGATE_GITLAB_GROUPS allows", "account", install.Account.Login)
	}
	if !served || event.Repository.ID == 0 {
		return served, err
	}
	err = inv.saveRepos(ctx, install.ID, event.Repository)
	return err == nil, err
}

// Discover learns the installations that the forges list.
func (inv *Inventory) Discover(ctx context.Context) (err error) {
	for _, f := range inv.Forges {
		installs, listErr := f.Installations(ctx)
		err = errors.Join(err, listErr)
		for _, install := range installs {
			_, saveErr := inv.saveInstallation(ctx, install)
			err = errors.Join(err, saveErr)
		}
	}
	return err
}

func (inv *Inventory) saveInstallation(ctx context.Context, install forge.Installation) (served bool, err error) {
	if served, err := inv.serves(ctx, install); !served {
		return false, err
	}
	// A login that is given up can be taken by a stranger, who must not inherit its chain.
	_, err = inv.DB.Exec(ctx, `
		INSERT INTO installation (id, account_id, login, active, tenant) VALUES ($1, $2, $3, $4, coalesce(
			(SELECT min(tenant) FROM installation WHERE account_id = nullif($2::bigint, 0)),
			(SELECT min(tenant) || '.' || $2::bigint FROM installation WHERE tenant = lower($3) AND account_id <> $2),
			lower($3)))
		ON CONFLICT (id) DO UPDATE SET login = $3, active = $4`,
		install.ID, install.Account.ID, install.Account.Login, !install.Suspended)
	return err == nil, err
}

func (inv *Inventory) deactivate(ctx context.Context, installation int64) error {
	ended, err := inv.DB.Exec(ctx, `UPDATE installation SET active = false WHERE id = $1 AND active`, installation)
	if ended.RowsAffected() > 0 {
		inv.Log.Warn("the App was suspended or removed, so its work there stops", "installation", installation)
	}
	return err
}

// saveRepos keeps what it knew of any field that a payload leaves out.
func (inv *Inventory) saveRepos(ctx context.Context, installation int64, repos ...forge.Repository) error {
	var batch pgx.Batch
	// One order for all keeps two batches from deadlocking.
	for _, repo := range slices.SortedFunc(slices.Values(repos), func(a, b forge.Repository) int { return cmp.Compare(a.ID, b.ID) }) {
		batch.Queue(`
			INSERT INTO repository AS old (id, installation_id, full_name, default_branch, clone_url, private, active)
			VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (id) DO UPDATE SET
				installation_id = $2, private = $6, active = $7, changed_at = now(),
				full_name = coalesce(nullif($3, ''), old.full_name),
				default_branch = coalesce(nullif($4, ''), old.default_branch),
				clone_url = coalesce(nullif($5, ''), old.clone_url),
				swept_at = CASE WHEN old.active AND old.installation_id = $2 THEN old.swept_at END`,
			repo.ID, installation, repo.FullName, repo.DefaultBranch, repo.CloneURL, repo.Private, !repo.Archived)
	}
	return inv.DB.SendBatch(ctx, &batch).Close()
}

// Relist learns an installation's repositories, unless that was done within
// fresh for each hundred of them.
func (inv *Inventory) Relist(ctx context.Context, installation int64, fresh time.Duration) error {
	if inv.Forges.Of(installation) == nil {
		return nil
	}
	var started time.Time
	err := inv.DB.QueryRow(ctx, `
		UPDATE installation SET listed_at = now()
		WHERE id = $1 AND (listed_at IS NULL OR listed_at <= now() - $2::interval *
			(SELECT count(*) / 100 FROM repository WHERE installation_id = $1 AND active))
		RETURNING listed_at`, installation, fresh).Scan(&started)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	repos, complete, err := inv.Forges.Of(installation).Client(installation).Repositories(ctx)
	if errors.Is(err, forge.ErrUninstalled) {
		return errors.Join(err, inv.deactivate(ctx, installation))
	} else if err != nil {
		return err
	}
	if err := inv.saveRepos(ctx, installation, repos...); err != nil {
		return err
	}
	return inv.dropUnlisted(ctx, installation, started, idsOf(repos), complete)
}

// dropUnlisted ends a listing. Apps get no event when a repository is deleted or
// restored, so only a listing tells.
func (inv *Inventory) dropUnlisted(ctx context.Context, installation int64, started time.Time, listed []int64, complete bool) error {
	rows, _ := inv.DB.Query(ctx, `
		WITH finished AS (UPDATE installation SET listed = true WHERE id = $1),
			restored AS (UPDATE repository SET deleted = false WHERE deleted AND id = ANY($3))
		UPDATE repository SET active = false, deleted = deleted OR $4
		WHERE installation_id = $1 AND changed_at < $2 AND (active OR $4 AND NOT deleted)
		RETURNING full_name`, installation, started, listed, complete)
	dropped, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if len(dropped) == 0 {
		return err
	}
	return inv.OnDropped(ctx, installation, dropped)
}
