package resolve

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// foreign evaluates a call of something outside the project.
func (e *evaluator) foreign(at frame, index int, callee value) []value {
	u := at.unit
	call := u.Calls[index]
	if clients := u.clientCallsAs(at, index, callee.qualified); len(clients) > 0 {
		return []value{{form: library, names: callee.names, qualified: callee.qualified, client: clients[0]}}
	}
	if found, ok := e.builtIn(at, call, callee.qualified, false); ok {
		return found
	}
	if call.Form == summary.Construct && blank(call.Callee) && len(call.Args) > 0 && call.Args[0].Key == "" {
		return e.eval(at, call.Args[0]) // its type is that of what it is assigned to
	}
	if callee.client == nil && !e.shallow {
		if found := e.handedOn(at, call, callee); found != nil {
			return found
		}
	}
	result := value{form: library, names: callee.names, qualified: callee.qualified, client: callee.client}
	if len(call.Args) > 0 && call.Args[0].Kind == summary.Literal && catalog.MayNameAddress(call.Args[0].Text) {
		result.names = extend(callee.names, call.Args[0].Text)
	}
	if property, isGetter := catalog.Getter(result.name()); isGetter && len(call.Args) == 0 {
		result.names = extend(result.names[:len(result.names)-1], property)
	}
	if call.Form == summary.Construct || slices.ContainsFunc(call.Args, func(arg summary.Value) bool { return catalog.KeyOf(arg.Key) == catalog.HostKey }) {
		result.built, result.parts, result.at = true, call.Args, at
	}
	return []value{result}
}

// handedOn guesses at a function that the catalog lacks: one that is given a
// variable's name reads it, and one that is given only a default or an address
// returns it.
func (e *evaluator) handedOn(at frame, call summary.Call, callee value) []value {
	if len(call.Args) == 0 || catalog.NamesRequest("", callee.name()) && !configurable(callee.names) {
		return nil
	}
	first := call.Args[0]
	if first.Kind == summary.Literal && (catalog.NamesVariable(first.Text) || configurable(callee.names)) {
		row := &catalog.Row{Role: catalog.Property, At: []string{"0"}, Default: []string{"1", "default"}}
		return e.read(newUse(at, call, catalog.Match{Row: row}))
	}
	if declared := e.declared(value{parts: first.Parts, at: at}); declared != nil {
		return declared
	}
	if len(call.Args) > 2 || first.Key != "" || !at.unit.seemsAddress(first, at.scope) {
		return nil
	}
	if found := e.textsOf(at, first); anyHost(found) {
		return found
	}
	return nil
}
