package guards

import (
	"bytes"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// onlyIf marks the guards as conditional, if they are.
func (p protection) onlyIf(conditional bool) protection {
	if conditional {
		p.guards = slices.Clone(p.guards)
		for i := range p.guards {
			p.guards[i].Conditional = true
		}
	}
	return p
}

// sparing narrows the guards to some cases.
func (p protection) sparing(when cases) protection {
	p.guards = slices.Clone(p.guards)
	for i := range p.guards {
		p.guards[i].When = casesOf(&p.guards[i]).and(when).stated()
	}
	return p
}

// either reads a choice of middleware, which is sure to guard only if every alternative does.
func (h *handlers) either(alternatives []summary.Value, how reading) (all protection) {
	conditional := false
	for _, v := range alternatives {
		p := h.protection(v, how)
		conditional = conditional || p.guards == nil
		all.add(p)
	}
	return all.onlyIf(conditional)
}

// A condition is the arm of an if, outside which a guard does not apply. The zero one always holds.
type condition summary.Span

// excludes reports whether what stands at an offset can run without the arm.
func (c condition) excludes(offset int) bool { return c.End > 0 && !summary.Span(c).Holds(offset) }

// conditionOf returns the innermost arm around a call that has no guard in the
// other arm to stand in for it.
func (h *handlers) conditionOf(call summary.Call) (innermost condition) {
	guards := func(word summary.Word) bool {
		return h.isGuard(word.Text) || catalog.IsAccessRule(spell.Fold(word.Text))
	}
	for _, arms := range h.ifs() {
		for i, arm := range arms {
			if arm.Holds(call.Start) && arm.Start >= max(innermost.Start, h.Scopes[call.Scope].Start) && !slices.ContainsFunc(h.wordsIn(arms[1-i]), guards) {
				innermost = condition(arm)
			}
		}
	}
	return innermost
}

// directives returns the arms of C#'s #if, which the summary reads as plain code.
func directives(text []byte) (ifs [][2]summary.Span) {
	var open [][2]summary.Span
	offset := 0
	for line := range bytes.Lines(text) {
		directive, last := bytes.TrimSpace(line), len(open)-1
		switch {
		case bytes.HasPrefix(directive, []byte("#if")):
			open = append(open, [2]summary.Span{{Start: offset}})
		case last >= 0 && bytes.HasPrefix(directive, []byte("#else")):
			open[last][0].End, open[last][1].Start = offset, offset
		case last >= 0 && bytes.HasPrefix(directive, []byte("#endif")):
			arms := open[last]
			if arms[1].Start > 0 {
				arms[1].End = offset
			} else {
				arms[0].End = offset
			}
			ifs, open = append(ifs, arms), open[:last]
		}
		offset += len(line)
	}
	return ifs
}

// mayBeOff reports an annotation that a declaration can be without: one under #if,
// or Spring's @EnableMethodSecurity on a class that is itself conditional.
func (h *handlers) mayBeOff(annotation summary.Call, on *summary.Scope) bool {
	confines := func(other int) bool {
		return spell.Among(" profile conditional ", spell.FirstWord(h.Name(h.Calls[other].Callee)))
	}
	return h.conditionOf(annotation).excludes(on.End-1) || spell.FirstWord(h.Name(annotation.Callee)) == "enable" && slices.ContainsFunc(on.Annotations, confines)
}
