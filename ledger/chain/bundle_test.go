package chain_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// smallBundle has two pages, and one of each sort of line.
func smallBundle(t testing.TB, signer *chain.Signer) []byte {
	var out bytes.Buffer
	writer, err := chain.NewBundleWriter(&out, []string{"acme"})
	must(t, err)
	verdict := chain.Verdict{Snapshot: &fact.Snapshot{Head: fact.Side{Endpoints: []fact.Endpoint{{Site: fact.Site{Excerpt: "<a\xff>\u2028"}}}}}}
	kernel := []byte("kernel")
	var seq int64
	var prev chain.Hash
	for _, bodies := range [][]chain.Body{{chain.Keys{Active: []chain.PublicKey{signer.Public()}}}, {verdict, chain.Export{Form: "<&>\u2028"}}} {
		page := &chain.Page{}
		for _, body := range bodies {
			pending, err := signer.Prepare(chain.Draft{Tenant: "acme", Body: body})
			must(t, err)
			if pending.HasSnapshot {
				pending.Kernel, page.Attachments = chain.Sum(kernel), pending.Attachments
				page.Kernels = map[chain.Hash][]byte{pending.Kernel: kernel}
			}
			pending.Place(seq+1, time.Now())
			record, err := pending.Seal(prev)
			must(t, err)
			page.Records, seq, prev = append(page.Records, record), record.Seq, chain.Hash(record.Hash)
		}
		must(t, writer.Page(page))
	}
	must(t, writer.End(signer.Checkpoint("acme", seq, prev)))
	return out.Bytes()
}

func verify(data []byte, trusted ...chain.PublicKey) (summary chain.Summary, err error) {
	bundle, err := chain.NewBundleReader(bytes.NewReader(data))
	if err != nil {
		return summary, err
	}
	for _, tenant := range bundle.Tenants {
		if summary, err = bundle.Verify(context.Background(), chain.Verifier{Tenant: tenant, Trusted: trusted}); err != nil {
			break
		}
	}
	return summary, err
}

func TestEveryByteOfABundleCounts(t *testing.T) {
	signer := chain.NewSigner()
	data := smallBundle(t, signer)
	for how, saved := range savings(string(data)) {
		if _, err := verify([]byte(saved), signer.Public()); err != nil {
			t.Errorf("%s: %v", how, err)
		}
	}
	for i := range len(data) - 1 {
		edited := slices.Clone(data)
		edited[i] ^= 1
		if _, err := verify(edited, signer.Public()); err == nil {
			t.Errorf("a change at byte %d, after %q, was not noticed", i, data[max(0, i-30):i])
		}
	}
}

func TestTheClosingSignatureHasOneSpelling(t *testing.T) {
	signer := chain.NewSigner()
	data := smallBundle(t, signer)
	data[bytes.LastIndexByte(data, '=')-1]++ // sets a bit that base64 leaves spare
	if _, err := verify(data, signer.Public()); err == nil {
		t.Error("another spelling was not noticed")
	}
}

func TestEveryLineOfABundleCounts(t *testing.T) {
	signer := chain.NewSigner()
	lines := slices.Collect(bytes.Lines(smallBundle(t, signer)))
	for i := 1; i < len(lines); i++ {
		edits := map[string][][]byte{"a cut": lines[:i], "a repeat": slices.Insert(slices.Clone(lines), i, lines[i])}
		if !bytes.HasPrefix(lines[i], []byte(`{"page"`)) {
			edits["a removal"] = slices.Delete(slices.Clone(lines), i, i+1)
		}
		for edit, edited := range edits {
			_, err := verify(slices.Concat(edited...), signer.Public())
			if _, broken := errors.AsType[*chain.Fault](err); !broken {
				t.Errorf("%s at line %d: %v", edit, i+1, err)
			}
		}
	}
}

// endless is a line that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestALineOverTheLimitIsRefused(t *testing.T) {
	bundle, err := chain.NewBundleReader(io.MultiReader(strings.NewReader(`{"plumbgate_bundle":1,"chains":["acme"]}`+"\n"), endless{}))
	must(t, err)
	if _, err := bundle.Verify(t.Context(), chain.Verifier{Tenant: "acme"}); err == nil || !strings.Contains(err.Error(), "line 2 of the bundle is damaged: it is over 256 MB") {
		t.Error(err)
	}
}

func TestAFileThatIsNoBundleOfOurs(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "not a bundle",
		`{"decision":"allowed"}`:               "not a bundle",
		`{"plumbgate_bundle":2}`:               "newer plumbgate",
		`{"plumbgate_bundle":1,"chains":[]}`:   "no chain",
		`{"plumbgate_bundle":1,"chains":[""]}`: "not a tenant",
	} {
		if _, err := verify([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzBundle(f *testing.F) {
	f.Add(smallBundle(f, chain.NewSigner()))
	f.Fuzz(func(t *testing.T, data []byte) {
		if summary, err := verify(data); err == nil && summary.Seq != 3 {
			t.Errorf("another chain verified: %s", summary)
		}
	})
}

// FuzzSignedEvent gets past the signature, as a bundle from a stranger does.
func FuzzSignedEvent(f *testing.F) {
	signer := chain.NewSigner()
	const header = `,"format":1,"key":"KEY","kind":"change","seq":1,"tenant":"acme","type":"keys"}`
	f.Add(`{"data":{"active":["KEY"]}`+header, `{}`)
	f.Add(`{"data":{"active":"␛part:PART","n":"␛int:1","x":"␛excerpt:PART"}`+header, `["KEY"]`)
	f.Fuzz(func(t *testing.T, body, part string) {
		part = strings.ReplaceAll(part, "KEY", signer.Public().String())
		digest := chain.Sum([]byte(part))
		body = strings.NewReplacer("KEY", signer.Public().String(), "PART", digest.String()).Replace(body)
		hash := chain.Sum([]byte(body))
		page := &chain.Page{Records: []chain.Record{{
			Tenant: "acme", Seq: 1, Kind: chain.KindChange, Type: "keys", Body: []byte(body), Prev: make([]byte, len(hash)), Hash: hash[:],
			Signature: signer.Sign(append([]byte("plumbgate event v1\n"), hash[:]...)),
		}}}
		page.AddPart(digest, []byte(part))
		page.AddExcerpt(digest, chain.Excerpt{ErasedBy: 1})
		v := chain.Verifier{Tenant: "acme"}
		summary, err := v.Verify(t.Context(), func(yield func(*chain.Page, error) bool) { yield(page, nil) })
		if err == nil && (summary.Erased > 0 || !slices.Contains(summary.Keys.Active(), signer.Public())) {
			t.Errorf("%s, with the keys %v", summary, summary.Keys.Active())
		}
	})
}
