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

// A Ring holds every tenant's keys.
type Ring struct {
	DB     *pgxpool.Pool
	Ledger *store.Ledger
	// Now is the clock by which keys expire.
	Now func() time.Time
}

// An Order asks for a key.
type Order struct {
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
func (r *Ring) Issue(ctx context.Context, order Order) (secret string, err error) {
	if !validName.MatchString(order.Name) {
		return "", RefuseField("name", "a key's name has up to 64 letters, digits and . _ @ -, and starts with a letter or digit")
	}
	if order.Days < 1 || order.Days > MostDays {
		return "", RefuseField("days", "a key lasts from 1 to %d days", MostDays)
	}
	repos, err := r.scope(ctx, order)
	if err != nil {
		return "", err
	}
	if err := r.freeName(ctx, order); err != nil {
		return "", err
	}
	secret, now := prefix+rand.Text(), r.Now()
	return secret, pgx.BeginFunc(ctx, r.DB, func(tx pgx.Tx) error {
		key, err := one(tx.Query(ctx, `INSERT INTO agent_key (tenant, name, digest, repos, issued_by, issued_at, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING `+columns,
			order.Tenant, order.Name, digest(secret), repos, order.By, now, now.Add(time.Duration(order.Days)*day)))
		if errors.Is(err, errNoKey) {
			return RefuseField("name", "the tenant %s already has a key named %q: revoke it first", order.Tenant, order.Name)
		} else if err != nil {
			return err
		}
		return r.record(ctx, key, order.By, Issued{ID: key.ID, Name: key.Name, All: order.All, Repos: key.RepoNames, Expires: key.ExpiresAt.UTC()})
	})
}

// freeName revokes the key that has an order's name, if it has expired.
func (r *Ring) freeName(ctx context.Context, order Order) error {
	last, err := r.latest(ctx, order.Tenant, order.Name)
	switch {
	case errors.Is(err, errNoKey):
		return nil
	case err != nil || last.State(r.Now()) != StateExpired:
		return err
	}
	return r.Revoke(ctx, last, order.By)
}

// scope returns the ids of an order's repositories, which outlive their names.
func (r *Ring) scope(ctx context.Context, order Order) (ids []int64, err error) {
	if order.All == (len(order.Repos) > 0) {
		return nil, RefuseField("repos", "a key is either for some repositories or for all of them")
	}
	var installed bool
	if err := r.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM installation WHERE tenant = $1)`, order.Tenant).Scan(&installed); err != nil {
		return nil, err
	}
	if !installed {
		return nil, refuse("plumbgate is not installed on an account or group whose tenant is %q", order.Tenant)
	}
	for _, name := range order.Repos {
		if name == "" {
			return nil, RefuseField("repos", "a repository's name is empty")
		}
		id, err := r.Find(ctx, &Key{Tenant: order.Tenant}, name)
		if errors.Is(err, ErrNoRepo) {
			return nil, RefuseField("repos", "the server sees no repository of %s named %q", order.Tenant, name)
		} else if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// Named returns the latest of a tenant's keys with a name.
func (r *Ring) Named(ctx context.Context, tenant, name string) (*Key, error) {
	key, err := r.latest(ctx, tenant, name)
	if errors.Is(err, errNoKey) {
		return nil, refuse("%s has no key named %q", tenant, name)
	}
	return key, err
}

func (r *Ring) latest(ctx context.Context, tenant, name string) (*Key, error) {
	return one(r.DB.Query(ctx, `SELECT `+columns+` FROM agent_key WHERE tenant = $1 AND name = $2 ORDER BY id DESC LIMIT 1`, tenant, storable(name)))
}

// Revoke ends a key on every replica at once. A ledger that is down does not keep
// a key alive, and a second call records what the first could not.
func (r *Ring) Revoke(ctx context.Context, key *Key, by string) error {
	if _, err := r.DB.Exec(ctx, `UPDATE agent_key SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1`, key.ID); err != nil {
		return err
	}
	if err := r.record(ctx, key, by, Revoked{ID: key.ID, Name: key.Name}); err != nil {
		return fmt.Errorf("the key is revoked, but revoke it again to record that: %w", err)
	}
	return nil
}

// List returns a tenant's keys, or everyone's. Those that are not revoked come first.
func (r *Ring) List(ctx context.Context, tenant string) ([]*Key, error) {
	rows, _ := r.DB.Query(ctx, `SELECT `+columns+` FROM agent_key WHERE $1 IN ('', tenant) ORDER BY tenant, revoked_at DESC, name`, tenant)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Key])
}

func (r *Ring) record(ctx context.Context, key *Key, by string, body chain.Body) error {
	_, err := r.Ledger.Append(ctx, chain.Draft{Tenant: key.Tenant, Once: strconv.FormatInt(key.ID, 10), Subject: chain.Subject{Actor: by}, Body: body})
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
