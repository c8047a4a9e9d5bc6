package observe

import (
	"fmt"
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// MaxText is how much file content one judgement may bring into memory. The
// process then takes about twice that, which must fit a server's replica.
const MaxText int64 = 1 << 30

var errTooMuch = fmt.Errorf("the change engages more than the limit of %d MB of text", MaxText>>20)

// readBatch is how many files are asked for at once, so that MaxText is noticed in time.
const readBatch = 64

// A reader reads each blob once, whichever side asks for it.
type reader struct {
	// reading is held while files are given their content.
	reading sync.Mutex
	blobs   map[string]tree.Blob
	size    int64
}

// load reads the content of those files that do not have it yet.
func (o *observation) load(files ...*file) {
	if !slices.ContainsFunc(files, (*file).pending) {
		return
	}
	o.reading.Lock()
	defer o.reading.Unlock()
	var batch []*file
	for _, f := range files {
		if blob, known := o.blobs[f.entry.ID]; known && f.pending() {
			f.fill(blob)
		}
		if !f.pending() {
			continue
		}
		if len(batch) == readBatch || len(batch) > 0 && batch[0].tree != f.tree {
			o.read(batch)
			batch = nil
		}
		batch = append(batch, f)
	}
	o.read(batch)
}

// read fills files of one tree.
func (o *observation) read(files []*file) {
	entries := make([]tree.Entry, len(files))
	for i, f := range files {
		entries[i] = f.entry
	}
	blobs := slices.Repeat([]tree.Blob{{Err: errTooMuch}}, len(files))
	if len(files) > 0 && o.size <= MaxText {
		read, err := files[0].tree.Read(entries...)
		o.failure.set(err)
		copy(blobs, read)
	}
	for i, f := range files {
		if o.size += int64(len(blobs[i].Data)); o.size > MaxText {
			blobs[i] = tree.Blob{Err: errTooMuch}
		}
		if f.fill(blobs[i]); f.entry.ID != "" {
			o.blobs[f.entry.ID] = blobs[i]
		}
	}
}
