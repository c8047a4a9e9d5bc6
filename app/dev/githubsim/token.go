package githubsim

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

const (
	maxJWTLife            = 10 * time.Minute
	installationTokenLife = time.Hour
	userTokenLife         = 8 * time.Hour
)

// A token acts for an installation or for a signed-in person.
type token struct {
	installation *Installation
	user         *Account
	permissions  Permissions
	only         []*Repo // if it was narrowed to some repositories
	expires      time.Time
	usable       time.Time
}

// WarmUpTokens has each new installation token refused for a while, as it is
// until all of GitHub's replicas know it.
func (s *Sim) WarmUpTokens(d time.Duration) {
	defer s.act()()
	s.warmUp = d
}

// Tokens returns every token issued, so that a test can look for leaks.
func (s *Sim) Tokens() []string {
	defer s.look()()
	var secrets []string
	for secret := range s.tokens {
		secrets = append(secrets, secret)
	}
	return secrets
}

func (s *Sim) issueInstallationToken(t *token) string {
	// Installation tokens hold a JWT: they are long, and have dots in them.
	secret := fmt.Sprintf("ghs_%d_eyJhbGciOiJFUzI1NiJ9.eyJ%s.%s-%s", s.app.ID, strings.Repeat(rand.Text(), 8), rand.Text(), rand.Text())
	t.usable, t.expires = s.now().Add(s.warmUp), s.now().Add(installationTokenLife)
	s.tokens[secret] = t
	return secret
}

// liveToken returns the token of a request, or nil.
func (s *Sim) liveToken(r *http.Request) *token {
	t := s.tokens[credential(r)]
	if t == nil || s.now().Before(t.usable) || !s.now().Before(t.expires) {
		return nil
	}
	if t.installation != nil && !slices.Contains(s.installations, t.installation) {
		return nil
	}
	return t
}

func credential(r *http.Request) string {
	if _, password, basic := r.BasicAuth(); basic {
		return password
	}
	_, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return secret
}

// sees reports whether the repository exists, as far as the token can tell.
func (t *token) sees(r *Repo) bool {
	if t.user != nil {
		return r.public || r.role(t.user) >= Read && r.installation() != nil
	}
	return t.installation.covers(r) && (t.only == nil || slices.Contains(t.only, r))
}

func (c *request) authenticate(rt route) (refused *reply) {
	switch rt.caller {
	case anyone:
		return nil
	case appJWT:
		if err := c.sim.app.checkJWT(credential(c.Request)); err != nil {
			return new(refusal(http.StatusUnauthorized, "A JSON web token could not be decoded: "+err.Error()))
		}
		return nil
	}
	c.token = c.sim.liveToken(c.Request)
	switch t := c.token; {
	case t == nil:
		return new(refusal(http.StatusUnauthorized, "Bad credentials"))
	case rt.caller == installationToken && t.installation == nil, rt.caller == userToken && t.user == nil:
		return new(refusal(http.StatusForbidden, "Resource not accessible by integration"))
	case t.installation == nil:
		return nil
	case t.installation.suspended:
		return new(suspension())
	}
	return c.charge(c.token.installation)
}

func suspension() reply { return refusal(http.StatusForbidden, "This installation has been suspended") }

func (c *request) authorize(rt route) (refused *reply) {
	name, level, needed := strings.Cut(rt.permission, "=")
	if !needed || c.token.permissions.allow(name, level) {
		return nil
	}
	c.header.Set("X-Accepted-GitHub-Permissions", rt.permission)
	return new(refusal(http.StatusForbidden, "Resource not accessible by integration"))
}

// checkJWT goes by the real clock, as the client that signed the token does.
func (app App) checkJWT(text string) error {
	var claims jwt.RegisteredClaims
	key := func(*jwt.Token) (any, error) { return &appKey().PublicKey, nil }
	_, err := jwt.ParseWithClaims(text, &claims, key, jwt.WithValidMethods([]string{"RS256"}))
	switch {
	case err != nil:
		return err
	case claims.Issuer != fmt.Sprint(app.ID) && claims.Issuer != app.ClientID:
		return errors.New("'Issuer' claim ('iss') is not this App")
	case claims.IssuedAt == nil || claims.ExpiresAt == nil:
		return errors.New("'iat' and 'exp' are required")
	case time.Until(claims.ExpiresAt.Time) > maxJWTLife:
		return errors.New("'Expiration time' claim ('exp') is too far in the future")
	}
	return nil
}
