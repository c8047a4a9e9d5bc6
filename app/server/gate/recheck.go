package gate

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
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/judging"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A recheckJob finds out whether one pull request's verdict holds on a new tip.
type recheckJob struct {
	Installation int64 `json:"installation"`
	Repo         int64 `json:"repo"`
	Pull         int   `json:"pull"`
	// Tip is the base's or, if Moved is set, that of that other repository.
	Tip           string `json:"tip"`
	Moved         int64  `json:"moved,omitempty"`
	Central       bool   `json:"central,omitempty"` // that other one holds the account's policy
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

func (j recheckJob) cause() string {
	if j.Central {
		return fmt.Sprintf("policy %.12s", j.Tip)
	}
	return fmt.Sprintf("base %.12s", j.Tip)
}

func (g *Gate) recheck(ctx context.Context, job *river.Job[recheckJob]) error {
	args := job.Args
	return g.Inventory.Work(ctx, args.Repo, func(repo *inventory.Repo) error {
		s, err := g.Results.Standing(ctx, repo, args.Pull)
		if err != nil {
			return err
		}
		base, err := g.baseFor(ctx, repo, s, args)
		if base == "" {
			return err
		}
		effect := mayBlock
		// After any failure the evaluation tries again, and reports it if it lasts.
		_ = jobs.Guard(job.JobRow, func() (err error) {
			effect, err = g.effectOfBase(ctx, repo, s, base, args.SameMergeBase)
			return err
		})
		if effect == unchanged {
			return g.Results.MoveBase(ctx, s, base)
		}
		evaluation := evaluationFor(repo.Installation.ID, s)
		evaluation.Cause, evaluation.Withdraws = args.cause(), s.Passing && effect == mayBlock
		return g.Queue.Add(ctx, evaluation)
	})
}

// baseFor is the base to recheck on. It is empty if the job has nothing to do, as when
// a later move has a job of its own. So a busy branch builds up no backlog.
func (g *Gate) baseFor(ctx context.Context, repo *inventory.Repo, s results.Standing, job recheckJob) (string, error) {
	moved, branch, base := repo, s.BaseRef, job.Tip
	if job.Moved != 0 {
		other, err := g.Inventory.Repo(ctx, job.Moved)
		if err != nil {
			return "", err
		}
		moved, branch, base = other, other.DefaultBranch, s.Base
	}
	latest, err := g.baseTip(ctx, moved, branch)
	if latest != job.Tip || !isDue(s, job.Tip) {
		return "", err
	}
	return base, nil
}

// latestInputs moves a verdict's other repositories on to the tips that have been read since.
func (g *Gate) latestInputs(ctx context.Context, repo *inventory.Repo, s results.Standing, inputs []fact.Input) ([]fact.Input, error) {
	latest := slices.Clone(inputs)
	for i, input := range latest {
		err := g.DB.QueryRow(ctx, `
			SELECT tip FROM base_tip JOIN repository r ON (r.id, r.default_branch) = (repo_id, branch)
			WHERE r.installation_id = $1 AND lower(r.full_name) = lower($2) AND r.active AND since > $3`,
			repo.Installation.ID, repo.FullNameOf(input.Repo), s.Ticket).Scan(&latest[i].Commit)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return nil, err
		}
	}
	return latest, nil
}

// A baseEffect is what a new base does to a verdict.
type baseEffect int

const (
	mayBlock  baseEffect = iota // it differs and may block, or there is no telling
	passes                      // it differs, and does not block
	unchanged                   // it stands
)

func (g *Gate) effectOfBase(ctx context.Context, repo *inventory.Repo, s results.Standing, base string, sameMergeBase bool) (baseEffect, error) {
	_, recorded, err := g.Results.Verdict(ctx, s.Tenant, s.VerdictSeq)
	if err != nil {
		return mayBlock, err
	}
	commits := recorded.Snapshot.Commits
	commits.Base = base
	if !sameMergeBase {
		switch ancestor, err := repo.MergeBase(ctx, base, s.Head); ancestor {
		case commits.MergeBase:
		case s.Head:
			return unchanged, nil // it was merged, and is about to be closed
		default:
			return mayBlock, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, judging.Timeout)
	defer cancel()
	inputs, err := g.latestInputs(ctx, repo, s, recorded.Snapshot.Inputs)
	if err != nil {
		return mayBlock, err
	}
	neighbours := repo.NeighboursAt(ctx, inputs)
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

// isEmpty knows a change that changes nothing. With no policy there is no telling, since no file is listed.
func isEmpty(s *fact.Snapshot) bool {
	return s.Base.Policy != nil && len(s.Changes)+len(s.Skipped)+len(s.Unread) == 0
}

// gist is all that is acted on: the verdict, and the policy that says who may accept it.
func gist(s *fact.Snapshot, verdict fact.Verdict) []byte {
	verdict.Engine, verdict.Inputs = "", nil
	encoded, _ := json.Marshal([]any{verdict, cmp.Or(s.Base.Policy, &fact.Policy{})}) // plain data, which always encodes
	return encoded
}
