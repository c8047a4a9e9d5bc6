package gate

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// groupGrace spares a merge group that is newer than the list of branches that lacks it.
const groupGrace = 5 * time.Minute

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
		entry, _ := parseQueueEntry(group.HeadRef)
		return g.Queue.Add(ctx, Evaluation{
			Installation: envelope.Installation.ID, Repo: envelope.Repository.ID, Pull: entry.pull,
			Head: group.HeadSHA, GroupBase: group.BaseSHA, BaseRef: strings.TrimPrefix(group.BaseRef, "refs/heads/"),
		})
	case "destroyed":
		return g.endGroup(ctx, envelope.Installation.ID, envelope.Repository.ID, group.HeadSHA)
	}
	return nil
}

// queueBranches is where GitHub keeps the commit of each merge group.
const queueBranches = "gh-readonly-queue/"

// A queueEntry is what a merge group's branch says of it, as in
// "gh-readonly-queue/main/pr-104-<parent>". Nothing else names its pull request.
type queueEntry struct {
	base   string
	pull   int
	parent string
}

func parseQueueEntry(ref string) (entry queueEntry, ok bool) {
	name, queued := strings.CutPrefix(strings.TrimPrefix(ref, "refs/heads/"), queueBranches)
	digits, parent, _ := strings.Cut(strings.TrimPrefix(path.Base(name), "pr-"), "-")
	pull, err := strconv.Atoi(digits)
	return queueEntry{base: path.Dir(name), pull: pull, parent: parent}, queued && err == nil
}

// findGroup judges a group against its parent. If that is a group too, the check
// answers for both (see [Gate.Sharing]).
func (a *attempt) findGroup(ctx context.Context) (commits fact.Commits, err error) {
	a.read, a.next.MergeGroup, a.next.Base = true, a.next.Head, a.job.Args.GroupBase
	branch, err := a.repo.Branch(ctx, a.next.BaseRef)
	if err != nil {
		return commits, err
	}
	a.next.CheckName = checkNameFor(branch)
	landed := a.next.Base
	if landed != branch.Tip {
		if landed, err = a.repo.MergeBase(ctx, branch.Tip, a.next.Base); err != nil {
			return commits, err
		}
	}
	if landed != a.next.Base {
		if a.next.Behind, err = a.awaitGroupAhead(ctx); err != nil {
			return commits, err
		}
	}
	if !a.next.Behind {
		a.next.Base = landed // all that would land, if nothing else answers for the parent
	}
	return fact.Commits{Base: a.next.Base, Head: a.next.Head, MergeBase: a.next.Base}, nil
}

// groupLag is how long a group waits to hear of the one ahead of it, if git does not show that.
const groupLag = 5 * time.Second

// awaitGroupAhead reports whether the group's parent has a result of its own.
// The error is [jobs.ErrNotYet] while one is to be expected.
func (a *attempt) awaitGroupAhead(ctx context.Context) (judged bool, err error) {
	if ahead, err := a.openGroups(ctx, a.repo, a.next.Base); len(ahead) > 0 || err != nil {
		return len(ahead) > 0, err
	}
	tips, err := a.repo.Tips(ctx)
	if err != nil {
		return false, err
	}
	if queued, ok := queueOf(a.repo, tips)[a.next.Base]; ok {
		return false, cmp.Or(a.Queue.Add(ctx, queued), jobs.ErrNotYet)
	}
	if time.Since(a.job.CreatedAt) < groupLag {
		return false, jobs.ErrNotYet
	}
	return false, nil
}

// queueOf gives the evaluation of each merge group among the branches, by its commit.
func queueOf(repo *inventory.Repo, tips map[string]string) map[string]Evaluation {
	groups := map[string]Evaluation{}
	for branch, tip := range tips {
		if entry, ok := parseQueueEntry(branch); ok {
			groups[tip] = Evaluation{
				Installation: repo.Installation.ID, Repo: repo.ID, Pull: entry.pull,
				Head: tip, GroupBase: entry.parent, BaseRef: entry.base, Cause: sweepCause,
			}
		}
	}
	return groups
}

// catchUpGroups judges the merge groups that no event told of, and ends those that are gone.
func (g *Gate) catchUpGroups(ctx context.Context, repo *inventory.Repo, tips map[string]string) error {
	known, err := g.openGroups(ctx, repo, "")
	if err != nil {
		return err
	}
	queued := queueOf(repo, tips)
	for _, s := range known {
		if _, live := queued[s.Head]; !live && time.Since(s.DecidedAt) > groupGrace {
			err = errors.Join(err, g.endGroup(ctx, repo.Installation.ID, repo.ID, s.Head))
		}
		if s.VerdictSeq != 0 && s.Shown != "" {
			delete(queued, s.Head)
		}
	}
	for _, evaluation := range queued {
		err = errors.Join(err, g.Queue.Add(ctx, evaluation))
	}
	return err
}

// reshowQueue brings up to date the checks of the groups that answer for others.
func (g *Gate) reshowQueue(ctx context.Context, tx pgx.Tx, repo *inventory.Repo) error {
	rows, _ := tx.Query(ctx, `SELECT head, check_name FROM standing WHERE repo_id = $1 AND open AND behind`, repo.ID)
	return g.reshowAll(ctx, tx, repo.Installation.ID, repo.ID, rows)
}

// endGroup takes a merge group out of its check. One that landed shares that
// with any pull request from its branch into another.
func (g *Gate) endGroup(ctx context.Context, installation, repo int64, head string) error {
	return pgx.BeginFunc(ctx, g.DB, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `UPDATE standing SET open = false WHERE repo_id = $1 AND open AND merge_group = $2 RETURNING head, check_name`, repo, head)
		return g.reshowAll(ctx, tx, installation, repo, rows)
	})
}

// reshowAll takes rows of a head and a check's name.
func (g *Gate) reshowAll(ctx context.Context, tx pgx.Tx, installation, repo int64, rows pgx.Rows) error {
	checks, err := pgx.CollectRows(rows, pgx.RowToStructByPos[check])
	for _, c := range checks {
		if err := g.Queue.AddTx(ctx, tx, reshowJob{Installation: installation, Repo: repo, Check: c}); err != nil {
			return err
		}
	}
	return err
}
