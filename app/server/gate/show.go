package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A check is a name on a commit. All who have that head share it.
type check struct {
	Head string `json:"head"`
	Name string `json:"name"`
}

func (s Standing) check() check { return check{Head: s.Head, Name: s.CheckName} }

func (c check) turn(repo *inventory.Repo) string {
	return fmt.Sprintf("check %d %s %s", repo.ID, c.Head, c.Name)
}

// pullsOf lists the pull requests among standings, without their merge groups.
func pullsOf(standings []Standing) (pulls []int) {
	for _, s := range standings {
		if s.MergeGroup == "" {
			pulls = append(pulls, s.Pull)
		}
	}
	return pulls
}

// show makes a check say the worst of what stands on it now.
func (g *Gate) show(ctx context.Context, repo *inventory.Repo, c check, again bool) error {
	return g.Queue.InTurn(ctx, c.turn(repo), func(ctx context.Context) error {
		standings, err := g.Sharing(ctx, repo, c.Head, c.Name)
		if len(standings) == 0 || err != nil {
			return err
		}
		reports := make([]publish.Report, len(standings))
		for i, standing := range standings {
			if reports[i], err = g.Report(ctx, standing); err != nil {
				return err
			}
			reports[i].Head, reports[i].Ahead = c.Head, standing.Head != c.Head
		}
		standings = slices.DeleteFunc(standings, func(s Standing) bool { return s.Head != c.Head })
		worst := publish.Worst(reports)
		run := worst.Check(c.Name)
		run.Pulls = pullsOf(standings)
		if digest := run.Digest(); !again && !slices.ContainsFunc(standings, func(s Standing) bool { return s.Shown != digest }) {
			return nil
		}
		if !worst.Blocks() && !worst.Queued {
			if err := g.awaitSiblings(ctx, repo, c, standings); err != nil {
				return err
			}
		}
		return g.post(ctx, repo, standings, worst, run, again)
	})
}

func (g *Gate) post(ctx context.Context, repo *inventory.Repo, standings []Standing, report publish.Report, run forge.Check, again bool) error {
	// Until the forge has answered, nobody knows what it shows.
	if err := g.markShown(ctx, standings, "", true); err != nil {
		return err
	}
	subject := repo.Subject(report.Pull, report.Head)
	subject.Refers = report.Record.Seq
	if err := g.Post(ctx, repo, subject, run, again, func(posted chain.Check) chain.Body { return posted }); err != nil {
		return err
	}
	return g.markShown(ctx, standings, run.Digest(), !report.Blocks())
}

// Post posts a check run and records that, as the event that body makes of it.
// A retry adds no event, and a run's return to an earlier state does.
func (g *Gate) Post(ctx context.Context, repo *inventory.Repo, subject chain.Subject, run forge.Check, again bool, body func(chain.Check) chain.Body) error {
	id, err := repo.Forge.PostCheck(ctx, run, again)
	if err != nil {
		return err
	}
	draft := chain.Draft{
		Tenant: repo.Tenant(), Once: fmt.Sprintf("%d/%d/%s", repo.ID, id, run.Digest()), Subject: subject,
		Body: body(chain.Check{ID: id, Name: run.Name, Conclusion: string(run.Conclusion), Title: run.Title}),
	}
	last, err := g.Ledger.List(ctx, store.Query{Tenant: draft.Tenant, Types: chain.Types(draft.Body), Repos: []int64{repo.ID}, Commit: run.Head, Limit: 1})
	switch {
	case err != nil, len(last) > 0 && strings.HasPrefix(last[0].Once, draft.Once):
		return err
	case len(last) > 0:
		draft.Once += fmt.Sprint("/", last[0].Seq)
	}
	_, err = g.Ledger.Append(ctx, draft)
	return err
}

// markShown passes over a standing whose result has changed meanwhile.
func (g *Gate) markShown(ctx context.Context, standings []Standing, digest string, passing bool) error {
	for i, s := range standings {
		if s.Shown == digest {
			continue
		}
		_, err := g.DB.Exec(ctx, `
			UPDATE standing SET shown = $1, passing = $8
			WHERE (tenant, repo_id, pull, merge_group, head, verdict_seq) = ($2, $3, $4, $5, $6, $7)`,
			digest, s.Tenant, s.RepoID, s.Pull, s.MergeGroup, s.Head, s.VerdictSeq, passing)
		if err != nil {
			return err
		}
		standings[i].Shown = digest
	}
	return nil
}

// A reshowJob shows a check again without judging anything.
type reshowJob struct {
	Installation int64 `json:"installation"`
	Repo         int64 `json:"repo"`
	Check        check `json:"check"`
	Again        bool  `json:"again,omitempty"`
}

func (reshowJob) Kind() string { return "reshow" }

func (j reshowJob) InsertOpts() river.InsertOpts { return jobs.Urgent(j.Installation) }

func (g *Gate) reshow(ctx context.Context, job *river.Job[reshowJob]) error {
	return g.Estate.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error { return g.show(ctx, repo, job.Args.Check, job.Args.Again) })
}

// Refresh has a pull request's checks and comments catch up with the ledger, as
// after an acceptance. The note, if any, says why one was turned down.
func (g *Gate) Refresh(ctx context.Context, repo *inventory.Repo, pull int, note string) error {
	standings, err := g.standings(ctx, `tenant = $1 AND repo_id = $2 AND pull = $3 AND open`, repo.Tenant(), repo.ID, pull)
	if len(standings) == 0 {
		return err
	}
	return pgx.BeginFunc(ctx, g.DB, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE standing SET note = $1 WHERE (tenant, repo_id, pull, merge_group) = ($2, $3, $4, '')`,
			note, repo.Tenant(), repo.ID, pull)
		if err != nil {
			return err
		}
		for _, s := range standings {
			if err := g.Queue.AddTx(ctx, tx, reshowJob{Installation: repo.Installation.ID, Repo: repo.ID, Check: s.check()}); err != nil {
				return err
			}
		}
		if err := g.reshowQueue(ctx, tx, repo); err != nil {
			return err
		}
		return g.Queue.AddTx(ctx, tx, commentJob{Installation: repo.Installation.ID, Repo: repo.ID, Pull: pull})
	})
}
