package index

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Schema says what an index holds.
type Schema struct {
	// Context is a digest of all that answers depend on besides the tree, such as
	// the policy. Views are shared only within one context.
	Context string
	// Treatment says what is done with the file at a path.
	Treatment func(path string) Treatment
	// Summarize reads a file. It returns nil for one that is neither source nor config.
	// An error is the file's fault, and is stored with it unless it is [Transient].
	Summarize func(ctx context.Context, path string, text []byte) (*summary.File, error)
	// Abridge returns the part of a file's code that other files can refer to.
	Abridge func(*summary.Code) summary.Code
	// Dialect is all of a path that Summarize goes by, such as its extension.
	Dialect func(path string) string
	// Queries are in an order in which each asks only earlier ones.
	Queries []AnyQuery
	// Progress, if set, is told how many of the changed files have been parsed.
	Progress func(done, total int)
}

// A Treatment is how much of a file the index reads.
type Treatment uint8

// The treatments.
const (
	Listed   Treatment = iota // only its presence matters
	OnDemand                  // it is parsed if a query asks for it
	Parsed                    // it is parsed at once
)

// A Transient is a failure to read a file that may not happen again, such as a timeout.
type Transient struct{ error }

// TransientError marks an error as [Transient].
func TransientError(err error) error { return Transient{err} }

// A View is the index of one tree. It is safe for concurrent use.
type View struct {
	ctx    context.Context
	store  *Store
	schema *Schema
	source tree.Tree
	top    *layer
	// draft is set while the top layer is being written.
	draft *draft
	// donor is an index of another context, which may have the summaries that this one lacks.
	donor *layer

	computing, labelled, memos, parsing sync.Map
	overriding                          []atomic.Pointer[map[string]*layer]
	texts                               textCache
	// hashed has the ids of the files that git does not hold, by path.
	hashed map[string]string
	// unreliable is set once an answer rests on a transient failure. Such a layer is not kept.
	unreliable atomic.Bool
	failure    atomic.Pointer[error]
}

// Reader returns a reader that may ask any query. What it reads is not stored.
func (v *View) Reader() *Reader { return &Reader{view: v, rank: math.MaxInt} }

// Entry returns what is at a path, with the id of its content.
func (v *View) Entry(path string) tree.Entry { return v.top.entry(path) }

// Err reports the first failure of the tree, the index or the context. Nothing
// that was read from a view can be trusted unless this is nil afterwards.
func (v *View) Err() error {
	if err := v.failure.Load(); err != nil {
		return *err
	}
	return cmp.Or(v.ctx.Err(), v.top.damage(), v.donor.damage())
}

func (v *View) fail(err error) {
	if err != nil {
		v.failure.CompareAndSwap(nil, &err)
	}
}

// A textCache holds the contents that a view has read.
type textCache struct {
	mu    sync.Mutex
	blobs map[string]tree.Blob
	size  int
}

// textCacheSize is how much is kept of the content that git can give again.
const textCacheSize = 16 << 20

func (c *textCache) get(id string) (tree.Blob, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	blob, ok := c.blobs[id]
	return blob, ok
}

// put keeps a blob if there is room, or if it must. A file on disk must be kept
// from the moment that it is hashed, or an edit could be filed under its old id.
func (c *textCache) put(id string, blob tree.Blob, must bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if must || c.size+len(blob.Data) <= textCacheSize {
		c.blobs[id] = blob
		c.size += len(blob.Data)
	}
}

// read returns the contents of some entries, in one round trip for those not at hand.
func (v *View) read(entries []tree.Entry) []tree.Blob {
	blobs := make([]tree.Blob, len(entries))
	var missing []tree.Entry
	var places []int
	for i, entry := range entries {
		var known bool
		if blobs[i], known = v.texts.get(entry.ID); !known && entry.ID != unread {
			missing, places = append(missing, entry), append(places, i)
		}
	}
	if len(missing) == 0 {
		return blobs
	}
	read, err := v.source.Read(missing...)
	v.fail(err)
	for i, blob := range read {
		if blobs[places[i]] = blob; blob.Err != nil && !errors.Is(blob.Err, tree.ErrTooLarge) {
			v.unreliable.Store(true)
		}
		v.texts.put(missing[i].ID, blob, false)
	}
	return blobs
}
