package gate

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/inventory"
)

// A Standing is the latest result of a pull request or a merge group. The
// table's columns say what each field is.
type Standing struct {
	Tenant     string
	RepoID     int64
	Pull       int
	MergeGroup string

	Head, Base, BaseRef, CheckName string
	Open                           bool

	Ticket, VerdictSeq           int64
	Digest, Failure, WaivedUntil string
	Flagged                      bool
	Note, Shown                  string
	DecidedAt                    time.Time

	MergeBase       string
	Behind, Passing bool
}

func (s Standing) evaluation(installation int64) Evaluation {
	e := Evaluation{Installation: installation, Repo: s.RepoID, Pull: s.Pull, Head: s.Head, BaseRef: s.BaseRef}
	if s.MergeGroup != "" {
		e.GroupBase = s.Base
	}
	return e
}

// Standing returns a pull request's, which has no Head if it was never evaluated.
func (g *Gate) Standing(ctx context.Context, repo *inventory.Repo, pull int) (Standing, error) {
	return g.standing(ctx, Standing{Tenant: repo.Tenant(), RepoID: repo.ID, Pull: pull})
}

// GroupStanding is like [Gate.Standing] for the merge group that made a commit.
func (g *Gate) GroupStanding(ctx context.Context, repo *inventory.Repo, pull int, commit string) (Standing, error) {
	return g.standing(ctx, Standing{Tenant: repo.Tenant(), RepoID: repo.ID, Pull: pull, MergeGroup: commit})
}

// OpenPulls returns the standings of the pull requests that are believed open.
func (g *Gate) OpenPulls(ctx context.Context, repo *inventory.Repo) ([]Standing, error) {
	return g.standings(ctx, `tenant = $1 AND repo_id = $2 AND open AND merge_group = ''`, repo.Tenant(), repo.ID)
}

// Sharing returns the open standings that the check of that name on a commit
// answers for: those with that head, and after them the merge groups that any is
// queued behind. A queue may merge all of those on the strength of this one check.
func (g *Gate) Sharing(ctx context.Context, repo *inventory.Repo, head, name string) ([]Standing, error) {
	all, err := g.standings(ctx, `tenant = $1 AND repo_id = $2 AND head = $3 AND check_name = $4 AND open`, repo.Tenant(), repo.ID, head, name)
	for i := 0; i < len(all) && err == nil; i++ {
		if all[i].Behind {
			var ahead []Standing
			ahead, err = g.openGroups(ctx, repo, all[i].Base)
			all = append(all, ahead...)
		}
	}
	return all, err
}

// openGroups returns the live merge groups that made a commit, or all of them if that is empty.
func (g *Gate) openGroups(ctx context.Context, repo *inventory.Repo, commit string) ([]Standing, error) {
	return g.standings(ctx, `tenant = $1 AND repo_id = $2 AND open AND merge_group <> '' AND $3 IN ('', merge_group)`, repo.Tenant(), repo.ID, commit)
}

// standing returns the stored standing that has key's key, or key itself.
func (g *Gate) standing(ctx context.Context, key Standing) (Standing, error) {
	found, err := g.standings(ctx, `(tenant, repo_id, pull, merge_group) = ($1, $2, $3, $4)`, key.Tenant, key.RepoID, key.Pull, key.MergeGroup)
	if len(found) == 0 {
		return key, err
	}
	return found[0], err
}

func (g *Gate) standings(ctx context.Context, where string, args ...any) ([]Standing, error) {
	rows, _ := g.DB.Query(ctx, `
		SELECT tenant, repo_id, pull, merge_group, head, base, base_ref, check_name, open, ticket, verdict_seq,
			digest, failure, waived_until, flagged, note, shown, decided_at, merge_base, behind, passing
		FROM standing WHERE `+where+` ORDER BY pull, merge_group`, args...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Standing])
}

// save stores a standing unless a later one is there. What was shown is
// forgotten unless the result and its check are the same as before.
func (s Standing) save(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO standing AS old (tenant, repo_id, pull, merge_group, head, base, base_ref, check_name, open,
			ticket, verdict_seq, digest, failure, waived_until, flagged, note, shown, merge_base, behind)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, '', '', $16, $17)
		ON CONFLICT (tenant, repo_id, pull, merge_group) DO UPDATE SET
			head = $5, base = $6, base_ref = $7, check_name = $8, open = $9, ticket = $10, verdict_seq = $11,
			digest = $12, failure = $13, waived_until = $14, flagged = old.flagged OR $15, decided_at = now(),
			merge_base = $16, behind = $17,
			note = CASE WHEN old.verdict_seq = $11 THEN old.note ELSE '' END,
			shown = CASE WHEN (old.head, old.check_name, old.open, old.verdict_seq) = ($5, $8, $9, $11) THEN old.shown ELSE '' END
		WHERE old.ticket <= $10`,
		s.Tenant, s.RepoID, s.Pull, s.MergeGroup, s.Head, s.Base, s.BaseRef, s.CheckName, s.Open,
		s.Ticket, s.VerdictSeq, s.Digest, s.Failure, s.WaivedUntil, s.Flagged, s.MergeBase, s.Behind)
	return err
}
