package merges

import (
	"context"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
)

// approvers lists the people with write access whose last word before the merge
// was to approve the head that was merged. Anyone who can read may approve, bots
// too, and an approval outlives the commit that it was given for.
func approvers(ctx context.Context, repo *inventory.Repo, pull github.Pull) (logins []string, err error) {
	reviews, err := repo.GitHub.Reviews(ctx, repo.FullName, pull.Number)
	if err != nil && !github.Unavailable(err) {
		return nil, fmt.Errorf("list reviews: %w", err)
	}
	var approving []string
	for _, review := range reviews {
		afterwards := pull.MergedAt != nil && review.Submitted.After(*pull.MergedAt)
		if afterwards || review.State == "COMMENTED" || review.State == "PENDING" {
			continue
		}
		approving = slices.DeleteFunc(approving, review.User.Is)
		independent := !review.User.IsBot() && !review.User.Is(pull.User.Login)
		if review.State == "APPROVED" && review.Commit == pull.Head.SHA && independent {
			approving = append(approving, review.User.Login)
		}
	}
	for _, login := range approving {
		switch permission, err := repo.GitHub.Permission(ctx, repo.FullName, login); {
		case err != nil:
			return nil, fmt.Errorf("read an approver's permission: %w", err)
		case permission == github.Write, permission == github.Admin:
			logins = append(logins, login)
		}
	}
	return logins, nil
}
