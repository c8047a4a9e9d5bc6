package chain

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// A Root is a registered key whose private half is kept elsewhere, as in a KMS.
// It signs only certificates and changes of keys.
type Root interface {
	Public() PublicKey
	// Sign returns a plain Ed25519 signature, which is the same for the same message.
	Sign(ctx context.Context, message []byte) ([]byte, error)
}

// A Certificate lets a short-lived key sign in a root's name. Each thing that the
// key signs carries it, so a verifier needs only the root's public key.
//
// Its bytes are its fields in order, with the times in big-endian Unix seconds.
type Certificate struct {
	Root, Key   PublicKey
	From, Until int64
	Signature   [ed25519.SignatureSize]byte
}

const (
	// CertificateLife is how long a replica can go on signing without its root.
	CertificateLife = 24 * time.Hour
	// backdating lets a new certificate hold by a clock that is a little behind.
	backdating = 5 * time.Minute
)

// Certify returns a signer with a new key, which is kept only in memory and which
// root vouches for from now for [CertificateLife].
func Certify(ctx context.Context, root Root, now time.Time) (*Signer, error) {
	// Only those who may use the root can know this, and it is the same for all of them.
	saltKey, err := rootSign(ctx, root, []byte("plumbgate excerpt salt key v1\n"))
	if err != nil {
		return nil, err
	}
	return (&Signer{root: root, saltKey: saltKey}).Renew(ctx, now)
}

// Renew returns a signer with another new key under the same root. It is for a signer from [Certify].
func (s *Signer) Renew(ctx context.Context, now time.Time) (*Signer, error) {
	next := NewSigner()
	c := Certificate{Root: s.root.Public(), Key: next.Key(), From: now.Add(-backdating).Unix(), Until: now.Add(CertificateLife).Unix()}
	signature, err := rootSign(ctx, s.root, c.signedBytes())
	if err != nil {
		return nil, err
	}
	c.Signature = [ed25519.SignatureSize]byte(signature)
	next.root, next.certificate, next.saltKey = s.root, &c, s.saltKey
	return next, nil
}

// rootSign checks the signature, since a wrong one would break a chain for good.
func rootSign(ctx context.Context, root Root, message []byte) ([]byte, error) {
	signature, err := root.Sign(ctx, message)
	if err == nil && !root.Public().verifies(message, signature) {
		err = fmt.Errorf("the root key %s gave a signature that does not verify", root.Public())
	}
	return signature, err
}

func (c Certificate) bytes() []byte {
	encoded, _ := binary.Append(nil, binary.BigEndian, c) // its size is fixed
	return encoded
}

func (c Certificate) signedBytes() []byte {
	encoded := c.bytes()
	return append([]byte("plumbgate certificate v1\n"), encoded[:len(encoded)-len(c.Signature)]...)
}

func parseCertificate(encoded []byte) (c Certificate, err error) {
	if used, err := binary.Decode(encoded, binary.BigEndian, &c); err != nil || used != len(encoded) {
		return c, errors.New("a key's certificate has the wrong length")
	}
	return c, nil
}

// MarshalText writes its bytes in base64.
func (c Certificate) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, c.bytes()), nil
}

// UnmarshalText reads what MarshalText writes.
func (c *Certificate) UnmarshalText(text []byte) error {
	encoded, err := base64.StdEncoding.AppendDecode(nil, text)
	if err == nil {
		*c, err = parseCertificate(encoded)
	}
	return err
}

// Expiry is the last moment at which the key may sign.
func (c Certificate) Expiry() time.Time { return time.Unix(c.Until, 0).UTC() }

// Covers reports whether the key may sign at a time.
func (c Certificate) Covers(t time.Time) bool { return c.From <= t.Unix() && t.Unix() <= c.Until }

// checked is a direct-mapped cache of certificates whose signatures hold. A run of
// events has only a few, and checking each anew would double the cost of verifying.
var checked [256]atomic.Pointer[Certificate]

// Certifies reports whether the root did sign this certificate for key.
func (c Certificate) Certifies(key PublicKey) bool {
	if c.Key != key {
		return false
	}
	slot := &checked[c.Key[0]]
	if known := slot.Load(); known != nil && *known == c {
		return true
	}
	if !c.Root.verifies(c.signedBytes(), c.Signature[:]) {
		return false
	}
	slot.Store(&c)
	return true
}
