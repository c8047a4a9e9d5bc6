package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

const (
	hole = address.Hole
	// maxText is far above any address. Code that doubles a text must not double our work.
	maxText = 2048
)

// texts turns a value into text where it stands for one: a setting is looked
// up, a getter called, and the address taken from an object of options.
func (e *evaluator) texts(v value) []value {
	if !e.spend() {
		return unknownNamed(v.names...)
	}
	e.depth++
	defer func() { e.depth-- }()
	switch v.form {
	case setting:
		return e.lookUp(v)
	case unknown:
		return e.configured(v)
	case library:
		return e.libraryText(v)
	case list:
		return e.listText(v)
	case function:
		if s := v.scope.unit.Scopes[v.scope.index]; len(s.Returns) == 0 && len(s.Params) > 0 {
			return nil // a callback that configures the client
		}
		return each(e.invoke(v, nil, v.at), e.texts)
	case record, instance, module, class:
		return e.options(v)
	}
	return []value{v}
}

func (e *evaluator) textsOf(at frame, v summary.Value) []value { return each(e.eval(at, v), e.texts) }

func (e *evaluator) libraryText(v value) []value {
	if v.built {
		return e.options(value{form: record, built: true, parts: v.parts, at: v.at, holder: v.holder})
	}
	if v.client != nil && v.client.connects() && (v.client.Builder || spell.Last(v.qualified) == v.client.name) {
		return nil // a client, which has its own address; what it returns is data
	}
	if found := e.options(value{form: record, holder: v.holder}); anyHost(found) {
		return found // a library's options, filled in field by field
	}
	return e.configured(value{names: v.names})
}

// listText reads a list of addresses, or the pair (host, port).
func (e *evaluator) listText(v value) []value {
	if len(v.parts) == 2 && (v.parts[1].Kind == summary.Constant || catalog.NamesPort(v.at.unit.Name(v.parts[1]))) {
		return withPort(e.textsOf(v.at, v.parts[0]), e.textsOf(v.at, v.parts[1]))
	}
	return each(e.items(v), e.texts)
}

// concat joins pieces as text. It stops evaluating once the host is complete,
// since a path changes no destination and its parameters have many callers.
func (e *evaluator) concat(pieces []piece) []value {
	joined := literal("")
	for _, next := range pieces {
		if !slices.ContainsFunc(joined, func(v value) bool { return !complete(v.text) }) {
			return each(joined, func(v value) []value { v.text += hole; return []value{v} })
		}
		rights := each(next(), e.texts)
		if len(rights) == 0 {
			rights = []value{{}}
		}
		if e.left -= len(joined) * len(rights) / 2; !e.spend() {
			return []value{{}}
		}
		var longer []value
		for _, left := range joined {
			for _, right := range left.partners(rights) {
				longer = append(longer, appendText(left, right))
			}
		}
		joined = distinct(longer)
	}
	return joined
}

// complete reports a text whose host cannot change, whatever is added to it.
func complete(s string) bool {
	if len(s) > maxText {
		return true
	}
	if _, rest, ok := strings.Cut(s, "://"); ok {
		slash := strings.IndexByte(rest, '/')
		return slash > 0 && !address.AwaitsCallee(rest[slash:])
	}
	s = strings.TrimLeft(s, hole)
	return len(s) > 1 && s[0] == '/' && s[1] != '/' && !address.AwaitsCallee(s)
}

func appendText(left, right value) value {
	if left.form != text {
		left.form, left.gap, left.text = text, left.form, hole
	}
	if right.form != text {
		right.gap, right.text = right.form, hole
	}
	if right.text == "" && right.gap == unset && strings.ContainsAny(left.text[max(len(left.text)-1, 0):], "/@=") {
		right.text = hole // an empty default where the host should be
	}
	if complete(left.text) || left.text != "" && right.text != "" && beginsPath(left.text, right.text) {
		// Who supplies the path has no part in the destination.
		left.text += right.text[:min(len(right.text), maxText)]
		return left
	}
	if left.text != "" && !strings.HasSuffix(left.text, ":") && right.text != hostMark {
		right.text = strings.TrimPrefix(right.text, hostMark)
	}
	if tellsMore(right, left) {
		left.names, left.gap = right.names, right.gap
	}
	if right.text == hole && left.gap != right.gap || right.text == hole && !slices.Equal(left.names, right.names) {
		right.trail = trail{}
	}
	if strings.HasPrefix(left.text, hole) && !strings.Contains(left.text+right.text, ":") {
		right.trail = trail{} // after an unknown base, all is path
	}
	left.text += right.text
	left.trail = left.then(right.trail)
	return left
}

// beginsPath reports whether right, added to left, starts the path of a URL.
func beginsPath(left, right string) bool {
	if strings.HasSuffix(left, ":") || strings.HasSuffix(left, "/") {
		return false
	}
	if right[0] == '/' || right[0] == '?' {
		return true
	}
	found := address.Parse(left)
	return right == hole && len(found) == 1 && found[0].Known() && found[0].Explicit() && !strings.ContainsAny(left[len(left)-1:], ".-_@")
}

// tellsMore reports whether a piece's name says more about the host than the
// name that the text so far has.
func tellsMore(piece, sofar value) bool {
	if piece.names == nil {
		return sofar.names == nil && !strings.Contains(sofar.text, hole)
	}
	holed := func(v value) bool { return strings.Contains(v.text, hole) }
	if catalog.MayNameAddress(sofar.name()) && (holed(sofar) || !holed(piece) || !catalog.MayNameAddress(piece.name())) {
		return false
	}
	return sofar.names == nil || catalog.MayNameAddress(piece.name())
}

func (e *evaluator) join(pieces []piece, separator string) []value {
	var spaced []piece
	for i, next := range pieces {
		if i > 0 {
			spaced = append(spaced, fixed(literal(separator)))
		}
		spaced = append(spaced, next)
	}
	return e.concat(spaced)
}

// joinList evaluates a call that takes a list and a separator, in either order.
func (e *evaluator) joinList(u use) []value {
	var items, separator *value
	for _, operand := range e.operands(u) {
		for _, v := range operand() {
			switch v.form {
			case list:
				items = &v
			case text:
				separator = &v
			}
		}
	}
	if items == nil || separator == nil {
		return nil
	}
	return through(items.trail, e.join(e.pieces(items.at, items.parts), separator.text))
}
