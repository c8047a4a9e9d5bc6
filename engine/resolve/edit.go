package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// replace evaluates a call that replaces one text with another. Where what it
// looks for is not plain text, the address is taken to stay.
func (e *evaluator) replace(u use) []value {
	subject, old, with := e.operand(u, u.At[:1]), e.operandTexts(u, u.At[1:2]), e.operand(u, u.At[2:])
	if subject == nil || with == nil {
		return nil
	}
	return each(each(subject(), e.texts), func(v value) []value {
		if v.form != text || len(old) != 1 || old[0].text == "" {
			return []value{v}
		}
		before, after, found := strings.Cut(v.text, old[0].text)
		if !found {
			return []value{v}
		}
		v.text = before
		return e.concat([]piece{fixed([]value{v}), with, fixed(literal(after))})
	})
}

// edited applies what later statements do to a variable's text: they append to
// a builder, or set the host of a parsed URL.
func (e *evaluator) edited(at frame, variable int, values []value) []value {
	u := at.unit
	if appended := u.appends()[variable]; len(appended) > 0 && !slices.ContainsFunc(values, func(v value) bool { return v.form != text && !v.absent() }) {
		start := without(values, value.absent)
		if len(start) == 0 {
			start = literal("")
		}
		return e.concat(append([]piece{fixed(start)}, e.pieces(at, appended)...))
	}
	if !slices.ContainsFunc(values, func(v value) bool { return v.form == text }) {
		return values
	}
	for _, m := range slices.Backward(mutationsOf(ref{u, variable})) {
		if catalog.KeyOf(m.name) == catalog.HostKey {
			if hosts := asHosts(each(e.mutated(at, m), e.texts)); len(hosts) > 0 {
				return hosts
			}
		}
	}
	return values
}

// indexAppends lists what is appended to each variable, in order.
func (u *unit) indexAppends() map[int][]summary.Value {
	appends := map[int][]summary.Value{}
	builders := map[int]int{} // by call, the variable at the root of its chain
	for i, call := range u.Calls {
		if call.Callee.Kind != summary.Member || len(call.Args) != 1 || !u.table.Knows(call.Callee.Text, catalog.Append) {
			continue
		}
		receiver := call.Callee.Parts[0]
		variable, ok := receiver.Ref, receiver.Kind == summary.Local
		if receiver.Kind == summary.Result {
			variable, ok = builders[receiver.Ref]
		}
		if ok {
			builders[i], appends[variable] = variable, append(appends[variable], call.Args[0])
		}
	}
	return appends
}
