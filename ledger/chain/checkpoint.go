package chain

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
)

const (
	noteName       = "plumbgate"
	originPrefix   = "plumbgate/"
	signatureStart = "— " + noteName + " "
	// noteLines are the origin, the seq, the hash, an empty line and the signature.
	noteLines = 5
	keyIDSize = 4
)

// A Checkpoint is a signed statement that a chain had a hash at a seq. Kept
// outside the database, it exposes a chain that was later cut short or rebuilt.
type Checkpoint struct {
	Tenant string
	Seq    int64
	Hash   Hash

	note string
}

// Checkpoint returns a signed note (see package note). With the same key, the same
// arguments give the same text.
func (s *Signer) Checkpoint(tenant string, seq int64, hash Hash) string {
	text := fmt.Sprintf("%s%s\n%d\n%s\n", originPrefix, tenant, seq, hash)
	// Signing fails only for a text or a name that is malformed, and these are not.
	signed, _ := note.Sign(&note.Note{Text: text}, noteSigner{s.Public().noteVerifier(), s})
	return string(signed)
}

// FindCheckpoints returns the checkpoints in a text, such as the saved summaries
// of check runs. Their signatures are checked when a chain is verified.
func FindCheckpoints(text string) (found []Checkpoint, err error) {
	var recent [noteLines]string
	number := 0
	for line := range strings.Lines(text) {
		number++
		copy(recent[:], recent[1:])
		// A mail or a comment may quote it.
		line = strings.TrimSpace(strings.TrimLeft(line, "> \t"))
		recent[noteLines-1] = line
		if !strings.HasPrefix(line, signatureStart) {
			continue
		}
		checkpoint, err := parseCheckpoint(recent)
		if err != nil {
			return nil, fmt.Errorf("the checkpoint that ends on line %d is malformed: %w", number, err)
		}
		found = append(found, checkpoint)
	}
	if len(found) == 0 {
		return nil, errors.New("there is no checkpoint in it")
	}
	return found, nil
}

func parseCheckpoint(lines [noteLines]string) (Checkpoint, error) {
	tenant, ok := strings.CutPrefix(lines[0], originPrefix)
	if !ok {
		return Checkpoint{}, errors.New("it does not start by naming a chain")
	}
	seq, err := strconv.ParseInt(lines[1], 10, 64)
	if err != nil || seq < 1 {
		return Checkpoint{}, fmt.Errorf("%.40q is not a seq", lines[1])
	}
	// Package note ignores the spare bits of base64, so one signature would have four spellings.
	if _, err := base64.StdEncoding.Strict().DecodeString(strings.TrimPrefix(lines[4], signatureStart)); err != nil {
		return Checkpoint{}, fmt.Errorf("its signature cannot be read: %w", err)
	}
	hash, err := ParseHash(lines[2])
	checkpoint := Checkpoint{Tenant: tenant, Seq: seq, Hash: hash, note: strings.Join(lines[:], "\n") + "\n"}
	return checkpoint, cmp.Or(CheckTenant(tenant), err)
}

// String is the signed note.
func (c Checkpoint) String() string { return c.note }

// signature is the note's: a key's id, and then what [noteSigner] wrote.
func (c Checkpoint) signature() []byte {
	_, encoded, _ := strings.Cut(strings.TrimSpace(c.note), signatureStart)
	signature, _ := base64.StdEncoding.DecodeString(encoded) // checked when it was parsed
	return signature
}

// certificate is nil unless a short-lived key signed.
func (c Checkpoint) certificate() *Certificate {
	signature := c.signature()
	certificate, err := parseCertificate(signature[min(len(signature), keyIDSize+ed25519.SignatureSize):])
	if err != nil {
		return nil
	}
	return &certificate
}

// SignedByAny reports whether one of the keys signed the checkpoint, or certified the key that did.
func (c Checkpoint) SignedByAny(keys []PublicKey) bool {
	return slices.ContainsFunc(keys, func(key PublicKey) bool {
		_, err := note.Open([]byte(c.note), note.VerifierList(key.noteVerifier()))
		return err == nil
	})
}

// A noteVerifier takes a registered key's own signature, or a short-lived key's followed by its certificate.
type noteVerifier struct {
	note.Verifier
	key PublicKey
}

// noteVerifier cannot fail, as the name is valid and the key has the right length.
func (k PublicKey) noteVerifier() noteVerifier {
	text, _ := note.NewEd25519VerifierKey(noteName, ed25519.PublicKey(k[:]))
	verifier, _ := note.NewVerifier(text)
	return noteVerifier{verifier, k}
}

func (n noteVerifier) Verify(message, signature []byte) bool {
	if len(signature) <= ed25519.SignatureSize {
		return n.key.verifies(message, signature)
	}
	c, err := parseCertificate(signature[ed25519.SignatureSize:])
	isCertified := err == nil && c.Root == n.key && c.Certifies(c.Key)
	return isCertified && c.Key.verifies(message, signature[:ed25519.SignatureSize])
}

type noteSigner struct {
	note.Verifier
	signer *Signer
}

func (n noteSigner) Sign(message []byte) ([]byte, error) {
	signature := n.signer.Sign(message)
	if c := n.signer.certificate; c != nil {
		signature = append(signature, c.bytes()...)
	}
	return signature, nil
}
