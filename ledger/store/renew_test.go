package store_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/ledger/attest"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/kms"
	"github.com/plumbgate/plumbgate/ledger/kms/kmstest"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// certified returns a short-lived key that the mock's root certified some time ago.
func certified(t *testing.T, age time.Duration) *chain.Signer {
	t.Helper()
	root, err := kms.Open(t.Context(), kmstest.Alias)
	must(t, err)
	signer, err := chain.Certify(t.Context(), root, time.Now().Add(-age))
	must(t, err)
	return signer
}

func (f *fixture) verifyUnder(trusted chain.PublicKey, checkpoints ...chain.Checkpoint) error {
	_, err := f.Verify(f.ctx, chain.Verifier{Tenant: tenant, Trusted: []chain.PublicKey{trusted}, Checkpoints: checkpoints})
	return err
}

func TestNoAppendOrExportCallsKMS(t *testing.T) {
	service, pool := kmstest.Start(t), pgtest.Pool(t)
	first, second := replica(t, pool, certified(t, 0)), replica(t, pool, certified(t, 0))
	calls := service.Calls.Load()
	must(t, first.SelfCheck(first.ctx))
	verdict := first.append(refusal(1, "connect"))
	must(t, second.RenewKey(second.ctx))
	must(t, second.ShareKeys(second.ctx))
	must(t, first.verifyUnder(service.Public, second.checkpoint(second.append(refusal(2, "connect")))))
	wantFault(t, first.verifyUnder(first.signer.Key()), 1, "trusted key")

	var statement bytes.Buffer
	event, err := second.Get(second.ctx, tenant, verdict.Seq)
	must(t, err)
	must(t, second.ExportStatement(second.ctx, &statement, event, "auditor"))
	if signed, err := attest.VerifyVerdict(statement.Bytes(), []chain.PublicKey{service.Public}); err != nil || signed.Signer != service.Public {
		t.Errorf("the statement is signed by %s: %v", signed.Signer, err)
	}
	if service.Calls.Load() != calls {
		t.Errorf("KMS was called %d times", service.Calls.Load()-calls)
	}
	if copies := first.number("SELECT count(*) FROM evidence_excerpt WHERE text = 'connect'"); copies != 1 {
		t.Errorf("replicas salted one excerpt in %d ways, so one could store again what another erased", copies)
	}
}

func TestAShortLivedKeyOutlastsAnOutageUntilItExpires(t *testing.T) {
	service, pool := kmstest.Start(t), pgtest.Pool(t)
	aging, expired := replica(t, pool, certified(t, 23*time.Hour)), replica(t, pool, certified(t, 25*time.Hour))
	service.Disabled.Store(true)
	if aging.RenewKey(aging.ctx) == nil {
		t.Error("a key was renewed without its root")
	}
	aging.append(refusal(1, "connect"))
	if err := expired.SelfCheck(expired.ctx); !errors.Is(err, store.ErrKeyExpired) {
		t.Errorf("a replica whose key has expired: %v", err)
	}
	service.Disabled.Store(false)
	must(t, expired.RenewKey(expired.ctx))
	if left := time.Until(expired.KeyExpiry()); left < 23*time.Hour {
		t.Errorf("the renewed key has %v left", left)
	}
	expired.append(refusal(2, "connect"))
	aging.append(refusal(3, "connect"))
	must(t, aging.verifyUnder(service.Public))
}

func TestAReplicaWithAWrongClockCannotBreakAChain(t *testing.T) {
	kmstest.Start(t)
	pool := pgtest.Pool(t)
	for _, behind := range []time.Duration{48 * time.Hour, -48 * time.Hour} {
		wrong := store.New(pool, store.Options{Signer: certified(t, behind), Now: func() time.Time { return time.Now().Add(-behind) }})
		if _, err := wrong.Append(t.Context(), refusal(1, "connect")); !errors.Is(err, store.ErrKeyExpired) {
			t.Errorf("with a clock %v behind: %v", behind, err)
		}
	}
}

func TestAStolenShortLivedKeyGainsNothingLasting(t *testing.T) {
	service := kmstest.Start(t)
	current, old, own := certified(t, 0), certified(t, 48*time.Hour), chain.NewSigner()
	f := replica(t, pgtest.Pool(t), current)
	f.append(refusal(1, "connect"))
	f.unguard()
	ring, err := f.Verify(f.ctx, chain.Verifier{Tenant: tenant})
	must(t, err)
	both := []chain.PublicKey{service.Public, own.Public()}
	for cause, forge := range map[string]func(){
		"cannot change the keys": func() { f.forge(current, tenant, ring.Keys.Next(both)) },
		"dated outside":          func() { f.forge(old, tenant, remark{}) },
		"had expired before": func() {
			f.forgeAs(old, tenant, remark{}, func(p *chain.Pending) { p.Time = old.Certificate().Expiry() })
		},
		"certificate of its key": func() {
			f.forgeAs(own, tenant, remark{}, func(p *chain.Pending) { p.Format, p.Certificate = chain.CertifiedFormat, current.Certificate() })
		},
		"certificate of its key is not valid": func() {
			extended := *old.Certificate()
			extended.Until += 7 * 24 * 3600
			f.forgeAs(old, tenant, remark{}, func(p *chain.Pending) { p.Certificate = &extended })
		},
	} {
		forge()
		wantFault(t, f.verifyUnder(service.Public), 3, cause)
		f.exec("DELETE FROM evidence WHERE tenant = $1 AND seq = 3", tenant)
	}
	f.forge(current, "globex", chain.Keys{Active: both})
	_, err = f.Verify(f.ctx, chain.Verifier{Tenant: "globex"})
	wantFault(t, err, 1, "cannot change the keys")

	var report bytes.Buffer
	must(t, attest.NewReportWriter(&report, old, attest.Report{Produced: time.Now()}).Sign("", ""))
	if _, err := attest.VerifyReport(&report, both[:1]); !errors.Is(err, attest.ErrBroken) {
		t.Errorf("a report by an expired key: %v", err)
	}
}

func movedToKMS(t *testing.T) (file, moved *fixture) {
	pool := pgtest.Pool(t)
	file, moved = replica(t, pool, chain.NewSigner()), replica(t, pool, certified(t, 0))
	file.append(refusal(1, "connect"))
	wantUnregistered(t, moved)
	must(t, file.AddKey(file.ctx, moved.signer, "operator"))
	return file, moved
}

func TestASpareKeyReachesChainsThatAShortLivedKeyStarted(t *testing.T) {
	service := kmstest.Start(t)
	spare, moved := movedToKMS(t)
	moved.append(chain.Draft{Tenant: "globex", Body: remark{}})
	must(t, moved.ShareKeys(moved.ctx))
	must(t, moved.ShareKeys(moved.ctx))
	if last := spare.append(chain.Draft{Tenant: "globex", Body: remark{}}); last.Seq != 4 {
		t.Errorf("the new chain has %d events", last.Seq)
	}
	must(t, spare.RetireKey(spare.ctx, service.Public, "operator"))
	wantUnregistered(t, moved)
	summary, err := spare.Verify(spare.ctx, chain.Verifier{Tenant: "globex", Trusted: []chain.PublicKey{service.Public}})
	if err != nil || !slices.Equal(summary.Keys.Active(), []chain.PublicKey{spare.signer.Public()}) {
		t.Errorf("the active keys are %v: %v", summary.Keys.Active(), err)
	}
}

func TestAShortLivedKeysCheckpointShowsALossEvenIfTheKeySignedNoEvent(t *testing.T) {
	kmstest.Start(t)
	file, moved := movedToKMS(t)
	lost := moved.checkpoint(store.Receipt{Seq: 99})
	wantFault(t, file.verifyUnder(file.signer.Public(), lost), 5, "cut off")
	abridged, err := chain.ExpandCheckpoint(lost.Compact())
	must(t, err)
	kmstest.Start(t) // another root
	foreign := replica(t, file.pool, certified(t, 0)).checkpoint(store.Receipt{Seq: 99})
	abridgedForeign, err := chain.ExpandCheckpoint(foreign.Compact())
	must(t, err)
	for c, want := range map[chain.Checkpoint]bool{lost: true, abridged: true, foreign: false, abridgedForeign: false} {
		if got, err := file.HasLost(file.ctx, c); got != want || err != nil {
			t.Errorf("%s shows a loss: %v, %v", c, got, err)
		}
	}
	if len(lost.Compact()) > 100 || abridged.SignedByAny([]chain.PublicKey{moved.signer.Public()}) {
		t.Errorf("the compact form must be short, and no proof: %s", lost.Compact())
	}
}
