package deploy

import (
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// bundlesNamed finds a bundle. A chart that has its own needs no other's.
func (s *state) bundlesNamed(name string, from *unit) []bundle {
	if name == "" || from.chart != "" && len(from.bundles[name]) > 0 {
		return from.bundles[name]
	}
	return fetch(s, &s.d.memos.bundles, name)
}

// findBundles parses only the units that may define a bundle, of the many that may use it.
func (s *state) findBundles(name string) (found []bundle) {
	keys := slices.DeleteFunc(s.keysNaming(name), func(key string) bool { return !s.mayBundle(key) })
	for _, u := range s.unitsAt(keys) {
		found = append(found, u.bundles[name]...)
	}
	return found
}

// narrowed is the bundle without the entries that an input does not pick.
func (b bundle) narrowed(key string) bundle {
	if key != "" {
		picked := summary.Bundle{Inputs: b.Inputs}
		if i := slices.IndexFunc(b.Entries, func(e summary.Binding) bool { return e.Key == key }); i >= 0 {
			picked.Entries = b.Entries[i : i+1]
		}
		b.Bundle = &picked
	}
	return b
}

func (b bundle) size() int {
	size := 1 + len(b.Entries) + len(b.Inputs)
	for i := range b.Files {
		size += len(b.Files[i].Bindings)
	}
	return size
}

func (p *program) unpack(b bundle, mounted bool, like entry) []*entry {
	like.symbols = b.unit.symbols
	var entries []*entry
	for i := range b.Files {
		if mounted {
			p.take(&b.Files[i].Config, like, b.file)
		}
	}
	for _, input := range b.Inputs {
		if input.Mounted == mounted {
			entries = append(entries, p.inputFile(path.Join(b.unit.folder, input.Path.Text), mounted, like)...)
		}
	}
	like.tier, like.variable = deployed, !mounted
	for _, binding := range b.Entries {
		entries = append(entries, like.from(binding, b.file))
	}
	return entries
}

// takesAlone reports whether no other program takes a whole bundle. A store
// that shares one with its client does not count against the client.
func (p *program) takesAlone(name string, from *unit) bool {
	units := []*unit{from}
	if from.chart == "" {
		units = p.unitsNaming(name)
	}
	for _, u := range units {
		for _, w := range u.workloads {
			isOther := w.component != p.component && storeAmong(w.image, w.component) == ""
			if isOther && slices.ContainsFunc(w.Inputs, func(i summary.Input) bool { return i.Key == "" && u.name(i.Bundle) == name }) {
				return false
			}
		}
	}
	return true
}
