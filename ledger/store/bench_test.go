package store_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/replay"
	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/localpg"
	"github.com/plumbgate/plumbgate/ledger/store"
	"github.com/plumbgate/plumbgate/migrations"
)

// durable is a ledger on a Postgres of its own with default settings, so fsync is on.
func durable(b *testing.B) *fixture {
	server, err := localpg.Start(b.Context(), b.TempDir())
	must(b, err)
	b.Cleanup(func() { must(b, server.Close()) })
	pool, err := pgxpool.New(b.Context(), server.URL+"&pool_max_conns=32")
	must(b, err)
	b.Cleanup(pool.Close)
	must(b, migrations.Up(b.Context(), pool))
	signer := chain.NewSigner()
	return &fixture{store.New(pool, store.Options{Signer: signer}), b, b.Context(), pool, signer}
}

func perSecond(n int, work func()) float64 {
	start := time.Now()
	work()
	return float64(n) / time.Since(start).Seconds()
}

// typical is the nth event of a busy tenant: verdicts, one in ten a refusal, each
// followed by its check run.
func typical(n int) chain.Draft {
	push := n / 2
	commit := chain.Sum(fmt.Append(nil, push)).String()[:40]
	about := chain.Subject{RepoID: int64(push/3%500 + 1), Repo: "acme/shop", PR: push/1500 + 1, Commit: commit}
	if n%2 == 1 {
		about.Refers = int64(n)
		return chain.Draft{Tenant: tenant, Once: commit, Subject: about, Body: chain.Check{}}
	}
	verdict := replaytest.Refusal()
	if verdict.Snapshot.Commits.Head = commit; push%10 != 0 {
		verdict.Snapshot.Head.Endpoints = nil
		verdict.Verdict = decide.Decide(verdict.Snapshot)
	}
	return chain.Draft{Tenant: tenant, Once: commit, Subject: about, Body: verdict}
}

// BenchmarkAppend sets 32 writers of signed events against 32 that each INSERT
// and commit a row of the same size, in alternating rounds.
func BenchmarkAppend(b *testing.B) {
	const rounds, events = 5, 4000
	f := durable(b)
	f.exec("CREATE TABLE plain (id bigserial PRIMARY KEY, body bytea NOT NULL)")
	var plain, signed, ratios []float64
	for round := range rounds {
		drafts := make([]chain.Draft, events+1)
		for i := range drafts {
			drafts[i] = typical(round*len(drafts) + i)
		}
		signed = append(signed, perSecond(events, func() {
			together(b, events, func(i int) error { _, err := f.Append(f.ctx, drafts[i]); return err })
		}))
		row := make([]byte, f.number("SELECT (sum(length(body) + 128) + (SELECT sum(length(content)) FROM evidence_part))::bigint / count(*) FROM evidence"))
		_, _ = rand.Read(row)
		plain = append(plain, perSecond(events, func() {
			together(b, events, func(int) error { _, err := f.pool.Exec(f.ctx, "INSERT INTO plain (body) VALUES ($1)", row); return err })
		}))
		ratios = append(ratios, signed[round]/plain[round])
	}
	for unit, values := range map[string][]float64{"plain/s": plain, "signed/s": signed, "signed/plain": ratios} {
		b.ReportMetric(slices.Sorted(slices.Values(values))[rounds/2], unit)
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkLongChain reads a chain of as many events as EVENTS says.
func BenchmarkLongChain(b *testing.B) {
	events, err := strconv.Atoi(os.Getenv("EVENTS"))
	if err != nil {
		events = 20_000
	}
	f := durable(b)
	together(b, events, func(i int) error { _, err := f.Append(f.ctx, typical(i)); return err })
	f.exec("VACUUM ANALYZE")

	var tally replay.Tally
	b.Run("verify", func(b *testing.B) { benchmarkWalk(b, f, events, nil) })
	b.Run("replay", func(b *testing.B) { benchmarkWalk(b, f, events, replay.New(f.Kernel).Inspector(f.ctx, &tally)) })
	if tally.Different+tally.Failed > 0 {
		b.Fatal(&tally)
	}
}

func benchmarkWalk(b *testing.B, f *fixture, events int, inspect func(*chain.Event)) {
	var peak uint64
	var memory runtime.MemStats
	watch := func(*chain.Page) error {
		runtime.ReadMemStats(&memory)
		peak = max(peak, memory.HeapAlloc)
		return nil
	}
	runtime.GC()
	before := processorTime(b)
	for b.Loop() {
		_, err := f.Verify(f.ctx, chain.Verifier{Tenant: tenant, Inspect: inspect, Verified: watch})
		must(b, err)
	}
	b.ReportMetric(float64(events*b.N)/b.Elapsed().Seconds(), "events/s")
	b.ReportMetric((processorTime(b)-before).Seconds()/b.Elapsed().Seconds(), "cores-busy")
	b.ReportMetric(float64(peak>>20), "peak-heap-MB")
}

// processorTime is what this process has used. Postgres's is not in it.
func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
