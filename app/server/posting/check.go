package posting

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// checkTurn is one for all the checks of a head. On GitLab the advisory and the required
// one answer the same status check, so a late post of one could undo the other.
func checkTurn(repo *inventory.Repo, head string) string {
	return fmt.Sprintf("check %d %s", repo.ID, head)
}

// Hold has a head blocked while it is judged, on a forge where a missing check blocks nothing.
func (p *Poster) Hold(ctx context.Context, repo *inventory.Repo, s results.Standing) error {
	pending := forge.Check{Name: s.CheckName, Head: s.Head, Pulls: results.Pulls([]results.Standing{s}), Title: publish.JudgingTitle}
	return p.Queue.InTurn(ctx, checkTurn(repo, s.Head), func(ctx context.Context) error { return repo.Forge.HoldCheck(ctx, pending) })
}

// Show makes a check say the worst of what stands on it now.
func (p *Poster) Show(ctx context.Context, repo *inventory.Repo, c results.Check, again bool) error {
	return p.Queue.InTurn(ctx, checkTurn(repo, c.Head), func(ctx context.Context) error {
		standings, err := p.Results.Sharing(ctx, repo, c.Head, c.Name)
		if len(standings) == 0 || err != nil {
			return err
		}
		reports := make([]publish.Report, len(standings))
		for i, standing := range standings {
			if reports[i], err = p.Results.Report(ctx, standing); err != nil {
				return err
			}
			reports[i].Head, reports[i].Ahead = c.Head, standing.Head != c.Head
		}
		standings = slices.DeleteFunc(standings, func(s results.Standing) bool { return s.Head != c.Head })
		worst := publish.Worst(reports)
		run := worst.Check(c.Name)
		run.Pulls = results.Pulls(standings)
		if digest := run.Digest(); !again && !slices.ContainsFunc(standings, func(s results.Standing) bool { return s.Shown != digest }) {
			return nil
		}
		if !worst.Blocks() && !worst.Queued {
			if err := p.awaitSiblings(ctx, repo, c, standings); err != nil {
				return err
			}
		}
		return p.post(ctx, repo, standings, worst, run, again)
	})
}

func (p *Poster) post(ctx context.Context, repo *inventory.Repo, standings []results.Standing, report publish.Report, run forge.Check, again bool) error {
	// Until the forge has answered, nobody knows what it shows.
	if err := p.Results.MarkShown(ctx, standings, "", true); err != nil {
		return err
	}
	subject := repo.Subject(report.Pull, report.Head)
	subject.Refers = report.Record.Seq
	if err := p.Post(ctx, repo, subject, run, again, func(posted chain.Check) chain.Body { return posted }); err != nil {
		return err
	}
	return p.Results.MarkShown(ctx, standings, run.Digest(), !report.Blocks())
}

// Post posts a check run and records that, as the event that body makes of it.
// A retry adds no event, and a run's return to an earlier state does.
func (p *Poster) Post(ctx context.Context, repo *inventory.Repo, subject chain.Subject, run forge.Check, again bool, body func(chain.Check) chain.Body) error {
	id, err := repo.Forge.PostCheck(ctx, run, again)
	if err != nil {
		return err
	}
	draft := chain.Draft{
		Tenant: repo.Tenant(), Once: fmt.Sprintf("%d/%d/%s", repo.ID, id, run.Digest()), Subject: subject,
		Body: body(chain.Check{ID: id, Name: run.Name, Conclusion: string(run.Conclusion), Title: run.Title}),
	}
	last, err := p.Ledger.List(ctx, store.Query{Tenant: draft.Tenant, Types: chain.Types(draft.Body), Repos: []int64{repo.ID}, Commit: run.Head, Limit: 1})
	switch {
	case err != nil, len(last) > 0 && strings.HasPrefix(last[0].Once, draft.Once):
		return err
	case len(last) > 0:
		draft.Once += fmt.Sprint("/", last[0].Seq)
	}
	_, err = p.Ledger.Append(ctx, draft)
	return err
}

// A reshowJob shows a check again without judging anything.
type reshowJob struct {
	Installation int64         `json:"installation"`
	Repo         int64         `json:"repo"`
	Check        results.Check `json:"check"`
	Again        bool          `json:"again,omitempty"`
}

func (reshowJob) Kind() string { return "reshow" }

func (j reshowJob) InsertOpts() river.InsertOpts { return jobs.Urgent(j.Installation) }

func (p *Poster) reshow(ctx context.Context, job *river.Job[reshowJob]) error {
	return p.Inventory.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error { return p.Show(ctx, repo, job.Args.Check, job.Args.Again) })
}
