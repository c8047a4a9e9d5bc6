package rollup

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// batch is how many events are read between two views.
const batch = 1000

// A follower reads one chain. Views share its changes and repositories, so it
// replaces those and never alters them.
type follower struct {
	rollups *Rollups
	tenant  string

	mu sync.Mutex
	*state
}

// state is what a follower has derived from its chain.
type state struct {
	// read is the seq up to which it has read.
	read     int64
	changes  []*Change
	index    *index
	repos    map[int64]*Repo
	policies *policies
	// pending has the pull requests that are neither merged nor known to be closed.
	pending map[Key]bool
	// damaged are the events that were left out.
	damaged []*chain.Fault
	// published is nil once the changes or the repositories differ from its own.
	published *View
}

// advance reads the next batch of events, and returns the rollup after it.
func (f *follower) advance(ctx context.Context) (*View, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	length, err := f.rollups.Ledger.Length(ctx, f.tenant)
	if err != nil {
		return nil, err
	}
	if f.state == nil || f.wasRestored(ctx, length) {
		f.state = &state{index: &index{places: map[Key]int{}}, repos: map[int64]*Repo{}, policies: newPolicies(f.rollups.Ledger), pending: map[Key]bool{}}
	}
	if err := f.readBatch(ctx, length); err != nil {
		return nil, err
	}
	if f.read == length {
		open, err := f.rollups.openPulls(ctx, f.tenant)
		if err != nil {
			return nil, err
		}
		f.noteClosed(open)
	}
	if f.published == nil {
		f.published = &View{changes: slices.Clone(f.changes), index: f.index, repos: maps.Clone(f.repos)}
	}
	view := *f.published
	view.Partial, view.Read, view.Length, view.Damaged = f.read < length, f.read, length, slices.Clip(f.damaged)
	return &view, nil
}

// wasRestored reports whether events that were read have gone, or one that was damaged is whole again.
func (f *follower) wasRestored(ctx context.Context, length int64) bool {
	if length < f.read || len(f.damaged) == 0 {
		return length < f.read
	}
	_, err := f.rollups.Ledger.Get(ctx, f.tenant, f.damaged[0].Seq)
	return err == nil
}

func (f *follower) readBatch(ctx context.Context, length int64) error {
	if f.read == length {
		return nil
	}
	var damaged []*chain.Fault
	page, err := f.rollups.Ledger.Page(ctx, store.Query{
		Tenant: f.tenant, After: f.read, Before: length + 1, Oldest: true, Limit: batch,
		Types:   append(changeTypes(), chain.Types(chain.Survey{}, chain.PolicyChange{}, chain.Installation{})...),
		Damaged: func(fault *chain.Fault) { damaged = append(damaged, fault) },
	})
	if err != nil {
		return err
	}
	for _, event := range page.Events {
		err := f.apply(ctx, event)
		if fault, isDamaged := errors.AsType[*chain.Fault](err); isDamaged {
			damaged = append(damaged, fault)
		} else if err != nil {
			return err
		}
		f.read, f.published = event.Seq, nil
	}
	f.damaged = append(f.damaged, damaged...)
	if f.read = length; len(page.Found) == batch {
		f.read = page.Found[batch-1]
	}
	return nil
}

func (f *follower) apply(ctx context.Context, event *chain.Event) error {
	policy, err := f.policies.of(ctx, event)
	if err != nil {
		return err
	}
	switch {
	case event.Is(chain.Installation{}):
		return f.applyAccess(event)
	case event.Is(chain.Survey{}), event.Is(chain.PolicyChange{}):
		return f.repo(event).apply(event, policy)
	}
	change := &Change{Key: KeyOf(event)}
	if at, known := f.index.find(change.Key); known {
		change = f.changes[at].clone()
	}
	if err := change.apply(event, policy); err != nil {
		return err
	}
	f.put(change)
	if event.Is(chain.Verdict{}) && change.isGated {
		f.repo(event).judged(event, change.Branch, policy)
	}
	return nil
}

// repo returns a copy of an event's repository, which has taken its place.
func (f *follower) repo(event *chain.Event) *Repo {
	repo := Repo{ID: event.Subject.RepoID}
	if known := f.repos[repo.ID]; known != nil {
		repo = *known
	}
	repo.Name, f.repos[repo.ID] = event.Subject.Repo, &repo
	return &repo
}

func (f *follower) applyAccess(event *chain.Event) error {
	access, err := chain.Decode[chain.Installation](event)
	for id, known := range f.repos {
		if repo := *known; repo.noteAccess(event, access) {
			f.repos[id] = &repo
		}
	}
	return err
}

func (f *follower) put(change *Change) {
	if at, known := f.index.find(change.Key); known {
		f.changes[at] = change
	} else {
		f.index.add(change.Key, len(f.changes))
		f.changes = append(f.changes, change)
	}
	if f.published = nil; change.State == Open {
		f.pending[change.Key] = true
	} else {
		delete(f.pending, change.Key)
	}
}

// noteClosed closes the pull requests that are no longer open, and reopens those that are again.
func (f *follower) noteClosed(open map[Key]bool) {
	set := func(key Key, from, to State) {
		if at, known := f.index.find(key); known && f.changes[at].State == from {
			change := f.changes[at].clone()
			change.State = to
			f.put(change)
		}
	}
	for key := range f.pending {
		if !open[key] {
			set(key, Open, Closed)
		}
	}
	for key := range open {
		set(key, Closed, Open)
	}
}

// An index gives each change's place in the list, which never moves.
type index struct {
	mu     sync.RWMutex
	places map[Key]int
}

func (x *index) find(key Key) (at int, known bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	at, known = x.places[key]
	return at, known
}

func (x *index) add(key Key, at int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.places[key] = at
}
