// Package redact follows an erasure from the ledger out to the forge: it replaces
// the check summaries and comments of ours that quoted the excerpt, and records
// what it could not reach.
package redact

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/plumbgate/plumbgate/app/replay/rerun"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/posting"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/app/server/scrub"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// OutOfReach lists the copies that no erasure can reach.
func OutOfReach() []string {
	return []string{
		"the commits that hold the text",
		"mail and notifications that were sent of our comments, and replies that quote them",
		"backups, Postgres's write-ahead log and earlier exports",
		"what was sent to a model",
	}
}

// A redaction is the job of following one erasure.
type redaction struct {
	Tenant  string `json:"tenant"`
	Erasure int64  `json:"erasure"`
}

func (redaction) Kind() string { return "redact" }

func (redaction) InsertOpts() river.InsertOpts { return jobs.Once(river.InsertOpts{Queue: "comments"}) }

// Request has a server follow an erasure now. One that is not requested waits for a sweep.
func Request(ctx context.Context, db *pgxpool.Pool, tenant string, erasure int64) error {
	queue, err := river.NewClient(riverpgxv5.New(db), &river.Config{})
	if err == nil {
		_, err = queue.Insert(ctx, redaction{tenant, erasure}, nil)
	}
	return err
}

// A Redactor redacts what the server has posted.
type Redactor struct {
	Ledger    *store.Ledger
	Queue     *jobs.Queue
	Inventory *inventory.Inventory
	Results   *results.Store
	Poster    *posting.Poster
	Scrubber  *scrub.Scrubber
}

// Register adds the redactor's worker.
func (r *Redactor) Register() { jobs.Handle(r.Queue, r.work) }

// CatchUp follows those of a tenant's erasures that nothing has followed yet.
func (r *Redactor) CatchUp(ctx context.Context, tenant string) error {
	followed := map[int64]bool{}
	for event, err := range r.Ledger.All(ctx, store.Query{Tenant: tenant, Types: chain.Types(chain.Erasure{}, chain.Redaction{})}) {
		switch {
		case err != nil:
			return err
		case event.Is(chain.Redaction{}):
			followed[event.Subject.Refers] = true
		case !followed[event.Seq]:
			if err := r.Queue.Add(ctx, redaction{tenant, event.Seq}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Redactor) work(ctx context.Context, job *river.Job[redaction]) error {
	tenant := job.Args.Tenant
	erasure, err := store.GetOf[chain.Erasure](ctx, r.Ledger, tenant, job.Args.Erasure)
	if err != nil {
		return err
	}
	quoting, err := r.Ledger.Quoting(ctx, tenant, erasure.Body.Excerpts)
	if err != nil {
		return err
	}
	p := &pass{Redactor: r, erasure: erasure.Seq, retracted: map[string]bool{}}
	for _, seq := range quoting {
		if err := p.visit(ctx, tenant, seq); err != nil {
			return err
		}
	}
	slices.Sort(p.Replaced)
	slices.Sort(p.Unreached)
	p.Replaced, p.Unreached = slices.Compact(p.Replaced), append(slices.Compact(p.Unreached), OutOfReach()...)
	// It may name several repositories, so it belongs to none, and only admins read it.
	_, err = r.Ledger.Append(ctx, chain.Draft{
		Tenant: tenant, Once: strconv.FormatInt(erasure.Seq, 10), Subject: chain.Subject{Refers: erasure.Seq}, Body: p.Redaction,
	})
	return err
}

// A pass is one run over the events that quote an excerpt.
type pass struct {
	*Redactor
	chain.Redaction
	erasure int64
	// retracted holds the pull requests and findings whose comments are dealt with.
	retracted map[string]bool
}

func (p *pass) visit(ctx context.Context, tenant string, seq int64) error {
	event, err := p.Ledger.Get(ctx, tenant, seq)
	if err != nil || event.Subject.PR == 0 {
		return err
	}
	where := fmt.Sprintf("%s#%d", event.Subject.Repo, event.Subject.PR)
	repo, err := p.Inventory.Repo(ctx, event.Subject.RepoID)
	switch {
	case err != nil:
	case event.Is(chain.Verdict{}):
		err = p.verdict(ctx, repo, event, where)
	case event.Is(chain.Explanation{}):
		err = p.comments(ctx, repo, event.Subject.PR, nil, where)
	case event.Type == rerun.Claim:
		err = p.check(ctx, repo, event.Subject.Commit, forge.ClaimsCheck, where, func(summary string) string {
			if !strings.Contains(summary, fmt.Sprintf("[Ledger entry %d]", event.Seq)) {
				return ""
			}
			return fmt.Sprintf("This summary quoted text that was erased (ledger seq %d). The console has the claims.\n", p.erasure)
		})
	}
	if errors.Is(err, inventory.ErrUnknown) || errors.Is(err, forge.ErrUnavailable) || errors.Is(err, forge.ErrUninstalled) {
		p.Unreached = append(p.Unreached, fmt.Sprintf("what was posted on %s, earlier versions of comments included: %s", where, p.Scrubber.Describe(err)))
		return nil
	}
	return err
}

// verdict rewrites each check that showed a verdict, and retracts its comments.
func (p *pass) verdict(ctx context.Context, repo *inventory.Repo, event *chain.Event, where string) error {
	body, err := chain.Decode[chain.Verdict](event)
	if err != nil {
		return err
	}
	report, err := p.Results.Report(ctx, results.Standing{
		Tenant: event.Tenant, RepoID: repo.ID, Pull: event.Subject.PR, Head: event.Subject.Commit, BaseRef: body.BaseRef, VerdictSeq: event.Seq,
	})
	if err != nil {
		return err
	}
	// A merge group's verdict is also shown on those behind it.
	shown, err := store.ListOf[chain.Check](ctx, p.Ledger, store.Query{Tenant: event.Tenant, Refers: event.Seq})
	if err != nil {
		return err
	}
	heads := []string{report.Head}
	for _, posted := range shown {
		heads = append(heads, posted.Subject.Commit)
	}
	slices.Sort(heads)
	for _, head := range slices.Compact(heads) {
		err := p.check(ctx, repo, head, body.Check, where, func(summary string) string {
			if !strings.Contains(summary, report.Record.Hash) {
				return ""
			}
			return report.Check(body.Check).Summary
		})
		if err != nil {
			return err
		}
	}
	if body.Verdict.Engine == quotedInAnnotations {
		p.Unreached = append(p.Unreached, fmt.Sprintf("the annotations on %.12s of %s, which cannot be edited", report.Head, where))
	}
	if err := p.noteProse(ctx, event); err != nil {
		return err
	}
	return p.comments(ctx, repo, event.Subject.PR, slices.DeleteFunc(body.Verdict.Findings, func(f fact.Finding) bool { return !results.QuotesErased(f) }), where)
}

// quotedInAnnotations is the engine of the one release whose annotations held excerpts.
const quotedInAnnotations = "1.0.0"

// noteProse names what a model wrote on a verdict. That is no longer shown, and is an excerpt of its own.
func (p *pass) noteProse(ctx context.Context, verdict *chain.Event) error {
	explanations, err := store.ListOf[chain.Explanation](ctx, p.Ledger, store.Query{Tenant: verdict.Tenant, Refers: verdict.Seq})
	for _, explanation := range explanations {
		p.Unreached = append(p.Unreached, fmt.Sprintf("the model's prose in event %d, which may repeat the text: erase that too", explanation.Seq))
	}
	return err
}

func (p *pass) check(ctx context.Context, repo *inventory.Repo, head, name, where string, reword func(string) string) error {
	runs, err := p.Poster.Reword(ctx, repo, head, name, reword)
	for _, run := range runs {
		p.Replaced = append(p.Replaced, fmt.Sprintf("the summary of check %d on %s", run.ID, where))
	}
	return err
}

func (p *pass) comments(ctx context.Context, repo *inventory.Repo, pull int, findings []fact.Finding, where string) error {
	key := where
	for _, f := range findings {
		key += " " + f.Fingerprint
	}
	if p.retracted[key] {
		return nil
	}
	p.retracted[key] = true
	removed, err := p.Poster.RetractComments(ctx, repo, pull, findings)
	if removed > 0 {
		p.Replaced = append(p.Replaced, "our comments on "+where)
	}
	return err
}
