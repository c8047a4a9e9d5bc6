package console_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

var events = flag.Int("events", 20_000, "how many events the benchmark's ledger has")

func commitOf(n int) string { return chain.Sum(fmt.Append(nil, n)).String()[:40] }

// fill gives the shop's tenant a past: changes spread over some days before
// today, in the shop and in as many other repositories.
func fill(r *servertest.Rig, changes, days, others int) {
	signer, err := chain.LoadSigner(r.Settings.KeyFile())
	r.Must(err)
	var next atomic.Int64
	start := time.Now().AddDate(0, 0, -days-1)
	past := store.New(r.DB, store.Options{Signer: signer, Now: func() time.Time {
		return start.Add(time.Duration(days) * 24 * time.Hour / time.Duration(changes) * time.Duration(next.Load()))
	}})
	var group errgroup.Group
	for range min(max(changes/days/4, 1), 64) {
		group.Go(func() (err error) {
			for n := int(next.Add(1)); n <= changes && err == nil; n = int(next.Add(1)) {
				err = change(r, past, n, others)
			}
			return err
		})
	}
	r.Must(group.Wait())
}

// change records a verdict and its check. One in eleven is refused, and one in three of the rest is merged.
func change(r *servertest.Rig, ledger *store.Ledger, n, others int) error {
	about, verdict := shop(r, 100+n/(others+1)/3), replaytest.Refusal()
	if other := n % (others + 1); other > 0 {
		about.RepoID, about.Repo = int64(1e6+other), fmt.Sprintf("acme/service-%d", other)
	}
	about.Commit, verdict.Snapshot.Commits.Head, verdict.BaseRef = commitOf(n), commitOf(n), "main"
	verdict.Title, verdict.Author = fmt.Sprintf("Change number %d of the service", about.PR), fmt.Sprintf("developer-%d", about.PR*7%300)
	sequels := []chain.Body{chain.Check{Name: "plumbgate", Title: "Checked"}}
	if n%11 != 0 {
		verdict.Snapshot.Head.Endpoints = nil
		if verdict.Verdict = decide.Decide(verdict.Snapshot); n%3 == 0 {
			sequels = append(sequels, chain.Merge{Branch: "main", Author: "alice", Approvers: []string{"bob"}, Decision: verdict.Verdict.Decision})
		}
	}
	receipt, err := ledger.Append(r.T.Context(), chain.Draft{Tenant: "acme", Subject: about, Body: verdict})
	for about.Refers = receipt.Seq; err == nil && len(sequels) > 0; sequels = sequels[1:] {
		_, err = ledger.Append(r.T.Context(), chain.Draft{Tenant: "acme", Subject: about, Body: sequels[0]})
	}
	return err
}

// BenchmarkPages times whole requests on a year of 500 repositories.
func BenchmarkPages(b *testing.B) {
	r := servertest.New(b)
	r.NewRepo(r.Org, "quiet", r.ShopFiles()) // so that a member has more than one
	fill(r, *events*10/23, 365, 499)
	_, err := r.DB.Exec(b.Context(), "VACUUM ANALYZE")
	r.Must(err)
	began := time.Now()
	_, err = (&rollup.Rollups{DB: r.DB, Ledger: r.Ledger}).Whole(b.Context(), "acme")
	r.Must(err)
	b.Logf("a new replica sums up the chain in %v", time.Since(began))
	_, err = r.Rollups.Whole(b.Context(), "acme")
	r.Must(err)
	admin, member := r.SignIn(r.Dana), r.SignIn(r.Alice)
	march := "from=" + day(time.Now().AddDate(0, -10, 0)) + "&to=" + day(time.Now().AddDate(0, -9, 0))
	pages := map[string]string{
		"overview": "/overview/acme?days=90", "verdicts": "/verdicts/acme", "far page": "/verdicts/acme?before=500",
		"repository": "/verdicts/acme?repo=shop", "pull request": "/verdicts/acme?repo=shop&pr=100",
		"merged commit": "/verdicts/acme?merged=" + commitOf(3)[:8], "rule": "/verdicts/acme?rule=AR-REL-001",
		"no match": "/verdicts/acme?rule=AR-REL-001&decision=allowed", "month": "/verdicts/acme?decision=refused&" + march,
		"two filters": "/verdicts/acme?rule=AR-REL-001&decision=refused", "three filters": "/verdicts/acme?rule=AR-REL-001&decision=allowed&node=orders",
		"verdict": links(expect(b, ok)(admin.Get("/verdicts/acme?decision=refused")), verdictLink)[0],
		"events":  "/events/acme", "chain": "/chain/acme", "report": "/report/acme",
		"changes": "/changes/acme", "search": "/changes/acme?q=number+177&sort=most_findings", "findings": "/findings/acme?state=all&sort=most_severe",
		"commit": "/commits/acme/" + commitOf(3)[:8], "controls": "/controls/acme", "control": "/controls/acme?id=AR-REL-001", "estate": "/estate/acme",
	}
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		b.Run("admin/"+name, func(b *testing.B) { timePage(b, admin, pages[name]) })
	}
	for _, name := range []string{"overview", "verdicts", "rule", "events"} {
		b.Run("member/"+name, func(b *testing.B) { timePage(b, member, pages[name]) })
	}
}

func timePage(b *testing.B, visitor *servertest.Visitor, path string) {
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		expect(b, ok)(visitor.Get(path))
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
}
