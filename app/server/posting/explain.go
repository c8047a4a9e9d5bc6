package posting

import (
	"context"
	"slices"
	"strconv"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// An explainJob asks a model for prose on a published verdict's findings. All
// that it can do with the answer is have the summary comment edited.
type explainJob struct {
	Repo    int64 `json:"repo"`
	Pull    int   `json:"pull"`
	Verdict int64 `json:"verdict"`
}

func (explainJob) Kind() string { return "explain" }

// InsertOpts keeps a slow model off the workers that judge.
func (explainJob) InsertOpts() river.InsertOpts {
	return jobs.Once(river.InsertOpts{Queue: "prose", MaxAttempts: 3})
}

func (p *Poster) explain(ctx context.Context, job *river.Job[explainJob]) error {
	return p.Inventory.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		standing, err := p.Results.Standing(ctx, repo, job.Args.Pull)
		if err != nil || standing.VerdictSeq != job.Args.Verdict {
			return err
		}
		conversation, err := p.Results.Conversation(ctx, standing)
		if err != nil {
			return err
		}
		if err := p.writeProse(ctx, repo, conversation); err != nil {
			return err
		}
		return p.Queue.Add(ctx, commentJob{Installation: repo.Installation.ID, Repo: repo.ID, Pull: standing.Pull, Explained: true})
	})
}

func (p *Poster) writeProse(ctx context.Context, repo *inventory.Repo, c publish.Conversation) error {
	findings := unexplained(c)
	if len(findings) == 0 {
		return nil
	}
	prose, err := p.Explainer.Explain(ctx, repo.Installation.Login, findings)
	if len(prose) == 0 {
		return err
	}
	var body chain.Explanation
	for _, f := range findings {
		if text, ok := prose[f.Fingerprint]; ok {
			body.Notes = append(body.Notes, chain.Note{Fingerprint: f.Fingerprint, Text: fact.Excerpt(text)})
		}
	}
	subject := repo.Subject(c.Pull, c.Head)
	subject.Refers = c.Record.Seq
	_, err = p.Ledger.Append(ctx, chain.Draft{Tenant: repo.Tenant(), Once: strconv.FormatInt(c.Record.Seq, 10), Subject: subject, Body: body})
	return err
}

// unexplained is empty where the model's answer could not be shown.
func unexplained(c publish.Conversation) []fact.Finding {
	if c.Confidential {
		return nil
	}
	return slices.DeleteFunc(publish.Objections(c.Verdict), func(f fact.Finding) bool { return c.Prose[f.Fingerprint] != "" || results.QuotesErased(f) })
}
