package flow

import (
	"iter"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Chain is the calls and members by which a library's value was reached, the last
// first. For db.collection(name).find it is find, then the call of collection. It
// lets a sink read what an earlier call was given, wherever that call was made.
// Only an evaluator with Chains set keeps them.
type Chain struct {
	Name string
	// Call is zero for a member that is not called. At is where its arguments stand.
	Call link.Ref
	At   Frame
	From *Chain
}

// All yields each step. The chain may be nil.
func (c *Chain) All() iter.Seq[*Chain] {
	return func(yield func(*Chain) bool) {
		for step := c; step != nil; step = step.From {
			if !yield(step) {
				return
			}
		}
	}
}

// IsCall tells a call from a member.
func (c *Chain) IsCall() bool { return c.Call.File != nil }

// lastCall returns the nearest step that is a call, or the zero one.
func (c *Chain) lastCall() Chain {
	for step := range c.All() {
		if step.IsCall() {
			return *step
		}
	}
	return Chain{}
}

// chained adds a member to a chain.
func (e *Evaluator) chained(from *Chain, member string) *Chain {
	if !e.Chains {
		return nil
	}
	return &Chain{Name: member, From: from}
}

// called adds a call to the chain of its callee.
func (e *Evaluator) called(callee *Chain, at Frame, call link.Ref, name string) *Chain {
	if !e.Chains {
		return nil
	}
	if callee != nil && !callee.IsCall() {
		callee = callee.From // the method itself
	}
	return &Chain{Name: name, Call: call, At: at, From: callee}
}

// Items are all that a list or a record holds. Any other value is its own one item.
func (e *Evaluator) Items(v Value) []Value { return e.items(v) }

// Keys are those of a record, written or computed.
func (e *Evaluator) Keys(record Value) (keys []Value) {
	for _, part := range record.parts {
		switch {
		case part.Key != "" && record.at.File.Family == catalog.Go: // where a map's key may be a constant's name
			named := Without(e.Eval(record.at, summary.Value{Kind: summary.Symbol, Text: part.Key}), func(v Value) bool { return v.Form != Text })
			if keys = append(keys, named...); len(named) == 0 {
				keys = append(keys, Literal(part.Key)...)
			}
		case part.Key != "":
			keys = append(keys, Literal(part.Key)...)
		case part.Kind == summary.Unknown && part.Text == ":" && len(part.Parts) > 0:
			keys = append(keys, e.Eval(record.at, part.Parts[0])...)
		}
	}
	return keys
}

// Returns evaluates what a closure gives back, as one that configures a builder does.
func (e *Evaluator) Returns(closure Value) []Value {
	return e.evalAll(Frame{closure.Scope.File, closure.Scope.Index, closure.at.bound}, closure.Scope.Scope().Returns)
}
