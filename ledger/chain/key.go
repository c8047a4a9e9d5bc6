package chain

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
)

// A PublicKey is an Ed25519 public key, written as "ed25519:" and its hex.
type PublicKey [ed25519.PublicKeySize]byte

const keyPrefix = "ed25519:"

func (k PublicKey) String() string { return keyPrefix + hex.EncodeToString(k[:]) }

// MarshalText writes the key as its String.
func (k PublicKey) MarshalText() ([]byte, error) {
	return hex.AppendEncode([]byte(keyPrefix), k[:]), nil
}

// UnmarshalText reads what String writes.
func (k *PublicKey) UnmarshalText(text []byte) error {
	digits, prefixed := strings.CutPrefix(string(text), keyPrefix)
	raw, err := hex.DecodeString(digits)
	if !prefixed || err != nil || len(raw) != len(k) {
		return errors.New(`a public key is "ed25519:" and 64 hex digits, or a PEM PUBLIC KEY`)
	}
	copy(k[:], raw)
	return nil
}

// parsePublicKey reads a key in its own text form, or as a PEM PUBLIC KEY.
func parsePublicKey(text string) (key PublicKey, err error) {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		err = key.UnmarshalText([]byte(strings.TrimSpace(text)))
		return key, err
	}
	parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
	public, ok := parsed.(ed25519.PublicKey)
	if !ok {
		return key, fmt.Errorf("the PEM block %q is not an Ed25519 public key", block.Type)
	}
	return PublicKey(public), nil
}

func (k PublicKey) verifies(message, signature []byte) bool {
	return ed25519.Verify(k[:], message, signature)
}
