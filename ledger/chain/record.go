package chain

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/plumbgate/plumbgate/ledger/canon"
)

// bodyStart opens every body, as "data" sorts before each member of the header.
const bodyStart = `{"data":`

// A Record is an event as it is stored. Nothing in it is trusted until Open.
type Record struct {
	Tenant    string
	Seq       int64
	Kind      Kind
	Type      string
	Body      []byte
	Prev      []byte
	Hash      []byte
	Signature []byte
}

// A Fault is the place where a chain stops being evidence, and why.
type Fault struct {
	Tenant string
	Seq    int64
	Cause  string
}

func (f *Fault) Error() string {
	return fmt.Sprintf("the chain of %s breaks at seq %d: %s", f.Tenant, f.Seq, f.Cause)
}

// Headline is the fault as a line of a command's report.
func (f *Fault) Headline() string {
	return fmt.Sprintf("%s: BROKEN at seq %d: %s", f.Tenant, f.Seq, f.Cause)
}

func faultf(tenant string, seq int64, format string, args ...any) error {
	return &Fault{Tenant: tenant, Seq: seq, Cause: fmt.Sprintf(format, args...)}
}

// Open checks all that one record can show by itself: its hash, its signatures,
// and that its columns say what its body says. Whether its key had the right
// to sign is for a [Keyring] to say.
func (r *Record) Open() (*Event, error) {
	hash := Sum(r.Body)
	if !bytes.Equal(hash[:], r.Hash) {
		return nil, faultf(r.Tenant, r.Seq, "the body does not match its hash, so one of them was edited")
	}
	data, header := r.split()
	event := &Event{Hash: hash, data: data, attached: &Attachments{}}
	if err := canon.Unmarshal(append([]byte("{"), header...), &event.Header); err != nil {
		return nil, faultf(r.Tenant, r.Seq, "the body is not an event: %v", err)
	}
	if !event.Key.verifies(signedBytes(hash), r.Signature) {
		return nil, faultf(r.Tenant, r.Seq, "the signature is not valid")
	}
	if event.Format != Format && event.Format != CertifiedFormat {
		return nil, fmt.Errorf("event %d of %s has format %d, which needs a newer plumbgate", r.Seq, r.Tenant, event.Format)
	}
	if cause := cmp.Or(event.certificateFlaw(), r.disagreement(&event.Header)); cause != "" {
		return nil, faultf(r.Tenant, r.Seq, "%s", cause)
	}
	return event, nil
}

// split cuts a body into its data and the members after that, without parsing
// either. No member of the header holds another named "format".
func (r *Record) split() (data, header []byte) {
	rest, isEvent := bytes.CutPrefix(r.Body, []byte(bodyStart))
	at := bytes.LastIndex(rest, []byte(`,"format":`))
	if !isEvent || at < 0 {
		return nil, nil
	}
	return rest[:at], rest[at+1:]
}

// Kernel returns the kernel that the record names, without the cost of opening it.
func (r *Record) Kernel() (Hash, bool) {
	_, header := r.split()
	_, rest, named := bytes.Cut(header, []byte(`,"kernel":"`))
	if !named {
		return Hash{}, false
	}
	text, _, _ := bytes.Cut(rest, []byte(`"`))
	digest, err := ParseHash(string(text))
	return digest, err == nil
}

func (h *Header) certificateFlaw() string {
	switch c := h.Certificate; {
	case h.Format != formatOf(c):
		return fmt.Sprintf("an event has a certificate if and only if its format is %d", CertifiedFormat)
	case c == nil:
		return ""
	case !c.Certifies(h.Key):
		return "the certificate of its key is not valid"
	case !c.Covers(h.Time):
		return "it is dated outside the life of its key's certificate"
	}
	return ""
}

func (r *Record) disagreement(signed *Header) string {
	switch {
	case r.Tenant != signed.Tenant:
		return fmt.Sprintf("the row was inserted from the chain of %q", signed.Tenant)
	case r.Seq != signed.Seq:
		return fmt.Sprintf("the row was signed as seq %d, so rows were inserted or reordered", signed.Seq)
	case r.Kind != signed.Kind:
		return fmt.Sprintf("the kind was edited from %q to %.40q", signed.Kind, r.Kind)
	case r.Type != signed.Type:
		return fmt.Sprintf("the type was edited from %q to %.40q", signed.Type, r.Type)
	case !bytes.Equal(r.Prev, signed.Prev[:]):
		return "the previous hash was edited"
	}
	return ""
}
