package resolve

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A trail is how a value was found.
type trail struct {
	// steps run from the use towards the source.
	steps []fact.Step
	// supplies are the calls that were chosen to fill parameters, innermost first.
	supplies []supply
	// pick is the first item that was chosen from a collection.
	pick    pick
	guessed bool
	// configured marks what comes from a setting, be it set or not.
	configured bool
}

// A supply is the choice of one caller of a function.
type supply struct{ function, call ref }

// A pick is the choice of one item, so that a loop joins no host with another
// item's port. A collection is told by its file and size, which its views share.
type pick struct {
	unit        *unit
	size, index int
}

const maxSteps = 12

// then continues a trail towards the source.
func (t trail) then(next trail) trail {
	steps := slices.Concat(t.steps, next.steps)
	if len(steps) > maxSteps {
		// The ends matter most: they are the call and the setting.
		steps = slices.Delete(steps, maxSteps/2, len(steps)-maxSteps/2)
	}
	return trail{steps, slices.Concat(t.supplies, next.supplies), cmp.Or(t.pick, next.pick), t.guessed || next.guessed, t.configured || next.configured}
}

// agrees reports whether two trails assume the same callers.
func (t trail) agrees(other trail) bool {
	for _, a := range t.supplies {
		for _, b := range other.supplies {
			if a.function == b.function && a.call != b.call {
				return false
			}
		}
	}
	return true
}

// partners are the values that can be part of one address with a trail's: those
// of the same callers and, where there are any, of the same item.
func (t trail) partners(values []value) []value {
	var ofCallers, ofItem []value
	for _, v := range values {
		if !t.agrees(v.trail) {
			continue
		}
		if ofCallers = append(ofCallers, v); t.pick.unit != nil && (v.pick == t.pick || v.pick.unit != t.pick.unit || v.pick.size != t.pick.size) {
			ofItem = append(ofItem, v)
		}
	}
	if ofItem != nil {
		return ofItem
	}
	return ofCallers
}

// through returns values as reached by way of a trail.
func through(t trail, values []value) []value {
	if t.steps == nil && t.supplies == nil && t.pick.unit == nil && !t.guessed && !t.configured {
		return values
	}
	reached := make([]value, 0, len(values))
	for _, v := range values {
		if t.agrees(v.trail) {
			v.trail = t.then(v.trail)
			reached = append(reached, v)
		}
	}
	return reached
}
