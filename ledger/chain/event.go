// Package chain is the ledger's format: signed events in a hash chain, what is
// kept beside them, and how all of it is verified and exported.
//
// It knows nothing of storage, so an auditor's copy of the client runs the same
// verification as the server. docs/ledger-format.md specifies the bytes.
//
// A new type of event is a struct with JSON tags and a Type method: see [Body].
package chain

import (
	"fmt"
	"time"

	"github.com/plumbgate/plumbgate/ledger/canon"
)

// The versions of events. They differ only in [Header.Certificate]: a verifier that
// knows nothing of those then asks for an upgrade, and does not call the chain broken.
const (
	Format          = 1
	CertifiedFormat = 2
)

// Platform is the tenant of the server's own chain, which also says what keys
// may start a chain. No account's login starts with an underscore.
const Platform = "_platform"

// A Kind is one of the five streams in a chain.
type Kind string

// The kinds of event.
const (
	KindVerdict     Kind = "verdict"     // something was judged
	KindEnforcement Kind = "enforcement" // something was posted to the forge, or a warning was given
	KindChange      Kind = "change"      // a person changed or approved something
	KindPlatform    Kind = "platform"    // self-checks, failures and alarms
	KindAccess      Kind = "access"      // evidence was replayed or exported
)

// Kinds lists them all.
func Kinds() []Kind {
	return []Kind{KindVerdict, KindEnforcement, KindChange, KindPlatform, KindAccess}
}

// A Type names one shape of body. Names are unique across kinds.
type Type struct {
	Kind Kind
	Name string
}

// A Body is what an event says: a struct with JSON tags.
//
// Each [fact.Excerpt] in it is kept beside the chain, where it can be erased.
// Each struct under the member name "snapshot" or "policy" is stored once by
// digest. A body may also have a method Labels() []Label.
type Body interface {
	Type() Type
}

// Types names the types of some bodies.
func Types(bodies ...Body) (names []string) {
	for _, body := range bodies {
		names = append(names, body.Type().Name)
	}
	return names
}

// A Label is a property by which events are listed and counted.
type Label struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A Subject is what an event is about. Every field is optional and indexed.
type Subject struct {
	RepoID int64 `json:"repo_id,omitempty,string"`
	// Repo is "owner/name" as it was at the time.
	Repo   string `json:"repo,omitempty"`
	PR     int    `json:"pr,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Actor is who did it: a login, a key's name or an operator.
	Actor string `json:"actor,omitempty"`
	// Refers is the seq of an earlier event of the same chain.
	Refers int64 `json:"refers,omitempty"`
}

// A Draft is an event that has no place in a chain yet.
type Draft struct {
	Tenant string
	// Once is an idempotency key. A chain takes one event of a type for each
	// key, and any number with none.
	Once    string
	Subject Subject
	Body    Body
}

// A Header is all that an event's signed bytes hold besides its data.
type Header struct {
	Format int       `json:"format"`
	Tenant string    `json:"tenant"`
	Seq    int64     `json:"seq"`
	Prev   Hash      `json:"prev"`
	Time   time.Time `json:"time"`
	// Key signed the event. It has a Certificate if it is a short-lived one.
	Key         PublicKey    `json:"key"`
	Certificate *Certificate `json:"key_certificate,omitempty"`
	Kind        Kind         `json:"kind"`
	Type        string       `json:"type"`
	Once        string       `json:"once,omitempty"`
	Subject     Subject      `json:"subject,omitzero"`
	Labels      []Label      `json:"labels,omitempty"`
	// Kernel is the digest of the code that decided on the event's snapshot. It
	// is zero if there is no snapshot, or the build had no kernel.
	Kernel Hash `json:"kernel,omitzero"`
}

// Authority is the registered key in whose name the event is signed.
func (h *Header) Authority() PublicKey { return authority(h.Key, h.Certificate) }

func formatOf(certificate *Certificate) int {
	if certificate != nil {
		return CertifiedFormat
	}
	return Format
}

// An Event is a record whose hash and signature hold.
type Event struct {
	Header
	Hash Hash

	data     []byte
	attached *Attachments
}

// Is reports whether the event has the same type as body.
func (e *Event) Is(body Body) bool { return e.Type == body.Type().Name }

// Label returns the value of the event's first label of a name, if it has one.
func (e *Event) Label(name string) string {
	for _, label := range e.Labels {
		if label.Name == name {
			return label.Value
		}
	}
	return ""
}

// About returns the subject for a new event in which actor does something with e.
func (e *Event) About(actor string) Subject {
	about := e.Subject
	about.Actor, about.Refers = actor, e.Seq
	return about
}

// Decode returns the event's body, which must be a T.
func Decode[T Body](e *Event) (body T, err error) {
	if !e.Is(body) {
		return body, fmt.Errorf("event %d is of type %q, not %q", e.Seq, e.Type, body.Type().Name)
	}
	data, err := e.Data()
	if err == nil {
		err = canon.Unmarshal(data, &body)
	}
	if err != nil {
		return body, fmt.Errorf("reading event %d: %w", e.Seq, err)
	}
	return body, nil
}
