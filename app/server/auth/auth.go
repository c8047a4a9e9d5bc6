// Package auth signs people in with GitHub, and knows what each may see.
//
// GitHub is the only authority. Its answers, asked for with the person's own
// token, are kept with the session for a minute.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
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
	// ErrNoClient means that the App's OAuth client is not configured.
	ErrNoClient = errors.New("PLUMBGATE_CLIENT_ID and PLUMBGATE_CLIENT_SECRET are not set")
	// ErrNotCompleted means that GitHub did not vouch for a sign-in that this browser began.
	ErrNotCompleted = errors.New("the sign-in was cancelled, took too long, or began in another browser")
	// ErrUnreachable means that GitHub could not say what someone may see.
	ErrUnreachable = errors.New("GitHub did not answer")
)

const (
	attemptLife = 10 * time.Minute
	// sessionLife is that of GitHub's token.
	sessionLife   = 8 * time.Hour
	githubTimeout = time.Minute
)

// An Authenticator signs people in. Replicas that share a database and an App share its sessions.
type Authenticator struct {
	db       *pgxpool.Pool
	estate   *inventory.Inventory
	forge    forge.Forge
	oauth    oauth2.Config
	secure   bool
	now      func() time.Time
	rechecks singleflight.Group
}

// New returns the authenticator of the server at publicURL.
func New(e *inventory.Inventory, publicURL string, now func() time.Time) *Authenticator {
	a := &Authenticator{db: e.DB, estate: e, forge: e.Forges[0], now: now, secure: strings.HasPrefix(strings.ToLower(publicURL), "https:")}
	a.oauth = a.forge.OAuth()
	a.oauth.RedirectURL = publicURL + forge.CallbackPath
	return a
}

// Begin returns the page on GitHub at which to sign in, and has the browser
// remember the attempt and the path to go on to.
func (a *Authenticator) Begin(w http.ResponseWriter, next string) (string, error) {
	if a.oauth.ClientID == "" || a.oauth.ClientSecret == "" {
		return "", ErrNoClient
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	a.setCookie(w, attemptCookie(state), url.Values{"state": {state}, "verifier": {verifier}, "next": {localPath(next)}}.Encode(), attemptLife)
	return a.oauth.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier)), nil
}

// Finish takes GitHub's callback, starts a session, and returns the path to go on to.
func (a *Authenticator) Finish(w http.ResponseWriter, r *http.Request) (string, error) {
	cookie := attemptCookie(r.FormValue("state"))
	attempt, _ := url.ParseQuery(a.cookie(r, cookie))
	a.clearCookie(w, cookie)
	if !same(attempt.Get("state"), r.FormValue("state")) || r.FormValue("code") == "" {
		return "", ErrNotCompleted
	}
	ctx, cancel := context.WithTimeout(r.Context(), githubTimeout)
	defer cancel()
	token, err := a.oauth.Exchange(ctx, r.FormValue("code"), oauth2.VerifierOption(attempt.Get("verifier")))
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused && refusal.ErrorCode == "bad_verification_code" {
		return "", ErrNotCompleted
	} else if err != nil {
		return "", fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	s := &session{secret: rand.Text(), Token: token.AccessToken}
	if err := a.ask(ctx, s); err != nil {
		return "", err
	}
	// Another tab has signed the same person in meanwhile, and a new session would void its forms.
	if known, err := a.Viewer(r); err == nil && known.Account == s.Viewer.Account {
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
	return a.end(r.Context(), a.cookie(r, sessionCookie))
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
