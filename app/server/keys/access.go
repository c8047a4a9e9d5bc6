package keys

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/time/rate"

	"github.com/plumbgate/plumbgate/app/server/inventory"
)

// ErrNoRepo is the one answer for a repository that is absent and one that is somebody else's.
var ErrNoRepo = Refusal("this key has no repository of that name")

// Find returns the id of one of a key's repositories. The name may lack its
// owner, and may be empty if the key has only one.
func (s *Store) Find(ctx context.Context, key *Key, name string) (int64, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT r.id FROM repository r JOIN installation i ON i.id = r.installation_id
		WHERE i.tenant = $1 AND i.active AND r.active AND ($2::bigint[] IS NULL OR r.id = ANY ($2))
		  AND lower($3) IN ('', lower(r.full_name), lower(substring(r.full_name FROM '/(.*)')))
		ORDER BY r.changed_at DESC LIMIT 2`, key.Tenant, key.RepoIDs, storable(name))
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	switch {
	case err != nil:
		return 0, err
	case len(ids) == 0:
		return 0, ErrNoRepo
	case len(ids) > 1 && name == "":
		return 0, refuse("this key has several repositories: give repo, as owner/name")
	}
	return ids[0], nil
}

// A Caller is an agent whose key has been checked.
type Caller struct {
	*Key
	authenticator *Authenticator
}

type callerKey struct{}

// From returns the caller of a request that came through [Authenticator.Guard].
func From(ctx context.Context) Caller { return ctx.Value(callerKey{}).(Caller) }

// Repo returns one of the caller's repositories, named as for [Store.Find].
func (c Caller) Repo(ctx context.Context, name string) (*inventory.Repo, error) {
	id, err := c.authenticator.Find(ctx, c.Key, strings.TrimSpace(name))
	if err != nil {
		return nil, err
	}
	repo, err := c.authenticator.Inventory.Repo(ctx, id)
	if errors.Is(err, inventory.ErrUnknown) {
		return nil, ErrNoRepo
	}
	return repo, err
}

// An Authenticator admits requests that bring a key.
type Authenticator struct {
	Store
	Inventory *inventory.Inventory
	Log       *slog.Logger
}

// Guard passes on requests that have a key in force, up to a rate for each key
// on this replica. Nothing about a key is remembered, so revoking takes effect at once.
func (a *Authenticator) Guard(perSecond rate.Limit, burst int, next http.Handler) http.Handler {
	var limiters sync.Map // by key id
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key, err := a.bearer(r)
		if refusal, refused := errors.AsType[Refusal](err); refused {
			w.Header().Set("WWW-Authenticate", `Bearer realm="plumbgate"`)
			http.Error(w, refusal.Error(), http.StatusUnauthorized)
			return
		} else if err != nil {
			a.Log.Error("cannot check an agent key", "error", err)
			http.Error(w, "the key could not be checked: try again", http.StatusServiceUnavailable)
			return
		}
		limiter, _ := limiters.LoadOrStore(key.ID, rate.NewLimiter(perSecond, burst))
		if !limiter.(*rate.Limiter).Allow() {
			w.Header().Set("Retry-After", "1")
			http.Error(w, "this key is over its rate: try again in a second", http.StatusTooManyRequests)
			return
		}
		if key.ExpiresAt != nil {
			w.Header().Set("Plumbgate-Key-Expires", key.ExpiresAt.UTC().Format(time.RFC3339))
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, Caller{key, a})))
	})
}

const errNotInForce = Refusal("this needs an agent key that is in force, as Authorization: Bearer KEY")

// bearer returns the request's key, or a [Refusal] if it has none that works.
func (a *Authenticator) bearer(r *http.Request) (*Key, error) {
	words := strings.Fields(r.Header.Get("Authorization"))
	isBearer := len(words) == 2 && strings.EqualFold(words[0], "Bearer")
	if !isBearer || !strings.HasPrefix(words[1], prefix) {
		return nil, errNotInForce
	}
	key, err := one(a.DB.Query(r.Context(), `SELECT `+columns+` FROM agent_key WHERE digest = $1 AND revoked_at IS NULL`, digest(words[1])))
	switch {
	case errors.Is(err, errNoKey):
		return nil, errNotInForce
	case err != nil:
		return nil, err
	case key.State(a.Now()) == StateExpired:
		return nil, refuse("the key %s expired on %s: ask an admin for a new one", key.Name, key.ExpiresAt.UTC().Format(time.DateOnly))
	case key.UsedAt == nil || time.Since(*key.UsedAt) > time.Minute:
		_, err = a.DB.Exec(r.Context(), `UPDATE agent_key SET used_at = now() WHERE id = $1`, key.ID)
	}
	return key, err
}
