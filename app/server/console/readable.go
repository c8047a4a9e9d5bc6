package console

import (
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// readable joins the repositories r of the tenant $1 that a viewer with the grant $2 may see.
const readable = `repository r JOIN installation i ON i.id = r.installation_id
	WHERE i.tenant = $1 AND ($2::bigint[] IS NULL OR r.id = ANY ($2))`

// repoFilter offers the repositories that the viewer may see.
func (r *request) repoFilter() (filter, error) {
	rows, _ := r.console.DB.Query(r.Context(), `SELECT r.full_name FROM `+readable+` ORDER BY r.active DESC, 1 LIMIT $3`, r.Tenant, r.Repos(), maxSuggested)
	var name string
	names := map[string]int{}
	_, err := pgx.ForEachRow(rows, []any{&name}, func() error { names[name]++; return nil })
	return r.offering("repo", "Repository", names), err
}

// reposNamed takes a name with or without its account. The list is never nil.
func (r *request) reposNamed(name string) ([]int64, error) {
	rows, _ := r.console.DB.Query(r.Context(), `
		SELECT r.id FROM `+readable+` AND lower($3) IN (lower(r.full_name), lower(substr(r.full_name, strpos(r.full_name, '/') + 1)))`,
		r.Tenant, r.Repos(), name)
	return pgx.AppendRows([]int64{}, rows, pgx.RowTo[int64])
}

// unseen names the other repositories that a snapshot quotes and the viewer may not read.
func (r *request) unseen(inputs []fact.Input) (names []string, err error) {
	if r.Admin {
		return nil, nil
	}
	for _, input := range inputs {
		ids, err := r.reposNamed(input.Repo)
		if err != nil {
			return nil, err
		}
		if len(ids) == 0 && !slices.Contains(names, input.Repo) {
			names = append(names, input.Repo)
		}
	}
	return names, nil
}
