package index

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/plumbgate/plumbgate/engine/parallel"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// update makes the view's top layer: that of its tree, over the layer that the
// difference starts from.
func (v *View) update(d *difference) {
	v.draft = newDraft(d.from, d.fingerprint, len(d.files), len(v.schema.Queries))
	v.top = v.draft.layer
	d.writeTo(v.draft.records)
	v.parseAll(d.files, Parsed)

	stale := make([]map[string]bool, len(v.schema.Queries))
	for rank := range stale {
		stale[rank] = map[string]bool{}
	}
	seen, followed := map[Key]bool{}, map[Key]bool{}
	invalidate := func(changed []Key) {
		for _, key := range changed {
			if followed[key] || d.from == nil {
				continue
			}
			followed[key] = true
			for reader := range d.from.readers(key) {
				if !seen[reader] {
					record, _ := d.from.find(reader)
					name, _ := splitAnswer(record)
					seen[reader], stale[reader.kind()-answerRecord][name] = true, true
				}
			}
		}
	}
	invalidate(d.keys)
	for rank, q := range v.schema.Queries {
		for _, root := range q.roots(d) {
			if _, answered := d.from.find(answerKey(rank, root)); answered == nil {
				stale[rank][root] = true
			}
		}
		keys := slices.Sorted(maps.Keys(stale[rank]))
		for _, changed := range parallel.Map(keys, func(key string) []Key { return v.refresh(q, key) }) {
			invalidate(changed)
		}
		v.draft.closeLabels(rank)
	}
	v.draft.close()
	v.draft = nil
}

func (v *View) refresh(q AnyQuery, key string) []Key {
	if v.failure.Load() != nil || v.ctx.Err() != nil {
		return nil
	}
	return q.refresh(v, key)
}

// readBatch is how many files are asked of git at once. While one core waits for
// its batch, another has one to parse.
const readBatch = 32

// parseAll summarises those of some files that get at least a treatment, on all cores.
func (v *View) parseAll(paths []string, least Treatment) {
	var entries []tree.Entry
	for _, path := range paths {
		if entry := v.top.entry(path); entry.Kind == tree.File && v.schema.Treatment(path) >= least && !v.holds(v.blobKey(path, entry)) {
			entries = append(entries, entry)
		}
	}
	var done atomic.Int64
	size := min(readBatch, len(entries)/(4*parallel.Cores())+1)
	parallel.Each(slices.Collect(slices.Chunk(entries, size)), func(batch []tree.Entry) {
		var blobs []tree.Blob
		for i, entry := range batch {
			if v.ctx.Err() != nil {
				return
			}
			v.parseOnce(v.blobKey(entry.Path, entry), entry.Path, func() tree.Blob {
				if blobs == nil { // the donor may have had all so far
					blobs = v.read(batch)
				}
				return blobs[i]
			})
		}
		if v.schema.Progress != nil && least == Parsed {
			v.schema.Progress(int(done.Add(int64(len(batch)))), len(entries))
		}
	})
}
