package observe

import (
	"path"
	"sync"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A study is what has been worked out from one blob. It holds only what is small
// or costly: the text itself always comes from the tree.
type study struct {
	summary lesson[*summary.File]
	sieve   lesson[catalog.Sieve]
	// connects depends on the catalog too, and is kept for the last one that asked.
	connects lesson[bool]
}

// A lesson is one result, which both sides of a change may be waiting for.
type lesson[Value any] struct {
	mu     sync.Mutex
	value  Value
	learnt bool
	under  string
}

// known reports whether get would not have to work.
func (l *lesson[Value]) known(under string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.learnt && l.under == under
}

// get does not keep what comes with an error, since that may be a timeout.
func (l *lesson[Value]) get(under string, work func() (Value, error)) (_ Value, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.learnt || l.under != under {
		l.value, err = work()
		l.learnt, l.under = err == nil, under
	}
	return l.value, err
}

// A memory keeps studies by blob id, in two generations: when the young one is
// full the old one is dropped, so what is in use stays and the size is bounded.
type memory struct {
	mu         sync.Mutex
	young, old map[studyKey]*study
	size       int
}

const (
	// generation is how many bytes of parsed source one generation stands for.
	generation = 16 << 20
	// studySize is what a study counts for apart from that.
	studySize = 256
)

type studyKey struct {
	blob string
	// kind is what else the readers go by: a manifest's path, or an extension.
	kind string
}

// study finds a file's study. Content that git does not hold is read to learn its id.
func (f *file) study() *study {
	f.recall.Do(func() {
		if f.entry.ID == "" {
			f.side.load(f)
		}
		f.studied = f.side.memory.studyOf(f)
	})
	return f.studied
}

func (m *memory) studyOf(f *file) *study {
	if f.id() == "" { // only a part of a file
		return &study{}
	}
	key := studyKey{f.id(), path.Ext(f.path)}
	if f.isManifest() || key.kind == "" {
		key.kind = f.path
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	found := m.young[key]
	if found == nil {
		if found = m.old[key]; found == nil {
			found = &study{}
		}
		m.young[key] = found
		m.grow(studySize)
	}
	return found
}

// count notes that a study has come to hold the summary of so much text.
func (m *memory) count(size int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.grow(size)
}

func (m *memory) grow(size int) {
	if m.size += size; m.size > generation {
		m.old, m.young, m.size = m.young, map[studyKey]*study{}, 0
	}
}
