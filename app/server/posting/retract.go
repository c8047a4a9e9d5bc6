package posting

import (
	"context"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// RetractComments removes a pull request's summary and its comments on these
// findings, and returns how many those were. An open pull request gets new ones.
func (p *Poster) RetractComments(ctx context.Context, repo *inventory.Repo, pull int, findings []fact.Finding) (removed int, err error) {
	err = p.Queue.InTurn(ctx, commentsTurn(repo, pull), func(ctx context.Context) error {
		if err := p.Queue.Add(ctx, commentJob{Installation: repo.Installation.ID, Repo: repo.ID, Pull: pull}); err != nil {
			return err
		}
		removed, err = p.commenter(repo).Retract(ctx, pull, findings)
		return err
	})
	return removed, err
}

// Reword replaces the summary of each posted check of a name for which reword
// gives another, and returns those checks.
func (p *Poster) Reword(ctx context.Context, repo *inventory.Repo, head, name string, reword func(summary string) string) (changed []forge.PostedCheck, err error) {
	err = p.Queue.InTurn(ctx, checkTurn(repo, head), func(ctx context.Context) error {
		posted, err := repo.Forge.Checks(ctx, head)
		for _, c := range posted {
			if summary := reword(c.Summary); c.Name == name && summary != "" {
				if err := repo.Forge.ReplaceSummary(ctx, c, summary); err != nil {
					return err
				}
				changed = append(changed, c)
			}
		}
		return err
	})
	return changed, err
}
