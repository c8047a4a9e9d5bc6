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
	like.symbols, p.bundling = b.unit.symbols, append(p.bundling, b.unit)
	var entries []*entry
	for i := range b.Files {
		if mounted {
			p.take(&b.Files[i].Config, like, b.file)
		}
	}
	for _, input := range b.Inputs {
		switch isCopy := input.Bundle.Kind == summary.Symbol; {
		case isCopy && b.unit.values != nil && (mounted || !input.Mounted):
			entries = append(entries, p.copied(b.unit.values.section(input.Bundle.Text), mounted, like)...)
		case !isCopy && input.Mounted == mounted:
			entries = append(entries, p.inputFile(path.Join(b.unit.folder, input.Path.Text), input, like)...)
		}
	}
	like.tier, like.variable = deployed, !mounted
	for _, binding := range b.Entries {
		entries = append(entries, like.from(binding, b.file))
	}
	return entries
}

// copied takes in the values that a chart copies into a bundle: as a file's settings, or else as variables.
func (p *program) copied(values []located, mounted bool, like entry) (variables []*entry) {
	if !p.afford(len(values), like.trace[0]) {
		return nil
	}
	for _, b := range values {
		if mounted {
			like.tier = packaged
			p.add(like.from(b.Binding, b.file))
		} else {
			like.tier, like.variable = deployed, true
			variables = append(variables, like.from(b.Binding, b.file))
		}
	}
	return variables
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
