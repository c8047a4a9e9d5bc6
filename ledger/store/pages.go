package store

import (
	"context"
	"errors"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A page is held with all of its snapshots, so these bound memory.
const (
	maxPageEvents = 256
	pageWeight    = 4 << 20
)

// pages reads a chain up to head. It reads further if it meets an excerpt that
// was erased meanwhile, so as to reach the event that did it.
func (l *Ledger) pages(ctx context.Context, tenant string, head int64) chain.Pages {
	return func(yield func(*chain.Page, error) bool) {
		kernels := map[chain.Hash]bool{}
		for from, size := int64(math.MinInt64), 2; ; {
			page, err := l.loadPage(ctx, span{tenant, from, head, size}, kernels)
			if err != nil {
				yield(nil, err)
				return
			}
			if len(page.Records) == 0 || !yield(page, nil) {
				return
			}
			for _, excerpt := range page.Excerpts {
				head = max(head, excerpt.ErasedBy)
			}
			last := page.Records[len(page.Records)-1].Seq
			if last == head {
				return
			}
			from, size = last+1, sizeAfter(page)
		}
	}
}

// sizeAfter guesses how many events will weigh pageWeight, from the page before them.
func sizeAfter(page *chain.Page) int {
	weight := 1
	for _, record := range page.Records {
		weight += len(record.Body)
	}
	for _, part := range page.Parts {
		weight += len(part)
	}
	events := len(page.Records)
	return min(events*pageWeight/weight+1, 2*events, maxPageEvents)
}

// loadPage leaves out the kernels that earlier pages have had.
func (l *Ledger) loadPage(ctx context.Context, s span, had map[chain.Hash]bool) (*chain.Page, error) {
	records, err := s.load(ctx, l.pool)
	if err != nil {
		return nil, err
	}
	attached, err := l.loadAttachments(ctx, s.tenant, records, true)
	if err != nil {
		return nil, err
	}
	page := &chain.Page{Records: records, Attachments: *attached, Kernels: map[chain.Hash][]byte{}}
	for _, record := range records {
		digest, named := record.Kernel()
		if !named || had[digest] {
			continue
		}
		had[digest] = true
		if code, err := l.Kernel(ctx, digest); err == nil {
			page.Kernels[digest] = code
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	return page, nil
}

// A span is the first records of a chain between two seqs, both included.
type span struct {
	tenant   string
	from, to int64
	size     int
}

func (s span) load(ctx context.Context, db querier) ([]chain.Record, error) {
	// A plan that was cached without knowing the size could sort the rest of the chain.
	rows, _ := db.Query(ctx, `SELECT `+recordColumns+` FROM evidence e WHERE tenant = $1 AND seq BETWEEN $2 AND $3 ORDER BY seq LIMIT $4`,
		pgx.QueryExecModeCacheDescribe, indexed(s.tenant), s.from, s.to, s.size)
	return pgx.CollectRows(rows, scanRecord)
}
