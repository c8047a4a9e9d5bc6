package resolve

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// either joins the values of several paths. Where one reads a setting and the
// others are written in the code, they are its fallback: that is how a default
// is spelled with an if.
func (e *evaluator) either(values []value) []value {
	isWritten := func(v value) bool { return v.form != setting && !v.configured }
	configured := without(values, isWritten)
	var written, apart []value
	for _, v := range values {
		switch {
		case !isWritten(v):
		case slices.ContainsFunc(configured, func(c value) bool { return c.agrees(v.trail) }):
			written = append(written, v)
		default:
			apart = append(apart, v) // what one caller passes is no default for what another does
		}
	}
	if len(written) > 0 && !slices.ContainsFunc(written, func(v value) bool { return v.form != text && !v.absent() }) {
		return withoutAbsent(append(e.firstSet([]piece{fixed(configured), fixed(withoutAbsent(written))}), apart...))
	}
	return withoutAbsent(values)
}

// switches reports a choice whose condition is about something other than its
// alternatives, so that each of them may be taken whatever is deployed. A
// summary holds no conditions, but one that tests a value must name it again.
func (u *unit) switches(choice summary.Value) bool {
	for i, part := range choice.Parts {
		if choice.Text != "" && part.Kind == summary.Local {
			def := u.Defs[part.Ref]
			if i > 0 && u.mentions(choice.Text, u.Defs[choice.Parts[i-1].Ref].End, def.Start) > 0 {
				return false
			}
			part = def.Value
		}
		if word := u.tellingWord(part); word != "" && (part.Kind == summary.Local || u.mentions(word, 0, u.Scopes[0].End) > 1) {
			return false
		}
	}
	return true
}

// tellingWord is the key or the name that a value is read by, or "" for plain text.
func (u *unit) tellingWord(v summary.Value) string {
	switch {
	case v.Kind == summary.Result && len(u.Calls[v.Ref].Args) > 0:
		v = u.Calls[v.Ref].Args[0]
	case v.Kind == summary.Result:
		v = u.Calls[v.Ref].Callee
	case v.Kind == summary.Index || v.Kind == summary.Concat:
		for _, part := range slices.Backward(v.Parts) {
			if part.Kind != summary.Literal || v.Kind == summary.Index {
				return u.tellingWord(part) + literalText(part)
			}
		}
	case v.Kind == summary.Literal:
		return ""
	}
	return u.Name(v) + literalText(v)
}

func literalText(v summary.Value) string {
	if v.Kind == summary.Literal {
		return v.Text
	}
	return ""
}

// mentions counts a word between two offsets.
func (u *unit) mentions(word string, start, end int) int {
	offsets := u.offsets()[word]
	from, _ := slices.BinarySearch(offsets, start)
	to, _ := slices.BinarySearch(offsets, end)
	return to - from
}

func (u *unit) indexOffsets() map[string][]int {
	offsets := map[string][]int{}
	for _, word := range u.Words {
		offsets[word.Text] = append(offsets[word.Text], int(word.Start))
	}
	return offsets
}

// withoutAbsent drops nulls and what nothing supplies, unless there is nothing else.
func withoutAbsent(values []value) []value {
	kept := without(values, value.absent)
	if len(kept) == 0 {
		return distinct(values)
	}
	return distinct(kept)
}

// firstSet evaluates a chain of fallbacks. Run-time data may or may not be
// set, so it stays beside what follows it.
func (e *evaluator) firstSet(pieces []piece) []value {
	var found []value
	missed, empty := value{form: unset}, false
	for _, next := range pieces {
		open, values := false, each(next(), e.settle)
		for _, v := range values {
			if !v.missing() {
				open, found = open || v.form == unknown, append(found, instead(missed, v))
				continue
			}
			open, empty = true, empty || v.form == text && v.text == ""
			if missed.names == nil && v.names != nil {
				missed = value{form: unset, names: v.names, trail: v.trail}
			}
		}
		if !open && len(values) > 0 {
			break
		}
	}
	if len(found) > 0 {
		return distinct(found)
	}
	if empty {
		missed.form, missed.gap = text, unset
	}
	return []value{missed}
}

// missing reports a value for which a fallback steps in.
func (v value) missing() bool {
	return v.absent() || v.form == text && v.text == "" || v.gap == unset && !v.hasHost() || v.form == unknown && configurable(v.names)
}

// instead marks a value as the default of a setting that is not set.
func instead(missed, v value) value {
	if missed.configured && v.form == text && v.names == nil {
		v.names = missed.names
		v.trail = trail{steps: missed.steps}.then(v.trail)
	}
	return v
}

// configurable reports a path that leads into configuration, such as options.host.
func configurable(names []string) bool {
	return len(names) > 1 && slices.ContainsFunc(names[:len(names)-1], catalog.NamesSettings) && !catalog.NamesInput(names[0])
}
