package console_test

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/localpg"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
	"github.com/plumbgate/plumbgate/ledger/store"
	"github.com/plumbgate/plumbgate/migrations"
)

var (
	events = flag.Int("events", 20_000, "about how many events the benchmark's ledger has")
	keep   = flag.String("keep", "", "a folder in which to keep that ledger, so that a later run need not fill it")
)

// firstOther is below the ids of the repositories that only the ledger knows.
const firstOther = 1_000_000

func commitOf(n int) string { return chain.Sum(fmt.Append(nil, n)).String()[:40] }

// fill gives the shop's tenant a past: changes spread over some days before
// today, in the shop and in as many other repositories.
func fill(r *servertest.Rig, changes, days, others int) {
	signer, err := chain.EnsureSigner(r.Settings.KeyFile())
	r.Must(err)
	var next atomic.Int64
	start := time.Now().AddDate(0, 0, -days-1)
	past := store.New(r.DB, store.Options{Signer: signer, Now: func() time.Time {
		return start.Add(time.Duration(days) * 24 * time.Hour / time.Duration(changes) * time.Duration(next.Load()))
	}})
	var group errgroup.Group
	for range min(max(changes/days/4, 1), 256) {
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
// Where there are other repositories, each is also surveyed about weekly.
func change(r *servertest.Rig, ledger *store.Ledger, n, others int) error {
	about, verdict := shop(r, 100+n/(others+1)/3), replaytest.Refusal()
	if other := n % (others + 1); other > 0 {
		about.RepoID, about.Repo = int64(firstOther+other), fmt.Sprintf("acme/service-%d", other)
	}
	if others > 0 && n%17 == 0 {
		survey := chain.Survey{Snapshot: verdict.Snapshot, Verdict: verdict.Verdict, Branch: "main", Cause: "weekly", Check: chain.Required}
		of := chain.Subject{RepoID: about.RepoID, Repo: about.Repo, Commit: commitOf(n)}
		if _, err := ledger.Append(r.T.Context(), chain.Draft{Tenant: "acme", Subject: of, Body: survey}); err != nil {
			return err
		}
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

// longLedger starts a server on a year of 500 repositories, which it has summed up.
func longLedger(b *testing.B) *servertest.Rig {
	const others = 499
	r := servertest.Prepare(b)
	r.NewRepo(r.Org, "quiet", r.ShopFiles()) // so that a member has more than one
	if *keep != "" {
		kept, err := localpg.Start(b.Context(), *keep, "fsync=off", "full_page_writes=off")
		r.Must(err)
		b.Cleanup(func() { r.Must(kept.Close()) })
		r.DB, r.Settings.DatabaseURL = pgtest.Connect(b, kept.URL), settings.Secret(kept.URL)
		r.Settings.SigningKeyFile = filepath.Join(*keep, "signing-key.pem")
		r.Must(migrations.Up(b.Context(), r.DB))
	}
	length, err := store.New(r.DB, store.Options{}).Length(b.Context(), "acme")
	if r.Must(err); length == 0 {
		fill(r, *events*100/236, 365, others)
		_, err = r.DB.Exec(b.Context(), "VACUUM ANALYZE")
		r.Must(err)
	}
	began := time.Now()
	r.Start()
	view, err := r.Rollups.CompleteView(b.Context(), "acme")
	r.Must(err)
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	fmt.Printf("A new replica sums up %d events in %v. Its heap is then %d MB.\n", view.Length, time.Since(began).Round(time.Second), memory.HeapAlloc>>20)
	r.Settle()
	_, err = r.DB.Exec(b.Context(), `
		INSERT INTO repository (id, installation_id, full_name, default_branch, clone_url, private, active, survey_due, swept_at)
		SELECT $1 + n, $2, 'acme/service-' || n, 'main', '', true, true, 'infinity', now() FROM generate_series(1, $3::int) n
		ON CONFLICT (id) DO UPDATE SET active = true`, firstOther, r.Installation.ID, others)
	r.Must(err)
	return r
}

// BenchmarkPages times whole requests.
func BenchmarkPages(b *testing.B) {
	r := longLedger(b)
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
		"standing": "/standing/acme", "trust": "/trust/acme", "attestations": "/attestations/acme",
	}
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		b.Run("admin/"+name, func(b *testing.B) { timePage(b, admin, pages[name]) })
	}
	for _, name := range []string{"overview", "verdicts", "rule", "two filters", "events"} {
		b.Run("member/"+name, func(b *testing.B) { timePage(b, member, pages[name]) })
	}
}

func timePage(b *testing.B, visitor *servertest.Visitor, path string) {
	var times []time.Duration
	cpuBefore := cpuTime(b)
	for b.Loop() {
		start := time.Now()
		expect(b, ok)(visitor.Get(path))
		times = append(times, time.Since(start))
	}
	b.ReportMetric((cpuTime(b)-cpuBefore).Seconds()*1000/float64(len(times)), "cpu-ms")
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
}

// cpuTime is what this process has used, which a busy machine changes little. It leaves out Postgres.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
