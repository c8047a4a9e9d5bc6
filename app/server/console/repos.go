package console

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A repository is one that the tenant has, or had until it was deleted.
type repository struct {
	ID                      int64
	FullName, DefaultBranch string
}

// maxSuggested bounds the repositories that a form offers. Any other can be typed.
const maxSuggested = 200

// repositories lists by name those that the viewer may see and that meet a condition
// on r. Its arguments start at $4.
func (r *Request) repositories(limit int, condition string, args ...any) ([]repository, error) {
	rows, _ := r.console.DB.Query(r.Context(), `
		SELECT r.id, r.full_name, r.default_branch FROM repository r JOIN installation i ON i.id = r.installation_id
		WHERE i.tenant = $1 AND ($2::bigint[] IS NULL OR r.id = ANY ($2)) AND `+condition+` ORDER BY r.full_name LIMIT $3`,
		append([]any{r.Tenant, r.Repos(), limit}, args...)...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[repository])
}

// reposNamed takes a name with or without its owner. The list is never nil.
func (r *Request) reposNamed(name string) ([]int64, error) {
	name = name[strings.LastIndex(name, "/")+1:]
	found, err := r.repositories(maxSuggested, `lower(split_part(r.full_name, '/', 2)) = lower($4)`, name)
	ids := []int64{}
	for _, repo := range found {
		ids = append(ids, repo.ID)
	}
	return ids, err
}

// unseen names the other repositories that a snapshot quotes and the viewer may not read.
func (r *Request) unseen(inputs []fact.Input) (names []string, err error) {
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
