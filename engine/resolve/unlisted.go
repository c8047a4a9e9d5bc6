package resolve

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// suspect reports a call that no row fits from this file alone, but that is
// named like a client's and seems to be given an address.
func (u *unit) suspect(call summary.Call) bool {
	if call.Form == summary.Annotation || len(call.Args) == 0 || u.table.Script() {
		return false
	}
	name := u.calledName(call)
	if _, builds := u.table.First(catalog.Called, u.callee(call), catalog.Pass, catalog.URL, catalog.Join); builds {
		return false
	}
	if catalog.NamesConnector(name) {
		return slices.ContainsFunc(call.Args, func(arg summary.Value) bool { return u.seemsAddress(arg, call.Scope) })
	}
	if call.Form == summary.Construct || !catalog.NamesRequest(u.receiverName(call), name) {
		return false
	}
	url, ok := argument(call.Args, u.urlPosition(call))
	if !ok {
		url = summary.Value{Kind: summary.Record, Parts: call.Args}
	}
	return u.seemsAddress(url, call.Scope)
}

// calledName is the function's name, or the type's in Type.new.
func (u *unit) calledName(call summary.Call) string {
	if name := u.Name(call.Callee); !catalog.NamesFactory(name) {
		return name
	}
	return u.receiverName(call)
}

func (u *unit) receiverName(call summary.Call) string {
	if call.Callee.Kind != summary.Member {
		return ""
	}
	receiver := call.Callee.Parts[0]
	if receiver.Kind == summary.Result {
		receiver = u.Calls[receiver.Ref].Callee
	}
	return u.Name(receiver)
}

// urlPosition is where a request's URL stands: first, or after a context and a method.
func (u *unit) urlPosition(call summary.Call) string {
	position := byte('0')
	for _, arg := range call.Args[:min(2, len(call.Args)-1)] {
		if arg.Kind == summary.Result {
			arg = u.Calls[arg.Ref].Callee
		}
		if name := u.Name(arg); !catalog.NamesPreamble(name) && (arg.Kind != summary.Literal || !catalog.NamesPreamble(arg.Text) || catalog.ShowsAddress(arg.Text)) {
			break
		}
		position++
	}
	return string(position)
}

// investigate follows a suspect's callee into other files. It may be a known
// client after all, the project's own function, or a library that the catalog lacks.
func (e *evaluator) investigate(at frame, index int) []*clientCall {
	u, call := at.unit, at.unit.Calls[index]
	callee, name := call.Callee, u.calledName(call)
	if u.Name(callee) == constructorMethod && callee.Kind == summary.Member {
		callee = callee.Parts[0]
	}
	own := false
	for _, v := range each(e.glance(at, callee), e.unwrapped) {
		if known := u.clientCallsAs(at, index, v.qualified); slices.ContainsFunc(known, (*clientCall).connects) {
			return known
		}
		isStore := len(v.qualified) > 1 && !catalog.NamesConnector(name) && !catalog.NamesRequest(v.qualified[len(v.qualified)-2], name)
		if isStore || v.form == unset || v.form == text || v.form == setting {
			return nil
		}
		own = own || v.form == function || v.form == class
	}
	row := &catalog.Row{Role: catalog.Connect, At: []string{"0", "1", "2"}, Explicit: true, Unlisted: true}
	if own && (!catalog.NamesConnector(name) || catalog.NamesAddress(name)) {
		return nil
	}
	if !catalog.NamesConnector(name) {
		web := catalog.NamesWebClient(u.receiverName(call))
		row = &catalog.Row{Role: catalog.Connect, Client: fact.HTTP, At: []string{u.urlPosition(call)}, Explicit: true, Based: web, Unlisted: !web}
	}
	return []*clientCall{{use: newUse(at, call, catalog.Match{Row: row}), name: name, doubtful: own}}
}
