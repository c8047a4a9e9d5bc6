package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A use is a call that a row of the catalog describes.
type use struct {
	catalog.Match
	at   frame
	call summary.Call
	// receiver is set where it has been evaluated already.
	receiver *value
}

func newUse(at frame, call summary.Call, match catalog.Match) use {
	return use{Match: match, at: at, call: call}
}

func (u use) on(receiver value) use {
	u.receiver = &receiver
	return u
}

// The arguments that a row can name besides positions and keywords.
const (
	theReceiver  = "this"
	theLast      = "last"
	allArguments = "all"
)

// expression finds the expression that a row names.
func (u use) expression(where string) (summary.Value, bool) {
	switch args := u.call.Args; where {
	case theReceiver:
		if u.call.Callee.Kind == summary.Member {
			return u.call.Callee.Parts[0], true
		}
		return summary.Value{}, false
	case theLast:
		return argument(args, strconv.Itoa(len(args)-1))
	case allArguments:
		return summary.Value{Kind: summary.List, Parts: args}, true
	default:
		return argument(args, where)
	}
}

// fits reports whether the row's conditions hold.
func (u use) fits() bool {
	unit := u.at.unit
	if u.On != nil && !slices.ContainsFunc(unit.callee(u.call), func(segment string) bool {
		return slices.ContainsFunc(u.On, func(name string) bool { return catalog.Fold(name) == catalog.Fold(segment) })
	}) {
		return false
	}
	return (u.When.Names == nil || u.holds(u.When)) && (u.Unless.Names == nil || !u.holds(u.Unless)) && (u.In == nil || u.enclosed())
}

func (u use) holds(c catalog.Condition) bool {
	where, field, nested := strings.Cut(c.Argument, ".")
	arg, ok := u.expression(where)
	if nested {
		arg, ok = argument(arg.Parts, field)
	}
	if made := u.at.unit.madeBy(arg); made.Kind == summary.Result && !slices.Contains(c.Names, u.at.unit.Name(arg)) {
		arg = made
	}
	if ok && arg.Kind == summary.Result {
		arg = u.at.unit.Calls[arg.Ref].Callee
	}
	spelled := u.at.unit.Name(arg)
	if arg.Kind == summary.Literal {
		spelled = arg.Text
	}
	return ok && (slices.Contains(c.Names, spelled) || c.Names[0] == "*")
}

// madeBy is what a variable of this file was given, or else the value itself.
func (u *unit) madeBy(v summary.Value) summary.Value {
	if v.Kind == summary.Local {
		return u.Defs[v.Ref].Value
	}
	if defs := u.globals(v.Text); v.Kind == summary.Symbol && len(defs) == 1 {
		return u.Defs[defs[0]].Value
	}
	return v
}

// enclosed reports whether the call is in one of the row's enclosing functions,
// or in a closure that one of them is given.
func (u use) enclosed() bool {
	unit := u.at.unit
	for scope := u.call.Scope; scope > 0; scope = unit.Scopes[scope].Parent {
		if outer, ok := unit.receiverOf(scope); ok && slices.Contains(u.In, unit.Name(outer.Callee)) || slices.Contains(u.In, unit.Scopes[scope].Name) {
			return true
		}
	}
	return false
}

// operand is the first of some named arguments that the call has, or nil.
func (e *evaluator) operand(u use, where []string) piece {
	for _, one := range where {
		if one == theReceiver && u.receiver != nil {
			return fixed([]value{*u.receiver})
		}
		if arg, ok := u.expression(one); ok {
			return func() []value { return e.eval(u.at, arg) }
		}
	}
	return nil
}

// operandTexts evaluates that argument as text.
func (e *evaluator) operandTexts(u use, where []string) []value {
	if operand := e.operand(u, where); operand != nil {
		return each(operand(), e.texts)
	}
	return nil
}
