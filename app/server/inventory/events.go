package inventory

import (
	"context"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Register follows installs, suspensions, removals, renames and transfers.
func (e *Estate) Register(hooks *webhook.Receiver) {
	webhook.On(hooks, "installation", e.onInstallation)
	webhook.On(hooks, "installation_repositories", e.onRepositories)
	webhook.On(hooks, "repository", e.onRepository)
}

type installationEvent struct {
	Repositories []github.Repository `json:"repositories"`
}

func (e *Estate) onInstallation(ctx context.Context, envelope webhook.Envelope, event installationEvent) error {
	id := envelope.Installation.ID
	e.App.Installation(id).ForgetToken()
	var err error
	switch envelope.Action {
	case "deleted", "suspend":
		err = e.deactivate(ctx, id)
	default:
		err = e.start(ctx, id, event.Repositories)
	}
	if err != nil {
		return err
	}
	return e.record(ctx, envelope, event.Repositories)
}

// start has everything swept afresh, since no event tells what was missed.
func (e *Estate) start(ctx context.Context, installation int64, repos []github.Repository) error {
	if _, err := e.DB.Exec(ctx, `UPDATE repository SET swept_at = NULL WHERE installation_id = $1`, installation); err != nil {
		return err
	}
	return e.saveRepos(ctx, installation, repos...)
}

type repositoriesEvent struct {
	Added   []github.Repository `json:"repositories_added"`
	Removed []github.Repository `json:"repositories_removed"`
}

func (e *Estate) onRepositories(ctx context.Context, envelope webhook.Envelope, event repositoriesEvent) error {
	e.App.Installation(envelope.Installation.ID).ForgetToken()
	if err := e.saveRepos(ctx, envelope.Installation.ID, event.Added...); err != nil {
		return err
	}
	if err := e.leave(ctx, envelope.Installation.ID, event.Removed...); err != nil {
		return err
	}
	return e.record(ctx, envelope, slices.Concat(event.Added, event.Removed))
}

// onRepository has little to do: Admit has already learnt the new name and owner.
func (e *Estate) onRepository(ctx context.Context, envelope webhook.Envelope, _ struct{}) error {
	switch envelope.Action {
	case "archived":
		if err := e.leave(ctx, envelope.Installation.ID, envelope.Repository); err != nil {
			return err
		}
	case "renamed", "transferred":
	default:
		return nil
	}
	return e.record(ctx, envelope, []github.Repository{envelope.Repository})
}

// leave spares a repository that another installation has taken over.
func (e *Estate) leave(ctx context.Context, installation int64, repos ...github.Repository) error {
	_, err := e.DB.Exec(ctx, `UPDATE repository SET active = false WHERE installation_id = $1 AND id = ANY($2)`, installation, idsOf(repos))
	return err
}

func idsOf(repos []github.Repository) (ids []int64) {
	for _, repo := range repos {
		ids = append(ids, repo.ID)
	}
	return ids
}

// record leaves a trace of the times at which the App could not see a change.
func (e *Estate) record(ctx context.Context, envelope webhook.Envelope, repos []github.Repository) error {
	var tenant string
	body := chain.Installation{ID: envelope.Installation.ID, Action: envelope.Action}
	if err := e.DB.QueryRow(ctx, `SELECT tenant, login FROM installation WHERE id = $1`, body.ID).Scan(&tenant, &body.Account); err != nil {
		return err
	}
	for _, repo := range repos {
		body.Repos = append(body.Repos, repo.FullName)
	}
	_, err := e.Ledger.Append(ctx, chain.Draft{
		Tenant: tenant, Once: envelope.Key, Subject: chain.Subject{Actor: envelope.Sender.Login}, Body: body,
	})
	return err
}
