package gate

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
	"github.com/plumbgate/plumbgate/engine/fact"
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

func (g *Gate) comment(ctx context.Context, job *river.Job[commentJob]) error {
	if err := g.awaitCommentTurn(ctx, job); err != nil {
		return err
	}
	args := job.Args
	return g.Estate.Work(ctx, args.Repo, func(repo *inventory.Repo) error {
		return g.Queue.InTurn(ctx, commentsTurn(repo, args.Pull), func(ctx context.Context) error {
			standing, err := g.Standing(ctx, repo, args.Pull)
			if err != nil || !standing.Open || standing.VerdictSeq == 0 {
				return err
			}
			// The check comes first. It is all but always there already.
			if err := g.show(ctx, repo, standing.check(), false); err != nil {
				return err
			}
			conversation, err := g.conversation(ctx, standing)
			if err != nil {
				return err
			}
			err = g.postComments(ctx, repo, conversation)
			if g.Explainer.Model(repo.Installation.Login) != "" && !args.Explained && len(unexplained(conversation)) > 0 {
				err = errors.Join(err, g.Queue.Add(ctx, explainJob{Repo: repo.ID, Pull: args.Pull, Verdict: standing.VerdictSeq}))
			}
			return err
		})
	})
}

func commentsTurn(repo *inventory.Repo, pull int) string {
	return fmt.Sprintf("comments %d %d", repo.ID, pull)
}

// postComments posts the summary even if the review fails, since it holds every finding.
func (g *Gate) postComments(ctx context.Context, repo *inventory.Repo, c publish.Conversation) error {
	inline, reviewErr := g.commenter(repo).PostReview(ctx, c.Report)
	summary, err := g.commenter(repo).PostSummary(ctx, c)
	if err != nil || summary == 0 {
		return errors.Join(reviewErr, err)
	}
	slices.Sort(inline)
	subject := repo.Subject(c.Pull, c.Head)
	subject.Refers = c.Record.Seq
	shown := sha256.Sum256(fmt.Append(nil, summary, inline, c.Acceptors(), slices.Sorted(maps.Keys(c.Prose))))
	_, err = g.Ledger.Append(ctx, chain.Draft{
		Tenant: repo.Tenant(), Once: fmt.Sprintf("%d/%x", c.Record.Seq, shown), Subject: subject,
		Body: chain.Comments{Summary: summary, Inline: inline},
	})
	return errors.Join(reviewErr, err)
}

func (g *Gate) conversation(ctx context.Context, s Standing) (c publish.Conversation, err error) {
	if c.Report, err = g.Report(ctx, s); err != nil {
		return c, err
	}
	if c.Fixed, err = g.fixed(ctx, s, c.Verdict); err != nil {
		return c, err
	}
	c.Prose = map[string]string{}
	explanations, err := earlier[chain.Explanation](ctx, g, s)
	for _, explanation := range explanations {
		for _, note := range explanation.Body.Notes {
			c.Prose[note.Fingerprint] = string(note.Text)
		}
	}
	for _, f := range c.Verdict.Findings {
		if QuotesErased(f) {
			delete(c.Prose, f.Fingerprint) // the model may have repeated the excerpt
		}
	}
	return c, err
}

// fixed returns the earlier objections that the verdict no longer makes. One
// about a whole file changes its fingerprint with every edit, so they are told
// apart by their words.
func (g *Gate) fixed(ctx context.Context, s Standing, now fact.Verdict) (fixed []fact.Finding, err error) {
	words := func(f fact.Finding) string { return f.RuleID + "\n" + f.Path + "\n" + f.Summary }
	seen := map[string]bool{}
	note := func(f fact.Finding) { seen[f.Fingerprint], seen[words(f)] = true, true }
	for _, f := range now.Findings {
		note(f)
	}
	verdicts, err := earlier[chain.Verdict](ctx, g, s)
	for _, past := range verdicts {
		for _, f := range publish.Objections(past.Body.Verdict) {
			if past.Body.Trigger != "merge_group" && !seen[f.Fingerprint] && !seen[words(f)] {
				fixed = append(fixed, f)
				note(f)
			}
		}
	}
	return fixed, err
}
