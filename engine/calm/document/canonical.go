package document

import (
	"slices"
	"strconv"
	"strings"
)

// Canonical writes v so that two values have the same text exactly when JSON
// Schema calls them equal: layout and the order of keys do not count.
func (v *Value) Canonical() string {
	switch v.Kind {
	case String:
		return strconv.Quote(v.Text)
	case Number:
		if number, ok := v.Float(); ok {
			return strconv.FormatFloat(number+0, 'f', -1, 64)
		}
	case Array, Object:
		parts := make([]string, len(v.Children))
		for i, child := range v.Children {
			parts[i] = child.Canonical()
			if v.Kind == Object {
				parts[i] = strconv.Quote(child.Key) + ":" + parts[i]
			}
		}
		if v.Kind == Array {
			return "[" + strings.Join(parts, ",") + "]"
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	}
	return v.Text
}

// Brief shows a value in a message.
func (v *Value) Brief() string { return shortened(v.Canonical()) }

func shortened(text string) string {
	const limit = 120
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "..."
	}
	return text
}
