package store_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

const secret = `password = "hunter2"`

func (f *fixture) digestOf(seq int64, text string) chain.Hash {
	event, err := f.Get(f.ctx, tenant, seq)
	must(f.t, err)
	for digest, excerpt := range event.Excerpts() {
		if string(excerpt.Text) == text {
			return digest
		}
	}
	f.t.Fatalf("event %d lacks the excerpt %q", seq, text)
	return chain.Hash{}
}

func TestErasure(t *testing.T) {
	old := newFixture(t)
	first := old.append(refusal(1, secret))
	f := replica(t, old.pool, chain.NewSigner())
	must(t, old.AddKey(f.ctx, f.signer, "operator"))
	second, kept := f.append(refusal(2, secret)), f.append(refusal(3, "connect"))
	digest := f.digestOf(first.Seq, secret)

	if _, err := f.Erase(f.ctx, "globex", digest, chain.Subject{}, "not theirs"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("erasing through another tenant: %v", err)
	}
	_, err := f.Erase(f.ctx, tenant, digest, chain.Subject{Actor: "admin"}, "a password")
	must(t, err)
	seenAgain := f.append(refusal(4, secret))

	for receipt, erased := range map[store.Receipt]bool{first: true, second: true, kept: false, seenAgain: true} {
		if text := f.verdict(receipt.Seq).Verdict.Findings[0].EvidenceExcerpt; chain.IsErased(string(text)) != erased {
			t.Errorf("event %d shows %q", receipt.Seq, text)
		}
	}
	var exported bytes.Buffer
	must(t, f.Export(f.ctx, &exported, []string{tenant}, "auditor"))
	if bytes.Contains(exported.Bytes(), []byte("hunter2")) {
		t.Error("the text is in an export")
	}
	bundle, err := chain.NewBundleReader(&exported)
	must(t, err)
	summary, err := bundle.Verify(f.ctx, chain.Verifier{Tenant: tenant, Trusted: []chain.PublicKey{f.signer.Public()}})
	if err != nil || summary.Erased != 2 {
		t.Errorf("verified with %d erasures: %v", summary.Erased, err)
	}
}

func TestAnErasureDuringVerificationRaisesNoAlarm(t *testing.T) {
	f := newFixture(t)
	f.appendMany(600)
	digest := f.digestOf(f.append(refusal(1, secret)).Seq, secret)
	erased := false
	_, err := f.Verify(f.ctx, chain.Verifier{Tenant: tenant, Verified: func(*chain.Page) (err error) {
		if !erased {
			erased = true
			_, err = f.Erase(f.ctx, tenant, digest, chain.Subject{}, "a password")
		}
		return err
	}})
	must(t, err)
}
