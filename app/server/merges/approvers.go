package merges

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
)

// approvers lists the people with write access whose last word before the merge
// was to approve the head that was merged. Anyone who can read may approve, bots
// too, and an approval outlives the commit that it was given for.
func approvers(ctx context.Context, repo *inventory.Repo, pull forge.Pull) (logins []string, err error) {
	reviews, err := repo.Forge.Reviews(ctx, pull.Number)
	if err != nil && !errors.Is(err, forge.ErrUnavailable) {
		return nil, fmt.Errorf("list reviews: %w", err)
	}
	var approving []forge.Account
	for _, review := range reviews {
		afterwards := !pull.MergedAt.IsZero() && review.At.After(pull.MergedAt)
		if afterwards || review.State == forge.Commented {
			continue
		}
		approving = slices.DeleteFunc(approving, func(a forge.Account) bool { return a.Is(review.By.Login) })
		if review.State == forge.Approved && review.Commit == pull.Head && !review.By.Is(pull.Author.Login) {
			approving = append(approving, review.By)
		}
	}
	for _, account := range approving {
		switch permission, known, err := repo.Forge.Permission(ctx, account); {
		case err != nil:
			return nil, fmt.Errorf("read an approver's permission: %w", err)
		case permission >= forge.Write && !known.Bot:
			logins = append(logins, account.Login)
		}
	}
	return logins, nil
}
