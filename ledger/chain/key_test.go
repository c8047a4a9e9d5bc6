package chain_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestReplicasThatRaceGetOnePrivateKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key.pem")
	signers := make([]*chain.Signer, 8)
	var group errgroup.Group
	for i := range signers {
		group.Go(func() (err error) { signers[i], err = chain.EnsureSigner(path); return err })
	}
	must(t, group.Wait())
	for _, signer := range signers {
		if signer.Public() != signers[0].Public() {
			t.Fatal("two keys were made")
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key file is %v, %v", info.Mode(), err)
	}
}

func TestADamagedKeyFileIsNotReplaced(t *testing.T) {
	if _, err := chain.EnsureSigner(save(t, "damaged")); err == nil || !strings.Contains(err.Error(), "not an Ed25519 private key") {
		t.Error(err)
	}
}

// savings are the ways in which people's tools save a text.
func savings(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	return map[string]string{"plain": text, "CRLF": crlf, "BOM": "\uFEFF" + crlf, "UTF-16": utf16, "blank line": text + "\n", "no newline": strings.TrimSpace(text)}
}

func save(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestKeysAndCheckpointsAsPeopleSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key.pem")
	signer, err := chain.EnsureSigner(path)
	must(t, err)
	private, err := os.ReadFile(path)
	must(t, err)
	for how, text := range savings(string(private)) {
		if got, err := chain.LoadSigner(save(t, text)); err != nil || got.Public() != signer.Public() {
			t.Errorf("a private key, %s: %v", how, err)
		}
	}
	key := signer.Public()
	der, err := x509.MarshalPKIXPublicKey(ed25519.PublicKey(key[:]))
	must(t, err)
	for _, form := range []string{key.String() + "\n", string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))} {
		for how, text := range savings(form) {
			if got, err := chain.LoadPublicKeys([]string{save(t, text)}); err != nil || got[0] != key {
				t.Errorf("a public key, %s: %v, %v", how, got, err)
			}
		}
	}
	note := signer.Checkpoint("acme", 42, chain.Sum(nil))
	want, err := chain.FindCheckpoints(note)
	must(t, err)
	for how, text := range savings(note) {
		if got, err := chain.LoadCheckpoints([]string{save(t, text)}); err != nil || !slices.Equal(got, want) {
			t.Errorf("a checkpoint, %s: %v, %v", how, got, err)
		}
	}
}

func TestWhatIsNoPublicKey(t *testing.T) {
	private := filepath.Join(t.TempDir(), "key.pem")
	signer, err := chain.EnsureSigner(private)
	must(t, err)
	for source, want := range map[string]string{signer.Public().String()[:40]: "64 hex digits", private: `"PRIVATE KEY" is not`, "/dev/zero": "over 64 MB"} {
		if _, err := chain.LoadPublicKeys([]string{source}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func FuzzKeysAndCheckpoints(f *testing.F) {
	signer := chain.NewSigner()
	key := signer.Public()
	der, err := x509.MarshalPKIXPublicKey(ed25519.PublicKey(key[:]))
	must(f, err)
	f.Add(string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})))
	f.Add(savings(key.String())["UTF-16"])
	f.Add(signer.Checkpoint("acme", 42, chain.Sum(nil)))
	f.Fuzz(func(t *testing.T, text string) {
		path := save(t, text)
		_, privateErr := chain.LoadSigner(path)
		if keys, err := chain.LoadPublicKeys([]string{path}); err == nil && (len(keys) != 1 || privateErr == nil) {
			t.Errorf("it is the public keys %v, and as a private key gives %v", keys, privateErr)
		}
		found, _ := chain.LoadCheckpoints([]string{path})
		for _, checkpoint := range found {
			if checkpoint.Seq < 1 || chain.CheckTenant(checkpoint.Tenant) != nil {
				t.Errorf("found %+v", checkpoint)
			}
		}
	})
}

func TestCheckpointsAreFoundInPastedText(t *testing.T) {
	note := chain.NewSigner().Checkpoint("acme", 42, chain.Sum(nil))
	pasted := strings.ReplaceAll("Recorded as entry 42.\n```\n"+note+"```\n"+note, "\n", "\r\n  > ")
	found, err := chain.FindCheckpoints(pasted)
	if err != nil || len(found) != 2 || found[0].Tenant != "acme" || found[0].Seq != 42 || found[1].Hash != chain.Sum(nil) {
		t.Errorf("found %v, %v", found, err)
	}
	for _, text := range []string{"", strings.Replace(note, "\n42\n", "\n-1\n", 1), strings.TrimPrefix(note, "plumbgate/acme")} {
		if _, err := chain.FindCheckpoints(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
