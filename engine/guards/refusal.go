package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A refusal is a place where code answers 401 or 403, however that is spelt.
type refusal struct {
	name   string
	demand fact.Demand
	scope  int
	summary.Span
}

func (r refusal) status() string {
	if r.demand == fact.Privilege {
		return "403"
	}
	return "401"
}

// goesOnAfter reports a refusal that only writes its answer, in an if that forgets to return.
func (s *source) goesOnAfter(r refusal) bool {
	writes := func(at int) bool {
		call := &s.Calls[at]
		return call.Span == r.Span && spell.Among(" Error WriteHeader JSON status sendStatus writeHead sendError setStatus ", call.Callee.Text)
	}
	around := s.branchesAround(r.scope, r.Start)
	if len(around) != 1 || !slices.ContainsFunc(s.calls[r.scope], writes) {
		return false
	}
	arm := around[len(around)-1].arm
	returns := func(at int) bool { return arm.Holds(s.Exits[at].Start) }
	throws := func(at int) bool { return s.Statements[at].Kind == summary.Thrown && arm.Holds(s.Statements[at].Start) }
	aborts := func(at int) bool {
		return arm.Holds(s.Calls[at].Start) && spell.Among(" abort panic exit ", spell.FirstWord(s.Name(s.Calls[at].Callee)))
	}
	// Gin runs the rest of its chain even after middleware returns.
	takesGinContext := func(param int) bool { return s.Defs[param].Type == "gin.Context" }
	isGinMiddleware := slices.ContainsFunc(s.Scopes[r.scope].Params, takesGinContext) && s.isMiddleware(r.scope)
	stopsByReturn := !isGinMiddleware && slices.ContainsFunc(s.exits[r.scope], returns)
	if stopsByReturn || slices.ContainsFunc(s.statements[r.scope], throws) || slices.ContainsFunc(s.calls[r.scope], aborts) {
		return false
	}
	// What follows must run whichever way the test went.
	return slices.ContainsFunc(s.calls[r.scope], func(at int) bool {
		call := &s.Calls[at]
		isAfter := call.Start >= arm.End && len(s.branchesAround(r.scope, call.Start)) == 0
		works := !s.isIdle(call) && call.Callee.Root().Kind != summary.Local
		return isAfter && (s.handsOn(call) || works)
	})
}

// refusalsIn lists those that a scope's own code spells out.
func (s *source) refusalsIn(scope int) (found []refusal) {
	s.answers(scope, func(name string, at summary.Span) {
		if demand := catalog.RefusalOf(name); demand != 0 {
			found = append(found, refusal{name, demand, scope, at})
		}
	})
	return found
}

// answers visits the names and numbers with which a function may answer: what it
// calls, passes to a call, returns or raises. What it only compares is none of them.
func (s *source) answers(scope int, visit func(name string, at summary.Span)) {
	var walk func(at summary.Span, values ...summary.Value)
	walk = func(at summary.Span, values ...summary.Value) {
		for i := range values {
			switch v := &values[i]; v.Kind {
			case summary.Symbol, summary.Member, summary.Constant:
				visit(v.Text, at)
			case summary.Literal:
				// head :forbidden, or new TRPCError({code: "FORBIDDEN"})
				if (s.Language == "Ruby" || v.Key == "code" || v.Key == "status") && spell.IsKey(v.Text) {
					visit(v.Text, at)
				}
			case summary.Record, summary.List, summary.OneOf:
				walk(at, v.Parts...)
			}
		}
	}
	for _, at := range s.calls[scope] {
		if call := &s.Calls[at]; call.Form != summary.Annotation {
			walk(call.Span, call.Callee)
			walk(call.Span, call.Args...)
		}
	}
	for i, returned := range s.Scopes[scope].Returns {
		walk(s.placeOfReturn(scope, i), returned)
	}
	for _, at := range s.statements[scope] {
		statement := &s.Statements[at]
		if isBareCall := statement.Kind == summary.Dropped && s.Language == "Ruby"; isBareCall || statement.Kind == summary.Thrown {
			walk(statement.Span, statement.Value)
		}
	}
}

// placeOfReturn is where a scope returns one of its values. One that no statement returns ends the scope.
func (s *source) placeOfReturn(scope, value int) summary.Span {
	exits := s.exits[scope]
	for _, at := range exits[min(value, len(exits)):] { // no value comes before its exit
		if s.Exits[at].Value == value {
			return s.Exits[at].Span
		}
	}
	return s.Scopes[scope].Span
}

// translates reports a refusal that only reports one which was made elsewhere: it
// stands in a handler of errors, or under a test of an error's type or status.
func (s *source) translates(r refusal) bool {
	takesError := slices.ContainsFunc(s.Scopes[r.scope].Params, func(at int) bool {
		param := &s.Defs[at]
		return spell.Among(" err error ex exc exception failure ", spell.FirstWord(param.Name)) && !spell.Among(" message msg code ", lastWord(param.Name)) ||
			spell.Among(" error exception throwable ", lastWord(param.Type))
	})
	if takesError {
		return true
	}
	for _, b := range s.branchesAround(r.scope, r.Start) {
		for part := range s.Walk(b.test) {
			isName := part.Kind == summary.Symbol || part.Kind == summary.Member || part.Kind == summary.Constant
			if spell.Among(" instanceof isinstance ", part.Text) || isName && catalog.RefusalOf(part.Text) != 0 {
				return true
			}
		}
	}
	return false
}

// readsIdentity reports whether a function looks at who is asking, other than to refuse.
func (s *source) readsIdentity(scope int) bool {
	return slices.ContainsFunc(s.wordsIn(s.Scopes[scope].Span), func(word summary.Word) bool {
		isProse := word.Literal && strings.Contains(word.Text, " ")
		return !isProse && catalog.IsOfIdentity(word.Text) && catalog.RefusalOf(word.Text) == 0
	})
}

// onward are the names of what a guard hands a request to.
const onward = " next f fn func view viewfunc handler h chain filterchain callnext getresponse super "

// handsOn reports a call by which middleware lets a request go on.
func (s *source) handsOn(call *summary.Call) bool {
	isParameter := call.Callee.Kind == summary.Local && s.Defs[call.Callee.Ref].Kind == summary.Param
	return isParameter || spell.Among(onward, spell.Fold(s.Name(call.Callee))) || spell.Among(onward, spell.Fold(s.Name(call.Callee.Root())))
}

// isIdle reports a call that does nothing but hand a request on, or note that it came.
func (s *source) isIdle(call *summary.Call) bool {
	name, root := spell.Fold(s.Name(call.Callee)), spell.Fold(s.Name(call.Callee.Root()))
	return spell.Among(onward, name) || spell.Among(onward, root) || spell.Among(" wraps handlerfunc ok resolve set ", name) ||
		catalog.IsLoggerName(lastWord(s.Name(call.Callee.Owner()))) || catalog.IsPrint(s.Language, s.Dotted(call.Callee))
}

// admits reports whether a guard that returns a value lets the caller in. A call is judged as one.
func (s *source) admits(v summary.Value) bool {
	switch v.Kind {
	case summary.Constant:
		return spell.Among(" true nil none null ", spell.Fold(v.Text))
	case summary.Result, summary.Function:
		return true
	}
	return spell.Among(onward, spell.Fold(s.Name(v))) || v.Kind != summary.Member && len(s.functions[s.Name(v)]) > 0
}

// worksBetween reports whether a scope makes any call that is not idle between two offsets.
func (s *source) worksBetween(scope, from, to int) bool {
	return slices.ContainsFunc(s.calls[scope], func(at int) bool {
		call := &s.Calls[at]
		return from <= call.Start && call.Start < to && !s.isIdle(call)
	})
}
