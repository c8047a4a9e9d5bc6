package chain

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Compact writes the checkpoint on one line that is safe in a URL, for a place
// with no room for the note: its tenant, its seq, and its hash with its signature.
//
// A short-lived key's signature is too long for such a place, so only its root's id
// is kept: see [Checkpoint.IsAbridgedFromAny].
func (c Checkpoint) Compact() string {
	signature := c.signature()
	if c.certificate() != nil {
		signature = signature[:keyIDSize]
	}
	return fmt.Sprintf("%s:%d:%s", c.Tenant, c.Seq, base64.RawURLEncoding.EncodeToString(append(c.Hash[:], signature...)))
}

// IsAbridgedFromAny reports whether the checkpoint has, in place of a signature, the id
// of one of the keys. Anyone can write that, so it counts only if it was read back
// from a place where none but the server can write.
func (c Checkpoint) IsAbridgedFromAny(keys []PublicKey) bool {
	id := c.signature()
	return len(id) == keyIDSize && slices.ContainsFunc(keys, func(key PublicKey) bool {
		return key.noteVerifier().KeyHash() == binary.BigEndian.Uint32(id)
	})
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
