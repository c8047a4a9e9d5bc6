package attest_test

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/attest"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A publicKey has no id, so the library derives one, as it does for cosign.
type publicKey chain.PublicKey

func (k publicKey) KeyID() (string, error)   { return "", nil }
func (k publicKey) Public() crypto.PublicKey { return ed25519.PublicKey(k[:]) }

func (k publicKey) Verify(_ context.Context, data, signature []byte) error {
	if !ed25519.Verify(k[:], data, signature) {
		return errors.New("not valid")
	}
	return nil
}

func TestAStatementVerifiesWithTheReferenceLibrary(t *testing.T) {
	signer := chain.NewSigner()
	ledger := store.New(pgtest.Pool(t), store.Options{Signer: signer})
	receipt, err := ledger.Append(t.Context(), chain.Draft{
		Tenant: "acme", Subject: chain.Subject{Repo: "acme/shop", Commit: "c0ffee"},
		Body: chain.Verdict{Snapshot: &fact.Snapshot{}, Verdict: fact.Verdict{Decision: fact.Refused}},
	})
	must(t, err)
	event, err := ledger.Get(t.Context(), "acme", receipt.Seq)
	must(t, err)
	data, err := attest.SignVerdict(signer, event)
	must(t, err)

	var envelope dsse.Envelope
	must(t, json.Unmarshal(data, &envelope))
	payload, err := envelope.DecodeB64Payload()
	must(t, err)
	verifier, err := dsse.NewEnvelopeVerifier(publicKey(signer.Public()))
	must(t, err)
	_, err = verifier.Verify(t.Context(), &envelope)
	must(t, err)
	for _, want := range []string{
		`"_type":"https://in-toto.io/Statement/v1"`, `"subject":[{"digest":{"gitCommit":"c0ffee"},"name":"acme/shop"}]`,
		`"decision":"refused"`, receipt.Hash.String(),
	} {
		if !strings.Contains(string(payload), want) {
			t.Errorf("%s lacks %s", payload, want)
		}
	}
}

func TestEveryByteOfAReportIsSigned(t *testing.T) {
	signer, file := chain.NewSigner(), &bytes.Buffer{}
	w := attest.NewReportWriter(file, signer, attest.Report{Tenant: "acme", View: "all", Checkpoint: signer.Checkpoint("acme", 7, chain.Sum(nil))})
	fmt.Fprint(w, "section,outcome\n\nrefusals,bypassed\n")
	must(t, w.Sign("signature,", ","))
	verify := func(text string) error {
		_, err := attest.VerifyReport(strings.NewReader(text), []chain.PublicKey{signer.Public()})
		return err
	}

	text := file.String()
	for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text), text + "\n\n"} {
		must(t, verify(saved))
	}
	for at := range len(text) {
		edited := []byte(text)
		if edited[at] ^= 1; verify(string(edited)) == nil {
			t.Errorf("an edit of byte %d passes", at)
		}
	}
	for _, longer := range []string{text + "refusals,fixed\n", "\n" + text, strings.TrimSpace(text) + "fixed\n", strings.Replace(text, "\n\n", "\n", 1)} {
		if verify(longer) == nil {
			t.Errorf("%q passes", longer)
		}
	}
	if _, err := attest.VerifyReport(file, []chain.PublicKey{chain.NewSigner().Public()}); !errors.Is(err, attest.ErrBroken) {
		t.Errorf("under another key: %v", err)
	}
}
