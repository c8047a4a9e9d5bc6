package gate

// When a base branch moves, each of its pull requests is rechecked: judged again
// on the new tip from the git cache, which costs no request and records nothing.
// Only one whose result would differ is evaluated, and so recorded and posted.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/judging"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/engine/fact"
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
			INSERT INTO base_tip AS old (repo_id, branch, tip, ticket) VALUES ($1, $2, $3, $4)
			ON CONFLICT (repo_id, branch) DO UPDATE SET tip = $3, ticket = $4 WHERE old.ticket < $4`, repo.ID, job.Args.Branch, branch.Tip, ticket)
		if err != nil {
			return err
		}
		return g.recheckAll(ctx, repo, job.Args.Branch, branch.Tip)
	})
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

// baseTip is the latest tip that was read of a branch, with the ticket of that reading. It is empty if there is none.
func (g *Gate) baseTip(ctx context.Context, repo *inventory.Repo, branch string) (tip string, ticket int64, err error) {
	err = g.DB.QueryRow(ctx, `SELECT tip, ticket FROM base_tip WHERE repo_id = $1 AND branch = $2`, repo.ID, branch).Scan(&tip, &ticket)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", 0, nil
	}
	return tip, ticket, err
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

// catchUpWithBase is for a base that moved while the pull request was being
// judged, too early for that move to find its standing.
func (a *attempt) catchUpWithBase(ctx context.Context) error {
	tip, ticket, err := a.baseTip(ctx, a.repo, a.next.BaseRef)
	if moved := ticket > a.next.Ticket && tip != a.next.Base; !moved || a.next.MergeGroup != "" {
		return err
	}
	return a.Queue.Add(ctx, baseJob{Installation: a.repo.Installation.ID, Repo: a.repo.ID, Branch: a.next.BaseRef})
}

// A recheckJob finds out whether one pull request's verdict holds on a new tip.
type recheckJob struct {
	Installation  int64  `json:"installation"`
	Repo          int64  `json:"repo"`
	Pull          int    `json:"pull"`
	Tip           string `json:"tip"`
	Passing       bool   `json:"passing,omitempty"`
	SameMergeBase bool   `json:"same_merge_base,omitempty"`
}

func (recheckJob) Kind() string { return "recheck" }

// InsertOpts puts first those that may have a pass to lose.
func (j recheckJob) InsertOpts() river.InsertOpts {
	if j.Passing {
		return jobs.Once(jobs.Soon(j.Installation))
	}
	return jobs.Once(jobs.Background(j.Installation))
}

func (g *Gate) recheck(ctx context.Context, job *river.Job[recheckJob]) error {
	args := job.Args
	return g.Inventory.Work(ctx, args.Repo, func(repo *inventory.Repo) error {
		s, err := g.Results.Standing(ctx, repo, args.Pull)
		if err != nil || !isDue(s, args.Tip) {
			return err
		}
		// A later move has its own job, so a busy branch builds up no backlog.
		if tip, _, err := g.baseTip(ctx, repo, s.BaseRef); tip != args.Tip {
			return err
		}
		outlook := mayBlock
		// After any failure the evaluation tries again, and reports it if it lasts.
		_ = jobs.Guard(job.JobRow, func() (err error) {
			outlook, err = g.outlookOf(ctx, repo, s, args)
			return err
		})
		if outlook == unchanged {
			return g.Results.MoveBase(ctx, s, args.Tip)
		}
		evaluation := evaluationFor(repo.Installation.ID, s)
		evaluation.Cause, evaluation.Withdraws = fmt.Sprintf("base %.12s", args.Tip), s.Passing && outlook == mayBlock
		return g.Queue.Add(ctx, evaluation)
	})
}

// An outlook is what a new base does to a verdict.
type outlook int

const (
	mayBlock  outlook = iota // it differs and may block, or there is no telling
	passes                   // it differs, and does not block
	unchanged                // it stands
)

func (g *Gate) outlookOf(ctx context.Context, repo *inventory.Repo, s results.Standing, job recheckJob) (outlook, error) {
	_, recorded, err := g.Results.Verdict(ctx, s.Tenant, s.VerdictSeq)
	if err != nil {
		return mayBlock, err
	}
	commits := recorded.Snapshot.Commits
	commits.Base = job.Tip
	if !job.SameMergeBase {
		switch ancestor, err := repo.MergeBase(ctx, job.Tip, s.Head); ancestor {
		case commits.MergeBase:
		case s.Head:
			return unchanged, nil // it was merged, and is about to be closed
		default:
			return mayBlock, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, judging.Timeout)
	defer cancel()
	// A move of another repository is an event of its own.
	neighbours := repo.NeighboursAt(ctx, recorded.Snapshot.Inputs)
	defer neighbours.Close()
	now, err := g.Judge.Among(ctx, repo, neighbours, commits, func(*judge.Case) {})
	switch {
	case err != nil:
		return mayBlock, err
	case isEmpty(now.Snapshot) && !isEmpty(recorded.Snapshot):
		return unchanged, nil // it was squashed or rebased onto the base, and is about to be closed
	case slices.Equal(gist(now.Snapshot, now.Verdict), gist(recorded.Snapshot, recorded.Verdict)):
		return unchanged, nil
	case now.Verdict.Decision == fact.Allowed, now.Verdict.Mode == fact.Observe:
		return passes, nil
	}
	return mayBlock, nil
}

func isEmpty(s *fact.Snapshot) bool { return len(s.Changes)+len(s.Skipped)+len(s.Unread) == 0 }

// gist is all that is acted on: the verdict, and the policy that says who may accept it.
func gist(s *fact.Snapshot, verdict fact.Verdict) []byte {
	verdict.Engine, verdict.Inputs = "", nil
	encoded, _ := json.Marshal([]any{verdict, cmp.Or(s.Base.Policy, &fact.Policy{})}) // plain data, which always encodes
	return encoded
}
