package chain

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/canon"
)

// A Pending event is encoded, and waits for its place in the chain. Encoding is
// the costly step, so writers do it before they take their turn.
type Pending struct {
	Header
	Attachments
	// HasSnapshot is set if the event can be replayed.
	HasSnapshot bool

	data   []byte
	signer *Signer
	sign   func(message []byte) ([]byte, error)
}

// Prepare encodes a draft, to be signed by s.
func (s *Signer) Prepare(draft Draft) (*Pending, error) {
	if err := CheckTenant(draft.Tenant); err != nil {
		return nil, err
	}
	of := draft.Body.Type()
	if !slices.Contains(Kinds(), of.Kind) || of.Name == "" {
		return nil, fmt.Errorf("%T has the invalid event type %v", draft.Body, of)
	}
	p := &Pending{signer: s, Header: Header{
		Format: formatOf(s.certificate), Tenant: draft.Tenant, Key: s.Key(), Certificate: s.certificate, Kind: of.Kind, Type: of.Name,
		Once: draft.Once, Subject: draft.Subject, Labels: labelsOf(draft.Body),
	}}
	p.sign = func(message []byte) ([]byte, error) { return s.Sign(message), nil }
	var err error
	if p.data, err = canon.Marshal(draft.Body, p.lift); err != nil {
		return nil, fmt.Errorf("encoding a %s event: %w", of.Name, err)
	}
	return p, nil
}

// PrepareAsRoot is [Signer.Prepare] for an event that the registered key itself must
// sign. If that is a [Root], sealing the event calls it under ctx.
func (s *Signer) PrepareAsRoot(ctx context.Context, draft Draft) (*Pending, error) {
	p, err := s.Prepare(draft)
	if err == nil && s.root != nil {
		p.Format, p.Key, p.Certificate = Format, s.root.Public(), nil
		p.sign = func(message []byte) ([]byte, error) { return rootSign(ctx, s.root, message) }
	}
	return p, err
}

// CheckTenant refuses a name that could not stand in a checkpoint or a URL as it is.
func CheckTenant(tenant string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	if tenant == "" || len(tenant) > 100 || strings.Trim(tenant, allowed) != "" {
		return fmt.Errorf("%.100q is not a tenant's name: use up to 100 letters, digits, dots, hyphens and underscores", tenant)
	}
	return nil
}

func labelsOf(body Body) []Label {
	labelled, ok := body.(interface{ Labels() []Label })
	if !ok {
		return nil
	}
	labels := slices.DeleteFunc(labelled.Labels(), func(l Label) bool { return l.Value == "" })
	slices.SortFunc(labels, func(a, b Label) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Value, b.Value))
	})
	return slices.Compact(labels)
}

// lift moves excerpts, snapshots and policies out of the body.
func (p *Pending) lift(name string, v reflect.Value) (canon.Ref, bool, error) {
	switch {
	case v.Type() == reflect.TypeFor[fact.Excerpt]() && v.Len() > 0:
		excerpt := p.signer.salted(p.Tenant, v.String())
		digest := excerpt.digest()
		p.AddExcerpt(digest, excerpt)
		return canon.Ref{Sort: excerptRef, ID: digest.String()}, true, nil
	case v.Kind() == reflect.Struct && (name == "snapshot" || name == "policy"):
		p.HasSnapshot = p.HasSnapshot || name == "snapshot"
		content, err := canon.Marshal(v.Interface(), p.lift)
		digest := Sum(content)
		p.AddPart(digest, content)
		return canon.Ref{Sort: partRef, ID: digest.String()}, true, err
	}
	return canon.Ref{}, false, nil
}

// Needs lists what must be stored with the event, given the parts that are stored already.
func (p *Pending) Needs(stored map[Hash]bool) (parts, excerpts []Hash) {
	return p.Reach(stored, p.data)
}

// Place gives the event its seq and its time, which are all that a listing waits for.
func (p *Pending) Place(seq int64, now time.Time) {
	p.Seq, p.Time = seq, now.UTC().Truncate(time.Microsecond)
}

// Seal links an event that has its place to the one before, and signs it.
func (p *Pending) Seal(prev Hash) (Record, error) {
	p.Prev = prev
	header, err := canon.Marshal(&p.Header, nil)
	if err != nil {
		return Record{}, err
	}
	body := slices.Concat([]byte(bodyStart), p.data, []byte(","), header[1:])
	hash := Sum(body)
	signature, err := p.sign(signedBytes(hash))
	if err != nil {
		return Record{}, err
	}
	return Record{
		Tenant: p.Tenant, Seq: p.Seq, Kind: p.Kind, Type: p.Type,
		Body: body, Prev: prev[:], Hash: hash[:], Signature: signature,
	}, nil
}

// signedBytes starts with a line that no certificate, checkpoint or DSSE
// message starts with, as one key may sign them all.
func signedBytes(hash Hash) []byte {
	return append([]byte("plumbgate event v1\n"), hash[:]...)
}
