package chain

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// inspectTogether is how many events one goroutine inspects.
const inspectTogether = 16

// A Page is a run of a chain's records with all that they refer to, so that it
// can be checked by itself and then forgotten.
type Page struct {
	Records []Record
	Attachments
	// Kernels holds those that no earlier page of the chain has referred to.
	Kernels map[Hash][]byte
}

// Pages yields a chain from its start.
type Pages = iter.Seq2[*Page, error]

// A Verifier checks one chain. It streams, on every core, and its memory does
// not grow with the chain's length.
type Verifier struct {
	Tenant string
	// Trusted are keys known from outside the ledger. If there are any, one of
	// them must have signed an event of the chain.
	Trusted []PublicKey
	// Checkpoints must all be met. Those of other tenants are passed over.
	Checkpoints []Checkpoint
	// Inspect, if set, sees each event once the chain holds up to it. It is called
	// from several goroutines. Trusted is checked only at the end.
	Inspect func(*Event)
	// Verified, if set, sees each page in order once it has passed.
	Verified func(*Page) error
	// Rest, if set, is called after each page with the time that it took to read
	// and to check. No other page is worked on meanwhile, so it can set the pace.
	Rest func(worked time.Duration)
}

// A Summary describes a chain, as far as it held.
type Summary struct {
	// Seq and Hash are those of the last event.
	Seq  int64
	Hash Hash
	Keys Keyring
	// Erased counts the excerpts that were erased, each by an event.
	Erased int
	// Checkpoints counts those that were met.
	Checkpoints int

	// lastCertified is the latest start of any event's certificate.
	lastCertified int64
}

// hasOutlived reports whether the chain shows that a certificate has expired.
func (s Summary) hasOutlived(c *Certificate) bool { return c != nil && c.Until < s.lastCertified }

// An openedPage is a page's events up to the first that fails by itself. The page
// is nil if it could not be read.
type openedPage struct {
	page   *Page
	events []*Event
	err    error
	done   chan struct{}
}

// Verify reads the pages to their end. If the chain is broken, the error is a
// [*Fault] for the first seq at which that shows.
func (v *Verifier) Verify(ctx context.Context, pages Pages) (Summary, error) {
	group, ctx := errgroup.WithContext(ctx)
	inOrder, walk := make(chan *openedPage, runtime.GOMAXPROCS(0)), newWalk(v)
	group.Go(func() error { return v.openPages(ctx, pages, inOrder) })
	group.Go(func() error { return v.walkPages(ctx, walk, inOrder) })
	err := group.Wait()
	if err == nil {
		err = walk.finish()
	}
	return walk.Summary, err
}

// openPages opens each page on a goroutine of its own, as many as inOrder has room for.
func (v *Verifier) openPages(ctx context.Context, pages Pages, inOrder chan<- *openedPage) error {
	defer close(inOrder)
	began := time.Now()
	for page, err := range pages {
		opened := &openedPage{page: page, err: err, done: make(chan struct{})}
		select {
		case inOrder <- opened:
		case <-ctx.Done():
			return ctx.Err()
		}
		go func() {
			defer close(opened.done)
			if page != nil {
				opened.events, opened.err = open(page)
			}
		}()
		if v.Rest != nil {
			<-opened.done
			v.Rest(time.Since(began))
			began = time.Now()
		}
	}
	return ctx.Err()
}

func (v *Verifier) walkPages(ctx context.Context, walk *walk, inOrder <-chan *openedPage) error {
	var inspectors errgroup.Group
	inspectors.SetLimit(runtime.GOMAXPROCS(0))
	for opened := range inOrder {
		select {
		case <-opened.done:
		case <-ctx.Done():
			return cmp.Or(inspectors.Wait(), ctx.Err())
		}
		if err := walk.page(opened); err != nil {
			return cmp.Or(err, inspectors.Wait())
		}
		for events := range slices.Chunk(opened.events, inspectTogether) {
			inspectors.Go(func() error { return v.inspect(ctx, events) })
		}
	}
	return inspectors.Wait()
}

func (v *Verifier) inspect(ctx context.Context, events []*Event) error {
	for _, event := range events {
		if v.Inspect != nil && ctx.Err() == nil {
			v.Inspect(event)
		}
	}
	return ctx.Err()
}

// open checks what a page's events can show by themselves, up to the first that fails.
func open(page *Page) (events []*Event, err error) {
	attacher := Attacher{Attachments: &page.Attachments}
	for _, record := range page.Records {
		event, err := record.Open()
		if err != nil {
			return events, err
		}
		if err := attacher.Attach(event); err != nil {
			return events, err
		}
		events = append(events, event)
	}
	return events, nil
}

// String describes a chain that verified.
func (s Summary) String() string {
	text := fmt.Sprintf("verified to seq %d, hash %s", s.Seq, s.Hash)
	if s.Checkpoints > 0 {
		text += fmt.Sprintf("; checkpoints met: %d", s.Checkpoints)
	}
	if s.Erased > 0 {
		text += fmt.Sprintf("; excerpts erased on record: %d", s.Erased)
	}
	return text
}
