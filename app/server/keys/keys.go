// Package keys issues, checks and revokes the keys with which agents reach the server.
package keys

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// prefix lets people and secret scanners tell what a key is.
const prefix = "plumbgate_"

// A Refusal is an error that the caller's own input caused.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// A FieldRefusal is a [Refusal] of one field of a form.
type FieldRefusal struct {
	Field string
	Refusal
}

func (f FieldRefusal) Unwrap() error { return f.Refusal }

// RefuseField makes a [FieldRefusal].
func RefuseField(field, format string, args ...any) error {
	return FieldRefusal{field, Refusal(fmt.Sprintf(format, args...))}
}

// A Key is what is known of an issued key. Its secret is not.
type Key struct {
	ID     int64
	Tenant string
	// Name is unique among the tenant's keys that are not revoked. A later key
	// of the same name stands for the same agent.
	Name string
	// RepoIDs is nil for a key to all of the tenant's repositories.
	RepoIDs           []int64
	RepoNames         []string
	IssuedBy          string
	IssuedAt          time.Time
	UsedAt, RevokedAt *time.Time
	// ExpiresAt is nil for a key that release 1.0.0 issued.
	ExpiresAt *time.Time
}

const columns = `id, tenant, name, repos, ARRAY(SELECT full_name FROM repository r WHERE r.id = ANY (repos) ORDER BY 1),
	issued_by, issued_at, used_at, revoked_at, expires_at`

// Actor names the key in the ledger. No login has a colon.
func (k *Key) Actor() string { return "key:" + k.Name }

// Scope says in words what the key reaches.
func (k *Key) Scope() string {
	if k.RepoIDs == nil {
		return "all repositories"
	}
	return strings.Join(k.RepoNames, ", ")
}

// A Store holds every tenant's keys.
type Store struct {
	DB     *pgxpool.Pool
	Ledger *store.Ledger
	// Now is the clock by which keys expire.
	Now func() time.Time
}

// An IssueRequest asks for a key.
type IssueRequest struct {
	Tenant, Name string
	// Repos are names, with or without their owner. Give them or All.
	Repos []string
	All   bool
	// Days is how long it lasts.
	Days int
	// By is who asks.
	By string
}

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$`)

// Issue makes a key and returns its secret, which cannot be had again. The key
// works only once the ledger has recorded it.
func (s *Store) Issue(ctx context.Context, request IssueRequest) (secret string, err error) {
	if !validName.MatchString(request.Name) {
		return "", RefuseField("name", "a key's name has up to 64 letters, digits and . _ @ -, and starts with a letter or digit")
	}
	if request.Days < 1 || request.Days > MostDays {
		return "", RefuseField("days", "a key lasts from 1 to %d days", MostDays)
	}
	repos, err := s.scope(ctx, request)
	if err != nil {
		return "", err
	}
	if err := s.freeName(ctx, request); err != nil {
		return "", err
	}
	secret, now := prefix+rand.Text(), s.Now()
	return secret, pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		key, err := one(tx.Query(ctx, `INSERT INTO agent_key (tenant, name, digest, repos, issued_by, issued_at, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING `+columns,
			request.Tenant, request.Name, digest(secret), repos, request.By, now, now.Add(time.Duration(request.Days)*day)))
		if errors.Is(err, errNoKey) {
			return RefuseField("name", "the tenant %s already has a key named %q: revoke it first", request.Tenant, request.Name)
		} else if err != nil {
			return err
		}
		return s.record(ctx, key, request.By, Issued{ID: key.ID, Name: key.Name, All: request.All, Repos: key.RepoNames, Expires: key.ExpiresAt.UTC()})
	})
}

// freeName revokes the key that has a request's name, if it has expired.
func (s *Store) freeName(ctx context.Context, request IssueRequest) error {
	last, err := s.latest(ctx, request.Tenant, request.Name)
	switch {
	case errors.Is(err, errNoKey):
		return nil
	case err != nil || last.State(s.Now()) != StateExpired:
		return err
	}
	return s.Revoke(ctx, last, request.By)
}

// scope returns the ids of a request's repositories, which outlive their names.
func (s *Store) scope(ctx context.Context, request IssueRequest) (ids []int64, err error) {
	if request.All == (len(request.Repos) > 0) {
		return nil, RefuseField("repos", "a key is either for some repositories or for all of them")
	}
	var installed bool
	if err := s.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM installation WHERE tenant = $1)`, request.Tenant).Scan(&installed); err != nil {
		return nil, err
	}
	if !installed {
		return nil, refuse("plumbgate is not installed on an account or group whose tenant is %q", request.Tenant)
	}
	for _, name := range request.Repos {
		if name == "" {
			return nil, RefuseField("repos", "a repository's name is empty")
		}
		id, err := s.Find(ctx, &Key{Tenant: request.Tenant}, name)
		if errors.Is(err, ErrNoRepo) {
			return nil, RefuseField("repos", "the server sees no repository of %s named %q", request.Tenant, name)
		} else if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// Named returns the latest of a tenant's keys with a name.
func (s *Store) Named(ctx context.Context, tenant, name string) (*Key, error) {
	key, err := s.latest(ctx, tenant, name)
	if errors.Is(err, errNoKey) {
		return nil, refuse("%s has no key named %q", tenant, name)
	}
	return key, err
}

func (s *Store) latest(ctx context.Context, tenant, name string) (*Key, error) {
	return one(s.DB.Query(ctx, `SELECT `+columns+` FROM agent_key WHERE tenant = $1 AND name = $2 ORDER BY id DESC LIMIT 1`, tenant, storable(name)))
}

// Revoke ends a key on every replica at once. A ledger that is down does not keep
// a key alive, and a second call records what the first could not.
func (s *Store) Revoke(ctx context.Context, key *Key, by string) error {
	if _, err := s.DB.Exec(ctx, `UPDATE agent_key SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1`, key.ID); err != nil {
		return err
	}
	if err := s.record(ctx, key, by, Revoked{ID: key.ID, Name: key.Name}); err != nil {
		return fmt.Errorf("the key is revoked, but revoke it again to record that: %w", err)
	}
	return nil
}

// List returns a tenant's keys, or everyone's. Those that are not revoked come first.
func (s *Store) List(ctx context.Context, tenant string) ([]*Key, error) {
	rows, _ := s.DB.Query(ctx, `SELECT `+columns+` FROM agent_key WHERE $1 IN ('', tenant) ORDER BY tenant, revoked_at DESC, name`, tenant)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Key])
}

func (s *Store) record(ctx context.Context, key *Key, by string, body chain.Body) error {
	_, err := s.Ledger.Append(ctx, chain.Draft{Tenant: key.Tenant, Once: strconv.FormatInt(key.ID, 10), Subject: chain.Subject{Actor: by}, Body: body})
	return err
}

var errNoKey = errors.New("no such key")

// one reads the key that a query returns. Its rows report its error too.
func one(rows pgx.Rows, _ error) (*Key, error) {
	key, err := pgx.CollectOneRow(rows, pgx.RowToAddrOfStructByPos[Key])
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errNoKey
	}
	return key, err
}

func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// storable makes a name that Postgres would reject one that it does not find.
func storable(name string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(name, "?"), "\x00", "?")
}
