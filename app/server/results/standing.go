// Package results keeps where each pull request and merge group stands, and reads
// from the ledger what is to be shown of that.
package results

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Store is the table of standings, with the ledger that they point into.
type Store struct {
	DB        *pgxpool.Pool
	Ledger    *store.Ledger
	Inventory *inventory.Inventory
	Log       *slog.Logger
	PublicURL string
}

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
	Inputs          []string
}

// A Check is a name on a commit. All who have that head share it.
type Check struct {
	Head string `json:"head"`
	Name string `json:"name"`
}

// Check is the one that shows the standing.
func (s Standing) Check() Check { return Check{Head: s.Head, Name: s.CheckName} }

// Pulls lists the pull requests among standings, without their merge groups.
func Pulls(standings []Standing) (pulls []int) {
	for _, s := range standings {
		if s.MergeGroup == "" {
			pulls = append(pulls, s.Pull)
		}
	}
	return pulls
}

// Standing returns a pull request's, which has no Head if it was never evaluated.
func (r *Store) Standing(ctx context.Context, repo *inventory.Repo, pull int) (Standing, error) {
	return r.standing(ctx, Standing{Tenant: repo.Tenant(), RepoID: repo.ID, Pull: pull})
}

// GroupStanding is like [Store.Standing] for the merge group that made a commit.
func (r *Store) GroupStanding(ctx context.Context, repo *inventory.Repo, pull int, commit string) (Standing, error) {
	return r.standing(ctx, Standing{Tenant: repo.Tenant(), RepoID: repo.ID, Pull: pull, MergeGroup: commit})
}

// OpenPulls returns the standings of the pull requests that are believed open.
func (r *Store) OpenPulls(ctx context.Context, repo *inventory.Repo) ([]Standing, error) {
	return r.standings(ctx, `tenant = $1 AND repo_id = $2 AND open AND merge_group = ''`, repo.Tenant(), repo.ID)
}

// OpenOfPull returns a pull request's standing and those of its merge groups, if they are open.
func (r *Store) OpenOfPull(ctx context.Context, repo *inventory.Repo, pull int) ([]Standing, error) {
	return r.standings(ctx, `tenant = $1 AND repo_id = $2 AND pull = $3 AND open`, repo.Tenant(), repo.ID, pull)
}

// OpenInto returns the standings of the open pull requests into a branch.
func (r *Store) OpenInto(ctx context.Context, repo int64, branch string) ([]Standing, error) {
	return r.standings(ctx, `repo_id = $1 AND base_ref = $2 AND open AND merge_group = ''`, repo, branch)
}

// Reading returns the standings of the open pull requests, in other repositories, that were judged with this one's files.
func (r *Store) Reading(ctx context.Context, repo *inventory.Repo) ([]Standing, error) {
	return r.standings(ctx, `tenant = $1 AND open AND merge_group = '' AND verdict_seq <> 0 AND inputs @> ARRAY[lower($2)]`, repo.Tenant(), repo.Name())
}

// AtHead returns the standings of the pull requests with a head, open or not, and of its live merge groups.
func (r *Store) AtHead(ctx context.Context, repo int64, head string) ([]Standing, error) {
	return r.standings(ctx, `repo_id = $1 AND head = $2 AND (open OR merge_group = '')`, repo, head)
}

// WaivedBefore returns all that are open and rest on a waiver which ended before a day.
func (r *Store) WaivedBefore(ctx context.Context, day string) ([]Standing, error) {
	return r.standings(ctx, `open AND waived_until <> '' AND waived_until < $1`, day)
}

// Sharing returns the open standings that the check of that name on a commit
// answers for: those with that head, and after them the merge groups that any is
// queued behind. A queue may merge all of those on the strength of this one check.
func (r *Store) Sharing(ctx context.Context, repo *inventory.Repo, head, name string) ([]Standing, error) {
	all, err := r.standings(ctx, `tenant = $1 AND repo_id = $2 AND head = $3 AND check_name = $4 AND open`, repo.Tenant(), repo.ID, head, name)
	for i := 0; i < len(all) && err == nil; i++ {
		if all[i].Behind {
			var ahead []Standing
			ahead, err = r.OpenGroups(ctx, repo, all[i].Base)
			all = append(all, ahead...)
		}
	}
	return all, err
}

// OpenGroups returns the live merge groups that made a commit, or all of them if that is empty.
func (r *Store) OpenGroups(ctx context.Context, repo *inventory.Repo, commit string) ([]Standing, error) {
	return r.standings(ctx, `tenant = $1 AND repo_id = $2 AND open AND merge_group <> '' AND $3 IN ('', merge_group)`, repo.Tenant(), repo.ID, commit)
}

// standing returns the stored standing that has key's key, or key itself.
func (r *Store) standing(ctx context.Context, key Standing) (Standing, error) {
	found, err := r.standings(ctx, `(tenant, repo_id, pull, merge_group) = ($1, $2, $3, $4)`, key.Tenant, key.RepoID, key.Pull, key.MergeGroup)
	if len(found) == 0 {
		return key, err
	}
	return found[0], err
}

func (r *Store) standings(ctx context.Context, where string, args ...any) ([]Standing, error) {
	rows, _ := r.DB.Query(ctx, `
		SELECT tenant, repo_id, pull, merge_group, head, base, base_ref, check_name, open, ticket, verdict_seq,
			digest, failure, waived_until, flagged, note, shown, decided_at, merge_base, behind, passing, inputs
		FROM standing WHERE `+where+` ORDER BY pull, merge_group`, args...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Standing])
}

// Save stores a standing unless a later one is there. What was shown is
// forgotten unless the result and its check are the same as before.
func (r *Store) Save(ctx context.Context, tx pgx.Tx, s Standing) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO standing AS old (tenant, repo_id, pull, merge_group, head, base, base_ref, check_name, open,
			ticket, verdict_seq, digest, failure, waived_until, flagged, note, shown, merge_base, behind, inputs)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, '', '', $16, $17, coalesce($18::text[], '{}'))
		ON CONFLICT (tenant, repo_id, pull, merge_group) DO UPDATE SET
			head = $5, base = $6, base_ref = $7, check_name = $8, open = $9, ticket = $10, verdict_seq = $11,
			digest = $12, failure = $13, waived_until = $14, flagged = old.flagged OR $15, decided_at = now(),
			merge_base = $16, behind = $17, inputs = excluded.inputs,
			note = CASE WHEN old.verdict_seq = $11 THEN old.note ELSE '' END,
			shown = CASE WHEN (old.head, old.check_name, old.open, old.verdict_seq) = ($5, $8, $9, $11) THEN old.shown ELSE '' END
		WHERE old.ticket <= $10`,
		s.Tenant, s.RepoID, s.Pull, s.MergeGroup, s.Head, s.Base, s.BaseRef, s.CheckName, s.Open,
		s.Ticket, s.VerdictSeq, s.Digest, s.Failure, s.WaivedUntil, s.Flagged, s.MergeBase, s.Behind, s.Inputs)
	return err
}

// MarkShown notes the digest of the check that the forge has, and whether that
// may let a merge through. It passes over a standing whose result has changed meanwhile.
func (r *Store) MarkShown(ctx context.Context, standings []Standing, digest string, passing bool) error {
	for i, s := range standings {
		if s.Shown == digest {
			continue
		}
		_, err := r.DB.Exec(ctx, `
			UPDATE standing SET shown = $1, passing = $8
			WHERE (tenant, repo_id, pull, merge_group, head, verdict_seq) = ($2, $3, $4, $5, $6, $7)`,
			digest, s.Tenant, s.RepoID, s.Pull, s.MergeGroup, s.Head, s.VerdictSeq, passing)
		if err != nil {
			return err
		}
		standings[i].Shown = digest
	}
	return nil
}

// SetNote stores why an acceptance was turned down, until the next verdict.
func (r *Store) SetNote(ctx context.Context, tx pgx.Tx, repo *inventory.Repo, pull int, note string) error {
	_, err := tx.Exec(ctx, `UPDATE standing SET note = $1 WHERE (tenant, repo_id, pull, merge_group) = ($2, $3, $4, '')`, note, repo.Tenant(), repo.ID, pull)
	return err
}

// MoveBase notes that a verdict holds on another tip too, unless it has been replaced.
func (r *Store) MoveBase(ctx context.Context, s Standing, tip string) error {
	_, err := r.DB.Exec(ctx, `UPDATE standing SET base = $1 WHERE (tenant, repo_id, pull, merge_group, ticket) = ($2, $3, $4, $5, $6)`,
		tip, s.Tenant, s.RepoID, s.Pull, s.MergeGroup, s.Ticket)
	return err
}

// EndGroup closes the merge group that made a commit, and returns the checks that it leaves.
func (r *Store) EndGroup(ctx context.Context, tx pgx.Tx, repo int64, head string) ([]Check, error) {
	rows, _ := tx.Query(ctx, `UPDATE standing SET open = false WHERE repo_id = $1 AND open AND merge_group = $2 RETURNING head, check_name`, repo, head)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Check])
}

// QueuedBehind lists the checks of the merge groups that answer for others.
func (r *Store) QueuedBehind(ctx context.Context, tx pgx.Tx, repo int64) ([]Check, error) {
	rows, _ := tx.Query(ctx, `SELECT head, check_name FROM standing WHERE repo_id = $1 AND open AND behind`, repo)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Check])
}

// ForgetPosted is for a restored database, which cannot know what was posted after
// its backup. The next sweep then brings every open check and comment up to date.
func (r *Store) ForgetPosted(ctx context.Context) error {
	_, err := r.DB.Exec(ctx, `
		WITH forgotten AS (UPDATE standing SET shown = '', passing = true, flagged = true WHERE open RETURNING repo_id)
		UPDATE repository SET swept_at = NULL WHERE id IN (SELECT repo_id FROM forgotten)`)
	return err
}
