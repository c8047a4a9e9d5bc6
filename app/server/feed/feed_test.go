package feed_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/app/server/feed"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestReplicasDeliverEachEventOnceAndInOrderThroughRestarts(t *testing.T) {
	r := newRig(t)
	to := newReceiver(t, key)
	r.appendMany("acme", 110) // more than a page, from before there was a feed
	replicas := []*replica{r.start(r.webhook(to.URL)), r.start(r.webhook(to.URL))}
	for round := range 4 {
		r.appendMany("acme", 5)
		to.awaitEvent(t, "globex", r.appendMany("globex", 2))
		replicas[round].stop()
		replicas = append(replicas, r.start(r.webhook(to.URL)))
	}
	last := r.appendMany("acme", 1)
	to.awaitEvent(t, "acme", last)
	await(t, "the platform's chain", func() bool { return len(to.of(chain.Platform)) > 0 })
	if acme, globex := to.seqs("acme"), to.seqs("globex"); !slices.Equal(acme, upTo(last.Seq)) || !slices.Equal(globex, upTo(9)) {
		t.Errorf("got %v and %v", acme, globex)
	}
}

func TestALeaderThatLosesItsConnectionLosesNoEvent(t *testing.T) {
	r := newRig(t)
	to := newReceiver(t, key)
	r.start(r.webhook(to.URL))
	r.start(r.webhook(to.URL))
	to.awaitEvent(t, "acme", r.appendMany("acme", 3))
	r.exec(`SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND classid = hashtext('plumbgate feed')::oid
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	last := r.appendMany("acme", 20)
	to.awaitEvent(t, "acme", last)
	var firsts []int64
	for _, seq := range to.seqs("acme") {
		if !slices.Contains(firsts, seq) {
			firsts = append(firsts, seq)
		}
	}
	if !slices.Equal(firsts, upTo(last.Seq)) {
		t.Errorf("got %v", to.seqs("acme"))
	}
}

func TestAnOutageOfTwoDaysLosesNothingAndHoldsUpNoOtherTenant(t *testing.T) {
	r := newRig(t)
	to := newReceiver(t, key)
	statuses, ids := []int{http.StatusInternalServerError, http.StatusFound, http.StatusBadRequest, 0}, map[string]bool{}
	to.answerWith(func(w http.ResponseWriter, d delivery) bool {
		if d.Tenant != "acme" || d.Seq < 3 {
			return false
		}
		to.mu.Lock()
		defer to.mu.Unlock()
		ids[d.header.Get("webhook-id")] = true
		if status := statuses[to.refusals%len(statuses)]; status != 0 {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
		} else if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			conn.Close()
		}
		return true
	})
	r.age = 48 * time.Hour
	last := r.appendMany("acme", 6)
	sink := r.webhook(strings.Replace(to.URL, "//", "//user:hunter2@", 1) + "/hunter2?token=hunter2")
	first := r.start(sink)
	to.awaitEvent(t, "globex", r.appendMany("globex", 1))
	await(t, "each kind of failure", func() bool { return to.refused() > len(statuses) && first.shows(`feed_backlog_events{sink="feed"} 5`) })
	if first.shows(`feed_stalled_seconds{sink="feed"} 0`) || first.shows(`feed_deliveries_total{outcome="failed",sink="feed"} 0`) {
		t.Error("the metrics do not show the outage")
	}
	if first.stop(); !first.logged("302 Found") || first.logged("hunter2") {
		t.Errorf("the log must have the cause, and not the address:\n%s", &first.log)
	}

	to.answerWith(nil)
	second := r.start(sink)
	await(t, "the backlog to clear", func() bool {
		return second.shows(`feed_deliveries_total{outcome="delivered",sink="feed"} 5`) && second.shows(`feed_backlog_events{sink="feed"} 0`)
	})
	if got := to.seqs("acme"); !slices.Equal(got, upTo(last.Seq)) || len(ids) != 1 || !ids[to.of("acme")[2].header.Get("webhook-id")] {
		t.Errorf("got %v, after attempts with the ids %v", got, ids)
	}
}

func TestAReceiverCanAskForAPause(t *testing.T) {
	r := newRig(t)
	to := newReceiver(t, key)
	to.answerWith(func(w http.ResponseWriter, d delivery) bool {
		w.Header().Set("Retry-After", map[string]string{"brief": "120", "endless": "99999999999999999999"}[d.Tenant])
		w.WriteHeader(map[bool]int{true: http.StatusGone, false: http.StatusTooManyRequests}[d.Tenant == "gone"])
		return true
	})
	running := r.start(r.webhook(to.URL))
	for tenant, line := range map[string]string{
		"brief":   `429 Too Many Requests","retry_in":"2m0s"`,
		"endless": `429 Too Many Requests","retry_in":"1h0m0s"`,
		"gone":    `410 Gone","retry_in":"1h0m0s"`,
	} {
		r.appendMany(tenant, 1)
		await(t, line, func() bool { return running.logged(line) })
	}
}

func TestMessagesAreCheckpointedAndHoldNoExcerpt(t *testing.T) {
	r := newRig(t)
	to, old := newReceiver(t, key), bytes.Repeat([]byte("o"), 24)
	sink := r.webhook(to.URL)
	sink.Keys = [][]byte{old, key}
	r.start(sink)
	r.append("acme", replaytest.Refusal())
	r.append("acme", chain.Explanation{Notes: []chain.Note{{Text: replaytest.Excerpt}}})
	r.append("acme", chain.Reason{Text: "NUL \x00, \xff and <b>"})
	to.awaitEvent(t, "acme", r.append("acme", chain.Reason{Text: strings.Repeat("long ", 30000)}))

	got := to.of("acme")
	quoted, err := json.Marshal(replaytest.Excerpt)
	must(t, err)
	for i, d := range got {
		if strings.Contains(d.body, string(quoted[1:len(quoted)-1])) || i > 0 && d.Prev != got[i-1].Hash || d.Truncated != (d.Seq == 5) {
			t.Errorf("event %d was sent as %.2000s", d.Seq, d.body)
		}
		if signatures := strings.Fields(d.header.Get("webhook-signature")); len(signatures) != 2 {
			t.Errorf("two secrets gave the signatures %v", signatures)
		}
	}
	for _, want := range []string{`"decision":"refused"`, `"evidence_excerpt":"␛excerpt:`, `"url":"https://plumbgate.example.com/events/acme/2"`} {
		if !strings.Contains(got[1].body, want) {
			t.Errorf("the verdict lacks %s: %s", want, got[1].body)
		}
	}
	checkpoints, err := chain.FindCheckpoints(got[1].Checkpoint + got[4].Checkpoint)
	must(t, err)
	summary, err := r.ledger.Verify(t.Context(), chain.Verifier{Tenant: "acme", Checkpoints: checkpoints})
	if summary.Checkpoints != 2 || err != nil {
		t.Errorf("%s: %v", summary, err)
	}
}

func TestEventsThatReplaceLostOnesAreDelivered(t *testing.T) {
	r := newRig(t)
	to := newReceiver(t, key)
	r.age = time.Hour
	r.appendMany("acme", 2)
	r.age = 0
	first := r.start(r.webhook(to.URL))
	to.awaitEvent(t, "acme", r.appendMany("acme", 3))
	first.stop()
	// The ledger goes back to seq 4, and the cursor stays at 6.
	r.exec("ALTER TABLE evidence DISABLE TRIGGER USER; DELETE FROM evidence WHERE seq > 4; DELETE FROM listing_event WHERE seq > 4")
	last := r.appendMany("acme", 3)
	second := r.start(r.webhook(to.URL))
	to.awaitEvent(t, "acme", last)
	if got := to.seqs("acme"); !slices.Equal(got, []int64{1, 2, 3, 4, 5, 6, 4, 5, 6, 7}) || !second.logged("has lost events") {
		t.Errorf("got %v", got)
	}
}

func TestADamagedEventIsReportedAndPassed(t *testing.T) {
	r := newRig(t)
	to := newReceiver(t, key)
	r.appendMany("acme", 1)
	last := r.appendMany("acme", 1)
	r.exec(`ALTER TABLE evidence DISABLE TRIGGER USER; DELETE FROM listing_event WHERE seq = 3;
		UPDATE evidence SET body = convert_to(replace(convert_from(body, 'UTF8'), 'filler', 'forged'), 'UTF8') WHERE seq = 2`)
	r.appendMany("acme", 1)
	r.exec("UPDATE evidence SET hash = 'short' WHERE seq = 4")
	running := r.start(r.webhook(to.URL))
	to.awaitEvent(t, "acme", last)
	await(t, "the last row", func() bool { return len(to.of("acme")) >= 4 })
	to.awaitEvent(t, "acme", r.appendMany("acme", 1))
	if got := to.seqs("acme"); !slices.Equal(got, upTo(5)) || running.logged("has lost events") {
		t.Errorf("got %v", got)
	}
	if d := to.of("acme")[1]; d.Seq != 2 || d.Type != "event.damaged" || d.Checkpoint != "" || strings.Contains(d.body, "forged") {
		t.Errorf("the edited event was sent as %s", d.body)
	}
}

func TestResend(t *testing.T) {
	r := newRig(t)
	to := newReceiver(t, key)
	r.appendMany("acme", 3)
	if err := feed.Resend(t.Context(), r.db, r.ledger, "acme", 1); err == nil {
		t.Error("what was never sent was sent again")
	}
	running := r.start(r.webhook(to.URL))
	await(t, "the chain", func() bool { return len(to.of("acme")) == 4 && running.shows(`feed_backlog_events{sink="feed"} 0`) })
	running.stop()
	must(t, feed.Resend(t.Context(), r.db, r.ledger, "acme", 3))
	r.start(r.webhook(to.URL))
	await(t, "the repeats", func() bool { return slices.Equal(to.seqs("acme"), []int64{1, 2, 3, 4, 3, 4}) })
}

func TestSlackIsToldOfAlarmsOnceAndInInertText(t *testing.T) {
	r := newRig(t)
	to := newReceiver(t, nil)
	sink := feed.Slack{URL: to.URL, PublicURL: "https://plumbgate.example.com", Pace: rate.NewLimiter(rate.Inf, 1)}
	r.age = 48 * time.Hour
	r.append("acme", chain.Bypass{Cause: "history"})
	r.age = 0
	const hostile = "<!channel> *now* <https://evil.example|click> & \u202e"
	r.append("acme", chain.Bypass{Merge: chain.Merge{Branch: hostile}, Cause: strings.Repeat("&", 5000)})
	r.append("acme", chain.Merge{Branch: "main"})
	r.append("acme", chain.SelfCheck{})
	r.append("acme", chain.SelfCheck{Problems: []string{"a trigger is off"}})
	r.append("acme", chain.Break{Tenant: "acme", Seq: 1, Cause: "edited"})
	r.append("acme", chain.Divergence{Differences: []string{"It differs."}})
	first := r.start(sink)
	await(t, "the messages", func() bool { return len(to.of("")) >= 4 })
	first.stop()
	r.start(sink)
	r.start(sink)
	r.append("acme", chain.Gap{Lost: 99})
	await(t, "the last message", func() bool { return len(to.of("")) >= 5 })

	for i, want := range []string{"&lt;!channel&gt; *now* &lt;https://evil.example|click&gt; &amp; \\u202e", "a trigger is off", "edited", "It differs.", "seq 99"} {
		var message struct {
			Text   string
			Blocks []struct{ Text struct{ Type, Text string } }
		}
		must(t, json.Unmarshal([]byte(to.of("")[i].body), &message))
		heading, detail := message.Blocks[0].Text, message.Blocks[1].Text
		if detail.Type != "plain_text" || !strings.Contains(detail.Text, want) || len([]rune(detail.Text)) > 3000 {
			t.Errorf("message %d lacks %q in plain text: %+v", i, want, detail)
		}
		if strings.Contains(message.Text+heading.Text, "channel") || !strings.Contains(heading.Text, "<https://plumbgate.example.com/events/acme/") {
			t.Errorf("message %d is headed %q and %q", i, message.Text, heading.Text)
		}
	}
}
