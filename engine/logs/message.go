package logs

import (
	"slices"
	"strings"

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
func (r *reader) arguments(args []summary.Value, expect role, u use) []flow {
	var all []flow
	var holes []hole
	labels := make([]string, len(args))
	for i, arg := range args {
		label := labels[i]
		if len(holes) > 0 && arg.Key == "" && arg.Kind != summary.Record {
			filled := holes[0]
			if label, holes = filled.label, holes[1:]; filled.hides {
				continue
			}
		} else if text, ok := r.literal(arg); ok && arg.Key == "" && label == "" {
			holes = holesOf(text)
			all = append(all, r.readByHoles(holes, args[i+1:])...)
			if len(holes) == 0 && i+1 < len(args) {
				// Until a message has gone by, only pairs to the end show a key.
				labels[i+1] = labelAfter(text, expect == keys || expect == message && (len(args)-i)%2 == 0)
			}
			expect = expect.after(holes)
		}
		if arg.Key != "" {
			label = arg.Key
		}
		all = append(all, under(arg.Key, r.keyed(label, arg, u))...)
	}
	return distinct(all)
}

// labelAfter returns what a string says of the argument after it.
func labelAfter(text string, mayBeKey bool) string {
	if mayBeKey && spell.IsKey(text) && !isAction(text) {
		return text
	}
	return labelAtEnd(text)
}

// text returns what a concatenation or an interpolation holds.
func (r *reader) text(parts []summary.Value, u use) []flow {
	var all []flow
	label := ""
	for _, part := range parts {
		all = append(all, r.keyed(label, part, u)...)
		if label = ""; part.Kind == summary.Literal {
			label = labelAtEnd(part.Text)
		}
	}
	return distinct(flattened(all))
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
}

func holesOf(message string) []hole {
	var holes []hole
	for before := 0; ; {
		at := strings.IndexAny(message[before:], "%{")
		if at < 0 {
			return holes
		}
		at += before
		name, length, isHole := holeAt(message[at:])
		if isHole {
			h := hole{name: name, label: name, hides: spell.Among(" %T %p ", message[at:at+length])}
			if name == "" || strings.Trim(name, "0123456789") == "" {
				h.label = labelAtEnd(message[before:at])
			}
			holes = append(holes, h)
		}
		before = at + length
	}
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
func (r *reader) readByHoles(holes []hole, args []summary.Value) []flow {
	var read []flow
	if len(holes) == 0 || !slices.ContainsFunc(args, func(arg summary.Value) bool { return r.isOpaque(arg, wrapperDepth) }) {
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
