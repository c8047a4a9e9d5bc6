package resolve

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Exports digests what other files could take an address from in this one:
// constants and fields that seem to hold one, functions that return one, calls
// that hand one on, and clients that others may call through. It ignores
// positions, and is empty where there is nothing to take.
func Exports(c *catalog.Catalog, file *summary.File) string {
	u := newUnit("", file, c)
	parts := slices.Concat(u.exportedDefs(), u.exportedCalls())
	for _, imported := range u.Imports {
		// A module of settings may pass on another's constant. A type's name has mixed case.
		if name := imported.Name; catalog.NamesAddress(name) && catalog.Distinctive(name) && (name == strings.ToUpper(name) || name[0] >= 'a') {
			parts = append(parts, "import "+imported.Module+" "+name)
		}
	}
	for i, scope := range u.Scopes {
		for _, returned := range scope.Returns {
			if u.seemsAddress(returned, i) || catalog.NamesAddress(scope.Name) {
				parts = append(parts, u.Symbol(i)+" returns "+u.deepShape(returned))
			}
		}
	}
	return digest(parts)
}

// Relabels reports whether a constant has another value that may be part of an address
// which some other file builds, as a region or a port is. One that comes or goes
// counts if it is part of a node's host.
func Relabels(c *catalog.Catalog, base, head *summary.File) bool {
	return losesLabel(c, base, head) || losesLabel(c, head, base)
}

func losesLabel(c *catalog.Catalog, from, to *summary.File) bool {
	kept := map[string][]string{}
	for name, value := range constantsOf(to) {
		kept[name] = append(kept[name], value.Text)
	}
	for name, value := range constantsOf(from) {
		isPort := value.Kind == summary.Constant && catalog.NamesPort(name)
		lost := (value.Kind == summary.Literal || isPort) && catalog.IsLabel(value.Text) && !slices.Contains(kept[name], value.Text)
		if lost && (c.InHost(value.Text) || len(kept[name]) == 1) {
			return true
		}
	}
	return false
}

// constantsOf yields the globals, the fields that types declare, and the entries of either.
func constantsOf(file *summary.File) iter.Seq2[string, summary.Value] {
	return func(yield func(string, summary.Value) bool) {
		for _, def := range file.Defs {
			if kind := file.Scopes[def.Scope].Kind; kind != summary.FileScope && kind != summary.TypeScope {
				continue
			}
			for part := range file.Walk(def.Value) {
				if !yield(file.Symbol(def.Scope)+" "+def.Name+" "+part.Key, part) {
					return
				}
			}
		}
	}
}

// digest is the same for the same parts in any order, and empty for none.
func digest(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	slices.Sort(parts)
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return hex.EncodeToString(sum[:16])
}

func (u *unit) exportedDefs() []string {
	var parts []string
	for _, def := range u.Defs {
		if def.Kind == summary.Var {
			continue
		}
		named := (catalog.MayNameAddress(def.Name) || catalog.NamesPort(def.Name)) && !blank(def.Value)
		if named || u.seemsAddress(def.Value, def.Scope) {
			parts = append(parts, u.Symbol(def.Scope)+" "+def.Name+" = "+u.deepShape(def.Value))
		}
	}
	return parts
}

func (u *unit) exportedCalls() []string {
	var parts []string
	for index, call := range u.Calls {
		if args, exported := u.handedOn(index); exported {
			parts = append(parts, u.Symbol(call.Scope)+" calls "+u.Dotted(call.Callee)+u.deepShape(summary.Value{Kind: summary.List, Parts: args}))
		}
	}
	return parts
}

// handedOn returns the arguments of a call that can bear on calls in other files.
func (u *unit) handedOn(index int) (args []summary.Value, exported bool) {
	call := u.Calls[index]
	qualified := u.callee(call)
	if clients := u.clientCallsAs(frame{unit: u}, index, qualified); len(clients) > 0 {
		return call.Args[:min(len(call.Args), 3)], slices.ContainsFunc(clients, (*clientCall).outlivesItself)
	}
	if _, reads := u.table.First(useOf(call), qualified, settingRoles...); reads {
		return call.Args, true
	}
	// What these make is looked at where it goes next.
	if match, builds := u.table.First(useOf(call), qualified, catalog.Pass, catalog.Format, catalog.Concat, catalog.Join, catalog.URL, catalog.Replace); builds && match.Specific {
		return nil, false
	}
	args = slices.DeleteFunc(slices.Clone(call.Args), func(arg summary.Value) bool { return !u.seemsAddress(arg, call.Scope) })
	return args, len(args) > 0 && !catalog.NamesPrinter(u.Dotted(call.Callee))
}

// outlivesItself reports a call that makes a client or a channel, through which other files may call.
func (c *clientCall) outlivesItself() bool {
	return c.Client == fact.GRPC || c.Role == catalog.Stub || c.Client == fact.HTTP && !catalog.NamesRequest("", c.name)
}

// settingRoles are the roles of calls that take a value from settings.
var settingRoles = []catalog.Role{
	catalog.Variable, catalog.Property, catalog.Flag, catalog.Option, catalog.Template, catalog.Preset, catalog.Discovery,
	catalog.Bind, catalog.Default,
}

// deepShape is the shape of a value and of the local variables that it is made from.
func (u *unit) deepShape(v summary.Value) string {
	var shape strings.Builder
	seen := map[int]bool{}
	for queue := []summary.Value{v}; len(queue) > 0 && len(seen) < maxQualify; queue = queue[1:] {
		shape.WriteString(u.Shape(queue[0]))
		for part := range u.Walk(queue[0]) {
			if part.Kind == summary.Local && !seen[part.Ref] {
				seen[part.Ref], queue = true, append(queue, u.Defs[part.Ref].Value)
			}
		}
	}
	return shape.String()
}
