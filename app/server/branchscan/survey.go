package branchscan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// survey records what stands on a repository's default branch, unless it has none.
func (s *Surveyor) survey(ctx context.Context, repo *inventory.Repo, cause string) (fact.Verdict, error) {
	tip, err := repo.Tip(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return fact.Verdict{}, nil
	} else if err != nil {
		return fact.Verdict{}, err
	}
	body, err := s.observe(ctx, repo, tip)
	if err != nil {
		return fact.Verdict{}, err
	}
	last, err := s.last(ctx, repo)
	if err != nil {
		return fact.Verdict{}, err
	}
	// Most pushes change nothing that a survey shows, and a whole snapshot of each would swell the ledger.
	if body.Cause = cause; cause != causePush || !last.showsSame(body) {
		if err := s.record(ctx, repo, tip, body, last); err != nil {
			return fact.Verdict{}, err
		}
	}
	_, err = s.DB.Exec(ctx, `UPDATE repository SET surveyed_commit = $2, surveyed_at = $3 WHERE id = $1`, repo.ID, tip, s.Now())
	return body.Verdict, err
}

func (s *Surveyor) observe(ctx context.Context, repo *inventory.Repo, tip string) (body chain.Survey, err error) {
	result, err := s.Judge(ctx, repo, fact.Commits{Head: tip})
	if err != nil {
		return body, err
	}
	body = chain.Survey{Snapshot: result.Snapshot, Verdict: result.Verdict, Branch: repo.DefaultBranch, Sources: policy.Sources(result.Snapshot)}
	if p := result.Snapshot.Base.Policy; p != nil {
		body.Home, body.Links = cmp.Or(p.Settings[""].Repo, repo.Name()), linksOf(result.Snapshot)
	}
	if repo.IsCentral() {
		body.Named = policy.RepoPatterns(result.Snapshot.Base.Policy)
	}
	enforcement, err := repo.Forge.Enforcement(ctx, repo.DefaultBranch, forge.RequiredCheck)
	if err != nil {
		return body, fmt.Errorf("read the branch's protection: %w", err)
	}
	body.Check, body.Loopholes = requirement(enforcement), enforcement.Gaps
	return body, repo.Rely(ctx, result.Snapshot.Base.Policy)
}

func requirement(enforcement forge.Enforcement) chain.Requirement {
	switch {
	case enforcement.Pinned:
		return chain.Required
	case enforcement.Required:
		return chain.AnySource
	}
	return chain.NotRequired
}

// last is the repository's last survey, unless it has none or that does not verify.
func (s *Surveyor) last(ctx context.Context, repo *inventory.Repo) (Record, error) {
	q := store.Query{Tenant: repo.Tenant(), Repos: []int64{repo.ID}, Limit: 1, Damaged: func(*chain.Fault) {}}
	earlier, err := store.ListOf[chain.Survey](ctx, s.Ledger, q)
	if len(earlier) == 0 {
		return Record{}, err
	}
	return Record{earlier[0].Event, earlier[0].Body}, nil
}

// showsSame ignores where in its file a violation is.
func (r Record) showsSame(now chain.Survey) bool {
	if r.Event == nil || r.Event.Label(chain.LabelPolicy) != now.PolicyID() {
		return false
	}
	sameFinding := func(a, b fact.Finding) bool {
		return a.Fingerprint == b.Fingerprint && a.Severity == b.Severity && a.Path == b.Path
	}
	sameBranch := r.Branch == now.Branch && r.Check == now.Check && slices.Equal(r.Loopholes, now.Loopholes)
	return sameBranch && slices.Equal(r.Links, now.Links) && slices.EqualFunc(r.Verdict.Findings, now.Verdict.Findings, sameFinding)
}

// record appends a survey, with what only the last one can tell: each finding's
// age, and the history since then that the ledger lacks.
func (s *Surveyor) record(ctx context.Context, repo *inventory.Repo, tip string, body chain.Survey, last Record) (err error) {
	body.Since = ages(last.Survey, body)
	if last.Verdict.Governed && last.Branch == body.Branch {
		if body.Unrecorded, err = s.Reconcile(ctx, repo, last.Event.Subject.Commit, last.Event.Time); err != nil {
			return err
		}
	}
	_, err = s.Ledger.Append(ctx, chain.Draft{Tenant: repo.Tenant(), Subject: repo.Subject(0, tip), Body: body})
	return err
}

// ages also knows a finding by its words, since the fingerprint of one about a
// whole file changes with every edit.
func ages(last, now chain.Survey) map[string]string {
	words := func(f fact.Finding) string { return f.RuleID + "\n" + f.Path + "\n" + f.Summary }
	since, gone := map[string]string{}, map[string]string{}
	for _, f := range now.Verdict.Findings {
		since[f.Fingerprint] = last.Since[f.Fingerprint]
	}
	for _, f := range last.Verdict.Findings {
		if since[f.Fingerprint] == "" {
			gone[words(f)] = last.Since[f.Fingerprint]
		}
	}
	for _, f := range now.Verdict.Findings {
		since[f.Fingerprint] = cmp.Or(since[f.Fingerprint], gone[words(f)], now.Snapshot.Date)
	}
	return since
}
