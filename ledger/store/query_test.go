package store_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

const mergeCommit = "feedface00feedface00feedface00feedface00"

func day(n int) time.Time { return time.Date(2027, time.March, n, 0, 0, 0, 0, time.UTC) }

// history has, from seq 2 and a day apart: a refusal, its fix, a refusal in
// another repository, and the merge of the fix. Another tenant has a refusal too.
func history(t *testing.T) *fixture {
	f := newFixture(t)
	var now time.Time
	f.Ledger = store.New(f.pool, store.Options{Signer: f.signer, Now: func() time.Time { return now }})
	fixed, elsewhere, foreign := refusal(2, ""), refusal(3, "connect"), refusal(1, "connect")
	fixed.Subject.PR, fixed.Body = 1, chain.Verdict{Verdict: fact.Verdict{Decision: fact.Allowed}}
	elsewhere.Subject.RepoID, foreign.Tenant = 8, "globex"
	merge := chain.Draft{Tenant: tenant, Subject: chain.Subject{RepoID: 7, PR: 1, Commit: mergeCommit, Actor: "ada", Refers: 3}, Body: chain.Merge{}}
	for i, draft := range []chain.Draft{refusal(1, "connect"), fixed, elsewhere, merge, foreign} {
		now = day(i + 1)
		f.append(draft)
	}
	return f
}

func TestListsAreTheSameAfterARebuild(t *testing.T) {
	f := history(t)
	verdicts, refused := []string{"verdict"}, chain.Label{Name: chain.LabelDecision, Value: "refused"}
	check := func() {
		for _, c := range []struct {
			query store.Query
			want  []int64
		}{
			{store.Query{Types: verdicts}, []int64{4, 3, 2}},
			{store.Query{Kind: chain.KindVerdict, Oldest: true, After: 2}, []int64{3, 4}},
			{store.Query{Types: []string{"verdict", "merge"}, Before: 5, Limit: 1}, []int64{4, 3, 2}},
			{store.Query{Repos: []int64{8}}, []int64{4}},
			{store.Query{Repos: []int64{}}, nil},
			{store.Query{Seqs: []int64{2, 4, 5}, Types: verdicts, Repos: []int64{7, 8}}, []int64{4, 2}},
			{store.Query{Repos: []int64{7, 8}, PR: 1}, []int64{5, 3, 2}},
			{store.Query{Commit: mergeCommit[:7]}, []int64{5}},
			{store.Query{Commit: mergeCommit[:3]}, nil},
			{store.Query{Merged: mergeCommit}, []int64{3}},
			{store.Query{Actor: "ada", Refers: 3}, []int64{5}},
			{store.Query{Actor: "'; --\x00\xff"}, nil},
			{store.Query{Types: verdicts, Once: refusal(3, "").Once}, []int64{4}},
			{store.Query{Labels: []chain.Label{refused, {Name: chain.LabelNode, Value: "orders"}}}, []int64{4, 2}},
			{store.Query{Labels: []chain.Label{refused, {Name: chain.LabelRule, Value: "AR-NET-001"}}}, nil},
			{store.Query{From: day(2), To: day(4)}, []int64{4, 3}},
			{store.Query{Types: verdicts, From: day(3)}, []int64{4}},
			{store.Query{From: day(20)}, nil},
			{store.Query{From: day(1).Add(time.Hour), To: day(3).Add(time.Hour)}, []int64{4, 3}},
			{store.Query{Repos: []int64{8}, Labels: []chain.Label{refused}}, []int64{4}},
			{store.Query{Repos: []int64{7, 9}, Labels: []chain.Label{refused}}, []int64{2}},
			{store.Query{Repos: []int64{7, 8}, Labels: []chain.Label{refused}}, []int64{4, 2}},
		} {
			c.query.Tenant = tenant
			var got []int64
			for event, err := range f.All(f.ctx, c.query) {
				must(t, err)
				got = append(got, event.Seq)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%+v: got %v, want %v", c.query, got, c.want)
			}
		}
		checkCounts(t, f)
	}
	check()
	f.exec("UPDATE listing_event SET repo_id = 8; DELETE FROM listing_label; UPDATE listing_count SET events = 9")
	if _, err := f.List(f.ctx, store.Query{Tenant: tenant, Repos: []int64{8}}); err == nil || !strings.Contains(err.Error(), "rebuild") {
		t.Errorf("an edited listing showed one repository another's events: %v", err)
	}
	_, err := f.Rebuild(f.ctx, tenant, "operator")
	must(t, err)
	check()
}

func checkCounts(t *testing.T, f *fixture) {
	for _, c := range []struct {
		query store.CountQuery
		want  []store.Count
	}{
		{store.CountQuery{Type: "merge"}, []store.Count{{Events: 1, Last: 5}}},
		{store.CountQuery{Label: chain.LabelDecision}, []store.Count{{Value: "refused", Events: 2, Last: 4}, {Value: "allowed", Events: 1, Last: 3}}},
		{store.CountQuery{Label: chain.LabelRule, Repos: []int64{8}}, []store.Count{{Value: "AR-REL-001", Events: 1, Last: 4}}},
		{store.CountQuery{Label: chain.LabelNode, ByRepo: true}, []store.Count{{RepoID: 7, Value: "orders", Events: 1, Last: 2}, {RepoID: 8, Value: "orders", Events: 1, Last: 4}}},
		{store.CountQuery{Label: chain.LabelDecision, Repos: []int64{}}, []store.Count{}},
		{store.CountQuery{Label: chain.LabelDecision, Daily: true, From: day(2), To: day(3)}, []store.Count{{Day: day(2), Value: "allowed", Events: 1, Last: 3}}},
	} {
		if c.query.Tenant = tenant; c.query.Type == "" {
			c.query.Type = "verdict"
		}
		got, err := f.Counts(f.ctx, c.query)
		must(t, err)
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%+v: %s", c.query, diff)
		}
	}
}

func TestAListedVerdictHasItsFindingsAndNoSnapshot(t *testing.T) {
	f := history(t)
	verdicts, err := store.ListOf[chain.Verdict](f.ctx, f.Ledger, store.Query{Tenant: tenant, Repos: []int64{8}})
	must(t, err)
	if body := verdicts[0].Body; body.Snapshot != nil || body.Verdict.Findings[0].EvidenceExcerpt != "connect" {
		t.Errorf("got %+v", body)
	}
	if tenants, err := f.Tenants(f.ctx); err != nil || !slices.Equal(tenants, []string{chain.Platform, tenant, "globex"}) {
		t.Errorf("tenants are %v, %v", tenants, err)
	}
}

func TestAPeriodHasTheEventsOfAClockThatWasSetBack(t *testing.T) {
	f := newFixture(t)
	var now time.Time
	f.Ledger = store.New(f.pool, store.Options{Signer: f.signer, Now: func() time.Time { return now }})
	for _, now = range []time.Time{day(5), day(9), day(2), day(9)} {
		f.append(chain.Draft{Tenant: tenant, Body: remark{}})
	}
	events, err := f.List(f.ctx, store.Query{Tenant: tenant, Types: []string{"remark"}, From: day(1), To: day(6)})
	if err != nil || len(events) != 2 || events[0].Seq != 4 || events[1].Seq != 2 {
		t.Errorf("got %d events, %v; want 4 and 2", len(events), err)
	}
}
