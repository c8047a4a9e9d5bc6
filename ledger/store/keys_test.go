package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func wantUnregistered(t *testing.T, f *fixture) {
	t.Helper()
	if err := f.SelfCheck(f.ctx); !errors.Is(err, store.ErrUnregisteredKey) {
		t.Errorf("self-check: %v", err)
	}
	for _, name := range []string{tenant, "newcomer"} {
		if _, err := f.Append(f.ctx, chain.Draft{Tenant: name, Body: remark{}}); !errors.Is(err, store.ErrUnregisteredKey) {
			t.Errorf("appending to %s: %v", name, err)
		}
	}
}

func TestRotation(t *testing.T) {
	old := newFixture(t)
	before := old.append(refusal(1, "connect"))
	next := replica(t, old.pool, chain.NewSigner())
	wantUnregistered(t, next)

	must(t, old.AddKey(old.ctx, next.signer, "operator"))
	must(t, old.AddKey(old.ctx, next.signer, "operator"))
	must(t, next.SelfCheck(next.ctx))
	old.append(refusal(2, "connect"))
	old.append(chain.Draft{Tenant: "globex", Body: remark{}})
	next.append(chain.Draft{Tenant: "globex", Body: remark{}})

	if err := old.RetireKey(old.ctx, old.signer.Public(), "operator"); err == nil {
		t.Error("a key retired itself")
	}
	must(t, next.RetireKey(next.ctx, old.signer.Public(), "operator"))
	wantUnregistered(t, old)
	next.append(refusal(3, "connect"))

	for _, key := range []chain.PublicKey{old.signer.Public(), next.signer.Public()} {
		for _, name := range []string{chain.Platform, tenant, "globex"} {
			_, err := next.Verify(next.ctx, chain.Verifier{
				Tenant: name, Trusted: []chain.PublicKey{key}, Checkpoints: []chain.Checkpoint{old.checkpoint(before)},
			})
			must(t, err)
		}
	}
	if got := next.verdict(before.Seq).Verdict.Findings[0].EvidenceExcerpt; got != "connect" {
		t.Errorf("an event of the old key reads %q", got)
	}
	wantFault(t, next.readForged(old.signer, tenant, remark{}), 8, "not a registered key")
}

// forge inserts a well-formed event, as anyone with INSERT and some key could.
func (f *fixture) forge(signer *chain.Signer, name string, body chain.Body) chain.Record {
	return f.forgeAs(signer, name, body, func(*chain.Pending) {})
}

// forgeAs has edit change the event before it is signed.
func (f *fixture) forgeAs(signer *chain.Signer, name string, body chain.Body, edit func(*chain.Pending)) chain.Record {
	var seq int64
	var raw []byte
	_ = f.pool.QueryRow(f.ctx, "SELECT seq, hash FROM evidence WHERE tenant = $1 ORDER BY seq DESC LIMIT 1", name).Scan(&seq, &raw)
	var prev chain.Hash
	copy(prev[:], raw)
	pending, err := signer.Prepare(chain.Draft{Tenant: name, Body: body})
	must(f.t, err)
	pending.Place(seq+1, time.Now())
	edit(pending)
	r, err := pending.Seal(prev)
	must(f.t, err)
	f.exec("INSERT INTO evidence VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", r.Tenant, r.Seq, r.Kind, r.Type, r.Body, r.Prev, r.Hash, r.Signature)
	return r
}

func (f *fixture) readForged(signer *chain.Signer, name string, body chain.Body) error {
	_, err := f.Get(f.ctx, name, f.forge(signer, name, body).Seq)
	return err
}

func TestAForgerCannotRegisterAKey(t *testing.T) {
	f := newFixture(t)
	f.append(refusal(1, "connect"))
	forger := chain.NewSigner()
	both := []chain.PublicKey{f.signer.Public(), forger.Public()}
	for _, name := range []string{chain.Platform, tenant} {
		genesis, err := f.Get(f.ctx, name, 1)
		must(t, err)
		f.forge(forger, name, chain.Keys{Active: both, Previous: genesis.Hash})
	}

	wantUnregistered(t, replica(t, f.pool, forger))
	wantFault(t, f.readForged(forger, tenant, remark{"accepted"}), 4, "not a registered key")
	wantFault(t, f.verify(), 3, "not a registered key")
	f.append(refusal(2, "connect"))
}

func TestAChainThatAForgerStartedIsNotJoined(t *testing.T) {
	for _, name := range []string{chain.Platform, tenant} {
		f := newFixture(t)
		if name != chain.Platform {
			must(t, f.SelfCheck(f.ctx))
		}
		forger := chain.NewSigner()
		f.forge(forger, name, chain.Keys{Active: []chain.PublicKey{forger.Public(), f.signer.Public()}})
		if _, err := f.Append(f.ctx, refusal(1, "connect")); !errors.Is(err, store.ErrUnregisteredKey) {
			t.Errorf("%s: %v", name, err)
		}
		inspected := false
		_, err := f.Verify(f.ctx, chain.Verifier{Tenant: name, Inspect: func(*chain.Event) { inspected = true }})
		wantFault(t, err, 1, "trusted key")
		if inspected {
			t.Error("the forger's event was passed on to be replayed")
		}
	}
}
