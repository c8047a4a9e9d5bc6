package chain

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/plumbgate/plumbgate/ledger/canon"
)

// bundleFormat is the version of the bundles that this build writes.
const bundleFormat = 1

// A bundle is lines of JSON: a header, then for each chain its pages and an end.
type bundleHeader struct {
	Format int      `json:"plumbgate_bundle"`
	Chains []string `json:"chains"`
}

// A bundleLine has exactly one member. A page is its attachments, then its events.
type bundleLine struct {
	Kernel  *kernelLine  `json:"kernel,omitempty"`
	Part    *partLine    `json:"part,omitempty"`
	Excerpt *excerptLine `json:"excerpt,omitempty"`
	Event   *eventLine   `json:"event,omitempty"`
	// Page ends a page, and is the seq of its last event.
	Page int64 `json:"page,omitempty"`
	// End ends a chain, and is the checkpoint for its last event.
	End string `json:"end,omitempty"`
}

// isSpelled reports whether text is the line's one spelling. No other is taken, so
// that none can show a person, or another parser, something that was not verified.
func (l bundleLine) isSpelled(text []byte) bool {
	members := 0
	for _, present := range []bool{l.Kernel != nil, l.Part != nil, l.Excerpt != nil, l.Event != nil, l.Page != 0, l.End != ""} {
		if present {
			members++
		}
	}
	var spelled bytes.Buffer
	err := newLineEncoder(&spelled).Encode(l)
	return err == nil && members == 1 && bytes.Equal(bytes.TrimSuffix(spelled.Bytes(), []byte("\n")), text)
}

type kernelLine struct {
	Digest  Hash   `json:"digest"`
	Content []byte `json:"content"`
}

type partLine struct {
	Digest  Hash            `json:"digest"`
	Content json.RawMessage `json:"content"`
}

type excerptLine struct {
	Digest   Hash   `json:"digest"`
	Salt     []byte `json:"salt,omitempty"`
	Text     string `json:"text,omitempty"`
	ErasedBy int64  `json:"erased_by,omitempty"`
}

type eventLine struct {
	Seq       int64           `json:"seq"`
	Kind      Kind            `json:"kind"`
	Type      string          `json:"type"`
	Prev      Hash            `json:"prev"`
	Hash      Hash            `json:"hash"`
	Signature []byte          `json:"signature"`
	Body      json.RawMessage `json:"body"`
}

// A BundleWriter writes chains in a form that can be verified and replayed offline.
type BundleWriter struct {
	out *json.Encoder
}

// NewBundleWriter starts a bundle of these chains, which must follow in order.
func NewBundleWriter(w io.Writer, tenants []string) (*BundleWriter, error) {
	out := newLineEncoder(w)
	return &BundleWriter{out}, out.Encode(bundleHeader{bundleFormat, tenants})
}

func newLineEncoder(w io.Writer) *json.Encoder {
	out := json.NewEncoder(w)
	// Bodies and parts must keep their exact bytes.
	out.SetEscapeHTML(false)
	return out
}

// Page writes a page that has been verified.
func (b *BundleWriter) Page(page *Page) error {
	var lines []bundleLine
	for _, digest := range sortedDigests(page.Kernels) {
		lines = append(lines, bundleLine{Kernel: &kernelLine{digest, page.Kernels[digest]}})
	}
	for _, digest := range sortedDigests(page.Parts) {
		lines = append(lines, bundleLine{Part: &partLine{digest, page.Parts[digest]}})
	}
	for _, digest := range sortedDigests(page.Excerpts) {
		x := page.Excerpts[digest]
		lines = append(lines, bundleLine{Excerpt: &excerptLine{digest, x.Salt, canon.Escape(string(x.Text)), x.ErasedBy}})
	}
	var last int64
	for _, r := range page.Records {
		lines = append(lines, bundleLine{Event: &eventLine{r.Seq, r.Kind, r.Type, Hash(r.Prev), Hash(r.Hash), r.Signature, r.Body}})
		last = r.Seq
	}
	for _, line := range append(lines, bundleLine{Page: last}) {
		if err := b.out.Encode(line); err != nil {
			return err
		}
	}
	return nil
}

// End closes a chain with the checkpoint for its last event.
func (b *BundleWriter) End(checkpoint string) error {
	return b.out.Encode(bundleLine{End: checkpoint})
}

func sortedDigests[V any](byDigest map[Hash]V) []Hash {
	return slices.SortedFunc(maps.Keys(byDigest), func(a, b Hash) int { return bytes.Compare(a[:], b[:]) })
}
