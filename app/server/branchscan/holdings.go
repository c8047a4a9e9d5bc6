package branchscan

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// horizon is how far back a repository's last survey is looked for.
const horizon = 4 * week

// A holding is a repository with its last survey, if it has one.
type holding struct {
	ID       int64
	FullName string
	// Failure is why the last attempt at a survey failed.
	Failure string
	record
	// Partial marks a survey that tells of a repository which the viewer cannot
	// read. It then has only what a public pull request would show.
	Partial bool
}

// holdings lists the repositories that a grant covers, by name, as its holder may see them.
func (s *Surveyor) holdings(ctx context.Context, grant auth.Grant) ([]holding, error) {
	rows, _ := s.Gate.DB.Query(ctx, `
		SELECT r.id, r.full_name, r.survey_failure FROM repository r JOIN installation i ON i.id = r.installation_id
		WHERE i.tenant = $1 AND i.active AND r.active ORDER BY lower(r.full_name)`, grant.Tenant)
	all, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (h holding, err error) {
		err = row.Scan(&h.ID, &h.FullName, &h.Failure)
		return h, err
	})
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(h holding) bool { return !grant.Sees(h.ID) })
	readable := map[string]bool{}
	for _, h := range all {
		readable[strings.ToLower(path.Base(h.FullName))] = true
	}
	records, err := s.latest(ctx, store.CountQuery{Tenant: grant.Tenant, Repos: grant.Repos(), From: time.Now().Add(-horizon)})
	for i := range all {
		h := &all[i]
		h.record = records[h.ID]
		if !grant.Admin && slices.ContainsFunc(h.Sources, func(name string) bool { return !readable[strings.ToLower(name)] }) {
			h.Partial, h.Home, h.Links, h.Verdict.Findings = true, "", nil, publish.Conceal(h.Verdict.Findings)
		}
	}
	return all, err
}
