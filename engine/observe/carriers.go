package observe

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/inspect"
)

// guardCarriers finds what, in unchanged files, may guard the handlers that a change
// alters: the parents, annotations and middleware that they use, and the mounts of their routers.
func (o *observation) guardCarriers(base, head []fact.Handler) (carriers []fact.Handler) {
	losers, gainers := o.byNode(weakened(altered(base, head), head)), o.byNode(altered(head, base))
	changed := o.byNode(slices.Concat(base, head))
	for _, node := range slices.Sorted(maps.Keys(losers)) {
		if node != "" {
			files := o.unchangedIn(node)
			carriers = slices.Concat(carriers, definitions(files, changed[node], slices.Concat(losers[node], gainers[node])), mounts(files, losers[node]))
		}
	}
	return carriers
}

// weakened keeps the handlers that may live on in the head with less than they had.
// The others need no search: they are gone, or have only gained.
func weakened(handlers, head []fact.Handler) []fact.Handler {
	byKey, classes := map[string][]*fact.Handler{}, map[string]bool{}
	mounted := slices.ContainsFunc(head, func(h fact.Handler) bool { return h.IsMount() })
	for i, h := range head {
		if h.Kind == fact.ClassHandler {
			classes[h.Declares()] = true
		}
		for _, key := range h.Keys {
			byKey[key] = append(byKey[key], &head[i])
		}
	}
	return slices.DeleteFunc(handlers, func(h fact.Handler) bool {
		var heirs []*fact.Handler
		for _, key := range h.Keys {
			heirs = append(heirs, byKey[key]...)
		}
		if heirs == nil { // it may have become a class, or moved under a mount
			return h.Guards == nil || !mounted && !classes[h.Declares()]
		}
		return !slices.ContainsFunc(heirs, func(heir *fact.Handler) bool { return lacks(heir, h) })
	})
}

func lacks(heir *fact.Handler, h fact.Handler) bool {
	unused := func(name string) bool { return !slices.Contains(heir.Uses, name) }
	lost := func(g fact.Guard) bool {
		return !slices.ContainsFunc(heir.Guards, func(kept fact.Guard) bool { return sameGuard(kept, g) })
	}
	return slices.ContainsFunc(h.Uses, unused) || slices.ContainsFunc(h.Guards, lost)
}

func (o *observation) byNode(handlers []fact.Handler) map[string][]fact.Handler {
	groups := map[string][]fact.Handler{}
	for _, h := range handlers {
		node := o.base.Component(h.Path)
		groups[node] = append(groups[node], h)
	}
	return groups
}

func (o *observation) unchangedIn(node string) (files []*file) {
	names := o.head.Sources(node)
	o.head.Load(names)
	for _, name := range names {
		if _, changed := slices.BinarySearchFunc(o.changes, name, func(c change, name string) int { return strings.Compare(c.head.path, name) }); !changed {
			files = append(files, o.head.file(name))
		}
	}
	return files
}

// definitions returns what the files declare of all that the users use, and of what that uses in turn.
func definitions(files []*file, changed, users []fact.Handler) (found []fact.Handler) {
	sought := map[string]bool{}
	for range fact.CarrierDepth {
		names := map[string]bool{}
		for _, user := range users {
			for _, name := range user.Uses {
				if !sought[name] {
					names[name], sought[name] = true, true
				}
			}
		}
		unwanted := func(h fact.Handler) bool { return !names[h.Declares()] }
		users = slices.DeleteFunc(slices.Clone(changed), unwanted)
		for _, f := range files {
			if len(names) > 0 && inspect.Declares(f.text, names) {
				declared := slices.DeleteFunc(f.handlers(), unwanted)
				found, users = append(found, declared...), append(users, declared...)
			}
		}
	}
	return found
}

// mounts returns the places where the files mount a router behind a guard that the losers had.
func mounts(files []*file, losers []fact.Handler) (found []fact.Handler) {
	var guards []string
	for _, h := range losers {
		for _, g := range h.Guards {
			if !g.Guessed && !slices.Contains(guards, g.Name) {
				guards = append(guards, g.Name)
			}
		}
	}
	for _, f := range files {
		has := func(word string) bool { return bytes.Contains(f.text, []byte(word)) }
		if slices.ContainsFunc(guards, has) && slices.ContainsFunc([]string{".use(", ".include_router(", ".Mount("}, has) {
			found = append(found, slices.DeleteFunc(f.handlers(), func(h fact.Handler) bool { return !h.IsMount() || h.Guards == nil })...)
		}
	}
	return found
}
