package results

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Report reads a standing's verdict and acceptances from the ledger, so that
// nothing is ever shown that is not recorded.
func (r *Store) Report(ctx context.Context, s Standing) (publish.Report, error) {
	report := publish.Report{Pull: s.Pull, Head: s.Head, Failure: s.Failure, Queued: s.MergeGroup != "", Note: s.Note}
	if on := r.Inventory.Forges.Of(s.RepoID); on != nil {
		report.Site = on.Site()
	}
	if s.VerdictSeq == 0 {
		report.Judging = s.Failure == ""
		return report, nil
	}
	event, body, err := r.Verdict(ctx, s.Tenant, s.VerdictSeq)
	if err != nil {
		return report, err
	}
	report.Verdict = body.Verdict
	report.Record = publish.Record{
		Seq: event.Seq, Hash: event.Hash.String(),
		URL: fmt.Sprintf("%s/verdicts/%s/%d", r.PublicURL, url.PathEscape(s.Tenant), event.Seq),
	}
	report.Record.Checkpoint = r.Ledger.Checkpoint(s.Tenant, event.Seq, event.Hash)
	if body.Verdict.Decision != fact.Allowed {
		report.Approvers = cmp.Or(body.Snapshot.Base.Policy, &fact.Policy{}).Approvers
		report.Refusals = r.Refusals(ctx, event, body.Verdict)
		if err := r.addAcceptances(ctx, &report, s, body.Snapshot); err != nil {
			return report, err
		}
	}
	return report, r.addOutside(ctx, &report, s, body.Snapshot)
}

// Confidential reports whether any of the standings draws on a private repository
// that its readers may not see, so that nothing of its policy may be posted.
func (r *Store) Confidential(ctx context.Context, standings ...Standing) (bool, error) {
	for _, s := range standings {
		if report, err := r.Report(ctx, s); report.Confidential || err != nil {
			return true, err
		}
	}
	return false, nil
}

// addOutside adds what concerns other repositories. Who can see them is asked
// each time, since that may have changed since the verdict.
func (r *Store) addOutside(ctx context.Context, report *publish.Report, s Standing, snapshot *fact.Snapshot) error {
	sources := quotedSources(snapshot, report.Verdict)
	if len(sources) == 0 && !strings.EqualFold(snapshot.Repo, policy.CentralRepo) {
		return nil
	}
	repo, err := r.Inventory.Repo(ctx, s.RepoID)
	if err != nil {
		return err
	}
	quotable, err := repo.MayQuote(ctx, sources...)
	if quotable && err == nil {
		quotable, err = repo.ArePublic(ctx, newlyRead(snapshot)...)
	}
	report.Confidential = !quotable
	report.Inputs = slices.DeleteFunc(slices.Clone(snapshot.Inputs), func(input fact.Input) bool { return !slices.Contains(sources, input.Repo) })
	if err == nil && repo.IsCentral() {
		report.Impact, err = r.impactOf(ctx, repo, s)
	}
	return err
}

// longTrace is the length from which a trace may have had steps cut out of it.
const longTrace = 12

// quotedSources names the other repositories of which a verdict may show something.
// One that holds only deployments is left out, unless a finding was traced through it.
func quotedSources(snapshot *fact.Snapshot, verdict fact.Verdict) []string {
	ofPolicy := policy.Sources(&fact.Snapshot{Base: snapshot.Base, Head: snapshot.Head})
	return slices.DeleteFunc(policy.Sources(snapshot), func(name string) bool {
		isThere := func(step fact.Step) bool { return strings.EqualFold(step.Repo, name) }
		quotes := func(f fact.Finding) bool {
			return strings.EqualFold(f.Repo, name) || slices.ContainsFunc(f.Trace, isThere) || len(f.Trace) >= longTrace
		}
		isDeployment := snapshot.Base.Policy != nil && slices.Contains(snapshot.Base.Policy.Deployments, name)
		return isDeployment && !slices.Contains(ofPolicy, name) && !slices.ContainsFunc(verdict.Findings, quotes)
	})
}

// newlyRead names the other repositories of which a change's own policy edit has
// files read. Its author chose those files, and need not be allowed to read them.
func newlyRead(snapshot *fact.Snapshot) (names []string) {
	base, head := cmp.Or(snapshot.Base.Policy, &fact.Policy{}), cmp.Or(snapshot.Head.Policy, &fact.Policy{})
	for _, d := range head.Documents {
		inForce := slices.ContainsFunc(base.Documents, func(old fact.Document) bool { return old.Repo == d.Repo && old.Path == d.Path })
		if !inForce && d.Repo != "" && d.Repo != policy.CentralRepo {
			names = append(names, d.Repo)
		}
	}
	for _, name := range policy.Mounted(head) {
		if !slices.Contains(policy.Mounted(base), name) {
			names = append(names, name)
		}
	}
	return names
}

// Verdict reads a verdict, with its snapshot, from the ledger.
func (r *Store) Verdict(ctx context.Context, tenant string, seq int64) (*chain.Event, chain.Verdict, error) {
	event, err := r.Ledger.Get(ctx, tenant, seq)
	if err != nil {
		return nil, chain.Verdict{}, fmt.Errorf("read verdict %d: %w", seq, err)
	}
	body, err := chain.Decode[chain.Verdict](event)
	return event, body, err
}

// recall bounds how many of a pull request's events of one type are read.
const recall = 100

// earlier returns the pull request's events of one type, newest first.
func earlier[B chain.Body](ctx context.Context, r *Store, s Standing) ([]store.Entry[B], error) {
	if s.Pull == 0 {
		return nil, nil // to a query, zero means any
	}
	return store.ListOf[B](ctx, r.Ledger, store.Query{Tenant: s.Tenant, Repos: []int64{s.RepoID}, PR: s.Pull, Limit: recall})
}

// impactOf is nil until the impact of a standing's verdict is recorded.
func (r *Store) impactOf(ctx context.Context, central *inventory.Repo, s Standing) (shown *publish.Impact, err error) {
	impacts, err := store.ListOf[chain.Impact](ctx, r.Ledger, store.Query{Tenant: s.Tenant, Refers: s.VerdictSeq})
	if len(impacts) == 0 {
		return nil, err
	}
	shown = &publish.Impact{Unmatched: impacts[0].Body.Unmatched}
	for _, affected := range impacts[0].Body.Repos {
		switch quotable, err := central.MayQuote(ctx, affected.Repo); {
		case err != nil:
			return nil, err
		case quotable:
			shown.Repos = append(shown.Repos, affected)
		default:
			shown.Private++
		}
	}
	return shown, err
}

// PassedAt is the seq at which the required check on a commit was last posted,
// if it then let a merge through. Otherwise it is zero.
func (r *Store) PassedAt(ctx context.Context, repo *inventory.Repo, commit string) (int64, error) {
	checks, err := store.ListOf[chain.Check](ctx, r.Ledger, store.Query{Tenant: repo.Tenant(), Repos: []int64{repo.ID}, Commit: commit})
	last := slices.IndexFunc(checks, func(posted store.Entry[chain.Check]) bool { return posted.Body.Name == forge.RequiredCheck })
	if last < 0 || !forge.Conclusion(checks[last].Body.Conclusion).Passes() {
		return 0, err
	}
	return checks[last].Seq, nil
}

// MayPass reports whether the forge may let a commit through on what was last posted. On
// GitLab an advisory check answers for the required one too.
func (r *Store) MayPass(ctx context.Context, repo *inventory.Repo, commit string) (bool, error) {
	checks, err := store.ListOf[chain.Check](ctx, r.Ledger, store.Query{Tenant: repo.Tenant(), Repos: []int64{repo.ID}, Commit: commit})
	for _, posted := range checks {
		if name := posted.Body.Name; name == forge.RequiredCheck || name == forge.AdvisoryCheck {
			return name == forge.AdvisoryCheck || forge.Conclusion(posted.Body.Conclusion).Passes(), nil
		}
	}
	return false, err
}

// FirstExpiry is the last day of the first of a verdict's waivers to expire, if it has any.
func FirstExpiry(verdict fact.Verdict) (day string) {
	for _, f := range verdict.Findings {
		if f.Waiver != nil && (day == "" || f.Waiver.Expires < day) {
			day = f.Waiver.Expires
		}
	}
	return day
}
