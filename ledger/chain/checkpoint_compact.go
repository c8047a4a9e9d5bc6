package chain

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
)

// Compact writes the checkpoint on one line that is safe in a URL, for a place
// with no room for the note: its tenant, its seq, and its hash with its signature.
func (c Checkpoint) Compact() string {
	_, encoded, _ := strings.Cut(strings.TrimSpace(c.note), signatureStart)
	signature, _ := base64.StdEncoding.DecodeString(encoded) // checked when it was parsed
	return fmt.Sprintf("%s:%d:%s", c.Tenant, c.Seq, base64.RawURLEncoding.EncodeToString(append(c.Hash[:], signature...)))
}

// ExpandCheckpoint undoes [Checkpoint.Compact].
func ExpandCheckpoint(compact string) (Checkpoint, error) {
	parts := strings.Split(compact, ":")
	if len(parts) != 3 {
		return Checkpoint{}, errors.New("it is not a compact checkpoint")
	}
	packed, err := base64.RawURLEncoding.Strict().DecodeString(parts[2])
	if err != nil || len(packed) <= len(Hash{}) {
		return Checkpoint{}, errors.New("its hash and signature cannot be read")
	}
	hash, signature := Hash(packed), packed[len(Hash{}):]
	return parseCheckpoint([noteLines]string{originPrefix + parts[0], parts[1], hash.String(), "", signatureStart + base64.StdEncoding.EncodeToString(signature)})
}
