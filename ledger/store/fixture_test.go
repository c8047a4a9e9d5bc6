package store_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func TestMain(m *testing.M) {
	defer pgtest.Hold()()
	m.Run()
}

const tenant = "acme"

// A fixture is a ledger with a database and a key of its own.
type fixture struct {
	*store.Ledger
	t      testing.TB
	ctx    context.Context
	pool   *pgxpool.Pool
	signer *chain.Signer
}

func newFixture(t testing.TB) *fixture {
	return replica(t, pgtest.Pool(t), chain.NewSigner())
}

func replica(t testing.TB, pool *pgxpool.Pool, signer *chain.Signer) *fixture {
	return &fixture{store.New(pool, store.Options{Signer: signer, Kernel: []byte("decision code")}), t, t.Context(), pool, signer}
}

func (f *fixture) append(draft chain.Draft) store.Receipt {
	f.t.Helper()
	receipt, err := f.Append(f.ctx, draft)
	must(f.t, err)
	return receipt
}

func (f *fixture) exec(sql string, args ...any) {
	f.t.Helper()
	_, err := f.pool.Exec(f.ctx, sql, args...)
	must(f.t, err)
}

func (f *fixture) number(sql string, args ...any) (n int64) {
	f.t.Helper()
	must(f.t, f.pool.QueryRow(f.ctx, sql, args...).Scan(&n))
	return n
}

// unguard does what a superuser could.
func (f *fixture) unguard() {
	for _, table := range []string{"evidence", "evidence_part", "evidence_excerpt", "evidence_kernel"} {
		f.exec("ALTER TABLE " + table + " DISABLE TRIGGER USER")
	}
}

func (f *fixture) verdict(seq int64) chain.Verdict {
	f.t.Helper()
	verdict, err := store.GetOf[chain.Verdict](f.ctx, f.Ledger, tenant, seq)
	must(f.t, err)
	return verdict.Body
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFault(t testing.TB, err error, seq int64, cause string) {
	t.Helper()
	if fault, ok := errors.AsType[*chain.Fault](err); !ok || fault.Seq != seq || !strings.Contains(fault.Cause, cause) {
		t.Errorf("got %v, want a fault at seq %d saying %q", err, seq, cause)
	}
}

// refusal is a verdict on a pull request, with one finding.
func refusal(pr int, excerpt fact.Excerpt) chain.Draft {
	site := fact.Site{Path: "orders/db.py", Line: pr, Excerpt: excerpt}
	policy := &fact.Policy{Mode: fact.Enforce, Nodes: []fact.Node{
		{ID: "orders", Type: "service", Site: fact.Site{Path: "shop.calm.json", Excerpt: `"unique-id": "orders"`}},
	}}
	commit := fmt.Sprintf("%.20x", [32]byte(chain.Sum(fmt.Append(nil, pr))))
	return chain.Draft{
		Tenant: tenant, Once: commit,
		Subject: chain.Subject{RepoID: 7, Repo: "acme/shop", PR: pr, Commit: commit},
		Body: chain.Verdict{
			Snapshot: &fact.Snapshot{
				Format: fact.Format, Commits: fact.Commits{Head: commit},
				Base: fact.Side{Policy: policy}, Head: fact.Side{Endpoints: []fact.Endpoint{{Site: site, Host: "billing-db"}}},
			},
			Verdict: fact.Verdict{Decision: fact.Refused, Mode: fact.Enforce, Findings: []fact.Finding{
				{RuleID: "AR-REL-001", Severity: fact.Error, NodeID: "orders", Path: site.Path, Line: site.Line, EvidenceExcerpt: excerpt},
			}},
		},
	}
}

// A remark is a type of event that the ledger's own code has never heard of.
type remark struct {
	Text string `json:"text"`
}

func (remark) Type() chain.Type        { return chain.Type{Kind: chain.KindChange, Name: "remark"} }
func (r remark) Labels() []chain.Label { return []chain.Label{{Name: "text", Value: r.Text}} }

// together makes n calls from 32 goroutines.
func together(t testing.TB, n int, call func(i int) error) {
	t.Helper()
	var next atomic.Int64
	var group errgroup.Group
	for range 32 {
		group.Go(func() (err error) {
			for i := int(next.Add(1)); i <= n && err == nil; i = int(next.Add(1)) {
				err = call(i)
			}
			return err
		})
	}
	must(t, group.Wait())
}

func (f *fixture) appendMany(n int) {
	together(f.t, n, func(int) error {
		_, err := f.Append(f.ctx, chain.Draft{Tenant: tenant, Body: remark{}})
		return err
	})
}
