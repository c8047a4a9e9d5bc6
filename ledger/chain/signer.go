package chain

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Signer holds the private key that signs events, checkpoints and statements.
type Signer struct {
	private ed25519.PrivateKey
	// saltKey is the secret from which excerpts' salts are derived.
	saltKey []byte
	// root and certificate are set if the key is a short-lived one.
	root        Root
	certificate *Certificate
}

func signerOf(private ed25519.PrivateKey) *Signer {
	return &Signer{private: private, saltKey: private.Seed()}
}

// NewSigner returns a signer with a new random key.
func NewSigner() *Signer {
	_, private, _ := ed25519.GenerateKey(nil) // The system's generator cannot fail.
	return signerOf(private)
}

// LoadSigner reads an Ed25519 key in PKCS #8 PEM, as written by
// "openssl genpkey -algorithm ed25519".
func LoadSigner(path string) (*Signer, error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("reading the signing key: %w", err)
	}
	if block, _ := pem.Decode([]byte(text)); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if private, ok := parsed.(ed25519.PrivateKey); ok {
			return signerOf(private), nil
		}
	}
	return nil, fmt.Errorf("%s is not an Ed25519 private key in PKCS #8 PEM", path)
}

// EnsureSigner is [LoadSigner], after making the key if there is none.
// Processes that race to make it all get the same one.
func EnsureSigner(path string) (*Signer, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := NewSigner().save(path); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("making the signing key: %w", err)
		}
	}
	return LoadSigner(path)
}

// save makes the file appear whole or not at all, and never replaces one.
func (s *Signer) save(path string) error {
	der, err := x509.MarshalPKCS8PrivateKey(s.private)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".key")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(pem.Encode(file, &pem.Block{Type: "PRIVATE KEY", Bytes: der}), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), path); err != nil {
		return err
	}
	return syncFolder(dir)
}

// syncFolder makes a new name durable. A ledger whose only key was lost in a crash could never be extended.
func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Public is the registered key in whose name s signs: its own, or its root's.
func (s *Signer) Public() PublicKey { return authority(s.Key(), s.certificate) }

// Key is the key that verifies s's own signatures.
func (s *Signer) Key() PublicKey { return PublicKey(s.private[ed25519.SeedSize:]) }

// Certificate is nil unless the key is a short-lived one.
func (s *Signer) Certificate() *Certificate { return s.certificate }

func authority(key PublicKey, certificate *Certificate) PublicKey {
	if certificate != nil {
		return certificate.Root
	}
	return key
}

// String keeps the private key out of logs.
func (s *Signer) String() string { return "signer " + s.Public().String() }

// Sign signs a message, whose first bytes must say what sort of message it is.
func (s *Signer) Sign(message []byte) []byte { return ed25519.Sign(s.private, message) }

// salted derives an excerpt's salt from the key rather than at random. The same
// text then has the same digest within a tenant, so a policy is stored once, and
// text that was erased stays erased when it is seen again.
func (s *Signer) salted(tenant, text string) Excerpt {
	mac := hmac.New(sha256.New, s.saltKey)
	mac.Write([]byte("plumbgate excerpt salt\n" + tenant + "\n" + text))
	return Excerpt{Salt: mac.Sum(nil), Text: []byte(text)}
}
