package flow

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Use is a call that a row of the catalog describes.
type Use struct {
	catalog.Match
	Frame
	Call *summary.Call
	// Callee is the name that the row fits.
	Callee []string
	// receiver is set where it has been evaluated already.
	receiver *Value
}

// Function is the last name of what is called.
func (u *Use) Function() string { return spell.Last(u.Callee) }

// Site is where the call stands.
func (u *Use) Site() fact.Site { return u.File.Site(u.Call.Span, u.Call.Scope) }

func (u *Use) on(receiver Value) *Use {
	on := *u
	on.receiver = &receiver
	return &on
}

// Rows yields the uses of the rows that fit a call under one name, and whose conditions hold.
func Rows(table *catalog.Table, at Frame, call *summary.Call, as catalog.Use, name []string) iter.Seq[*Use] {
	at.Scope = call.Scope
	return func(yield func(*Use) bool) {
		for match := range table.Find(as, name) {
			if u := (&Use{Match: match, Frame: at, Call: call, Callee: name}); u.fits() && !yield(u) {
				return
			}
		}
	}
}

// boundRows is [Rows] with the frame's table.
func boundRows(l *link.Linker, at Frame, call *summary.Call, as catalog.Use, name []string) iter.Seq[*Use] {
	for _, arg := range call.Args {
		if arg.Kind == summary.Symbol { // a row may look at what it was made by
			l.Definitions(at.File, arg.Text)
		}
	}
	return Rows(l.Table(at.File), at, call, as, name)
}

// UseOf is the way in which a call uses its callee's name.
func UseOf(call *summary.Call) catalog.Use {
	if call.Form == summary.Annotation {
		return catalog.Annotated
	}
	return catalog.Called
}

// CallRows lists the rows of some roles that fit a call, by what the linker binds its callee to.
func CallRows(l *link.Linker, call link.Ref, roles ...catalog.Role) (uses []*Use) {
	for _, callee := range l.Callees(call) {
		for use := range boundRows(l, FrameOf(call), call.Call(), UseOf(call.Call()), callee.Name) {
			if slices.Contains(roles, use.Role) {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// The arguments that a row can name besides positions and keywords.
const (
	Receiver     = "this"
	lastArgument = "last"
	allArguments = "all"
)

// Expression finds the expression that a row names.
func (u *Use) Expression(where string) (summary.Value, bool) {
	if record, field, isNested := strings.Cut(where, "."); isNested {
		arg, _ := u.Expression(record)
		return Argument(MadeBy(u.File, arg).Parts, field)
	}
	switch args := u.Call.Args; where {
	case Receiver:
		return u.Call.Callee.Owner(), u.Call.Callee.Kind == summary.Member
	case lastArgument:
		return Argument(args, strconv.Itoa(len(args)-1))
	case allArguments:
		return summary.Value{Kind: summary.List, Parts: args}, true
	default:
		return Argument(args, where)
	}
}

// Argument finds one by its position among those without a keyword, or by its keyword.
func Argument(args []summary.Value, where string) (summary.Value, bool) {
	position := -1
	if where != "" && spell.IsDigit(where[0]) {
		position, _ = strconv.Atoi(where)
	}
	byPosition := position >= 0
	for _, arg := range args {
		switch {
		case !byPosition && arg.Key != "" && sameName(arg.Key, where):
			return arg, true
		case byPosition && arg.Key == "":
			if position--; position == -1 {
				return arg, true
			}
		}
	}
	return summary.Value{}, false
}

// fits reports whether the row's conditions hold.
func (u *Use) fits() bool {
	isReceiverType := func(segment string) bool {
		return slices.ContainsFunc(u.On, func(name string) bool { return sameName(name, segment) })
	}
	switch {
	case u.On != nil && !slices.ContainsFunc(u.Callee, isReceiverType):
	case u.When.Names != nil && !u.holds(u.When):
	case u.Unless.Names != nil && u.holds(u.Unless):
	default:
		return u.In == nil || u.enclosed()
	}
	return false
}

func (u *Use) holds(c catalog.Condition) bool {
	arg, ok := u.Expression(c.Argument)
	if !ok || c.Names[0] == "*" || slices.Contains(c.Names, u.File.Name(arg)) {
		return ok
	}
	if arg = MadeBy(u.File, arg); arg.Kind == summary.Index { // the first of several results
		arg = arg.Parts[0]
	}
	if arg.Kind == summary.Result {
		arg = u.File.Calls[arg.Ref].Callee
	}
	return slices.Contains(c.Names, u.File.Name(arg)+arg.LiteralText())
}

// enclosed reports whether the call is in one of the row's enclosing functions,
// or in a closure that one of them is given.
func (u *Use) enclosed() bool {
	f := u.File
	for scope := u.Call.Scope; scope > 0; scope = f.Scopes[scope].Parent {
		outer, isGiven := f.CallTaking(scope)
		if isGiven && slices.Contains(u.In, f.Name(f.Calls[outer].Callee)) || slices.Contains(u.In, f.Scopes[scope].Name) {
			return true
		}
	}
	return false
}

// RunsOnReceiver reports a runner that gives its function its receiver, or each item of that.
func (u *Use) RunsOnReceiver() bool { return slices.Contains(u.Given, Receiver) }

// GivenTo lists the arguments with which a runner calls the function at a position.
func (u *Use) GivenTo(function int) []summary.Value {
	if u.Given == nil {
		return u.Call.Args[function+1:]
	}
	arg, _ := u.Expression(u.Given[0])
	switch {
	case u.Each:
		return []summary.Value{{Kind: summary.Index, Parts: []summary.Value{arg, {}}}}
	case arg.Kind == summary.List:
		return arg.Parts
	}
	arg.Key = ""
	return []summary.Value{arg}
}

// Operand is the first of some named arguments that the call has, or nil.
func (e *Evaluator) Operand(u *Use, where ...string) Piece {
	for _, one := range where {
		if one == Receiver && u.receiver != nil {
			return Fixed(*u.receiver)
		}
		if arg, ok := u.Expression(one); ok {
			return e.piece(u.Frame, arg)
		}
	}
	return nil
}

// OperandTexts evaluates that argument as text.
func (e *Evaluator) OperandTexts(u *Use, where ...string) []Value {
	if operand := e.Operand(u, where...); operand != nil {
		return Each(operand(), e.Texts)
	}
	return nil
}
