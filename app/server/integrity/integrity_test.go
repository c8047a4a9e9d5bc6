package integrity_test

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/server/integrity"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func TestMain(m *testing.M) { servertest.Main(m) }

// tamper runs SQL as a superuser could, and leaves the guards as they were.
func tamper(r *servertest.Rig, sql string) {
	_, err := r.DB.Exec(r.Context(), `ALTER TABLE evidence DISABLE TRIGGER append_only; `+sql+`; ALTER TABLE evidence ENABLE ALWAYS TRIGGER append_only`)
	r.Must(err)
}

func await(r *servertest.Rig, state string) (health integrity.Health) {
	r.T.Helper()
	r.Await("the chain to be "+state, func() bool {
		var err error
		health, err = r.Integrity.Health(r.Context(), "acme")
		return err == nil && health.State() == state && !health.Running
	})
	return health
}

func restart(r *servertest.Rig) {
	r.Stop()
	r.Start()
}

func wantGauge(r *servertest.Rig, value string) {
	r.T.Helper()
	if metrics := r.Metrics(); !strings.Contains(metrics, "\nplumbgate_chains_broken "+value+"\n") {
		r.T.Errorf("the gauge is not %s:\n%s", value, metrics)
	}
}

func TestABreakIsFoundAtStartAndLastsUntilItIsMended(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Expect(r.Open(r.Leak()), "failure")
	verdict := servertest.Entries[chain.Verdict](r)[0]
	tamper(r, `UPDATE evidence SET body = body || ' ' WHERE type = 'verdict'`)

	restart(r)
	if health := await(r, "broken"); health.BreakSeq != verdict.Seq {
		t.Errorf("the break is %+v", health)
	}
	wantGauge(r, "1")
	r.Must(r.Integrity.Verify(r.Context(), "acme", "dana", false))
	await(r, "broken")

	tamper(r, `UPDATE evidence SET body = rtrim(body, ' ') WHERE type = 'verdict'`)
	_, err := r.DB.Exec(r.Context(), `UPDATE chain_health SET due_at = now()`)
	r.Must(err)
	await(r, "intact")
	wantGauge(r, "0")
	alarms, passes := servertest.Entries[chain.Break](r), servertest.Entries[chain.Verification](r)
	if len(alarms) != 1 || alarms[0].Body.Seq != verdict.Seq || len(passes) != 1 || !passes[0].Body.Restored {
		t.Errorf("the ledger has the alarms %+v and the verifications %+v", alarms, passes)
	}
}

func TestATailThatIsCutWithItsListingIsFound(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Expect(r.Open(r.Leak()), "failure")
	r.Must(r.Integrity.Verify(r.Context(), "acme", "dana", false))
	await(r, "intact")
	r.Stop()
	tamper(r, `DELETE FROM evidence WHERE tenant = 'acme' AND seq > 1; DELETE FROM listing_event WHERE tenant = 'acme' AND seq > 1;
		DELETE FROM listing_label WHERE tenant = 'acme' AND seq > 1; DELETE FROM standing`)
	r.Shop.Delete()

	r.Start()
	if health := await(r, "broken"); !strings.Contains(health.BreakCause, "checkpoint") {
		t.Errorf("the break is %+v", health)
	}
	alarms, err := store.ListOf[chain.Break](r.Context(), r.Ledger, store.Query{Tenant: chain.Platform})
	if len(alarms) != 1 || alarms[0].Body.Tenant != "acme" {
		t.Errorf("the platform's chain has %+v: %v", alarms, err)
	}

	_, err = r.Ledger.Rebuild(r.Context(), "acme", "operator")
	r.Must(err)
	r.Must(r.Integrity.Verify(r.Context(), "acme", "dana", false))
	await(r, "intact")
}
