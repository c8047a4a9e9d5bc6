package resolve

import (
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Footprint digests a file's client calls and all in the file that can flow
// into them. While it stays the same, an edit of the file moves none of them,
// and following them through other files would show nothing. It ignores
// positions, and is empty where there is no such call.
func Footprint(c *catalog.Catalog, file *summary.File) string {
	f := footprint{unit: newUnit("", file, c), calls: map[int]bool{}, defs: map[int]bool{}, names: map[string]bool{}}
	for index, call := range f.Calls {
		known := f.clientCallsAs(frame{unit: f.unit}, index, f.callee(call))
		if len(known) > 0 || len(f.runBy(call)) > 0 || f.suspect(call) || f.table.Script() {
			f.addCall(index)
		}
	}
	for index, def := range f.Defs {
		if def.Kind != summary.Param && f.table.Assigns(def.Name) {
			f.addDef(index)
		}
	}
	for _, keyed := range f.keyedClients() {
		f.add(keyed.call.Scope, "key "+keyed.name, keyed.call.Args...)
	}
	for ; len(f.pending) > 0; f.pending = f.pending[1:] {
		f.addSources(f.pending[0])
	}
	for _, imported := range f.Imports {
		if len(f.parts) > 0 && (imported.Name == "*" || imported.As == "" || f.names[imported.As]) {
			f.parts = append(f.parts, fmt.Sprint("import ", imported.Module, " ", imported.Name, " ", imported.As))
		}
	}
	return digest(f.parts)
}

// A footprint follows values backwards by name alone, so it takes in too much
// rather than too little.
type footprint struct {
	*unit
	calls, defs map[int]bool
	names       map[string]bool
	pending     []summary.Value
	parts       []string
	// callsOn and setOn index calls and definitions by the name of their object.
	callsOn, setOn map[string][]int
}

func (f *footprint) add(scope int, what string, values ...summary.Value) {
	part := f.Symbol(scope) + " " + what
	for _, v := range values {
		part += " " + f.Shape(v)
	}
	f.parts, f.pending = append(f.parts, part), append(f.pending, values...)
}

func (f *footprint) addCall(indexes ...int) {
	for _, index := range indexes {
		if call := f.Calls[index]; !f.calls[index] {
			f.calls[index] = true
			f.add(call.Scope, fmt.Sprint("call", call.TypeArgs), append([]summary.Value{call.Callee}, call.Args...)...)
			f.addSurroundings(call.Scope)
		}
	}
}

// addSurroundings takes in what the enclosing declarations say of a call.
func (f *footprint) addSurroundings(scope int) {
	for ; scope > 0; scope = f.Scopes[scope].Parent {
		if key := fmt.Sprint("scope ", scope); !f.names[key] {
			f.names[key] = true
			f.add(scope, fmt.Sprint("extends", f.Scopes[scope].Bases))
			f.addCall(f.Scopes[scope].Annotations...)
		}
	}
}

func (f *footprint) addDef(index int) {
	def := f.Defs[index]
	if f.defs[index] {
		return
	}
	f.defs[index] = true
	f.add(def.Scope, fmt.Sprint(def.Name, " ", def.Type, def.TypeArgs, slices.Index(f.Scopes[def.Scope].Params, index)), def.Value, def.Target)
	f.addCall(def.Annotations...)
	if def.Kind == summary.Param {
		f.addCallers(def.Scope)
	} else if blank(def.Value) {
		// It may be filled in by a call that it is handed to.
		f.addCall(f.handed()[def.Name]...)
	}
}

func (f *footprint) addCallers(scope int) {
	function := f.Scopes[scope]
	f.addCall(f.callsTo[function.Name]...)
	f.addCall(function.Annotations...)
	if function.Kind == summary.ConstructorScope {
		f.addCall(f.callsTo[f.Scopes[function.Parent].Name]...)
		f.addCall(f.callsTo[constructorMethod]...)
		f.addCall(f.callsTo[ownType]...)
	}
	if call, passed := f.closures()[scope]; passed {
		f.addCall(call)
	}
}

func (f *footprint) addSources(value summary.Value) {
	for part := range f.Walk(value) {
		switch part.Kind {
		case summary.Local:
			f.addDef(part.Ref)
			f.addNamed(f.Defs[part.Ref].Name)
		case summary.Symbol, summary.Member, summary.Literal:
			f.addNamed(part.Text)
		case summary.Function:
			f.add(part.Ref, "returns", f.Scopes[part.Ref].Returns...)
		}
	}
}

// addNamed takes in all that defines, returns or changes something of a name.
func (f *footprint) addNamed(name string) {
	if name == "" || f.names[name] {
		return
	}
	f.names[name] = true
	field, _ := catalog.Getter(name)
	for _, def := range slices.Concat(f.unit.defs[catalog.Fold(name)], f.unit.defs[catalog.Fold(field)]) {
		f.addDef(def)
	}
	for _, scope := range f.scopes[name] {
		f.add(scope, "returns", f.Scopes[scope].Returns...)
		f.addSurroundings(scope)
	}
	for _, e := range f.entries()[catalog.Fold(name)] {
		f.add(e.scope, "entry "+name, e.value)
	}
	for _, preset := range f.preset()[catalog.Fold(name)] {
		f.add(preset.call.Scope, "preset", preset.call.Args...)
	}
	if _, isModule := f.imports[name]; !isModule {
		f.addChanges(name)
	}
}

// addChanges takes in the calls on an object and the assignments to its fields.
func (f *footprint) addChanges(object string) {
	if f.callsOn == nil {
		f.callsOn, f.setOn = map[string][]int{}, map[string][]int{}
		for i, call := range f.Calls {
			f.callsOn[f.receiverName(call)] = append(f.callsOn[f.receiverName(call)], i)
		}
		for i, def := range f.Defs {
			f.setOn[f.Name(def.Target)] = append(f.setOn[f.Name(def.Target)], i)
		}
	}
	f.addCall(f.callsOn[object]...)
	for _, def := range f.setOn[object] {
		f.addDef(def)
	}
}
