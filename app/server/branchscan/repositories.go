package branchscan

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// horizon is how far back a repository's last survey is looked for.
const horizon = 4 * week

// A Repository is one that is looked after, with its last survey if it has one.
type Repository struct {
	ID       int64
	FullName string
	Record
	// Commit and AsOf say where and when the survey was last found to hold.
	Commit string
	AsOf   time.Time
	// Behind marks one whose branch has moved since, or whose next survey is due.
	Behind bool
	// Failure is why the last attempt at a survey failed.
	Failure string
	// Partial marks a survey that tells of a repository which the viewer cannot
	// read. It then has only what a public pull request would show.
	Partial bool
}

// Repositories lists a tenant's by name, as someone may see them who can read
// those with some ids. Nil stands for all.
func (s *Surveyor) Repositories(ctx context.Context, tenant string, readable []int64) ([]Repository, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT r.id, r.full_name, r.survey_failure, r.surveyed_commit, coalesce(r.surveyed_at, 'epoch'),
			coalesce(r.survey_due <= $2 OR t.tip <> r.surveyed_commit, false)
		FROM `+withTips+` JOIN installation i ON i.id = r.installation_id
		WHERE i.tenant = $1 AND i.active AND r.active AND ($3::bigint[] IS NULL OR r.id = ANY ($3)) ORDER BY lower(r.full_name)`,
		tenant, s.Now(), readable)
	all, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r Repository, err error) {
		err = row.Scan(&r.ID, &r.FullName, &r.Failure, &r.Commit, &r.AsOf, &r.Behind)
		return r, err
	})
	if err != nil {
		return nil, err
	}
	records, err := s.latest(ctx, store.CountQuery{Tenant: tenant, Repos: readable, From: time.Now().Add(-horizon)})
	for i := range all {
		all[i].set(records[all[i].ID])
	}
	if readable != nil {
		s.conceal(all)
	}
	return all, err
}

func (r *Repository) set(record Record) {
	r.Record = record
	if record.Event != nil && record.Event.Time.After(r.AsOf) {
		r.Commit, r.AsOf = record.Event.Subject.Commit, record.Event.Time
	}
}

// conceal takes out of the surveys what they tell of any repository that is not in the list.
func (s *Surveyor) conceal(readable []Repository) {
	names := map[string]bool{}
	for _, r := range readable {
		if on := s.Inventory.Forges.Of(r.ID); on != nil {
			names[strings.ToLower(inventory.PolicyName(on.Site(), r.FullName))] = true
		}
	}
	for i := range readable {
		r := &readable[i]
		if slices.ContainsFunc(r.Sources, func(name string) bool { return !names[strings.ToLower(name)] }) {
			r.Partial, r.Home, r.Links, r.Verdict.Findings = true, "", nil, publish.Conceal(r.Verdict.Findings)
		}
	}
}

// Unmatched returns the names and globs of the central policy that match none of a
// tenant's repositories. It must be given all of them.
func (s *Surveyor) Unmatched(all []Repository) []fact.RepoPattern {
	var names []string
	var named []fact.RepoPattern
	for _, r := range all {
		if on := s.Inventory.Forges.Of(r.ID); on != nil {
			names, named = append(names, inventory.PolicyName(on.Site(), r.FullName)), append(named, r.Named...)
		}
	}
	return policy.Unmatched(named, names)
}

// Totals count some repositories by what governs them.
type Totals struct {
	Enforced, Observed, Ungoverned, Unsurveyed int
	// Unguarded counts the governed ones that do not require our check.
	Unguarded       int
	Behind, Partial int
	Violations      int
	// AsOf is the time of the oldest survey. It is zero if there is none.
	AsOf time.Time
}

// Total counts repositories.
func Total(repos []Repository) (t Totals) {
	for _, r := range repos {
		switch r.Governance() {
		case Unsurveyed:
			t.Unsurveyed++
			continue
		case Ungoverned:
			t.Ungoverned++
		case Observed:
			t.Observed++
		case Enforced:
			t.Enforced++
		}
		t.Violations += len(r.Verdict.Findings)
		if r.IsUnguarded() {
			t.Unguarded++
		}
		if r.Behind {
			t.Behind++
		}
		if r.Partial {
			t.Partial++
		}
		if t.AsOf.IsZero() || r.AsOf.Before(t.AsOf) {
			t.AsOf = r.AsOf
		}
	}
	return t
}
