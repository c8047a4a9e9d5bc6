package rollup

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A View is a rollup at one moment. Nothing that it returns may be changed.
type View struct {
	// Partial says that only the events up to Read, of Length, are in it.
	Partial      bool
	Read, Length int64
	// Damaged are the events that are left out because they do not verify.
	Damaged []*chain.Fault

	changes []*Change
	index   *index
	repos   map[int64]*Repo
	// readable, unless nil, has the only repositories that it shows.
	readable map[int64]bool
}

// Restrict narrows the view to some repositories. Nil stands for all.
func (v View) Restrict(repos []int64) *View {
	if repos != nil {
		v.readable = map[int64]bool{}
		for _, id := range repos {
			v.readable[id] = true
		}
	}
	return &v
}

func (v *View) shows(repo int64) bool { return v.readable == nil || v.readable[repo] }

// Change returns the one with a key, or nil.
func (v *View) Change(key Key) *Change {
	if at, known := v.index.find(key); known && at < len(v.changes) && v.shows(key.RepoID) {
		return v.changes[at]
	}
	return nil
}

// Changes yields them all, newest first.
func (v *View) Changes() iter.Seq[*Change] {
	return func(yield func(*Change) bool) {
		for _, change := range slices.Backward(v.changes) {
			if v.shows(change.RepoID) && !yield(change) {
				return
			}
		}
	}
}

// ChangesIn yields those that had any event in a period, or one on either side of it.
func (v *View) ChangesIn(p Period) iter.Seq[*Change] {
	return func(yield func(*Change) bool) {
		for change := range v.Changes() {
			if p.Overlaps(change.Began, change.Updated) && !yield(change) {
				return
			}
		}
	}
}

// Findings yields each with its change, those of the newest change first.
func (v *View) Findings() iter.Seq2[*Change, *Finding] {
	return func(yield func(*Change, *Finding) bool) {
		for change := range v.Changes() {
			for i := range change.Findings {
				if !yield(change, &change.Findings[i]) {
					return
				}
			}
		}
	}
}

// Repos lists the repositories by name.
func (v *View) Repos() []*Repo {
	repos := slices.DeleteFunc(slices.Collect(maps.Values(v.repos)), func(r *Repo) bool { return !v.shows(r.ID) })
	slices.SortFunc(repos, func(a, b *Repo) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return repos
}

// A Waiver is one of a repository's, with the regime in which it was first seen.
type Waiver struct {
	fact.Waiver
	In     *Repo
	Regime Regime
}

// Waivers lists those that held on default branches at some time in a period, soonest to expire first.
func (v *View) Waivers(p Period) (held []Waiver) {
	for _, repo := range v.Repos() {
		seen := map[fact.Waiver]bool{}
		for _, regime := range repo.During(p) {
			if regime.Policy == nil || regime.Unwatched {
				continue
			}
			for _, w := range regime.Policy.Waivers {
				if !seen[w] && w.Expires >= regime.Since.UTC().Format(time.DateOnly) {
					seen[w], held = true, append(held, Waiver{w, repo, regime})
				}
			}
		}
	}
	slices.SortStableFunc(held, func(a, b Waiver) int { return cmp.Compare(a.Expires, b.Expires) })
	return held
}
