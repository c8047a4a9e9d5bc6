package flow

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// The longest texts that are built. Code that doubles a text must not double our work.
const (
	maxAddress = 2048
	maxText    = 32 << 10
)

// Texts turns a value into text where it stands for one: a setting is looked
// up, a getter called, and the address taken from an object of options.
func (e *Evaluator) Texts(v Value) []Value {
	if v.Form == Text || v.absent() {
		return []Value{v}
	}
	return e.step(v.Name(), func() []Value {
		switch v.Form {
		case Setting:
			return e.LookUp(v)
		case Unknown:
			return e.byName(v)
		case Library:
			return e.libraryText(v)
		case List:
			return e.listText(v)
		case Function:
			if s := v.Scope.Scope(); len(s.Returns) == 0 && len(s.Params) > 0 {
				return nil // a callback that configures the client
			}
			return Each(e.invoke(v, nil, v.at), e.Texts)
		}
		return e.Options(v)
	})
}

// TextsOf evaluates an expression as text.
func (e *Evaluator) TextsOf(at Frame, v summary.Value) []Value { return Each(e.Eval(at, v), e.Texts) }

func (e *Evaluator) libraryText(v Value) []Value {
	if v.built {
		return e.Options(Value{Form: Record, built: true, parts: v.parts, at: v.at, holder: v.holder})
	}
	if v.Client != nil && (v.Client.Builder || spell.Last(v.Qualified) == v.Client.Function()) {
		return nil // a client, which has its own address; what it returns is data
	}
	if found := e.Options(Value{Form: Record, holder: v.holder}); AnyHost(found) {
		return found // a library's options, filled in field by field
	}
	return e.byName(Value{Names: v.Names, ofSettings: v.ofSettings})
}

// listText reads a list of addresses, or the pair (host, port).
func (e *Evaluator) listText(v Value) []Value {
	if len(v.parts) == 2 && !e.WholeTexts {
		second := e.TextsOf(v.at, v.parts[1])
		isPort := func(v Value) bool {
			if v.Form == Text {
				return v.Text != "" && strings.Trim(v.Text, "0123456789") == ""
			}
			return catalog.KeyOf(spell.LastWord(v.Name())) == catalog.PortKey
		}
		if slices.ContainsFunc(second, isPort) {
			return WithPort(e.TextsOf(v.at, v.parts[0]), second)
		}
	}
	all := Each(e.items(v), e.Texts)
	if v.areArguments && !e.WholeTexts && len(v.parts) > 0 {
		// Spread into a call, the later ones may as well be its options.
		return distinct(slices.Concat(e.TextsOf(v.at, v.parts[0]), Without(all, func(text Value) bool { return !text.IsMarked() })))
	}
	return all
}

// Concat joins pieces as text. For an address it stops evaluating once the host is
// complete, since a path changes no destination and its parameters have many callers.
func (e *Evaluator) Concat(pieces ...Piece) []Value {
	joined := Literal("")
	for _, next := range pieces {
		if !slices.ContainsFunc(joined, func(v Value) bool { return !e.complete(v.Text) }) {
			return Each(joined, func(v Value) []Value { v.Text += hole; return []Value{v} })
		}
		rights := Each(next(), e.Texts)
		switch {
		case len(rights) == 0:
			rights = []Value{{}}
		case isOptionalSlash(rights):
			rights = Literal("/")
		}
		if e.left -= len(joined)*len(rights)/2 + 1; e.left < 0 && len(joined)*len(rights) > 1 {
			e.cuts++
			return []Value{{}}
		}
		var longer []Value
		for _, left := range joined {
			for _, right := range left.partners(rights) {
				longer = append(longer, e.appendText(left, right))
			}
		}
		joined = distinct(longer)
	}
	return joined
}

// isOptionalSlash reports the slash that is added to a base which lacks one.
func isOptionalSlash(values []Value) bool {
	return len(values) == 2 && values[0].Form == Text && values[1].Form == Text && values[0].Text+values[1].Text == "/"
}

// complete reports a text that is known well enough, whatever is added to it.
func (e *Evaluator) complete(s string) bool {
	if e.WholeTexts {
		return len(s) > maxText
	}
	if len(s) > maxAddress {
		return true
	}
	if _, rest, ok := strings.Cut(s, "://"); ok {
		slash := strings.IndexByte(rest, '/')
		return slash > 0 && !address.AwaitsCallee(rest[slash:])
	}
	s = strings.TrimLeft(s, hole)
	return len(s) > 1 && s[0] == '/' && s[1] != '/' && !address.AwaitsCallee(s)
}

func (e *Evaluator) appendText(left, right Value) Value {
	if right.Form != Text {
		right.Gap, right.Text = right.Form, hole
	}
	if !e.WholeTexts {
		if right.Text == "" && right.Gap == Unset && strings.ContainsAny(left.Text[max(len(left.Text)-1, 0):], "/@=") {
			right.Text = hole // an empty default where the host should be
		}
		if e.complete(left.Text) || beginsPath(left.Text, right.Text) {
			// Who supplies the path has no part in the destination.
			left.Text += right.Text[:min(len(right.Text), maxAddress)]
			return left
		}
	}
	if left.Text == "/" && strings.HasPrefix(right.Text, "/") {
		left.Text = "" // two slashes would begin a host
	}
	if left.Text != "" && !strings.HasSuffix(left.Text, ":") && right.Text != HostMark {
		right.Text = strings.TrimPrefix(right.Text, HostMark)
	}
	if e.tellsMore(right, left) {
		left.Names, left.Gap, left.ofSettings = right.Names, right.Gap, right.ofSettings
	}
	isOtherHole := right.Text == hole && (left.Gap != right.Gap || !slices.Equal(left.Names, right.Names))
	followsUnknownBase := strings.HasPrefix(left.Text, hole) && !strings.Contains(left.Text+right.Text, ":")
	// Who supplies the id in "visits:" + id has no part in the name.
	isGapInName := e.WholeTexts && right.Text == hole && strings.Trim(left.Text, hole) != ""
	if !isOtherHole && !followsUnknownBase && !isGapInName {
		left.Trail = left.Then(right.Trail)
	}
	left.Text += right.Text
	return left
}

// beginsPath reports whether right, added to left, starts the path of a URL.
func beginsPath(left, right string) bool {
	switch {
	case left == "" || right == "" || strings.HasSuffix(left, ":") || strings.HasSuffix(left, "/"):
		return false
	case right[0] == '/' || right[0] == '?':
		return true
	case right != hole || strings.ContainsAny(left[len(left)-1:], ".-_@"):
		return false
	}
	found := address.Parse(left)
	return len(found) == 1 && found[0].Known() && found[0].Explicit()
}

// tellsMore reports whether a piece's name says more about the text than the name that it has so far.
func (e *Evaluator) tellsMore(piece, sofar Value) bool {
	isHoled := func(v Value) bool { return strings.Contains(v.Text, hole) }
	namesAddress := func(v Value) bool { return e.program.Hints.Address(v.Name()) > 0 }
	switch {
	case piece.Names == nil:
		return sofar.Names == nil && !isHoled(sofar)
	case sofar.Names == nil:
		return true
	case namesAddress(sofar):
		return !isHoled(sofar) && isHoled(piece) && namesAddress(piece)
	}
	return namesAddress(piece)
}

func (e *Evaluator) join(pieces []Piece, separator string) []Value {
	var spaced []Piece
	for i, next := range pieces {
		if i > 0 {
			spaced = append(spaced, fixedText(separator))
		}
		spaced = append(spaced, next)
	}
	return e.Concat(spaced...)
}
