// Package auth signs people in with their forge, and knows what each may see.
//
// The forge is the only authority. Its answers, asked for with the person's own
// token, are kept with the session for a minute. A session belongs to one forge.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
)

var (
	// ErrSignedOut means that a request has no session that still holds.
	ErrSignedOut = errors.New("not signed in")
	// ErrNoClient means that the operator has set up no OAuth client for a forge.
	ErrNoClient = errors.New("there is no OAuth client")
	// ErrNotCompleted means that the forge did not vouch for a sign-in that this browser began.
	ErrNotCompleted = errors.New("the sign-in was cancelled, took too long, or began in another browser")
	// ErrUnreachable means that the forge could not say what someone may see.
	ErrUnreachable = errors.New("the forge did not answer")
)

const (
	attemptLife = 10 * time.Minute
	// sessionLife is that of GitHub's token. A session also ends when a forge refuses its token.
	sessionLife  = 8 * time.Hour
	forgeTimeout = time.Minute
)

// An Authenticator signs people in. Replicas that share a database and their OAuth clients share its sessions.
type Authenticator struct {
	db        *pgxpool.Pool
	inventory *inventory.Inventory
	providers []provider
	secure    bool
	now       func() time.Time
	rechecks  singleflight.Group
}

// A provider is a forge that has an OAuth client.
type provider struct {
	forge.Forge
	name  string
	oauth oauth2.Config
}

// New returns the authenticator of the server at publicURL.
func New(e *inventory.Inventory, publicURL string, now func() time.Time) *Authenticator {
	a := &Authenticator{db: e.DB, inventory: e, now: now, secure: strings.HasPrefix(strings.ToLower(publicURL), "https:")}
	for _, f := range e.Forges {
		if oauth := f.OAuth(); oauth.ClientID != "" && oauth.ClientSecret != "" {
			oauth.RedirectURL = publicURL + forge.CallbackPath
			a.providers = append(a.providers, provider{f, f.Site().Name, oauth})
		}
	}
	return a
}

// Forges names those through which people can sign in.
func (a *Authenticator) Forges() (names []string) {
	for _, p := range a.providers {
		names = append(names, p.name)
	}
	return names
}

// provider takes an empty name for the first.
func (a *Authenticator) provider(name string) (provider, bool) {
	at := slices.IndexFunc(a.providers, func(p provider) bool { return name == "" || strings.EqualFold(p.name, name) })
	if at < 0 {
		return provider{}, false
	}
	return a.providers[at], true
}

// Begin returns the page at which to sign in on the forge with a name, and has
// the browser remember the attempt and the path to go on to.
func (a *Authenticator) Begin(w http.ResponseWriter, forgeName, next string) (string, error) {
	p, ok := a.provider(forgeName)
	if !ok {
		return "", ErrNoClient
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	attempt := url.Values{"forge": {p.name}, "state": {state}, "verifier": {verifier}, "next": {localPath(next)}}
	a.setCookie(w, attemptCookie(state), attempt.Encode(), attemptLife)
	return p.oauth.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier)), nil
}

// refusedCodes are how GitHub, and OAuth itself, say that a code is wrong or spent.
var refusedCodes = []string{"bad_verification_code", "invalid_grant"}

// Finish takes the forge's callback, starts a session, and returns the path to go on to.
func (a *Authenticator) Finish(w http.ResponseWriter, r *http.Request) (string, error) {
	cookie := attemptCookie(r.FormValue("state"))
	attempt, _ := url.ParseQuery(a.cookie(r, cookie))
	a.clearCookie(w, cookie)
	p, ok := a.provider(attempt.Get("forge"))
	if !ok || !same(attempt.Get("state"), r.FormValue("state")) || r.FormValue("code") == "" {
		return "", ErrNotCompleted
	}
	ctx, cancel := context.WithTimeout(r.Context(), forgeTimeout)
	defer cancel()
	token, err := p.oauth.Exchange(ctx, r.FormValue("code"), oauth2.VerifierOption(attempt.Get("verifier")))
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused && slices.Contains(refusedCodes, refusal.ErrorCode) {
		return "", ErrNotCompleted
	} else if err != nil {
		return "", fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	s := &session{credential: credential{p, p.name + "." + rand.Text()}, Token: token.AccessToken}
	if err := a.ask(ctx, s); err != nil {
		return "", err
	}
	// Another tab has signed the same person in meanwhile, and a new session would void its forms.
	if known, err := a.Viewer(r); err == nil && known.provider.name == p.name && known.Account == s.Viewer.Account {
		return localPath(attempt.Get("next")), nil
	}
	if err := a.create(ctx, s); err != nil {
		return "", err
	}
	a.setCookie(w, sessionCookie, s.secret, sessionLife)
	return localPath(attempt.Get("next")), nil
}

// SignOut ends the request's session on every replica.
func (a *Authenticator) SignOut(w http.ResponseWriter, r *http.Request) error {
	a.clearCookie(w, sessionCookie)
	if c, ok := a.credentialOf(r); ok {
		return a.end(r.Context(), c)
	}
	return nil
}

// maxPath keeps the attempt's cookie within what browsers store.
const maxPath = 1000

// localPath is next if no browser could read it as another site, and else the root.
func localPath(next string) string {
	odd := func(r rune) bool { return r <= ' ' || r == '\\' || r > '~' }
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsFunc(next, odd) || len(next) > maxPath {
		return "/"
	}
	return next
}

func same(expected, given string) bool {
	return expected != "" && subtle.ConstantTimeCompare([]byte(expected), []byte(given)) == 1
}
