package feed_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/expiry"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func awaitWholeChain(t *testing.T, r *servertest.Rig, to *receiver) {
	t.Helper()
	heads, err := r.Ledger.Heads(r.Context())
	r.Must(err)
	to.awaitEvent(t, r.Org.Login, store.Receipt{Hash: heads[r.Org.Login].Hash})
}

func TestTheReceiverHoldsUpNoVerdictAndWitnessesARestore(t *testing.T) {
	t.Parallel()
	r, to := servertest.Prepare(t), newReceiver(t, key)
	judged := make(chan struct{})
	to.answerWith(func(http.ResponseWriter, delivery) bool {
		select {
		case <-judged:
		case <-t.Context().Done():
		}
		return false
	})
	r.Settings.Feed = settings.Feed{URL: settings.Secret(to.URL), Keys: [][]byte{key}}
	r.Start()
	r.Expect(r.Open(r.Leak()), "failure")
	close(judged)

	restore := r.Backup()
	r.Expect(r.Open(r.Clean()), "success")
	awaitWholeChain(t, r, to)
	before := to.of(r.Org.Login)
	restore()
	r.Expect(r.Open(r.Unmapped()), "action_required")
	awaitWholeChain(t, r, to)

	// A receiver that drops repeated ids still has all of the chain as it now is.
	byID := map[string]delivery{}
	for _, d := range slices.Backward(to.of(r.Org.Login)) {
		if byID[d.header.Get("webhook-id")] = d; strings.Contains(d.body, "trade.tax_id") {
			t.Errorf("event %d quotes the code: %s", d.Seq, d.body)
		}
	}
	lost := before[len(before)-1]
	replacement, err := r.Ledger.Get(r.Context(), r.Org.Login, lost.Seq)
	r.Must(err)
	if d := byID["evt_"+replacement.Hash.String()]; d.Seq != lost.Seq || d.Hash == lost.Hash {
		t.Errorf("seq %d was used again, and the receiver has %+v", lost.Seq, d)
	}
	kept, err := chain.FindCheckpoints(lost.Checkpoint)
	r.Must(err)
	_, err = r.Ledger.Verify(r.Context(), chain.Verifier{Tenant: r.Org.Login, Checkpoints: kept})
	if _, isBroken := errors.AsType[*chain.Fault](err); !isBroken {
		t.Errorf("the receiver's checkpoint does not show the loss: %v", err)
	}
}

func TestSlackHearsOnceOfAWaiverAKeyAndABypass(t *testing.T) {
	t.Parallel()
	r, to := servertest.Prepare(t), newReceiver(t, nil)
	day := func(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }
	r.Configure(fmt.Sprintf(`waivers:
  - {rule: AR-REL-001, path: services/**, reason: Moves to the gateway, expires: %s}
  - {rule: AR-REL-002, path: services/**, reason: Far off, expires: %s}
`, day(85), day(200)))
	r.Settings.Feed.SlackURL = settings.Secret(to.URL)
	r.Start()
	r.Settle()
	r.Must(r.Surveyor.SurveyAll(r.Context(), r.Org.Login))
	r.Settle()
	_, err := r.Keys.Issue(r.Context(), keys.IssueRequest{Tenant: r.Org.Login, Name: "coder", All: true, Days: keys.DefaultDays})
	r.Must(err)
	r.Must(r.Expiry.Check(r.Context()))
	if early := len(servertest.Entries[expiry.Waiver](r)) + len(servertest.Entries[expiry.Key](r)); early > 0 {
		t.Errorf("%d warnings came early", early)
	}

	r.Advance(80 * 24 * time.Hour)
	r.Must(r.Expiry.Check(r.Context()))
	r.Must(r.Expiry.Check(r.Context()))
	push := r.Leak()
	push.By = r.Dana
	r.Shop.Push(githubsim.DefaultBranch, push)
	await(t, "the messages", func() bool { return len(to.of("")) >= 3 })
	for i, want := range []string{"acme/shop: The waiver of AR-REL-001 for services in acme/shop ends after " + day(85), "The key coder stops working", "acme/shop: dana put "} {
		if got := to.of("")[i].body; !strings.Contains(got, want) {
			t.Errorf("message %d lacks %q: %s", i, want, got)
		}
	}
}
