package gate

import (
	"context"
	"path"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/webhook"
)

// groupLife is how long a merge group counts if no event tells of its end. A
// queue drops a failing group far sooner, and a passing one holds nobody up.
const groupLife = "1 day"

type mergeGroupEvent struct {
	Group struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
}

func (g *Gate) onMergeGroup(ctx context.Context, envelope webhook.Envelope, event mergeGroupEvent) error {
	group := event.Group
	switch envelope.Action {
	case "checks_requested":
		return g.Queue.Add(ctx, Evaluation{
			Installation: envelope.Installation.ID, Repo: envelope.Repository.ID, Pull: queuedPull(group.HeadRef),
			Head: group.HeadSHA, GroupBase: group.BaseSHA, BaseRef: strings.TrimPrefix(group.BaseRef, "refs/heads/"),
		})
	case "destroyed":
		return g.endGroups(ctx, envelope.Installation.ID, envelope.Repository.ID, `head = $2`, group.HeadSHA)
	}
	return nil
}

// queuedPull reads the number in "gh-readonly-queue/main/pr-104-<sha>", the only
// place where a merge group names its pull request. It is zero in any other ref.
func queuedPull(ref string) int {
	digits, _, _ := strings.Cut(strings.TrimPrefix(path.Base(ref), "pr-"), "-")
	number, _ := strconv.Atoi(digits)
	return number
}

// endGroups takes merge groups out of their checks. One that landed shares its
// check with any pull request from that branch into another.
func (g *Gate) endGroups(ctx context.Context, installation, repo int64, where, arg string) error {
	return pgx.BeginFunc(ctx, g.DB, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `
			UPDATE standing SET open = false WHERE repo_id = $1 AND open AND merge_group <> '' AND `+where+`
			RETURNING head, check_name`, repo, arg)
		checks, err := pgx.CollectRows(rows, pgx.RowToStructByPos[check])
		for _, c := range checks {
			if err := g.Queue.AddTx(ctx, tx, reshowJob{Installation: installation, Repo: repo, Check: c}); err != nil {
				return err
			}
		}
		return err
	})
}
