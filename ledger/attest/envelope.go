// Package attest signs what leaves the ledger without its chain: one verdict, or
// a report. Each is an in-toto statement in a DSSE envelope, the form that
// supply-chain tools take, and each can be checked offline with the ledger's key.
package attest

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

const (
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
)

// ErrBroken is wrapped by each error which means that a file is not as the ledger signed it.
var ErrBroken = errors.New("BROKEN")

func broken(cause string) error { return fmt.Errorf("%w: %s", ErrBroken, cause) }

// A predicate is what a statement says of its subject.
type predicate interface {
	// signedBy also gives a time before which the statement cannot have been signed.
	signedBy() (credential, time.Time)
}

// A credential is the key that signed, with its certificate if it is a short-lived one.
type credential struct {
	key         chain.PublicKey
	certificate *chain.Certificate
}

// authority is the registered key in whose name signer signed, no earlier than a time.
func (c credential) authority(signer chain.PublicKey, earliest time.Time) (chain.PublicKey, error) {
	switch {
	case c.certificate == nil:
		return signer, nil
	case !c.certificate.Certifies(signer):
		return signer, broken("the certificate of its key is not valid")
	case earliest.After(c.certificate.Expiry()):
		return signer, broken("its short-lived key had expired")
	}
	return c.certificate.Root, nil
}

type statement[P any] struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     P          `json:"predicate"`
}

type resource struct {
	Name   string `json:"name,omitempty"`
	Digest digest `json:"digest"`
}

type digest struct {
	GitCommit string `json:"gitCommit,omitempty"`
	SHA256    string `json:"sha256,omitempty"`
}

// An envelope is DSSE's. Its reference library would add an SSH implementation
// to the client, which starts on every edit, so only the tests use that.
type envelope struct {
	PayloadType string      `json:"payloadType"`
	Payload     []byte      `json:"payload"`
	Signatures  []signature `json:"signatures"`
}

type signature struct {
	KeyID string `json:"keyid"`
	Sig   []byte `json:"sig"`
}

// signedBytes is DSSE's pre-authentication encoding.
func (e envelope) signedBytes() []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload)
}

// seal returns a signed statement about one subject, as JSON.
func seal[P any](signer *chain.Signer, subject resource, predicateType string, predicate P) ([]byte, error) {
	payload, err := canon.Marshal(statement[P]{statementType, []resource{subject}, predicateType, predicate}, nil)
	if err != nil {
		return nil, err
	}
	e := envelope{PayloadType: payloadType, Payload: payload}
	e.Signatures = []signature{{keyID(signer.Key()), signer.Sign(e.signedBytes())}}
	return json.Marshal(e)
}

// An opened statement is one whose signature holds.
type opened[P any] struct {
	subject   resource
	predicate P
	signer    chain.PublicKey
	// isAsWritten says that even the envelope's unsigned parts are what [seal] wrote.
	isAsWritten bool
}

// open checks an envelope against the trusted keys. With none, it takes the key that the statement names.
func open[P predicate](data []byte, predicateType string, trusted []chain.PublicKey) (o opened[P], err error) {
	var e envelope
	if err := json.Unmarshal(data, &e); err != nil {
		return o, broken("its envelope cannot be read: " + err.Error())
	}
	var s statement[P]
	unreadable := canon.Unmarshal(e.Payload, &s)
	named, earliest := s.Predicate.signedBy()
	signer, isSigned := e.signer(append(slices.Clip(trusted), named.key))
	if !isSigned {
		return o, broken("the signature is not valid under any key given or named")
	}
	if o.signer, err = named.authority(signer, earliest); err != nil {
		return o, err
	}
	if len(trusted) > 0 && !slices.Contains(trusted, o.signer) {
		return o, broken(fmt.Sprintf("it is signed by %s, which is not a trusted key", o.signer))
	}
	isOurs := e.PayloadType == payloadType && s.PredicateType == predicateType
	if unreadable != nil || !isOurs || len(s.Subject) != 1 {
		return o, fmt.Errorf("its signature holds, but it is no statement of type %s", predicateType)
	}
	o.subject, o.predicate = s.Subject[0], s.Predicate
	e.Signatures = []signature{{keyID(signer), e.Signatures[0].Sig}}
	written, err := json.Marshal(e)
	o.isAsWritten = bytes.Equal(written, data)
	return o, err
}

// signer finds the key that signed, among some that may have.
func (e envelope) signer(candidates []chain.PublicKey) (chain.PublicKey, bool) {
	for _, key := range candidates {
		signs := func(s signature) bool { return ed25519.Verify(key[:], e.signedBytes(), s.Sig) }
		if slices.ContainsFunc(e.Signatures, signs) {
			return key, true
		}
	}
	return chain.PublicKey{}, false
}

// keyID is the key's SSH fingerprint (RFC 8709, section 4). DSSE's reference
// verifier, which cosign uses, skips a signature that has any other id.
func keyID(key chain.PublicKey) string {
	sum := sha256.Sum256(append([]byte("\x00\x00\x00\x0bssh-ed25519\x00\x00\x00\x20"), key[:]...))
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

// A Verified file is one that is as it was signed.
type Verified struct {
	Signer chain.PublicKey
	// Description says what the file is, in a line.
	Description string
	// Checkpoint ties the file to its chain.
	Checkpoint chain.Checkpoint
}

func verified(signer chain.PublicKey, description, checkpoint string) (Verified, error) {
	found, err := chain.FindCheckpoints(checkpoint)
	if err != nil {
		return Verified{}, err
	}
	return Verified{signer, description, found[0]}, nil
}

// Meets compares the file's checkpoint with kept ones, and counts those for the
// same event. What lies between two events, only a bundle can show.
func (v Verified) Meets(kept []chain.Checkpoint) (met int, err error) {
	for _, c := range kept {
		if c.Tenant != v.Checkpoint.Tenant || c.Seq != v.Checkpoint.Seq {
			continue
		}
		if c.Hash != v.Checkpoint.Hash {
			return 0, broken(fmt.Sprintf("a checkpoint has another hash for seq %d, so the chain was rebuilt", c.Seq))
		}
		met++
	}
	return met, nil
}
