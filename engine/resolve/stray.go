package resolve

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// strays are the addresses of nodes not yet reached that the code spells out and
// hands on. A URL with no port is as likely a link, so it counts only where some
// client's address was lost, as in a callback.
func (e *evaluator) strays(reached map[string]bool, lost bool) []finding {
	isNew := func(a address.Address) bool {
		node := e.project.Named(a.Host)
		return node != "" && node != e.component && !reached[node] && !a.Local() && (lost || a.Port != 0 || a.Client() != fact.HTTP)
	}
	var found []finding
	for _, u := range e.spelling(isNew) {
		for _, loose := range e.looseTexts(u) {
			addresses := address.Parse(loose.text)
			if i := slices.IndexFunc(addresses, isNew); i >= 0 && catalog.ShowsAddress(loose.text) && e.handsOn(loose, addresses[i], lost) {
				f := finding{Endpoint: e.at(fact.Endpoint{Site: u.site(loose.Span, loose.scope), Shape: "constant"}, addresses[i], "")}
				f.Grade = fact.Guessed
				found = append(found, f)
			}
		}
	}
	return found
}

// handsOn reports whether a text may reach a client. Given straight to a call, a
// web address is often only a label, unless its key says what it is.
func (e *evaluator) handsOn(loose looseText, a address.Address, lost bool) bool {
	if loose.holder != "" {
		return !e.onlyShown(loose.holder)
	}
	return a.IsStore() || catalog.NamesAddress(loose.key) || catalog.KeyOf(loose.key) == catalog.AddressKey && a.Scheme == "" || lost && a.Port != 0
}

// spelling parses those of the component's files whose text shows a wanted address.
func (e *evaluator) spelling(wanted func(address.Address) bool) []*unit {
	var units []*unit
	for _, file := range e.corpus(e.component).paths() {
		for a := range address.Within(e.project.Text(file)) {
			if wanted(a) {
				if u := e.unit(file); u != nil && !u.table.Script() {
					units = append(units, u)
				}
				break
			}
		}
	}
	return units
}
