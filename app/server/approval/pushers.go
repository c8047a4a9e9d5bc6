package approval

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// A commit names whom it likes, and only an event says who really pushed it.

func pullRef(number int) string { return fmt.Sprintf("refs/pull/%d/head", number) }

func branchRef(name string) string { return "refs/heads/" + name }

// notePusher also takes pushes to a branch, for those that come before its pull request is opened.
func (s *Service) notePusher(ctx context.Context, event forge.Event) error {
	var ref string
	switch {
	case event.Pull != nil && event.Pull.Action == forge.Pushed:
		ref = pullRef(event.Pull.Number)
	case event.Push != nil && event.Push.After == "":
		_, err := s.DB.Exec(ctx, `DELETE FROM pusher WHERE repo_id = $1 AND ref = $2`, event.Repository.ID, branchRef(event.Push.Branch))
		return err
	case event.Push != nil:
		ref = branchRef(event.Push.Branch)
	default:
		return nil
	}
	_, err := s.DB.Exec(ctx, `
		INSERT INTO pusher (repo_id, ref, account_id, login) VALUES ($1, $2, $3, lower($4))
		ON CONFLICT (repo_id, ref, login) DO UPDATE SET pushed_at = now()`,
		event.Repository.ID, ref, event.Sender.ID, event.Sender.Login)
	return err
}

// hasPushed looks 30 days before the opening. Without that bound, nobody
// would be independent of a branch that lives for ever.
func (s *Service) hasPushed(ctx context.Context, p *candidate, actor forge.Account) (pushed bool, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM pusher WHERE repo_id = $1 AND (login = lower($2) OR account_id = nullif($3::bigint, 0))
			AND (ref = $4 OR ref = $5 AND pushed_at > $6::timestamptz - interval '30 days'))`,
		p.repo.ID, actor.Login, actor.ID, pullRef(p.pull.Number), branchRef(p.pull.HeadRef), cmp.Or(p.pull.CreatedAt, time.Now())).Scan(&pushed)
	return pushed, err
}
