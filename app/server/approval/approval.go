// Package approval lets an independent person resolve review_required. An
// acceptance is a new event beside the verdict, and covers exactly the findings
// that it names.
package approval

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/posting"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/app/server/scrub"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Service takes acceptances.
type Service struct {
	DB        *pgxpool.Pool
	Ledger    *store.Ledger
	Queue     *jobs.Queue
	Inventory *inventory.Inventory
	Results   *results.Store
	Poster    *posting.Poster
	Scrubber  *scrub.Scrubber
	Log       *slog.Logger

	buttons map[string]Press
}

// Register adds the check's button and its comment, and keeps track of who pushes.
func (s *Service) Register(hooks *webhook.Receiver) {
	s.OnButton(forge.FindingsButton, s.pressAccept)
	hooks.Learn(s.notePusher)
	hooks.On(s.onAsked)
	jobs.Handle(s.Queue, s.press)
}

// A Request asks to accept the findings of one verdict.
type Request struct {
	Tenant  string
	Verdict int64
	// Actor has been authenticated by the caller.
	Actor forge.Account
	// Via is "button", "comment" or "console".
	Via    string
	Reason string
}

// A Denial says, in a sentence for the person who asked, why they cannot accept.
type Denial string

func (d Denial) Error() string { return string(d) }

func deny(format string, args ...any) error { return Denial(fmt.Sprintf(format, args...)) }

// Accept records an acceptance, has the check updated, and returns the new
// event's seq. The error is a [Denial] if the person or the verdict does not qualify.
func (s *Service) Accept(ctx context.Context, request Request) (int64, error) {
	p, err := s.open(ctx, request)
	if err != nil {
		return 0, err
	}
	if p.policy.RequireReason && strings.TrimSpace(request.Reason) == "" {
		return 0, deny("The policy requires a reason. Comment \"plumbgate accept: REASON\", or accept on the verdict's page in the console.")
	}
	granted, err := s.qualify(ctx, p, request.Actor)
	if err != nil {
		return 0, err
	}
	acceptance := chain.Acceptance{
		ActorID: request.Actor.ID, BaseRef: p.baseRef, Via: request.Via, Reason: request.Reason, Exception: granted.exception, SelfApproved: granted.self,
	}
	covered := sha256.New() // whoever joins another team may come back for more
	for _, f := range granted.findings {
		covered.Write([]byte(f.Fingerprint))
		acceptance.Findings = append(acceptance.Findings, chain.Accepted{
			Fingerprint: f.Fingerprint, RuleID: f.RuleID, Path: f.Path, Summary: f.Summary, Lowered: f.Lowered,
		})
	}
	subject := p.repo.Subject(p.pull.Number, p.head)
	subject.Actor, subject.Refers = request.Actor.Login, request.Verdict
	receipt, err := s.Ledger.Append(ctx, chain.Draft{
		Tenant: request.Tenant, Once: fmt.Sprintf("%d/%s/%.8x", request.Verdict, request.Actor.Login, covered.Sum(nil)), Subject: subject, Body: acceptance,
	})
	if err != nil {
		return 0, err
	}
	return receipt.Seq, s.Poster.Refresh(ctx, p.repo, p.pull.Number, "")
}

// MayAccept counts the waiting findings that the person can accept, or returns the
// [Denial] that [Service.Accept] would give them, whatever their reason.
func (s *Service) MayAccept(ctx context.Context, request Request) (int, error) {
	p, err := s.open(ctx, request)
	if err != nil {
		return 0, err
	}
	granted, err := s.qualify(ctx, p, request.Actor)
	return len(p.waiting(granted.findings)), err
}

// A candidate is a verdict that may be accepted, by the right person.
type candidate struct {
	repo          *inventory.Repo
	pull          forge.Pull
	head, baseRef string
	// findings are those that the person saw and that still stand.
	findings []fact.Finding
	// accepted gives, by fingerprint, who has accepted a finding already.
	accepted map[string]string
	// policy is that of the latest verdict's base.
	policy fact.Policy
}

func (s *Service) open(ctx context.Context, request Request) (*candidate, error) {
	event, seen, err := s.Results.Verdict(ctx, request.Tenant, request.Verdict)
	switch {
	case errors.Is(err, store.ErrNotFound), event != nil && (!event.Is(seen) || event.Subject.PR == 0):
		return nil, deny("Entry %d is not the verdict of a pull request.", request.Verdict)
	case err != nil:
		return nil, err
	case seen.Verdict.Decision == fact.Refused:
		return nil, deny("A refusal cannot be accepted. Only a change of policy, such as a waiver, lifts one.")
	case seen.Verdict.Decision != fact.ReviewRequired:
		return nil, deny("This verdict asks for no review.")
	}
	p := &candidate{head: event.Subject.Commit, baseRef: seen.BaseRef}
	p.repo, err = s.Inventory.Repo(ctx, event.Subject.RepoID)
	if errors.Is(err, inventory.ErrUnknown) || err == nil && p.repo.Tenant() != request.Tenant {
		return nil, deny("The App is no longer installed on this repository.")
	} else if err != nil {
		return nil, err
	}
	if p.pull, err = p.repo.Pull(ctx, event.Subject.PR); err != nil {
		return nil, err
	}
	if p.pull.Closed {
		return nil, deny("The %s is closed.", p.repo.Site.PullNoun)
	}
	return p, s.narrow(ctx, p, seen)
}

// narrow holds what the person saw against the latest verdict.
func (s *Service) narrow(ctx context.Context, p *candidate, seen chain.Verdict) error {
	outdated := deny("The %s has changed since that verdict. Review its latest one.", p.repo.Site.PullNoun)
	standing, err := s.Results.Standing(ctx, p.repo, p.pull.Number)
	if err != nil {
		return err
	}
	if standing.VerdictSeq == 0 || standing.BaseRef != p.baseRef {
		return outdated
	}
	_, latest, err := s.Results.Verdict(ctx, standing.Tenant, standing.VerdictSeq)
	if err != nil {
		return err
	}
	if latest.Snapshot.Base.Policy != nil {
		p.policy = *latest.Snapshot.Base.Policy
	}
	if p.findings = results.Unchanged(seen, latest); len(p.findings) == 0 {
		return outdated
	}
	approvers := map[string][]string{}
	for _, f := range latest.Verdict.Findings {
		approvers[f.Fingerprint] = f.Approvers
	}
	for i, f := range p.findings {
		p.findings[i].Approvers = approvers[f.Fingerprint]
	}
	report, err := s.Results.Report(ctx, standing)
	p.accepted = report.Accepted
	return err
}
