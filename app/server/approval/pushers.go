package approval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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

// pushMemory is how long before its opening a push to a pull request's branch counts.
// Without that bound, nobody would be independent of a branch that lives for ever.
const pushMemory = 30 * 24 * time.Hour

func (s *Service) hasPushed(ctx context.Context, p *candidate, actor forge.Account) (pushed bool, err error) {
	since := cmp.Or(p.pull.CreatedAt, time.Now()).Add(-pushMemory)
	err = s.DB.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM pusher WHERE repo_id = $1 AND (login = lower($2) OR account_id = nullif($3::bigint, 0))
			AND (ref = $4 OR ref = $5 AND pushed_at > $6))`,
		p.repo.ID, actor.Login, actor.ID, pullRef(p.pull.Number), branchRef(p.pull.HeadRef), since).Scan(&pushed)
	if pushed || err != nil || p.pull.HeadRef == "" {
		return pushed, err
	}
	// The forge's own log has the pushes whose events were lost, or came before the server did.
	moves, err := p.repo.Forge.Moves(ctx, p.pull.HeadRef, func(m forge.Move) bool { return m.After == "" || m.Time.Before(since) })
	if errors.Is(err, forge.ErrUnavailable) {
		return false, nil
	}
	return slices.ContainsFunc(moves, func(m forge.Move) bool { return actor.Is(m.By.Login) }), err
}
