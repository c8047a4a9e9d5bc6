package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// readBounds takes a list of bounds that each name a key, or a map from each key
// to its bound, its one value or its list of values.
func (l *loader) readBounds(c *fact.Control, setting *document.Value) []fact.Bound {
	entries := setting.List()
	if setting.Is(document.Object) && setting.Find("key", "property").Scalar() == "" {
		entries = setting.Members()
	}
	var bounds []fact.Bound
	for _, entry := range entries {
		b := fact.Bound{Key: cmp.Or(entry.Find("key", "property", "name").Scalar(), entry.Key), Required: true}
		switch {
		case entry.Is(document.Object):
			l.readBound(c, &b, entry)
		case b.Key == "":
			b.Key = entry.Scalar()
		default:
			b.OneOf = entry.Scalars()
		}
		if b.Key == "" {
			l.markUnloadable(c, controlInvalid, entry, "an entry of '"+setting.Key+"' names no 'key'")
			continue
		}
		bounds = append(bounds, b)
	}
	return bounds
}

// holdsBounds tells bounds from whatever else other tools keep under "properties".
func holdsBounds(setting *document.Value) bool {
	return slices.ContainsFunc(append(setting.List(), setting.Members()...), func(entry *document.Value) bool {
		return entry.Find("key", "property", "min", "max", "one_of", "none_of", "equals") != nil
	})
}

// readBound requires the key unless told otherwise, or unless all that the bound
// does is forbid values: removing a minimum lifts it as surely as lowering it.
func (l *loader) readBound(c *fact.Control, b *fact.Bound, entry *document.Value) {
	// A limit with no value would admit everything.
	need := func(member *document.Value, isGiven bool) {
		if !isGiven {
			l.markUnloadable(c, controlInvalid, member, "the '"+member.Key+"' of the bound on '"+b.Key+"' needs a value")
		}
	}
	value := func(member *document.Value) string {
		need(member, member.Scalar() != "")
		return member.Scalar()
	}
	values := func(member *document.Value) []string {
		need(member, len(member.List()) > 0)
		return member.Scalars()
	}
	for _, member := range entry.Members() {
		switch plainKey(member.Key) {
		case "key", "property", "name", "required", "description", "reason", "type":
		case "files", "file", "paths", "path", "in":
			for _, glob := range member.Scalars() {
				b.Files = append(b.Files, cleanPath(glob))
			}
		case "oneof", "equals", "value", "values", "const", "enum", "expected", "mustbe", "allowed", "allowedvalues":
			b.OneOf = append(b.OneOf, values(member)...)
		case "noneof", "not", "notequals", "forbidden", "forbiddenvalues":
			b.NoneOf = append(b.NoneOf, values(member)...)
		case "min", "minimum", "atleast", "minversion":
			b.Min = value(member)
		case "max", "maximum", "atmost", "maxversion":
			b.Max = value(member)
		case "pattern", "matches", "regex":
			if l.compiles(c, member, value(member)) {
				b.Pattern = member.Scalar()
			}
		default:
			known := []string{"files", "required", "one_of", "none_of", "equals", "min", "max", "minimum", "maximum", "pattern"}
			l.markUnloadable(c, controlMisspelt, member, "the bound on '"+b.Key+"' has the unknown key '"+member.Key+"'"+suggestion(member.Key, known))
		}
	}
	b.Required = len(b.NoneOf) == 0 || len(b.OneOf) > 0 || b.Min+b.Max+b.Pattern != ""
	if required := entry.Find("required"); required != nil {
		b.Required = !strings.EqualFold(required.Scalar(), "false")
	}
}
