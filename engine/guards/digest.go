package guards

import (
	"slices"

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
	for _, h := range f.read(r, name) {
		if matters(&h) {
			d.Guarding = d.Guarding.With(uint64(placeless(h)))
		}
		d.Offers = append(d.Offers, f.offers(&h)...)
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
	return h.Serves || h.Guards != nil || h.Opener != nil || h.Conduct != "" || h.Kind == fact.RouterHandler
}

// placeless digests a handler without its lines, and without the ordinary code in its body.
func placeless(h fact.Handler) index.Key {
	h.Site, h.Keys, h.Calls = fact.Site{Symbol: h.Symbol}, h.Keys[:1], nil
	h.Guards = slices.Clone(h.Guards)
	if h.Opener != nil {
		h.Guards, h.Opener = append(h.Guards, fact.Guard{Name: "opened by " + h.Opener.Name}), nil
	}
	for i := range h.Guards {
		h.Guards[i].Site = fact.Site{}
	}
	return index.KeyOf(string(codec.Marshal(&h)))
}

// The ways in which the rule relates a handler to those of other files in its node.
const (
	declares = "declares" // a class or a function of a name, which may apply guards
	leadsTo  = "leads to" // a route or an action that is linked to a name
	mounts   = "mounts"   // a mount
	matches  = "matches"  // a line of a filter chain
	hasRoute = "route"    // an action whose path is known
)

func relation(node, how, name string) index.Key { return index.KeyOf("guards", node, how, name) }

// offers are the labels of a handler.
func (f *Finder) offers(h *fact.Handler) (keys []index.Key) {
	node := f.OwnerAt(h.Path, h.Symbol)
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

// needs are the labels of the handlers that the rule relates one to. Of a handler
// that is not itself compared, only what it uses counts.
func (f *Finder) needs(h *fact.Handler, isCompared bool) (keys []index.Key) {
	if isCompared && !matters(h) {
		return nil
	}
	node := f.OwnerAt(h.Path, h.Symbol)
	for _, name := range h.Uses {
		keys = append(keys, relation(node, declares, name))
	}
	switch {
	case !isCompared:
	case h.Kind == fact.MatcherHandler:
		keys = append(keys, relation(node, matches, ""), relation(node, hasRoute, ""))
	case h.IsFunction():
		keys = append(keys, relation(node, mounts, ""), relation(node, leadsTo, h.Declares()))
	default:
		keys = append(keys, relation(node, mounts, ""))
	}
	return keys
}
