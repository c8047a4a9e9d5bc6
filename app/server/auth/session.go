package auth

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// A credential is a session's cookie, which starts with the name of its forge.
type credential struct {
	provider provider
	secret   string
}

func (a *Authenticator) credentialOf(r *http.Request) (credential, bool) {
	secret := a.cookie(r, sessionCookie)
	name, _, isNamed := strings.Cut(secret, ".")
	p, isKnown := a.provider(name)
	return credential{p, secret}, isNamed && isKnown
}

func (c credential) derive(purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(c.provider.oauth.ClientSecret))
	mac.Write([]byte("plumbgate session 1 " + purpose + " " + c.secret))
	return mac.Sum(nil)
}

func (c credential) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(c.derive("seal")) // fails only on a key's length
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// A session is stored sealed under its cookie and its forge's client secret. So
// the database alone yields no token, and cannot be used to make a session.
type session struct {
	credential

	Token   string    `json:"token"`
	Viewer  Viewer    `json:"viewer"`
	Checked time.Time `json:"checked"`
}

func (s *session) seal() []byte {
	plain, _ := json.Marshal(s) // it holds nothing that JSON cannot
	return s.cipher().Seal(nil, nil, plain, nil)
}

// create also sweeps away the sessions that have expired.
func (a *Authenticator) create(ctx context.Context, s *session) error {
	_, err := a.db.Exec(ctx, `WITH swept AS (DELETE FROM console_session WHERE expires < $3)
		INSERT INTO console_session (id, sealed, expires) VALUES ($1, $2, $4)`, s.derive("id"), s.seal(), a.now(), a.now().Add(sessionLife))
	return err
}

func (a *Authenticator) update(ctx context.Context, s *session) error {
	_, err := a.db.Exec(ctx, `UPDATE console_session SET sealed = $2 WHERE id = $1`, s.derive("id"), s.seal())
	return err
}

func (a *Authenticator) end(ctx context.Context, c credential) error {
	_, err := a.db.Exec(ctx, `DELETE FROM console_session WHERE id = $1`, c.derive("id"))
	return err
}

func (a *Authenticator) load(r *http.Request) (*session, error) {
	c, ok := a.credentialOf(r)
	if !ok {
		return nil, ErrSignedOut
	}
	var sealed []byte
	err := a.db.QueryRow(r.Context(), `SELECT sealed FROM console_session WHERE id = $1 AND expires > $2`, c.derive("id"), a.now()).Scan(&sealed)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrSignedOut
	} else if err != nil {
		return nil, err
	}
	plain, err := c.cipher().Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, ErrSignedOut
	}
	s := &session{credential: c, Viewer: Viewer{credential: c}}
	return s, json.Unmarshal(plain, s)
}
