package attest

import (
	"fmt"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

const verdictType = "https://github.com/plumbgate/plumbgate/verdict/v1"

type verdictPredicate struct {
	PR      int          `json:"pr,omitempty"`
	BaseRef string       `json:"base_ref,omitempty"`
	Commits fact.Commits `json:"commits"`
	Verdict fact.Verdict `json:"verdict"`
	Ledger  entry        `json:"ledger"`
}

type entry struct {
	Tenant      string             `json:"tenant"`
	Seq         int64              `json:"seq"`
	Hash        chain.Hash         `json:"hash"`
	Time        time.Time          `json:"time"`
	Checkpoint  string             `json:"checkpoint"`
	Key         chain.PublicKey    `json:"key"`
	Certificate *chain.Certificate `json:"key_certificate,omitempty"`
}

func (p verdictPredicate) signedBy() (credential, time.Time) {
	return credential{p.Ledger.Key, p.Ledger.Certificate}, p.Ledger.Time
}

// SignVerdict returns the signed statement, as JSON, for a verdict event that
// was read whole. Its subject is the commit that was judged.
func SignVerdict(signer *chain.Signer, e *chain.Event) ([]byte, error) {
	body, err := chain.Decode[chain.Verdict](e)
	if err != nil {
		return nil, err
	}
	if body.Snapshot == nil || e.Subject.Commit == "" {
		return nil, fmt.Errorf("event %d is not about a commit", e.Seq)
	}
	return seal(signer, resource{e.Subject.Repo, digest{GitCommit: e.Subject.Commit}}, verdictType, verdictPredicate{
		PR: e.Subject.PR, BaseRef: body.BaseRef, Commits: body.Snapshot.Commits, Verdict: body.Verdict,
		Ledger: entry{e.Tenant, e.Seq, e.Hash, e.Time, signer.Checkpoint(e.Tenant, e.Seq, e.Hash), signer.Key(), signer.Certificate()},
	})
}

// VerifyVerdict checks what [SignVerdict] wrote. With no trusted key, any signer will do.
func VerifyVerdict(data []byte, trusted []chain.PublicKey) (Verified, error) {
	o, err := open[verdictPredicate](data, verdictType, trusted)
	if err != nil {
		return Verified{}, err
	}
	p := o.predicate
	description := fmt.Sprintf("verdict %d, %q, on %q at %q", p.Ledger.Seq, p.Verdict.Decision, o.subject.Name, o.subject.Digest.GitCommit)
	return verified(o.signer, description, p.Ledger.Checkpoint)
}
