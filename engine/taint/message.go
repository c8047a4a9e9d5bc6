package taint

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A role is what the next string among a call's arguments is expected to be.
type role uint8

const (
	keys role = iota
	message
	// fillings follow a message with placeholders, and are only values.
	fillings
)

func (r role) after(holes []hole) role {
	if r == fillings || len(holes) > 0 {
		return fillings
	}
	return keys
}

// arguments returns what a call's arguments hold, and what their labels say they
// are: a keyword, the key before a value, or a placeholder of the message.
func (r *frame) arguments(args []summary.Value, expect role, u use) []flow {
	var all []flow
	var holes, unfilled []hole
	next := hole{} // what the last string said of the argument after it
	for i, arg := range args {
		filled := next
		next = hole{}
		if arg.Key != "" {
			filled = hole{label: arg.Key, form: formNamed(holes, arg.Key)}
		} else if len(unfilled) > 0 && arg.Kind != summary.Record {
			filled, unfilled = unfilled[0], unfilled[1:]
		} else if text, ok := r.literal(arg); ok && filled.label == "" {
			holes = holesOf(text, r.Family)
			unfilled = holes
			all = append(all, r.readByHoles(holes, args[i+1:])...)
			if len(holes) == 0 {
				// Until a message has gone by, only pairs to the end show a key.
				next = r.holeAfter(text, expect == keys || expect == message && (len(args)-i)%2 == 0)
			}
			expect = expect.after(holes)
		}
		all = append(all, under(arg.Key, r.filling(filled, arg, u))...)
	}
	return distinct(all)
}

// filling returns what an argument holds in a placeholder.
func (r *frame) filling(h hole, arg summary.Value, u use) []flow {
	if h.hides {
		return nil
	}
	held := r.keyed(h.label, arg, u)
	if h.picks {
		held = scrubbed(held)
	}
	if h.form != "" {
		return r.as(h.form, held)
	}
	return held
}

func formNamed(holes []hole, name string) catalog.Form {
	if i := slices.IndexFunc(holes, func(h hole) bool { return h.name == name }); i >= 0 {
		return holes[i].form
	}
	return ""
}

// holeAfter returns what a string says of the argument after it.
func (r *frame) holeAfter(text string, mayBeKey bool) hole {
	if !mayBeKey || !spell.IsKey(text) || isAction(text) {
		return hole{label: labelAtEnd(text)}
	}
	if r.Family == catalog.Go {
		return hole{label: text, form: catalog.Structured}
	}
	return hole{label: text}
}

// text returns what a concatenation or an interpolation holds.
func (r *frame) text(parts []summary.Value, u use) []flow {
	var all []flow
	label := ""
	for _, part := range parts {
		all = append(all, r.keyed(label, part, u)...)
		if label = ""; part.Kind == summary.Literal {
			label = labelAtEnd(part.Text)
		}
	}
	return distinct(r.rendered(catalog.Text, all))
}

// labelAtEnd returns the name with which a text introduces a value. That is any
// name before "=", but a name before ":" only if it stands alone, since
// "invalid tax_id: " introduces an error or an order as often as a tax id.
func labelAtEnd(text string) string {
	text = strings.TrimRight(text, ` "'[<`)
	rest, isEquation := strings.CutSuffix(text, "=")
	if !isEquation {
		if rest = strings.TrimSuffix(text, ":"); rest == text {
			return ""
		}
	}
	rest = strings.TrimRight(rest, ` "'`)
	start := len(rest)
	for start > 0 && spell.IsKey(rest[start-1:start]) {
		start--
	}
	before := strings.TrimRight(rest[:start], " ")
	if !isEquation && before != "" && spell.IsAlphanumeric(before[len(before)-1]) {
		return ""
	}
	return rest[start:]
}

// A hole is a placeholder in a message: %s, {}, {TaxId}, %(tax_id)s or {0.ssn}.
type hole struct {
	// name is what stands inside it.
	name string
	// label is its name or, failing that, what the text before it calls it.
	label string
	// hides marks Go's %T and %p, which print a value's type and its address.
	hides bool
	// picks marks one that takes a key or an attribute of its argument, and not all of it.
	picks bool
	// form is how it prints an object, if it says.
	form catalog.Form
}

func holesOf(message string, family catalog.Family) []hole {
	var holes []hole
	for before := 0; ; {
		at := strings.IndexAny(message[before:], "%{")
		if at < 0 {
			return holes
		}
		at += before
		name, length, isHole := holeAt(message[at:])
		if isHole {
			written := message[at : at+length]
			h := hole{name: name, label: name, hides: spell.Among(" %T %p ", written), form: formOfHole(written, family)}
			h.picks = strings.HasPrefix(written, "%(") || strings.ContainsAny(name, ".[")
			if name == "" || strings.Trim(name, "0123456789") == "" {
				h.label = labelAtEnd(message[before:at])
			}
			holes = append(holes, h)
		}
		before = at + length
	}
}

func formOfHole(written string, family catalog.Family) catalog.Form {
	switch {
	case strings.HasPrefix(written, "{@"), written == "%j":
		return catalog.JSON
	case spell.Among(" %#v %r ", written), strings.HasSuffix(written, "?}"), strings.HasSuffix(written, "!r}"):
		return catalog.Debug
	case family == catalog.Rust:
		return catalog.Text
	}
	return ""
}

// holeAt reads what starts with % or {.
func holeAt(text string) (name string, length int, isHole bool) {
	const longest = 80
	if len(text) > 1 && text[1] == text[0] {
		return "", 2, false
	}
	text = text[:min(len(text), longest)]
	if opener := strings.IndexAny(text[:min(len(text), 2)], "{("); opener >= 0 {
		end := strings.IndexAny(text, "})")
		if end < 0 {
			return "", 1, false
		}
		name, _, _ = strings.Cut(strings.TrimLeft(text[opener+1:end], "@$"), ":")
		name, _, _ = strings.Cut(name, "!")
		return name, end + 1, !strings.ContainsAny(name, ` "'`)
	}
	verb := strings.TrimLeft(text[1:], "+-#.$0123456789")
	if verb == "" || !spell.IsLower(spell.Lower(verb[0])) || verb[0] == 'n' {
		return "", 1, false
	}
	return "", len(text) - len(verb) + 1, true
}

// readByHoles finds the fields that a template reads from an argument itself, as
// "{u.ssn}".format(u=user) does.
func (r *frame) readByHoles(holes []hole, args []summary.Value) []flow {
	var read []flow
	if len(holes) == 0 || !slices.ContainsFunc(args, func(arg summary.Value) bool { return r.isOpaque(arg, deepestValue) }) {
		return nil
	}
	for _, h := range holes {
		fromMap := len(args) == 1 && len(holes) > 1 && args[0].Key == "" && args[0].Kind != summary.Record && args[0].Kind != summary.List
		if strings.ContainsAny(h.name, ".[") || fromMap {
			read = append(read, r.fieldsNamed(h.name)...)
		}
	}
	return read
}
