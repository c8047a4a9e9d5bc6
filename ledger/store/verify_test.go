package store_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// fill makes a chain of five events: the keys, then three verdicts and a remark.
// The triggers are off, and undo puts back what was there.
func fill(t *testing.T) (f *fixture, undo func()) {
	f = newFixture(t)
	for pr := 1; pr <= 3; pr++ {
		f.append(refusal(pr, fact.Excerpt(fmt.Sprint("connect ", pr))))
	}
	f.append(chain.Draft{Tenant: tenant, Body: remark{"last"}})
	f.unguard()
	tables := []string{"evidence", "evidence_part", "evidence_excerpt", "evidence_kernel"}
	for _, table := range tables {
		f.exec(fmt.Sprintf("CREATE TABLE saved_%s AS TABLE %[1]s", table))
	}
	return f, func() {
		for _, table := range tables {
			f.exec(fmt.Sprintf("DELETE FROM %s; INSERT INTO %[1]s TABLE saved_%[1]s", table))
		}
	}
}

func (f *fixture) verify(checkpoints ...chain.Checkpoint) error {
	_, err := f.Verify(f.ctx, chain.Verifier{Tenant: tenant, Checkpoints: checkpoints})
	return err
}

func (f *fixture) checkpoint(receipt store.Receipt) chain.Checkpoint {
	found, err := chain.FindCheckpoints(f.Checkpoint(tenant, receipt.Seq, receipt.Hash))
	must(f.t, err)
	return found[0]
}

func TestEachFieldOfEachEventIsCaughtAtItsSeq(t *testing.T) {
	f, undo := fill(t)
	flip := func(column string) string {
		return fmt.Sprintf("%s = set_bit(%[1]s, 100, 1 - get_bit(%[1]s, 100))", column)
	}
	edits := map[string]map[string]string{
		"tenant":    {"tenant = 'globex'": "removed"},
		"seq":       {"seq = seq + 100": "removed"},
		"kind":      {"kind = 'access'": "kind was edited"},
		"type":      {"type = 'other'": "type was edited"},
		"prev":      {flip("prev"): "previous hash", "prev = ''": "previous hash"},
		"hash":      {flip("hash"): "does not match its hash", "hash = ''": "does not match its hash"},
		"signature": {flip("signature"): "signature", "signature = ''": "signature"},
		"body": {
			flip("body"): "does not match its hash",
			"body = body || ' ', hash = sha256(body || ' ')": "signature",
			"body = 'x', hash = sha256('x')":                 "not an event",
		},
	}
	if columns := f.number("SELECT count(*) FROM information_schema.columns WHERE table_name = 'evidence'"); int(columns) != len(edits) {
		t.Fatalf("the table has %d columns, and %d are tested", columns, len(edits))
	}
	for seq := int64(1); seq <= 5; seq++ {
		for _, ofColumn := range edits {
			for edit, cause := range ofColumn {
				f.exec("UPDATE evidence SET "+edit+" WHERE tenant = $1 AND seq = $2", tenant, seq)
				wantFault(t, f.verify(), seq, cause)
				undo()
			}
		}
	}
	must(t, f.verify())
}

func TestTamperingIsNamed(t *testing.T) {
	f, undo := fill(t)
	const (
		ours      = " WHERE tenant = 'acme' AND "
		snapshot2 = `position('"line":2' IN content) > 0`
		snapshot3 = `position('"line":3' IN content) > 0`
	)
	for _, c := range []struct {
		sql   string
		seq   int64
		cause string
	}{
		{"DELETE FROM evidence" + ours + "seq = 3", 3, "removed"},
		{"DELETE FROM evidence" + ours + "seq >= 4", 4, "tail was removed"},
		{"DELETE FROM evidence" + ours + "true", 1, "no events"},
		{"UPDATE evidence SET seq = -seq" + ours + "seq IN (2, 3); UPDATE evidence SET seq = 5 + seq WHERE seq < 0", 2, "reordered"},
		{"INSERT INTO evidence SELECT tenant, 6, kind, type, body, prev, hash, signature FROM evidence" + ours + "seq = 2", 6, "inserted"},
		{"INSERT INTO evidence SELECT tenant, 0, kind, type, body, prev, hash, signature FROM evidence" + ours + "seq = 2", 0, "inserted"},
		{"INSERT INTO evidence SELECT 'acme', 6, kind, type, body, prev, hash, signature FROM evidence WHERE tenant = '_platform'", 6, "from the chain of"},
		{"UPDATE evidence_part SET content = (SELECT content FROM evidence_part WHERE " + snapshot3 + ") WHERE " + snapshot2, 3, "swapped"},
		{"DELETE FROM evidence_part WHERE " + snapshot3, 4, "is missing"},
		{"UPDATE evidence_part SET tenant = 'globex' WHERE " + snapshot3, 4, "is missing"},
		{`UPDATE evidence_part SET content = content || ' ' WHERE position('"nodes"' IN content) > 0`, 2, "swapped"},
		{"UPDATE evidence_excerpt SET text = 'harmless' WHERE text = 'connect 2'", 3, "swapped"},
		{"UPDATE evidence_excerpt SET salt = salt || 'connect ', text = '2' WHERE text = 'connect 2'", 3, "swapped"},
		{"DELETE FROM evidence_excerpt WHERE text = 'connect 2'", 3, "no erasure event"},
		{"UPDATE evidence_excerpt SET salt = NULL, text = NULL WHERE text = 'connect 2'", 3, "swapped"},
		{"UPDATE evidence_excerpt SET salt = NULL, text = NULL, erased_by = 5 WHERE text = 'connect 2'", 3, "no erasure event"},
		{"UPDATE evidence_excerpt SET salt = NULL, text = NULL, erased_by = 99 WHERE text = 'connect 2'", 3, "no erasure event"},
		{"UPDATE evidence_kernel SET content = 'other rules'", 2, "kernel"},
		{"DELETE FROM evidence_kernel", 2, "kernel"},
	} {
		f.exec(c.sql)
		wantFault(t, f.verify(), c.seq, c.cause)
		undo()
	}
}

func TestACheckpointExposesASuperuser(t *testing.T) {
	f, _ := fill(t)
	kept := f.checkpoint(f.append(refusal(4, "connect")))
	must(t, f.verify(kept))

	f.exec("DELETE FROM evidence WHERE seq > 4; DELETE FROM listing_event WHERE seq > 4; DELETE FROM listing_label WHERE seq > 4")
	must(t, f.verify())
	wantFault(t, f.verify(kept), 5, "cut off")

	f.append(refusal(5, "connect"))
	f.append(refusal(6, "connect"))
	wantFault(t, f.verify(kept), 6, "rebuilt")
}

func TestAChainRebuiltUnderAnotherKeyIsNotTrusted(t *testing.T) {
	forger := newFixture(t)
	receipt := forger.append(refusal(1, "connect"))
	owner := replica(t, forger.pool, chain.NewSigner())
	wantFault(t, owner.verify(), 1, "trusted key")
	wantFault(t, forger.verify(owner.checkpoint(receipt)), receipt.Seq, "not signed by a key of this chain")
}

func TestAppendsStopAtALostTailUntilItIsAccepted(t *testing.T) {
	f, _ := fill(t)
	f.exec("DELETE FROM evidence WHERE seq > 3")
	_, err := f.Append(f.ctx, refusal(9, "connect"))
	wantFault(t, err, 4, "tail was removed")

	done, err := f.Rebuild(f.ctx, tenant, "operator")
	must(t, err)
	if receipt := f.append(refusal(9, "connect")); done.Listed != 5 || receipt.Seq != 5 {
		t.Errorf("recorded %+v, then appended at %d", done, receipt.Seq)
	}
}

func TestReplicasShareAChainWithNoGapOrFork(t *testing.T) {
	const replicas, writers, events = 3, 8, 150
	address, signer := pgtest.URL(t), chain.NewSigner()
	var f *fixture
	var group errgroup.Group
	receipts := make([][events]store.Receipt, replicas)
	for r := range replicas {
		ledger := replica(t, pgtest.Connect(t, address), signer)
		f = ledger
		for w := range writers {
			// Every replica tries every event, as when a delivery is repeated.
			group.Go(func() (err error) {
				for n := w; n < events && err == nil; n += writers {
					receipts[r][n], err = ledger.Append(ledger.ctx, refusal(n+1, "connect"))
					receipts[r][n].Repeated = false
				}
				return err
			})
		}
	}
	must(t, group.Wait())
	summary, err := f.Verify(f.ctx, chain.Verifier{Tenant: tenant})
	must(t, err)
	if summary.Seq != events+1 || receipts[0] != receipts[1] || receipts[0] != receipts[2] {
		t.Errorf("the chain has %d events, want %d with the same receipts on each replica", summary.Seq, events+1)
	}
}

func TestPagesOfLargeSnapshotsHaveFewEvents(t *testing.T) {
	f := newFixture(t)
	for pr := range 16 {
		draft := refusal(pr, "connect")
		draft.Body.(chain.Verdict).Snapshot.Repo = strings.Repeat("x", 2<<20)
		f.append(draft)
	}
	_, err := f.Verify(f.ctx, chain.Verifier{Tenant: tenant, Verified: func(page *chain.Page) error {
		if len(page.Records) > 4 {
			t.Errorf("a page has %d snapshots of 2 MB", len(page.Records))
		}
		return nil
	}})
	must(t, err)
}

func TestAVerifierRestsAfterEachPage(t *testing.T) {
	f := newFixture(t)
	for range 9 {
		f.append(chain.Draft{Tenant: tenant, Body: chain.Failure{}})
	}
	var pages, rests atomic.Int64
	_, err := f.Verify(f.ctx, chain.Verifier{
		Tenant: tenant, Verified: func(*chain.Page) error { pages.Add(1); return nil }, Rest: func(time.Duration) { rests.Add(1) },
	})
	if err != nil || pages.Load() < 2 || rests.Load() != pages.Load() {
		t.Errorf("%d rests for %d pages: %v", rests.Load(), pages.Load(), err)
	}
}
