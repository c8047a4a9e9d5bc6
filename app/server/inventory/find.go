package inventory

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// errHidden is a fact about the account, which a verdict reports. It is no failure of ours.
var errHidden = errors.New("the App is no longer installed on it")

// neighbour finds a repository of the same installation. The error is
// fs.ErrNotExist if the account has none of that name.
func (r *Repo) neighbour(ctx context.Context, name string) (*Repo, error) {
	inv, fullName := r.inventory, r.FullNameOf(name)
	if err := r.discover(ctx, fullName); err != nil {
		return nil, err
	}
	found, err := inv.all(ctx, `i.tenant = $1 AND lower(r.full_name) = lower($2) AND (r.active OR NOT r.deleted)
		ORDER BY i.id = $3 DESC, r.active DESC, r.changed_at DESC`, r.Tenant(), fullName, r.Installation.ID)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, fs.ErrNotExist
	case found[0].Installation.ID != r.Installation.ID:
		return nil, errHidden
	case found[0].Active:
		return found[0], nil
	}
	// One that is archived is left alone, but can still be read.
	seen, err := r.client.Repository(ctx, fullName)
	if errors.Is(err, forge.ErrUnavailable) || err == nil && !seen.Archived {
		return nil, errHidden
	}
	return found[0], err
}

// discover asks the forge about a name that is new to us. The event that brought
// it may be late or lost, and a policy that was missed would be a pass.
func (r *Repo) discover(ctx context.Context, fullName string) error {
	var known, listed bool
	err := r.inventory.DB.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM repository WHERE installation_id = $1 AND lower(full_name) = lower($2) AND NOT deleted), listed
		FROM installation WHERE id = $1`, r.Installation.ID, fullName).Scan(&known, &listed)
	if known || err != nil {
		return err
	}
	switch seen, err := r.client.Repository(ctx, fullName); {
	case err != nil && !errors.Is(err, forge.ErrUnavailable) && !listed: // or else the listing's word stands
		return err
	case !strings.EqualFold(seen.FullName, fullName):
		return nil // there is none, or the forge redirected an old name
	case seen.Private:
		return r.inventory.saveRepos(ctx, r.Installation.ID, seen)
	case listed: // Any token reads a public one, so only the listing tells.
		return r.inventory.Relist(ctx, r.Installation.ID, briefly)
	}
	return r.inventory.Relist(ctx, r.Installation.ID, 0)
}
