package index

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Store keeps the layers of any number of repositories. It is safe for concurrent use.
type Store struct {
	disk  disk
	files fileCache

	mu sync.Mutex
	// open are the layers in memory, the latest used last.
	open []openLayer
	// recent has the fingerprint of the last tree that was opened in each role.
	recent map[bookmark]uint64
	// context is the last one that was used.
	context string
}

type openLayer struct {
	context string
	*layer
}

// A bookmark is a role in a context.
type bookmark struct{ context, role string }

const (
	baseRole = "base"
	headRole = "head"
	// memorySize bounds the layers that are kept in memory, in encoded bytes.
	memorySize = 192 << 20
	// maxLayers is the depth at which a stack is flattened.
	maxLayers = 12
	// A stack is built anew when its upper layers have changed this many files,
	// and more than its lowest has. That also drops what nothing reads any more.
	rebuildFloor = 500
	// fewFiles is a difference too small to look for a nearer layer.
	fewFiles = 3
)

// NewStore returns a store that keeps its layers in a folder, which it makes when
// it first writes. With "" it keeps them only in memory.
func NewStore(dir string) *Store { return &Store{disk: newDisk(dir), recent: map[bookmark]uint64{}} }

// Open returns the view of a tree that changes are judged against.
func (s *Store) Open(ctx context.Context, schema *Schema, files tree.Tree) (*View, error) {
	for rank, q := range schema.Queries {
		q.setRank(rank)
	}
	v := s.newView(ctx, schema, files)
	d, err := v.nearest(s.bookmarked(schema.Context, baseRole), nil)
	if err == nil && (d.from == nil || len(d.files) > 0 && d.from.isWorn()) {
		v.donor = cmp.Or(d.from, s.bookmarked(s.lastContext(), baseRole))
		if d.from != nil {
			d, err = v.differenceFrom(nil)
		}
	}
	if err != nil {
		return nil, err
	}
	return v, v.advance(d, baseRole)
}

// Next returns the view of a tree that was made from this one's by a change.
func (v *View) Next(files tree.Tree) (*View, error) {
	next := v.store.newView(v.ctx, v.schema, files)
	next.unreliable.Store(v.unreliable.Load())
	d, err := next.nearest(v.top, v.top.lowest())
	if err != nil {
		return nil, err
	}
	return next, next.advance(d, headRole)
}

// Empty returns the view of a tree with no files.
func (v *View) Empty() *View { return v.store.newView(v.ctx, v.schema, tree.Empty) }

func (s *Store) newView(ctx context.Context, schema *Schema, files tree.Tree) *View {
	return &View{
		ctx: ctx, store: s, schema: schema, source: files, hashed: map[string]string{},
		texts: textCache{blobs: map[string]tree.Blob{}}, overriding: make([]atomic.Pointer[map[string]*layer], len(schema.Queries)),
	}
}

// nearest returns the least difference between the view's tree and a stored one.
// If lowest is set, only layers that stand on it count: two views that share no
// layer can be compared only answer by answer.
func (v *View) nearest(start, lowest *layer) (*difference, error) {
	fits := func(l *layer) bool { return l != nil && (lowest == nil || l.lowest().ID == lowest.ID) }
	d, err := v.differenceFrom(start)
	if err != nil || len(d.files) == 0 {
		return d, err
	}
	if same := v.store.load(v.schema.Context, d.fingerprint); fits(same) {
		return &difference{from: same, fingerprint: d.fingerprint}, nil
	}
	if len(d.files) <= fewFiles {
		return d, nil
	}
	if last := v.store.bookmarked(v.schema.Context, headRole); fits(last) {
		if other, err := v.differenceFrom(last); err != nil || len(other.files) < len(d.files) {
			return other, err
		}
	}
	return d, nil
}

func (l *layer) isWorn() bool {
	changed := 0
	for at := range l.stack() {
		if at.below != nil {
			changed += at.Files
		}
	}
	return changed > max(rebuildFloor, l.lowest().Files)
}

// advance brings the view to its tree, and keeps what that took for the next process.
func (v *View) advance(d *difference, role string) error {
	if v.top = d.from; len(d.files) > 0 || d.from == nil {
		v.update(d)
		if role == baseRole {
			v.flatten()
		}
		if v.Err() != nil || v.unreliable.Load() {
			return v.Err()
		}
		v.store.keep(v.schema.Context, v.top)
	} else if role == baseRole && v.flatten() && v.Err() == nil {
		v.store.keep(v.schema.Context, v.top)
	}
	v.store.bookmark(bookmark{v.schema.Context, role}, v.top.Tree)
	return v.Err()
}

// flatten reports whether the stack was deep enough to need it.
func (v *View) flatten() bool {
	if len(slices.Collect(v.top.stack())) <= maxLayers {
		return false
	}
	flat := v.top.merged(len(v.schema.Queries))
	v.fail(v.top.damage())
	v.top, v.overriding = flat, make([]atomic.Pointer[map[string]*layer], len(v.overriding))
	return true
}

// Discard forgets all that is stored, as is needed after [ErrDamaged].
func (s *Store) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open, s.context = nil, ""
	clear(s.recent)
	s.disk.discard()
}

func (s *Store) keep(context string, l *layer) {
	s.remember(context, l)
	s.disk.save(context, l)
}

// remember makes a layer the latest used, and lets go of the earliest ones past the limit.
func (s *Store) remember(context string, l *layer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = slices.DeleteFunc(s.open, func(o openLayer) bool { return o.context == context && o.Tree == l.Tree })
	s.open = append(s.open, openLayer{context, l})
	const overhead = 256 << 10 // for a file's handle, and what is decoded
	counted, size := map[*layer]bool{}, 0
	for i, o := range slices.Backward(s.open) {
		for at := range o.stack() {
			if !counted[at] {
				counted[at], size = true, size+at.size()+overhead
			}
		}
		if size > memorySize && i < len(s.open)-1 {
			s.open = slices.Delete(s.open, 0, i+1)
			return
		}
	}
}

// load returns the layer of the tree with a fingerprint, or nil.
func (s *Store) load(context string, fingerprint uint64) *layer {
	l := s.inMemory(context, fingerprint)
	if l == nil {
		l = s.fromDisk(context, fingerprint, 0)
	}
	if l != nil {
		s.remember(context, l)
	}
	return l
}

func (s *Store) inMemory(context string, fingerprint uint64) *layer {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.open {
		if o.context == context && o.Tree == fingerprint {
			return o.layer
		}
	}
	return nil
}

func (s *Store) fromDisk(context string, fingerprint uint64, depth int) *layer {
	l := s.disk.load(context, fingerprint)
	if l == nil || l.BelowID == 0 {
		return l
	}
	if l.below = s.inMemory(context, l.BelowTree); l.below == nil && depth < 8*maxLayers {
		l.below = s.fromDisk(context, l.BelowTree, depth+1)
	}
	if l.below == nil || l.below.ID != l.BelowID {
		return nil
	}
	s.remember(context, l.below)
	return l
}

func (s *Store) bookmark(mark bookmark, fingerprint uint64) {
	s.mu.Lock()
	last, known := s.recent[mark]
	s.recent[mark], s.context = fingerprint, mark.context
	s.mu.Unlock()
	if !known || last != fingerprint {
		s.disk.bookmark(mark, fingerprint)
	}
}

// bookmarked returns the layer that was last opened in a role, or nil.
func (s *Store) bookmarked(context, role string) *layer {
	mark := bookmark{context, role}
	s.mu.Lock()
	fingerprint, known := s.recent[mark]
	if !known {
		if fingerprint, known = s.disk.bookmarked(mark); known {
			s.recent[mark] = fingerprint
		}
	}
	s.mu.Unlock()
	if !known {
		return nil
	}
	return s.load(context, fingerprint)
}

func (s *Store) lastContext() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.context == "" {
		return s.disk.lastContext()
	}
	return s.context
}
