package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/codec"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
)

// A digest is what the index keeps of a file's handlers. The handlers themselves
// are read again for the few files that a change bears on.
type digest struct {
	// Guarding digests every handler that has to do with guards, less its position.
	// It is zero for a file with none.
	Guarding index.Key
	// Offers are the labels by which the file's handlers are found from other files.
	Offers []index.Key
}

func (f *Finder) digestOf(r *index.Reader, name string) (d digest) {
	for _, u := range f.read(r, name) {
		if matters(&u.Handler) || u.parents != nil {
			d.Guarding = d.Guarding.With(uint64(placeless(u.Handler))).With(uint64(inheritedDigest(&u)))
		}
		d.Offers = append(d.Offers, f.offers(&u)...)
	}
	slices.Sort(d.Offers)
	d.Offers = slices.Compact(d.Offers)
	return d
}

func digestLabels(_ string, d digest) (labels []index.Label) {
	for _, key := range d.Offers {
		labels = append(labels, index.Label{Key: key})
	}
	return labels
}

// matters reports a handler whose own change can be a finding.
func matters(h *fact.Handler) bool {
	takesRequests := h.Serves || h.Kind == fact.RouterHandler || h.Groups != nil
	hasGuards := h.Guards != nil || h.Opener != nil || h.Inert != nil || h.Checks != nil
	return takesRequests || hasGuards || h.Conduct != ""
}

// placeless digests a handler without its lines, and without the ordinary code in its body.
func placeless(h fact.Handler) index.Key {
	h.Site, h.Keys, h.Calls = fact.Site{Symbol: h.Symbol}, h.Keys[:1], nil
	h.Guards, h.Suspects, h.Checks = slices.Concat(h.Guards, h.Suspects, h.Checks), nil, nil
	for _, guard := range h.Inert {
		h.Guards = append(h.Guards, fact.Guard{Name: "inert " + guard.Name})
	}
	if h.Opener != nil {
		h.Guards = append(h.Guards, fact.Guard{Name: "opened by " + h.Opener.Name})
	}
	for i := range h.Guards {
		// What a guard's own code tests is compared in that code, or when the guard is swapped.
		h.Guards[i].Site, h.Guards[i].Tests = fact.Site{}, nil
	}
	h.Opener, h.Inert = nil, nil
	return index.KeyOf(string(codec.Marshal(&h)))
}

// inheritedDigest digests what a class or a mount passes on to its inheritors, and who those are.
func inheritedDigest(u *unit) index.Key {
	passed := fact.Handler{Name: u.Name, Keys: u.Keys, Guards: u.Guards, Opener: u.Opener}
	digest := index.KeyOf(u.target.Path, u.target.Symbol, u.router)
	for _, parent := range u.parents {
		digest = digest.And(parent.Path).And(parent.Symbol)
	}
	if u.Kind == fact.ClassHandler || u.target.Path != "" {
		digest = digest.With(uint64(placeless(passed)))
	}
	return digest
}

func mountsLabel(file string) index.Key { return index.KeyOf("mounts", file) }

func extendsLabel(parent place) index.Key { return index.KeyOf("extends", parent.Path, parent.Symbol) }

// The ways in which the rule relates a handler to those of other files in its node.
const (
	declares = "declares"   // a class or a function of a name, which may apply guards
	leadsTo  = "leads to"   // a route or an action that is linked to a name
	mounts   = "mounts"     // a mount
	matches  = "matches"    // a line of a filter chain
	hasRoute = "route"      // an action whose path is known
	belongs  = "belongs to" // a member of a group of siblings
)

func relation(node, how, name string) index.Key { return index.KeyOf("guards", node, how, name) }

// offers are the labels of a handler.
func (f *Finder) offers(u *unit) (keys []index.Key) {
	h, node := &u.Handler, f.OwnerAt(u.Path, u.Symbol)
	if u.target.Path != "" {
		keys = append(keys, mountsLabel(u.target.Path))
	}
	if h.Kind == fact.ClassHandler {
		for _, parent := range u.parents {
			keys = append(keys, extendsLabel(parent))
		}
	}
	keys = append(keys, f.folderGroups(h)...)
	if h.Declares() != "" && !h.IsRouted() && (h.Guards != nil || h.Uses != nil) {
		keys = append(keys, relation(node, declares, h.Declares()))
	}
	if h.Serves && !h.IsFunction() {
		for _, name := range h.Links {
			keys = append(keys, relation(node, leadsTo, name))
		}
	}
	switch {
	case h.IsMount():
		keys = append(keys, relation(node, mounts, ""))
	case h.Kind == fact.MatcherHandler:
		keys = append(keys, relation(node, matches, ""))
	case h.Kind == fact.ActionHandler && h.Route != "":
		keys = append(keys, relation(node, hasRoute, ""))
	}
	return keys
}

func (f *Finder) folderGroups(h *fact.Handler) (keys []index.Key) {
	for _, group := range h.Groups {
		if strings.HasPrefix(group, folderGroup) {
			keys = append(keys, relation(f.OwnerAt(h.Path, h.Symbol), belongs, group))
		}
	}
	return keys
}

// carriers are the labels of what may apply guards to a handler.
func (f *Finder) carriers(h *fact.Handler) (keys []index.Key) {
	for _, name := range h.Uses {
		keys = append(keys, relation(f.OwnerAt(h.Path, h.Symbol), declares, name))
	}
	return keys
}

// needsOfChanged are the labels of all that the rule relates some handlers to. One
// that is the same on both sides is no finding, and needs nothing.
func (f *Finder) needsOfChanged(before, after []fact.Handler) (keys []index.Key) {
	surplus := map[index.Key]int{}
	digestOf := func(h fact.Handler) index.Key {
		h.Guards, h.Inherited = slices.Concat(h.Guards, h.Inherited), nil
		return placeless(h).And(h.Path)
	}
	for _, h := range before {
		surplus[digestOf(h)]--
	}
	for _, h := range after {
		surplus[digestOf(h)]++
	}
	for _, h := range slices.Concat(before, after) {
		node := f.OwnerAt(h.Path, h.Symbol)
		if h.Kind == fact.MatcherHandler { // their order counts too
			keys = append(keys, relation(node, matches, ""), relation(node, hasRoute, ""))
		}
		if !matters(&h) || surplus[digestOf(h)] == 0 {
			continue
		}
		keys = slices.Concat(keys, f.carriers(&h), f.folderGroups(&h), []index.Key{relation(node, mounts, "")})
		if h.Declares() != "" {
			keys = append(keys, relation(node, leadsTo, h.Declares()))
		}
	}
	return keys
}
