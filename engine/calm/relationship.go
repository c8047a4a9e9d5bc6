package calm

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

// A Relationship joins one node to others.
type Relationship struct {
	ID string
	// Kind is connects, interacts, composed-of or deployed-in. It is empty when
	// the entry cannot be understood.
	Kind string
	// From is the source, actor or container.
	From     string
	To       []string
	Protocol string
	// Interfaces are those of the destination that may be used.
	Interfaces []string
	Controls   []Requirement
	At         *document.Value
}

// Metadata returns the texts under a key of the relationship's metadata.
func (r *Relationship) Metadata(key string) []string {
	var texts []string
	for _, value := range metadata(r.At, key) {
		texts = append(texts, value.Scalars()...)
	}
	return texts
}

// readRelationship yields nothing for a choice of options, which joins no nodes.
func readRelationship(v *document.Value) []Relationship {
	base := Relationship{ID: idOf(v), Protocol: protocolOf(v), Controls: readControls(v), At: v}
	var all []Relationship
	for _, kind := range []string{"connects", "interacts", "composed-of", "deployed-in"} {
		if parties := partiesOf(v, kind); parties != nil {
			all = append(all, withParties(base, kind, parties))
		}
	}
	if all == nil && v.Find("relationship-type").Find("options") == nil {
		return []Relationship{base}
	}
	return all
}

// partiesOf finds the object that names the two ends. Early drafts and home-made
// dialects write the type as a string, and the ends beside it.
func partiesOf(v *document.Value, kind string) *document.Value {
	declared := v.Find("relationship-type", "type")
	if !declared.Is(document.String) {
		return declared.Find(kind)
	}
	if document.Fold(declared.Text) != document.Fold(kind) {
		return nil
	}
	if parties := v.Find(kind, "parties"); parties != nil {
		return parties
	}
	return v
}

func withParties(r Relationship, kind string, parties *document.Value) Relationship {
	r.From = nodeOf(parties.Find("source", "actor", "container"))
	for _, end := range parties.Find("destination", "nodes", "target").List() {
		r.To = append(r.To, nodeOf(end))
		r.Interfaces = append(r.Interfaces, end.Find("interfaces", "interface").Scalars()...)
	}
	if r.Protocol == "" {
		r.Protocol = protocolOf(parties)
	}
	if r.From != "" && len(r.To) > 0 {
		r.Kind = kind
	}
	return r
}

func nodeOf(end *document.Value) string {
	if end.Is(document.Object) {
		end = end.Find("node")
	}
	return end.Scalar()
}

func protocolOf(v *document.Value) string {
	for _, place := range append([]*document.Value{v.Find("protocol")}, metadata(v, "protocol")...) {
		if protocol := filled(place); protocol != "" {
			return strings.ToLower(protocol)
		}
	}
	return ""
}
