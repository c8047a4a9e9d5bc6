// Package inventory knows which accounts and repositories the server looks after,
// and how to reach each. It learns from every event, and from listing.
package inventory

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/mirror"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// ErrUnknown means that the server does not look after a repository.
var ErrUnknown = errors.New("the App is not installed on that repository")

// An Inventory is all that the App is installed on, in the accounts that it may serve.
type Inventory struct {
	DB     *pgxpool.Pool
	Ledger *store.Ledger
	Forges forge.Set
	Mirror *mirror.Mirror
	Log    *slog.Logger
	// OnDropped hears the full names of repositories that a listing no longer has.
	OnDropped func(ctx context.Context, installation int64, names []string) error
}

// An Installation is the App on one account.
type Installation struct {
	ID        int64
	AccountID int64
	Login     string
	// Tenant names the account's chain in the ledger.
	Tenant string
}

// OnForge is the installation as its forge knows it.
func (i Installation) OnForge() forge.Installation {
	return forge.Installation{ID: i.ID, Account: forge.Account{ID: i.AccountID, Login: i.Login}}
}

// serves is false for an installation on a forge that is no longer set up.
func (inv *Inventory) serves(ctx context.Context, installation forge.Installation) (bool, error) {
	if on := inv.Forges.Of(installation.ID); on != nil {
		return on.Serves(ctx, installation.Account)
	}
	return false, nil
}

// Installations lists those that are served and not known to be suspended or gone.
func (inv *Inventory) Installations(ctx context.Context) ([]Installation, error) {
	rows, _ := inv.DB.Query(ctx, `SELECT id, account_id, login, tenant FROM installation WHERE active ORDER BY id`)
	known, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Installation])
	if err != nil {
		return nil, err
	}
	var served []Installation
	for _, installation := range known {
		ok, err := inv.serves(ctx, installation.OnForge())
		if err != nil {
			return nil, err
		}
		if ok {
			served = append(served, installation)
		}
	}
	return served, nil
}

// Repo finds a repository by its id, even one that the App has left.
func (inv *Inventory) Repo(ctx context.Context, id int64) (*Repo, error) {
	repos, err := inv.all(ctx, `r.id = $1`, id)
	if len(repos) == 0 {
		return nil, cmp.Or(err, ErrUnknown)
	}
	// The operator may have struck the account off since it was learnt.
	if served, err := inv.serves(ctx, repos[0].Installation.OnForge()); !served {
		return nil, cmp.Or(err, ErrUnknown)
	}
	return repos[0], nil
}

// Repos lists an installation's repositories by name.
func (inv *Inventory) Repos(ctx context.Context, installation int64) ([]*Repo, error) {
	return inv.all(ctx, `i.id = $1 AND r.active ORDER BY r.full_name`, installation)
}

// all lists the repositories that meet a condition on r and their installation i.
func (inv *Inventory) all(ctx context.Context, where string, args ...any) ([]*Repo, error) {
	rows, _ := inv.DB.Query(ctx, `
		SELECT r.id, r.full_name, r.default_branch, r.clone_url, r.private, r.active AND i.active, i.id, i.account_id, i.login, i.tenant
		FROM repository r JOIN installation i ON i.id = r.installation_id WHERE `+where, args...)
	repos, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (*Repo, error) {
		r := &Repo{inventory: inv}
		err := row.Scan(&r.ID, &r.FullName, &r.DefaultBranch, &r.CloneURL, &r.Private, &r.Active,
			&r.Installation.ID, &r.Installation.AccountID, &r.Installation.Login, &r.Installation.Tenant)
		return r, err
	})
	repos = slices.DeleteFunc(repos, func(r *Repo) bool { return inv.Forges.Of(r.ID) == nil })
	for _, r := range repos {
		r.connect()
	}
	return repos, err
}

// Work runs a job's work on a repository. It takes the forge's refusal as a sign
// that the repository has moved or gone: the next attempt has the new name, and
// work on one that has gone ends with [forge.ErrUninstalled].
func (inv *Inventory) Work(ctx context.Context, id int64, work func(*Repo) error) error {
	repo, err := inv.Repo(ctx, id)
	if errors.Is(err, ErrUnknown) {
		return nil
	} else if err != nil {
		return err
	}
	err = work(repo)
	switch {
	case errors.Is(err, forge.ErrUninstalled):
		return errors.Join(err, inv.deactivate(ctx, repo.Installation.ID))
	case !errors.Is(err, forge.ErrUnavailable):
		return err
	case !repo.Active:
		return errors.Join(forge.ErrUninstalled, err)
	}
	if listErr := inv.Relist(ctx, repo.Installation.ID, briefly); listErr != nil {
		inv.Log.Warn("cannot list repositories", "installation", repo.Installation.ID, "error", listErr)
	}
	return err
}
