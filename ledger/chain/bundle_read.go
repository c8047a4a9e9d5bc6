package chain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/plumbgate/plumbgate/ledger/canon"
)

// maxPage is what one page of a bundle may weigh.
const maxPage = 1 << 30

// A BundleReader reads a bundle's chains, in order.
type BundleReader struct {
	// Tenants are the chains that the bundle says it holds.
	Tenants []string

	lines   *lineReader
	last    int64 // the seq of the last event read
	end     Checkpoint
	kernels sync.Map // Hash -> []byte
}

// NewBundleReader reads a bundle's header.
func NewBundleReader(r io.Reader) (*BundleReader, error) {
	b := &BundleReader{lines: newLineReader(r)}
	var header bundleHeader
	text, err := b.lines.next()
	if _, unread := errors.AsType[*fs.PathError](err); unread {
		return nil, err
	}
	if err != nil || json.Unmarshal(text, &header) != nil || header.Format == 0 {
		return nil, errors.New(`this is not a bundle from "plumbgate-server ledger export"`)
	}
	if header.Format != bundleFormat {
		return nil, fmt.Errorf("the bundle has format %d, which needs a newer plumbgate", header.Format)
	}
	if len(header.Chains) == 0 {
		return nil, errors.New("the bundle holds no chain")
	}
	for _, tenant := range header.Chains {
		if err := CheckTenant(tenant); err != nil {
			return nil, err
		}
	}
	b.Tenants = header.Chains
	return b, nil
}

// Verify checks the next chain, which must be v.Tenant's, and the checkpoint that
// closes it. After an error the rest of the bundle cannot be read.
func (b *BundleReader) Verify(ctx context.Context, v Verifier) (Summary, error) {
	b.last = 0
	summary, err := v.Verify(ctx, b.pages(v.Tenant))
	switch {
	case err != nil:
		return summary, err
	case b.end.Tenant != v.Tenant || !b.end.SignedByAny(summary.Keys.Active()):
		return summary, faultf(v.Tenant, summary.Seq, "the closing checkpoint is not signed for this chain by one of its active keys")
	case summary.hasOutlived(b.end.certificate()):
		return summary, faultf(v.Tenant, summary.Seq, "the closing checkpoint is signed by a short-lived key that had expired")
	case b.end.Seq != summary.Seq || b.end.Hash != summary.Hash:
		return summary, faultf(v.Tenant, summary.Seq+1, "the tail was cut off: the closing checkpoint is for seq %d", b.end.Seq)
	case v.Tenant == b.Tenants[len(b.Tenants)-1] && b.lines.hasMore():
		return summary, faultf(v.Tenant, summary.Seq+1, "text was added after the bundle's end")
	}
	return summary, nil
}

// Kernel returns a kernel that the bundle has held so far.
func (b *BundleReader) Kernel(_ context.Context, digest Hash) ([]byte, error) {
	if code, ok := b.kernels.Load(digest); ok {
		return code.([]byte), nil
	}
	return nil, errors.New("it is not in the bundle")
}

func (b *BundleReader) pages(tenant string) Pages {
	return func(yield func(*Page, error) bool) {
		for {
			page := &Page{Kernels: map[Hash][]byte{}}
			more, err := b.readPage(tenant, page)
			// The events before a damaged line may hold an earlier fault.
			if len(page.Records) > 0 && !yield(page, nil) {
				return
			}
			if err != nil {
				yield(nil, faultf(tenant, b.last+1, "line %d of the bundle is damaged: %v", b.lines.number, err))
			}
			if !more {
				return
			}
		}
	}
}

func (b *BundleReader) readPage(tenant string, page *Page) (more bool, err error) {
	for lines, weight := 0, 0; weight < maxPage; lines++ {
		line, size, err := b.lines.parse()
		switch {
		case err != nil:
			return false, err
		case line.End != "" && lines == 0:
			return false, b.readEnd(line.End)
		case line.Page == b.last && len(page.Records) > 0:
			if lines != linesNeeded(page) {
				return false, errors.New("its page has a line that no event refers to")
			}
			return true, nil
		}
		if err := b.add(tenant, page, line); err != nil {
			return false, err
		}
		weight += size
	}
	return false, errors.New("the page is over 1 GB")
}

// linesNeeded counts a page's events and what they refer to. Any further line
// would pass unverified, and could mislead someone who reads the file.
func linesNeeded(page *Page) int {
	var bodies [][]byte
	kernels := map[Hash]bool{}
	for _, record := range page.Records {
		bodies = append(bodies, record.Body)
		if digest, _ := record.Kernel(); page.Kernels[digest] != nil {
			kernels[digest] = true
		}
	}
	parts, excerpts := page.Reach(nil, bodies...)
	return len(bodies) + len(kernels) + len(parts) + len(excerpts)
}

func (b *BundleReader) add(tenant string, page *Page, line bundleLine) error {
	switch e := line.Event; {
	case e != nil:
		b.last = e.Seq
		page.Records = append(page.Records, Record{tenant, e.Seq, e.Kind, e.Type, e.Body, e.Prev[:], e.Hash[:], e.Signature})
	case len(page.Records) > 0 || line.Page != 0 || line.End != "":
		return errors.New("it is out of place, or events before it were removed")
	case line.Kernel != nil:
		page.Kernels[line.Kernel.Digest] = line.Kernel.Content
		b.kernels.LoadOrStore(line.Kernel.Digest, line.Kernel.Content)
	case line.Part != nil:
		page.AddPart(line.Part.Digest, line.Part.Content)
	default:
		x := line.Excerpt
		page.AddExcerpt(x.Digest, Excerpt{x.Salt, []byte(canon.Unescape(x.Text)), x.ErasedBy})
	}
	return nil
}

func (b *BundleReader) readEnd(note string) error {
	found, err := FindCheckpoints(note)
	if err != nil {
		return err
	}
	if found[0].note != note {
		return errors.New("it is not one checkpoint")
	}
	b.end = found[0]
	return nil
}
