package gate

// When a base branch moves, each of its pull requests is rechecked: judged again
// on the new tip from the git cache, which costs no request and records nothing.
// So are those of other repositories that read it, as services read their policy and deployments.
// Only one whose result would differ is evaluated, and so recorded and posted.

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/results"
)

func (g *Gate) onPush(ctx context.Context, event forge.Event) error {
	moved, repo := event.Push, event.Repository
	if moved.After == "" {
		return nil
	}
	if moved.Branch != repo.DefaultBranch {
		if into, err := g.Results.OpenInto(ctx, repo.ID, moved.Branch); len(into) == 0 {
			return err
		}
	}
	return g.Queue.Add(ctx, baseJob{Installation: event.Installation.ID, Repo: repo.ID, Branch: moved.Branch})
}

// A baseJob has the pull requests into a branch rechecked on its present tip.
type baseJob struct {
	Installation int64  `json:"installation"`
	Repo         int64  `json:"repo"`
	Branch       string `json:"branch"`
}

func (baseJob) Kind() string { return "follow_base" }

func (j baseJob) InsertOpts() river.InsertOpts { return jobs.Soon(j.Installation) }

func (g *Gate) followBase(ctx context.Context, job *river.Job[baseJob]) error {
	return g.Inventory.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		var ticket int64
		if err := g.drawTicket(ctx, &ticket); err != nil {
			return err
		}
		branch, err := repo.Branch(ctx, job.Args.Branch)
		if errors.Is(err, forge.ErrUnavailable) {
			return nil // its pull requests were closed or given another base
		} else if err != nil {
			return err
		}
		_, err = g.DB.Exec(ctx, `
			INSERT INTO base_tip AS old (repo_id, branch, tip, ticket, since) VALUES ($1, $2, $3, $4, $4)
			ON CONFLICT (repo_id, branch) DO UPDATE SET tip = $3, ticket = $4, since = CASE old.tip WHEN $3 THEN old.since ELSE $4 END
			WHERE old.ticket < $4`, repo.ID, job.Args.Branch, branch.Tip, ticket)
		if err != nil {
			return err
		}
		if job.Args.Branch == repo.DefaultBranch {
			err = g.recheckReaders(ctx, repo, branch.Tip)
		}
		return errors.Join(err, g.recheckAll(ctx, repo, job.Args.Branch, branch.Tip))
	})
}

func (g *Gate) recheckReaders(ctx context.Context, repo *inventory.Repo, tip string) error {
	readers, err := g.Results.Reading(ctx, repo)
	for _, s := range readers {
		err = errors.Join(err, g.Queue.Add(ctx, recheckJob{
			Installation: repo.Installation.ID, Repo: s.RepoID, Pull: s.Pull, Moved: repo.ID, Central: repo.IsCentral(),
			Tip: tip, Passing: s.Passing, SameMergeBase: true,
		}))
	}
	return err
}

func (g *Gate) recheckAll(ctx context.Context, repo *inventory.Repo, branch, tip string) error {
	into, err := g.Results.OpenInto(ctx, repo.ID, branch)
	outdated := slices.DeleteFunc(into, func(s results.Standing) bool { return !isDue(s, tip) })
	moves := map[string]move{}
	for _, s := range outdated {
		if _, known := moves[s.Base]; !known {
			moves[s.Base] = moveOf(ctx, repo, s.Base, tip)
		}
		err = errors.Join(err, g.Queue.Add(ctx, recheckJob{
			Installation: repo.Installation.ID, Repo: repo.ID, Pull: s.Pull, Tip: tip,
			Passing: s.Passing, SameMergeBase: moves[s.Base].keeps(s.MergeBase),
		}))
	}
	return err
}

// isDue reports whether a pull request has a verdict, and has yet to be held against a tip.
func isDue(s results.Standing, tip string) bool { return s.Open && s.VerdictSeq != 0 && s.Base != tip }

// baseTip is the latest tip that was read of a branch. It is empty if there is none.
func (g *Gate) baseTip(ctx context.Context, repo *inventory.Repo, branch string) (tip string, err error) {
	err = g.DB.QueryRow(ctx, `SELECT tip FROM base_tip WHERE repo_id = $1 AND branch = $2`, repo.ID, branch).Scan(&tip)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return tip, err
}

// A move holds the parents of the commits that a branch gained. It is nil if
// those are not all known, or if the branch also lost some.
type move map[string]bool

// maxMove is how many commits are listed, to spare a request for each pull request.
const maxMove = 200

func moveOf(ctx context.Context, repo *inventory.Repo, from, to string) move {
	gained, err := repo.Forge.Between(ctx, from, to, maxMove)
	parents := move{}
	for _, commit := range gained {
		for _, parent := range commit.Parents {
			parents[parent] = true
		}
	}
	if err != nil || len(gained) >= maxMove || !parents[from] {
		return nil
	}
	return parents
}

// keeps reports whether a merge base is sure to be one still. It can advance only
// to a descendant, and the branch would have gained a child of it on the way.
func (m move) keeps(mergeBase string) bool { return m != nil && mergeBase != "" && !m[mergeBase] }

// catchUpWithBase is for a base, or another repository, that moved while the pull
// request was being judged, too early for that move to find its standing.
func (a *attempt) catchUpWithBase(ctx context.Context) error {
	if a.next.MergeGroup != "" {
		return nil
	}
	rows, _ := a.DB.Query(ctx, `
		SELECT r.installation_id, r.id, branch FROM base_tip JOIN repository r ON r.id = repo_id
		WHERE r.installation_id = $1 AND since > $2 AND (
			(r.id, branch) = ($3, $4) AND tip <> $5
			OR branch = r.default_branch AND lower(substring(r.full_name FROM '/(.*)')) = ANY ($6))`,
		a.repo.Installation.ID, a.next.Ticket, a.repo.ID, a.next.BaseRef, a.next.Base, a.next.Inputs)
	moved, err := pgx.CollectRows(rows, pgx.RowToStructByPos[baseJob])
	for _, job := range moved {
		err = errors.Join(err, a.Queue.Add(ctx, job))
	}
	return err
}
