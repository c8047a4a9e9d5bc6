package deploy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// maxTrace is how many steps of a value's way are shown.
const maxTrace = 16

// An evaluation fills in the references of values.
type evaluation struct {
	steps int
	// isCut is set once a limit has left a part of a value unread.
	isCut bool
}

// cutOff stands for what a limit leaves unread.
func (e *evaluation) cutOff() []Setting {
	e.isCut = true
	return []Setting{{Text: address.Hole}}
}

// A resolveFunc gives the values of a reference, or none if it is not set.
type resolveFunc func(*evaluation, summary.Value) []Setting

func (e *evaluation) value(v summary.Value, refer resolveFunc) []Setting {
	if e.steps++; e.steps > maxSteps || v.Kind == summary.Unknown && v.Text == summary.PastLimit {
		return e.cutOff()
	}
	var found []Setting
	switch v.Kind {
	case summary.Literal:
		return []Setting{{Text: v.Text}}
	case summary.Variable, summary.Property, summary.Symbol:
		return refer(e, v)
	case summary.Concat:
		found = []Setting{{}}
		for _, part := range v.Parts {
			found = e.product(found, e.value(part, refer))
		}
	case summary.OneOf:
		for _, part := range v.Parts {
			found = append(found, e.value(part, refer)...)
		}
	case summary.Fallback:
		for _, part := range v.Parts {
			if found = e.value(part, refer); slices.ContainsFunc(found, Setting.isSet) {
				break
			}
		}
	}
	return distinct(found)
}

func (e *evaluation) product(heads, tails []Setting) []Setting {
	if len(tails) == 0 {
		tails = []Setting{{Text: address.Hole}}
	}
	var joined []Setting
	for _, head := range heads {
		for _, tail := range tails {
			if len(joined) == maxAlternatives {
				return append(joined, e.cutOff()...)
			}
			text := head.Text + tail.Text
			if len(text) > maxText {
				e.isCut = e.isCut || address.Shows(text[maxText-1:])
				text = text[:maxText-1] + address.Hole
			}
			joined = append(joined, Setting{text, join(head.Trace, tail.Trace)})
		}
	}
	return distinct(joined)
}

func join(first, second []fact.Step) []fact.Step {
	trace := slices.Concat(first, second)
	return trace[:min(len(trace), maxTrace)]
}

func distinct(settings []Setting) []Setting {
	return firstOfEach(settings, func(s Setting) string { return s.Text })
}

// through puts steps before the trace of each setting.
func through(settings []Setting, steps ...fact.Step) []Setting {
	traced := make([]Setting, len(settings))
	for i, s := range settings {
		traced[i] = Setting{s.Text, join(steps, s.Trace)}
	}
	return traced
}

func (s Setting) isSet() bool { return strings.Trim(s.Text, address.Hole) != "" }

// withoutBlanks makes a hole of an address that someone is meant to replace, such
// as REDIS_CONNECTION_STRING or <your-host>. Under another key, ORDER_EVENTS is a name.
func withoutBlanks(key string, s Setting) Setting {
	if guess.NamesSecretStore(s.Text) {
		return Setting{address.Hole, s.Trace}
	}
	scheme, rest := cutScheme(s.Text)
	holdsAddress := guess.MayNameAddress(strings.TrimRight(key, "[]0123456789")) || spell.HasWord(" ip host connection ", key)
	if scheme == "" && !holdsAddress {
		return s
	}
	end := strings.IndexAny(rest+"/", ":/")
	isUser := strings.Contains(rest[end:], "@") && !strings.HasPrefix(rest[end:], "/")
	if host := rest[:end]; !isUser && (catalog.IsVariable(host) || guess.NamesBlank(host)) {
		s.Text = scheme + address.Hole + rest[end:]
	}
	return s
}

// isRemote reports a known host on another machine.
func (s Setting) isRemote() bool {
	return slices.ContainsFunc(address.Parse(s.Text), func(a address.Address) bool { return a.Known() && !a.Local() })
}

// preferRemote drops what is only for a developer's machine, or unknown, where
// another profile has a real host.
func preferRemote(settings []Setting) []Setting {
	settings = slices.DeleteFunc(settings, func(s Setting) bool { return !s.isSet() })
	if len(settings) > 1 && slices.ContainsFunc(settings, Setting.isRemote) {
		settings = slices.DeleteFunc(settings, func(s Setting) bool { return !s.isRemote() })
	}
	return distinct(settings)
}

// plain is the text of a value such as a name or a path, or "" if it is unknown.
func plain(v summary.Value, refer resolveFunc) string {
	if v.Kind == summary.Literal {
		return v.Text
	}
	for _, s := range new(evaluation).value(v, refer) {
		if s.isSet() {
			return s.Text
		}
	}
	return ""
}

func unset(*evaluation, summary.Value) []Setting { return nil }

func literal(text string) summary.Value { return summary.Value{Kind: summary.Literal, Text: text} }
