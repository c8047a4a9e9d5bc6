package flow

import "github.com/plumbgate/plumbgate/engine/link"

// The callers of a function, or the constructions of a type, each get a share of steps
// the first time that they are met. So a costly one hides none of those after it.
type shares struct {
	*Evaluator
	function link.ID
	// reserve is for what is later done with their values. One is often a key that has yet to be looked up.
	reserve int
	// isSpent is set once a caller could not be followed at all.
	isSpent bool
}

func (e *Evaluator) share(function link.ID) *shares { return &shares{Evaluator: e, function: function} }

// from evaluates what one caller supplies, and leads each value's trail through that call.
func (s *shares) from(caller link.Ref, verb, name string, supplied Piece) []Value {
	isOwed := !s.granted[caller] && s.depth <= nearDepth
	if isOwed {
		s.granted[caller], s.left = true, max(s.left, callerShare)
	}
	if s.isSpent = s.Exhausted(); s.isSpent {
		return nil
	}
	values := supplied()
	if isOwed && anyOfForm(values, Text, Setting) {
		s.reserve += callerShare
	}
	trail := StepAt(caller.File, caller.Call().Span, caller.Call().Scope, verb, name)
	trail.Supplies = []Supply{{s.function, caller}}
	return Through(trail, values)
}

func (s *shares) close() { s.left = max(s.left, s.reserve) }
