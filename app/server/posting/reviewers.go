package posting

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// maxAsked is as many people and teams as one pull request troubles.
const maxAsked = 15

// asked lists those who have been asked to review a pull request. The ledger remembers
// them, so someone who has reviewed, or was taken off, is not asked again by the next push.
func (p *Poster) asked(ctx context.Context, repo *inventory.Repo, pull int) ([]string, error) {
	last, err := store.ListOf[chain.Comments](ctx, p.Ledger, store.Query{Tenant: repo.Tenant(), Repos: []int64{repo.ID}, PR: pull, Limit: 1, Damaged: func(*chain.Fault) {}})
	if len(last) == 0 {
		return nil, err
	}
	return last[0].Body.Asked, err
}

// askApprovers asks the others whom a report waits for, and returns all who have now been asked.
func (p *Poster) askApprovers(ctx context.Context, repo *inventory.Repo, r publish.Report, asked []string) ([]string, error) {
	due := slices.DeleteFunc(r.Awaited(), func(who string) bool { return slices.Contains(asked, who) })
	if due = due[:min(len(due), maxAsked-len(asked))]; len(due) == 0 {
		return asked, nil
	}
	pull, err := repo.Pull(ctx, r.Pull)
	if err != nil || pull.Draft {
		return asked, err
	}
	var names []string
	for _, who := range due {
		name := strings.TrimPrefix(who, "@")
		isAsked := slices.ContainsFunc(pull.Reviewers, func(reviewer forge.Account) bool { return reviewer.Is(name) })
		if !isAsked && !pull.Author.Is(name) {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		if err := p.takeCommentSlot(ctx, repo.Installation.ID); err != nil {
			return asked, err
		}
		if err := repo.Forge.AskForReview(ctx, r.Pull, names); err != nil {
			return asked, fmt.Errorf("ask for a review: %w", err)
		}
	}
	return slices.Concat(asked, due), nil
}
