package rehearsal_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
)

// A bench is one server on a Postgres with fsync on, after a first pull request
// has warmed its cache. The simulator shares the machine with them.
type bench struct {
	sim    anyforge.Forge
	repo   anyforge.Repo
	shop   githost.Files
	opened int
}

// onEachForge runs a benchmark against each simulator.
func onEachForge(b *testing.B, run func(*testing.B, *bench)) {
	for _, forge := range forges {
		b.Run(forge, func(b *testing.B) {
			stage, shop := newStageOf(b, forge, "PLUMBGATE_SWEEP_INTERVAL=1h")
			startReplica(b, stage)
			s := &bench{sim: stage.Forge, shop: shop, repo: stage.Forge.CreateRepo(rehearsal.Tenants[0], "shop", shop)}
			s.await(b, s.open())
			run(b, s)
		})
	}
}

// open opens a clean pull request whose changed source no cache has seen.
func (s *bench) open() anyforge.Pull {
	s.opened++
	edit := rehearsal.AuditTrade
	edit.Text += fmt.Sprintf("    logger.info(\"step %d of trade %%s\", trade.id)\n", s.opened)
	return s.repo.Open(anyforge.Proposal{Change: anyforge.Change{Files: edit.Apply(s.shop)}})
}

// prepare opens pull requests and holds their events back.
func (s *bench) prepare(n int) (pulls []anyforge.Pull, events []func()) {
	s.sim.Hold()
	for range n {
		pulls = append(pulls, s.open())
	}
	return pulls, s.sim.Release()
}

func (s *bench) await(b *testing.B, pulls ...anyforge.Pull) {
	ctx, cancel := context.WithTimeout(b.Context(), 5*time.Minute)
	defer cancel()
	for _, pr := range pulls {
		_, err := anyforge.AwaitCheck(ctx, pr, rehearsal.Allowed)
		check(b, err)
	}
}

func reportPercentile(b *testing.B, times []time.Duration, percent int) {
	slices.Sort(times)
	b.ReportMetric(times[(len(times)*percent+99)/100-1].Seconds()*1000, fmt.Sprintf("p%d-ms", percent))
	b.ReportMetric(0, "ns/op")
}

// BenchmarkWebhookAnswer sends 200 events a second for five seconds, on time
// whether or not earlier ones were answered, while the server judges them.
func BenchmarkWebhookAnswer(b *testing.B) { onEachForge(b, benchWebhookAnswer) }

func benchWebhookAnswer(b *testing.B, s *bench) {
	before := len(s.sim.Deliveries())
	for b.Loop() {
		_, events := s.prepare(500) // at least a push and an opening each
		var sending sync.WaitGroup
		start := time.Now()
		for i, send := range events[:1000] {
			time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / 200)))
			sending.Go(send)
		}
		sending.Wait()
	}
	var times []time.Duration
	for _, d := range s.sim.Deliveries()[before:] {
		if d.Status/100 != 2 {
			b.Fatalf("a delivery was answered %d", d.Status)
		}
		times = append(times, d.Duration)
	}
	reportPercentile(b, times, 99)
}

// BenchmarkFinishedCheck times 50 pull requests, one after another, from webhook
// to finished check, and counts their calls to the REST API.
func BenchmarkFinishedCheck(b *testing.B) { onEachForge(b, benchFinishedCheck) }

func benchFinishedCheck(b *testing.B, s *bench) {
	before := len(s.sim.Calls())
	var times []time.Duration
	for b.Loop() {
		for range 50 {
			pulls, events := s.prepare(1)
			start := time.Now()
			deliver(events)
			s.await(b, pulls...)
			times = append(times, time.Since(start))
		}
	}
	calls := slices.DeleteFunc(s.sim.Calls()[before:], func(c anyforge.Call) bool { return c.Route == "git" })
	b.ReportMetric(float64(len(calls))/float64(len(times)), "calls/PR")
	reportPercentile(b, times, 95)
}

// BenchmarkThroughput opens 200 pull requests at once on one repository.
func BenchmarkThroughput(b *testing.B) { onEachForge(b, benchThroughput) }

func benchThroughput(b *testing.B, s *bench) {
	const burst = 200
	for b.Loop() {
		b.StopTimer()
		pulls, events := s.prepare(burst)
		b.StartTimer()
		deliver(events)
		s.await(b, pulls...)
	}
	b.ReportMetric(float64(b.N*burst)/b.Elapsed().Seconds(), "PRs/s")
	b.ReportMetric(0, "ns/op")
}
