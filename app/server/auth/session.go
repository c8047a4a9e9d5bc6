package auth

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// A session is stored sealed under its cookie and the App's client secret. So
// the database alone yields no token, and cannot be used to make a session.
type session struct {
	secret string

	Token   string    `json:"token"`
	Viewer  Viewer    `json:"viewer"`
	Checked time.Time `json:"checked"`
}

func (a *Authenticator) derive(purpose, secret string) []byte {
	mac := hmac.New(sha256.New, []byte(a.oauth.ClientSecret))
	mac.Write([]byte("plumbgate session 1 " + purpose + " " + secret))
	return mac.Sum(nil)
}

func (a *Authenticator) cipher(secret string) cipher.AEAD {
	block, _ := aes.NewCipher(a.derive("seal", secret)) // fails only on a key's length
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

func (a *Authenticator) seal(s *session) []byte {
	plain, _ := json.Marshal(s) // it holds nothing that JSON cannot
	return a.cipher(s.secret).Seal(nil, nil, plain, nil)
}

// create also sweeps away the sessions that have expired.
func (a *Authenticator) create(ctx context.Context, s *session) error {
	_, err := a.db.Exec(ctx, `WITH swept AS (DELETE FROM console_session WHERE expires < $3)
		INSERT INTO console_session (id, sealed, expires) VALUES ($1, $2, $4)`, a.derive("id", s.secret), a.seal(s), a.now(), a.now().Add(sessionLife))
	return err
}

func (a *Authenticator) update(ctx context.Context, s *session) error {
	_, err := a.db.Exec(ctx, `UPDATE console_session SET sealed = $2 WHERE id = $1`, a.derive("id", s.secret), a.seal(s))
	return err
}

func (a *Authenticator) end(ctx context.Context, secret string) error {
	_, err := a.db.Exec(ctx, `DELETE FROM console_session WHERE id = $1`, a.derive("id", secret))
	return err
}

func (a *Authenticator) load(ctx context.Context, secret string) (*session, error) {
	if secret == "" || a.oauth.ClientSecret == "" {
		return nil, ErrSignedOut
	}
	var sealed []byte
	err := a.db.QueryRow(ctx, `SELECT sealed FROM console_session WHERE id = $1 AND expires > $2`, a.derive("id", secret), a.now()).Scan(&sealed)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrSignedOut
	} else if err != nil {
		return nil, err
	}
	plain, err := a.cipher(secret).Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, ErrSignedOut
	}
	s := &session{secret: secret, Viewer: Viewer{secret: secret}}
	return s, json.Unmarshal(plain, s)
}
