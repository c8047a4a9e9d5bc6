package deploy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// The limits on one question. Past them a value is unknown.
const (
	maxSteps        = 1000
	maxAlternatives = 32
	maxText         = 8 << 10
	maxTrace        = 16
)

// An evaluation fills in the references of values.
type evaluation struct{ steps int }

// A referee gives the values of a reference, or none if it is not set.
type referee func(*evaluation, summary.Value) []Setting

func (e *evaluation) value(v summary.Value, refer referee) []Setting {
	if e.steps++; e.steps > maxSteps {
		return nil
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
			found = product(found, e.value(part, refer))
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

func product(heads, tails []Setting) []Setting {
	if len(tails) == 0 {
		tails = []Setting{{Text: address.Hole}}
	}
	var joined []Setting
	for _, head := range heads {
		for _, tail := range tails {
			if len(joined) < maxAlternatives && len(head.Text)+len(tail.Text) < maxText {
				joined = append(joined, Setting{head.Text + tail.Text, join(head.Trace, tail.Trace)})
			}
		}
	}
	return joined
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

// withoutBlanks makes a hole of a value that someone is meant to replace, such
// as REDIS_CONNECTION_STRING or <your-host>.
func withoutBlanks(s Setting) Setting {
	scheme, rest := cutScheme(s.Text)
	end := strings.IndexAny(rest+"/", ":/")
	if host := rest[:end]; catalog.IsVariable(host) || guess.NamesBlank(host) {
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
func plain(v summary.Value, refer referee) string {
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
