package policy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// qualify reads the metadata that narrows or widens what a relationship permits.
// Other tools use the same keys, so values that mean nothing here are let be
// wherever that is safe.
func (l *loader) qualify(r *fact.Relationship, written *calm.Relationship) {
	r.Via = l.readVia(written)
	r.MeshTLS = slices.ContainsFunc(written.Metadata("tls"), func(word string) bool { return strings.EqualFold(word, "mesh") })
	if l.isAsset(r.From) || l.isAsset(r.To) {
		r.Access = l.readAccess(written)
	}
}

func (l *loader) isAsset(id string) bool {
	i, known := l.nodes[id]
	return known && len(l.policy.Nodes[i].Resources) > 0
}

func (l *loader) readVia(r *calm.Relationship) fact.Via {
	var ways []string
	for _, written := range r.Metadata("via") {
		way, near := nearest(written, []string{string(fact.ViaCall), string(fact.ViaImport)})
		if near && strings.TrimSuffix(document.Fold(written), "s") != way {
			l.report(architectureUnclear, r.At, "the relationship '%s' is via '%s'; did you mean '%s'?", r.ID, written, way)
		}
		ways = append(ways, way)
	}
	if ways = union(ways); len(ways) != 1 {
		return ""
	}
	return fact.Via(ways[0])
}

// readAccess takes "read-write" in any spelling, and a list of both. A value that
// cannot be understood is kept as written, and so grants nothing.
func (l *loader) readAccess(r *calm.Relationship) fact.Direction {
	var reads, writes bool
	for _, written := range r.Metadata("access") {
		switch strings.NewReplacer("/", "", ",", "", "+", "").Replace(document.Fold(written)) {
		case "read", "readonly", "r", "ro", "consume", "subscribe":
			reads = true
		case "write", "writeonly", "w", "produce", "publish":
			writes = true
		case "readwrite", "writeread", "rw":
			reads, writes = true, true
		default:
			l.report(architectureUnclear, r.At, "the access of the relationship '%s' is '%s', so it grants nothing; it must be read, write or read-write", r.ID, written)
			return fact.Direction(written)
		}
	}
	switch {
	case reads && writes:
		return fact.ReadWrite
	case reads:
		return fact.Read
	case writes:
		return fact.Write
	}
	return ""
}
