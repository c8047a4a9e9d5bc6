package posting

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A commentJob brings a pull request's comments in line with its latest
// verdict. It is a job apart, so that no check waits on a comment.
type commentJob struct {
	Installation int64 `json:"installation"`
	Repo         int64 `json:"repo"`
	Pull         int   `json:"pull"`
	// Explained marks the job that follows a model's answer, and asks for no other.
	Explained bool `json:"explained,omitempty"`
}

func (commentJob) Kind() string { return "comment" }

// InsertOpts keeps comments off the workers that judge.
func (commentJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: "comments"} }

func (p *Poster) comment(ctx context.Context, job *river.Job[commentJob]) error {
	if err := p.awaitCommentTurn(ctx, job); err != nil {
		return err
	}
	args := job.Args
	return p.Inventory.Work(ctx, args.Repo, func(repo *inventory.Repo) error {
		return p.Queue.InTurn(ctx, commentsTurn(repo, args.Pull), func(ctx context.Context) error {
			standing, err := p.Results.Standing(ctx, repo, args.Pull)
			if err != nil || !standing.Open || standing.VerdictSeq == 0 {
				return err
			}
			// The check comes first. It is all but always there already.
			if err := p.Show(ctx, repo, standing.Check(), false); err != nil {
				return err
			}
			conversation, err := p.Results.Conversation(ctx, standing)
			if err != nil {
				return err
			}
			err = p.postComments(ctx, repo, conversation)
			if p.Explainer.Model(repo.Installation.Login) != "" && !args.Explained && len(unexplained(conversation)) > 0 {
				err = errors.Join(err, p.Queue.Add(ctx, explainJob{Repo: repo.ID, Pull: args.Pull, Verdict: standing.VerdictSeq}))
			}
			return err
		})
	})
}

func commentsTurn(repo *inventory.Repo, pull int) string {
	return fmt.Sprintf("comments %d %d", repo.ID, pull)
}

// postComments posts the summary even if the review fails, since it holds every finding.
func (p *Poster) postComments(ctx context.Context, repo *inventory.Repo, c publish.Conversation) error {
	inline, reviewErr := p.commenter(repo).PostReview(ctx, c.Report)
	summary, err := p.commenter(repo).PostSummary(ctx, c)
	if err != nil || summary == 0 {
		return errors.Join(reviewErr, err)
	}
	asked, err := p.asked(ctx, repo, c.Pull)
	if err != nil {
		return errors.Join(reviewErr, err)
	}
	asked, askErr := p.askApprovers(ctx, repo, c.Report, asked)
	slices.Sort(inline)
	subject := repo.Subject(c.Pull, c.Head)
	subject.Refers = c.Record.Seq
	shown := sha256.Sum256(fmt.Append(nil, summary, inline, c.Acceptors(), slices.Sorted(maps.Keys(c.Prose)), asked))
	_, err = p.Ledger.Append(ctx, chain.Draft{
		Tenant: repo.Tenant(), Once: fmt.Sprintf("%d/%x", c.Record.Seq, shown), Subject: subject,
		Body: chain.Comments{Summary: summary, Inline: inline, Asked: asked},
	})
	return errors.Join(reviewErr, askErr, err)
}

func (p *Poster) commenter(repo *inventory.Repo) publish.Commenter {
	return publish.Commenter{
		Forge: repo.Forge, Site: repo.Site,
		Commenting: func(ctx context.Context) error { return p.takeCommentSlot(ctx, repo.Installation.ID) },
	}
}
