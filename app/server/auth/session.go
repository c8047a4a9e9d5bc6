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

func (d *Door) derive(purpose, secret string) []byte {
	mac := hmac.New(sha256.New, []byte(d.oauth.ClientSecret))
	mac.Write([]byte("plumbgate session 1 " + purpose + " " + secret))
	return mac.Sum(nil)
}

func (d *Door) cipher(secret string) cipher.AEAD {
	block, _ := aes.NewCipher(d.derive("seal", secret)) // fails only on a key's length
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

func (d *Door) seal(s *session) []byte {
	plain, _ := json.Marshal(s) // it holds nothing that JSON cannot
	return d.cipher(s.secret).Seal(nil, nil, plain, nil)
}

// create also sweeps away the sessions that have expired.
func (d *Door) create(ctx context.Context, s *session) error {
	_, err := d.estate.DB.Exec(ctx, `WITH swept AS (DELETE FROM console_session WHERE expires < $3)
		INSERT INTO console_session (id, sealed, expires) VALUES ($1, $2, $4)`, d.derive("id", s.secret), d.seal(s), d.now(), d.now().Add(sessionLife))
	return err
}

func (d *Door) update(ctx context.Context, s *session) error {
	_, err := d.estate.DB.Exec(ctx, `UPDATE console_session SET sealed = $2 WHERE id = $1`, d.derive("id", s.secret), d.seal(s))
	return err
}

func (d *Door) end(ctx context.Context, secret string) error {
	_, err := d.estate.DB.Exec(ctx, `DELETE FROM console_session WHERE id = $1`, d.derive("id", secret))
	return err
}

func (d *Door) load(ctx context.Context, secret string) (*session, error) {
	if secret == "" || d.oauth.ClientSecret == "" {
		return nil, ErrSignedOut
	}
	var sealed []byte
	err := d.estate.DB.QueryRow(ctx, `SELECT sealed FROM console_session WHERE id = $1 AND expires > $2`, d.derive("id", secret), d.now()).Scan(&sealed)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrSignedOut
	} else if err != nil {
		return nil, err
	}
	plain, err := d.cipher(secret).Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, ErrSignedOut
	}
	s := &session{secret: secret}
	return s, json.Unmarshal(plain, s)
}
