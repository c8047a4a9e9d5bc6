package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Many programs decide who may do what below their handlers, in a service that knows no route:
//
//	void deleteRoom(User user, Room room) {
//	    if (!isAdmin(user)) throw new ServiceException(NO_PERMISSION);
//	    rooms.delete(room);
//	}
//
// So every function lists its access checks. The rule asks about one that simply drops any.

// accessChecks lists those of a function and of the closures in it, each once.
func (h *handlers) accessChecks(function int) []fact.Guard {
	if h.isView() {
		return nil
	}
	found := checkList{handlers: h}
	for scope := range h.within(function) {
		if h.namedAround(scope) == function {
			found.addCalls(scope)
			found.addTests(scope)
			found.addMiddleware(scope)
		}
	}
	return found.checks
}

// requirements lists the fields by which a class asks for a permission, such as permission_required.
func (h *handlers) requirements(class int) []fact.Guard {
	found := checkList{handlers: h}
	for _, at := range h.fields[class] {
		field := &h.Defs[at]
		if isGiven := field.Value.Kind == summary.Literal || len(field.Value.Parts) > 0; isGiven && catalog.IsRequirement(wordsOf(field.Name)) {
			found.add(field.Name, "", field.Span)
		}
	}
	return found.checks
}

// isView reports a component of a page, whose checks only decide what is shown.
func (h *handlers) isView() bool {
	isMarkup := h.Family == catalog.JavaScript && h.Language != "JavaScript" && h.Language != "TypeScript"
	return isMarkup || slices.ContainsFunc([]string{".tsx", ".jsx", ".component.ts"}, func(end string) bool { return strings.HasSuffix(h.Path, end) })
}

// namedAround is the nearest scope around one that has a name.
func (h *handlers) namedAround(scope int) int {
	for scope > 0 && h.Scopes[scope].Name == "" {
		scope = h.Scopes[scope].Parent
	}
	return scope
}

type checkList struct {
	*handlers
	checks []fact.Guard
	seen   []string
}

// add notes a check, unless the same one was made before with the same arguments.
func (l *checkList) add(name, shape string, at summary.Span) {
	if key := name + " " + shape; !slices.Contains(l.seen, key) && len(l.seen) < mostChecks {
		l.seen, l.checks = append(l.seen, key), append(l.checks, fact.Guard{Name: name, Site: fact.Site{Path: l.Path, Line: at.Line}})
	}
}

// mostChecks is how many one function lists.
const mostChecks = 64

// addCalls notes the calls that throw for a caller who may not go on, and the refusals that the scope makes itself.
func (l *checkList) addCalls(scope int) {
	for _, c := range l.proofs.called[scope] {
		if c.Form == check && c.call >= 0 && !l.isHandedOn(c.call) {
			l.add(c.Name, l.CallShape(c.call), c.at.Span)
		}
	}
	for _, at := range l.calls[scope] {
		call := &l.Calls[at]
		name := l.Name(call.Callee)
		insists := call.Form == summary.Invoke && l.finder.nameOf(name).check.Insists
		if insists && l.isOfCaller(name, summary.Value{Kind: summary.Result, Ref: at}) && !l.isHandedOn(at) {
			l.add(name, l.CallShape(at), call.Span)
		}
	}
	for _, r := range l.refusalsIn(scope) {
		if !l.translates(r) && len(l.branchesAround(scope, r.Start)) > 0 && l.readsIdentity(scope) {
			l.add(r.status(), "", r.Span)
		}
	}
}

// isHandedOn reports a call whose result is an argument or an item, as that of requireAdmin(handler) in a table of routes is.
func (h *handlers) isHandedOn(call int) bool {
	if h.handedOn == nil {
		h.handedOn = make([]bool, len(h.Calls))
		mark := func(values []summary.Value) {
			for _, v := range values {
				if v.Kind == summary.Result {
					h.handedOn[v.Ref] = true
				}
			}
		}
		for i := range h.Calls {
			mark(h.Calls[i].Args)
		}
		h.EachValue(func(v summary.Value) {
			if v.Kind == summary.Record || v.Kind == summary.List {
				mark(v.Parts)
			}
		})
	}
	return h.handedOn[call]
}

// addTests notes the questions about a caller that an if asks before it leaves.
func (l *checkList) addTests(scope int) {
	for _, at := range l.statements[scope] {
		test := &l.Statements[at]
		if test.Kind != summary.Condition || test.If >= len(l.Ifs) {
			continue
		}
		for part := range l.Walk(test.Value) {
			if name := l.Name(part); l.finder.nameOf(name).check.Asks && l.isOfCaller(name, test.Value) && l.turnsAway(scope, test) {
				l.add(name, l.Shape(test.Value), test.Span)
			}
		}
	}
}

// isOfCaller reports a check that is about who is asking: by its own name, or by what stands with it.
func (l *checkList) isOfCaller(name string, within summary.Value) bool {
	if l.finder.nameOf(name).check.IsPlain {
		return true
	}
	for part := range l.Walk(within) {
		if other := l.Name(part); other != name && spell.HasWord(" user principal actor caller requester ", other) {
			return true
		}
	}
	return false
}

// turnsAway reports an if that throws, or that returns when its test fails. A script of a page
// returns early for many reasons, so JavaScript must throw or refuse.
func (l *checkList) turnsAway(scope int, test *summary.Statement) bool {
	arms := l.Ifs[test.If]
	inArm := func(offset int) bool { return arms[0].Holds(offset) || arms[1].Holds(offset) }
	throws := slices.ContainsFunc(l.statements[scope], func(at int) bool {
		return l.Statements[at].Kind == summary.Thrown && inArm(l.Statements[at].Start)
	})
	if throws || slices.ContainsFunc(l.refusalsIn(scope), func(r refusal) bool { return inArm(r.Start) }) {
		return true
	}
	isNegated := slices.ContainsFunc(slices.Collect(l.Walk(test.Value)), func(v summary.Value) bool {
		return v.Kind == summary.Unknown && spell.Among(" ! not ", v.Text)
	})
	returns := slices.ContainsFunc(l.exits[scope], func(at int) bool { return arms[0].Holds(l.Exits[at].Start) })
	return isNegated && returns && l.Family != catalog.JavaScript
}

// addMiddleware notes the guards in a list that the scope keeps, wherever that is applied.
func (l *checkList) addMiddleware(scope int) {
	for _, at := range l.lists[scope] {
		for _, item := range l.Defs[at].Value.Parts {
			if item.Kind == summary.Result {
				item = l.Calls[item.Ref].Callee
			}
			if name := l.Name(item); item.Line > 0 && l.isGuard(name) && spell.Among(" middleware interceptor guard ", lastWord(name)) {
				l.add(name, "", summary.Span{Line: int(item.Line)})
			}
		}
	}
}
