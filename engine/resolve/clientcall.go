package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A clientCall is a call, annotation or assignment that points a client somewhere.
type clientCall struct {
	use
	// name is the function's or the property's.
	name string
	// doubtful marks one that goes to project code in which no client was found.
	doubtful bool
}

func (c *clientCall) connects() bool { return c.Role == catalog.Connect }

func (c *clientCall) site() fact.Site { return c.at.unit.site(c.call.Span, c.call.Scope) }

// clientCallsAs lists the rows for client libraries that a call fits under a name.
func (u *unit) clientCallsAs(at frame, index int, qualified []string) []*clientCall {
	call := u.Calls[index]
	at.scope = call.Scope
	if u.table.HasOwn() {
		if match, ok := u.table.Declared(catalog.Segments(strings.ReplaceAll(u.Dotted(call.Callee), "()", ""))); ok {
			return []*clientCall{{use: newUse(at, call, match), name: u.Name(call.Callee)}}
		}
	}
	var found []*clientCall
	for match := range u.table.Find(useOf(call), qualified) {
		candidate := newUse(at, call, match)
		if !match.Based && u.holdsResult(call.Callee) {
			continue // this calls the client that the row's call made
		}
		if match.Role == catalog.Spawn {
			return candidate.spawned()
		}
		if match.Role == catalog.Connect && candidate.fits() || match.Role == catalog.Stub && u.seemsStub(call, qualified) {
			found = append(found, &clientCall{use: candidate, name: spell.Last(qualified)})
			if match.Host != "" {
				break // a library has one home, and its most exact row comes first
			}
		}
	}
	return found
}

// seemsStub reports whether a call that is named like a generated client is
// also placed like one.
func (u *unit) seemsStub(call summary.Call, qualified []string) bool {
	if len(call.Args) == 0 {
		return false
	}
	channel := call.Args[0]
	if channel.Kind == summary.Result {
		channel = u.Calls[channel.Ref].Callee
	}
	return catalog.NamesChannel(u.Name(channel)) || slices.ContainsFunc(qualified[:len(qualified)-1], catalog.NamesGenerated) ||
		slices.ContainsFunc(u.qualify(call.Args[0], call.Scope), catalog.NamesGenerated)
}

// clientCalls lists all the client calls written in a file.
func (e *evaluator) clientCalls(u *unit) []*clientCall {
	found := slices.Concat(u.assignedClients(), u.keyedClients())
	for index, call := range u.Calls {
		at := frame{unit: u, scope: call.Scope}
		known := u.clientCallsAs(at, index, u.callee(call))
		if len(known) == 0 {
			known = u.runBy(call)
		}
		if found = append(found, known...); !slices.ContainsFunc(known, (*clientCall).connects) && u.suspect(call) {
			e.begin()
			found = append(found, e.investigate(at, index)...)
		}
	}
	return found
}

// assignedClients lists the assignments that point a client somewhere.
func (u *unit) assignedClients() []*clientCall {
	var found []*clientCall
	for _, def := range u.Defs {
		if def.Kind == summary.Param || blank(def.Value) {
			continue
		}
		written := entry{value: def.Value, scope: def.Scope, Span: def.Span}
		if table := u.Name(def.Target); u.table.Assigns(table) { // one more entry of a map of connections
			found = append(found, slices.DeleteFunc(u.entryClients(catalog.Assigned, []string{table}, written), func(c *clientCall) bool { return !c.Each })...)
		}
		if !u.table.Assigns(def.Name) {
			continue
		}
		qualified := []string{def.Name}
		if def.Kind == summary.Field && def.Target.Kind != summary.Self {
			qualified = extend(u.qualify(def.Target, def.Scope), def.Name)
		} else if bases := u.Scopes[def.Scope].Bases; len(bases) > 0 {
			qualified = extend(u.qualifyType(bases[0]), def.Name)
		}
		found = append(found, u.entryClients(catalog.Assigned, qualified, written)...)
	}
	return found
}

// keyedClients lists the entries of records that point a client somewhere.
func (u *unit) keyedClients() []*clientCall {
	var found []*clientCall
	for _, key := range u.table.Keys {
		for _, entry := range u.entries()[catalog.Fold(key)] {
			found = append(found, u.entryClients(catalog.Keyed, []string{entry.parent, entry.value.Key}, entry)...)
		}
	}
	return found
}

// entryClients takes a value that is written under a name for the one argument of a call.
func (u *unit) entryClients(as catalog.Use, name []string, written entry) []*clientCall {
	written.value.Key = ""
	call := summary.Call{Callee: summary.Value{Kind: summary.Symbol, Text: spell.Last(name)}, Args: []summary.Value{written.value}, Scope: written.scope, Span: written.Span}
	var found []*clientCall
	for match := range u.table.Find(as, name) {
		if candidate := newUse(frame{unit: u, scope: call.Scope}, call, match); candidate.fits() {
			found = append(found, &clientCall{use: candidate, name: spell.Last(name)})
		}
	}
	return found
}

// holdsResult reports a variable that holds what a call with arguments returned.
func (u *unit) holdsResult(v summary.Value) bool {
	defs := u.globals(v.Text)
	if v.Kind == summary.Local {
		defs = []int{v.Ref}
	} else if v.Kind != summary.Symbol {
		return false
	}
	return slices.ContainsFunc(defs, func(def int) bool {
		made := u.Defs[def].Value
		return made.Kind == summary.Result && len(u.Calls[made.Ref].Args) > 0
	})
}
