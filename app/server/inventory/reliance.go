package inventory

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// IsCentral reports whether the repository holds its account's policy.
func (r *Repo) IsCentral() bool { return strings.EqualFold(r.Name(), policy.CentralRepo) }

// Rely notes the files of other repositories that a policy of this one was read
// from, so that a push there is known to bear on it.
func (r *Repo) Rely(ctx context.Context, p *fact.Policy) error {
	if p == nil {
		return nil
	}
	var sources, paths, kinds []string
	for _, d := range p.Documents {
		if d.Repo != "" {
			sources, paths, kinds = append(sources, d.Repo), append(paths, d.Path), append(kinds, string(d.Kind))
		}
	}
	if sources == nil {
		return nil
	}
	_, err := r.inventory.DB.Exec(ctx, `
		INSERT INTO reliance (repo_id, source, path, kind)
		SELECT $1, lower(source), path, kind FROM unnest($2::text[], $3::text[], $4::text[]) AS read (source, path, kind)
		ORDER BY 2, 3 ON CONFLICT DO NOTHING`, r.ID, sources, paths, kinds)
	return err
}

// Lent lists the repository's files that the policies of others are read from.
func (r *Repo) Lent(ctx context.Context) ([]fact.Document, error) {
	rows, _ := r.inventory.DB.Query(ctx, `
		SELECT path, min(kind) AS kind FROM reliance JOIN repository ON id = repo_id
		WHERE source = lower($1) AND installation_id = $2 AND active GROUP BY path ORDER BY path`, r.Name(), r.Installation.ID)
	return pgx.CollectRows(rows, pgx.RowToStructByNameLax[fact.Document])
}

// Dependents are the other repositories that a change to this one's policy can
// bear on: those that have read from it, and those that a version of it governs, if it is central.
func (r *Repo) Dependents(ctx context.Context, versions ...*fact.Policy) ([]*Repo, error) {
	const others = `i.id = $1 AND r.active AND r.id <> $2`
	dependents, err := r.inventory.all(ctx, others+` AND r.id IN (SELECT repo_id FROM reliance WHERE source = lower($3)) ORDER BY r.full_name`,
		r.Installation.ID, r.ID, r.Name())
	if err != nil || !r.IsCentral() {
		return dependents, err
	}
	relies := map[int64]bool{}
	for _, dependent := range dependents {
		relies[dependent.ID] = true
	}
	governs := policy.Governs(versions...)
	all, err := r.inventory.all(ctx, others+` ORDER BY r.full_name`, r.Installation.ID, r.ID)
	return slices.DeleteFunc(all, func(other *Repo) bool { return !relies[other.ID] && !governs(other.Name()) }), err
}

// Unmatched returns the names and globs that match no repository of the installation.
func (r *Repo) Unmatched(ctx context.Context, patterns []fact.RepoPattern) ([]fact.RepoPattern, error) {
	repos, err := r.inventory.Repos(ctx, r.Installation.ID)
	names := make([]string, len(repos))
	for i, repo := range repos {
		names[i] = repo.Name()
	}
	return policy.Unmatched(patterns, names), err
}

// MayQuote reports whether what those repositories hold may be shown on this
// one's pull requests. One that is no longer known counts as private.
func (r *Repo) MayQuote(ctx context.Context, names ...string) (bool, error) {
	if r.Private {
		return true, nil
	}
	return r.ArePublic(ctx, names...)
}

// ArePublic reports whether anyone can read those repositories of the same account.
func (r *Repo) ArePublic(ctx context.Context, names ...string) (bool, error) {
	if len(names) == 0 {
		return true, nil
	}
	var fullNames []string
	for _, name := range names {
		fullNames = append(fullNames, strings.ToLower(r.FullNameOf(name)))
	}
	public, err := r.inventory.all(ctx, `i.id = $1 AND r.active AND NOT r.private AND lower(r.full_name) = ANY($2)`, r.Installation.ID, fullNames)
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(public, func(other *Repo) bool { return strings.EqualFold(other.Name(), name) })
	}), err
}

// IsCentral reports whether a full name, present or former, is that of an installation's central repository.
func (inv *Inventory) IsCentral(installation int64, fullName string) bool {
	return PolicyName(inv.Forges.Of(installation).Site(), fullName) == policy.CentralRepo
}
