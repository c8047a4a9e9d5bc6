package chain

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// A Hash is a SHA-256 digest, written as lower-case hex.
type Hash [sha256.Size]byte

// Sum hashes data.
func Sum(data []byte) Hash { return sha256.Sum256(data) }

// ParseHash reads what [Hash.String] writes, and no other spelling.
func ParseHash(text string) (h Hash, err error) {
	raw, err := hex.AppendDecode(h[:0], []byte(text))
	if err != nil || len(raw) != len(h) || strings.ToLower(text) != text {
		return Hash{}, fmt.Errorf("%.80q is not a SHA-256 digest in lower-case hex", text)
	}
	return h, nil
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Short is enough of the hash for a person to tell it from others.
func (h Hash) Short() string { return h.String()[:12] }

// MarshalText writes the hash as hex.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads the hash from hex.
func (h *Hash) UnmarshalText(text []byte) (err error) {
	*h, err = ParseHash(string(text))
	return err
}
