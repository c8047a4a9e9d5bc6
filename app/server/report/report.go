// Package report gathers a period's evidence for an auditor. Each line comes
// from signed events, and names them.
//
// A report is [Section]s of [Line]s, which a [View] arranges under the clauses of
// a framework. It can be read as a [Document], or written as signed CSV or JSON.
package report

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/plumbgate/plumbgate/app/server/branchscan"
	"github.com/plumbgate/plumbgate/app/server/integrity"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Sources are what reports are made from.
type Sources struct {
	Ledger    *store.Ledger
	Rollups   *rollup.Rollups
	Surveys   *branchscan.Surveyor
	Integrity *integrity.Monitor
	Now       func() time.Time
	PublicURL string
}

// A Request asks for one view of a tenant's evidence, over whole UTC days.
type Request struct {
	Tenant string
	rollup.Period
	View View
}

// LastDay is the last day that the period includes.
func (r Request) LastDay() time.Time { return r.To.AddDate(0, 0, -1) }

// A Report is the evidence as it stood at one event. Its lines are read when they are asked for.
type Report struct {
	Request
	Produced time.Time
	// Through is the seq of that event. Checkpoint is empty if it does not verify.
	Through    int64
	Checkpoint string
	Key        chain.PublicKey
	Health     integrity.Health
	Rollup     *rollup.View

	sources Sources
	// batch is how many events to read at once, for a reader who will stop early.
	batch int
	// operations and surveys are each read once, for the two sections that need them.
	operations func() []*rollup.Operation
	surveys    func() ([]branchscan.Record, error)

	mu      sync.Mutex
	damaged []*chain.Fault
}

// Preview returns a report to look at now. Its rollup may be partial.
func (s Sources) Preview(ctx context.Context, request Request) (*Report, error) {
	view, err := s.Rollups.View(ctx, request.Tenant)
	if err != nil {
		return nil, err
	}
	r, err := s.open(ctx, request, view)
	if err != nil {
		return nil, err
	}
	last, err := s.Ledger.Page(ctx, store.Query{Tenant: r.Tenant, Limit: 1, Damaged: r.noteDamage})
	if len(last.Found) > 0 {
		r.Through = last.Found[0]
	}
	if len(last.Events) > 0 {
		r.Checkpoint = s.Ledger.Checkpoint(r.Tenant, r.Through, last.Events[0].Hash)
	}
	return r, err
}

// Export records that someone takes a report away in some format, and returns it. It ends with that record.
func (s Sources) Export(ctx context.Context, request Request, format, actor string) (*Report, error) {
	view, err := s.Rollups.CompleteView(ctx, request.Tenant)
	if err != nil {
		return nil, err
	}
	r, err := s.open(ctx, request, view)
	if err != nil {
		return nil, err
	}
	receipt, err := s.Ledger.Append(ctx, chain.Draft{
		Tenant: r.Tenant, Subject: chain.Subject{Actor: actor},
		Body: chain.Export{Form: format, View: r.View.ID, From: day(r.From), To: day(r.LastDay())},
	})
	if err != nil {
		return nil, err
	}
	r.Through, r.Checkpoint = receipt.Seq, s.Ledger.Checkpoint(r.Tenant, receipt.Seq, receipt.Hash)
	return r, nil
}

func (s Sources) open(ctx context.Context, request Request, view *rollup.View) (r *Report, err error) {
	r = &Report{Request: request, Produced: s.Now().UTC().Truncate(time.Second), Key: s.Ledger.PublicKey(), Rollup: view, sources: s}
	elapsed := request.Until(s.Now())
	r.operations = sync.OnceValue(func() []*rollup.Operation { return view.Operations(elapsed) })
	r.surveys = sync.OnceValues(func() ([]branchscan.Record, error) { return s.Surveys.AtEnd(ctx, r.Tenant, r.From, r.To) })
	r.Health, err = s.Integrity.Health(ctx, request.Tenant)
	return r, err
}

// query selects the period's events of some types, newest first.
func (r *Report) query(types ...string) store.Query {
	return store.Query{Tenant: r.Tenant, From: r.From, To: r.To, Before: r.Through + 1, Types: types, Limit: r.batch, Damaged: r.noteDamage}
}

// noteDamage keeps each event that had to be left out, for the section of alarms.
func (r *Report) noteDamage(fault *chain.Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.damaged, func(known *chain.Fault) bool { return *known == *fault }) {
		r.damaged = append(r.damaged, fault)
	}
}

// Damage lists the events that have been left out so far, because they do not verify.
func (r *Report) Damage() []*chain.Fault {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.damaged)
}
