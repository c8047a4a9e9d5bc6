package inspect

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A reader follows values through one file.
type reader struct {
	*Inspector
	*summary.Code
	path string

	// outer holds the globals and fields by name, and functions the named scopes.
	outer, functions map[string][]int
	imports          map[string]summary.Import
	// edits holds those of each variable, by its definition and in order.
	edits map[int][]edit
	// closures holds the method call that each closure is passed to, by its scope.
	closures map[int]int

	// loggers and fieldsByName remember answers for the whole file.
	loggers      map[int]bool
	fieldsByName map[string][]flow
	// loggedParams holds how each parameter, by its definition, reaches a log.
	loggedParams map[int][]flow

	// states and returns remember what each variable and function holds, which
	// also ends cycles.
	states  map[int][][]flow
	returns map[int][]flow
	now     moment
}

func newReader(in *Inspector, path string, code *summary.Code) *reader {
	r := &reader{
		Inspector: in, Code: code, path: path,
		outer: map[string][]int{}, functions: map[string][]int{}, imports: importsByAlias(code),
		edits: map[int][]edit{}, closures: map[int]int{},
		loggers: map[int]bool{}, fieldsByName: map[string][]flow{}, loggedParams: map[int][]flow{}, states: map[int][][]flow{}, returns: map[int][]flow{},
	}
	r.indexDefinitions()
	r.indexMethodCalls()
	for _, edits := range r.edits {
		slices.SortStableFunc(edits, func(a, b edit) int { return a.End - b.End })
	}
	return r
}

func (r *reader) indexDefinitions() {
	for i, def := range r.Defs {
		switch {
		case def.Kind == summary.Field && def.Target.Kind == summary.Local:
			r.edits[def.Target.Ref] = append(r.edits[def.Target.Ref], r.store(def))
		case def.Kind == summary.Field || def.Kind == summary.Global:
			r.outer[def.Name] = append(r.outer[def.Name], i)
		}
	}
	for i, scope := range r.Scopes {
		if scope.Kind == summary.FunctionScope && scope.Name != "" {
			r.functions[scope.Name] = append(r.functions[scope.Name], i)
		}
	}
}

func (r *reader) indexMethodCalls() {
	roots := make([]summary.Value, len(r.Calls)) // what each chain starts from
	for i, call := range r.Calls {
		if len(call.Args) > 1 && call.Args[0].Kind == summary.Local && (call.Callee.Text == "delete" || catalog.IsStreamPrint(r.Dotted(call.Callee))) { // Go's delete(m, key) and Fprint(&b, v)
			r.edits[call.Args[0].Ref] = append(r.edits[call.Args[0].Ref], r.update(i))
		}
		if call.Callee.Kind != summary.Member {
			continue
		}
		if len(call.Args) == 1 && call.Args[0].Kind == summary.Function {
			r.closures[call.Args[0].Ref] = i
		}
		if roots[i] = call.Callee.Parts[0]; roots[i].Kind == summary.Result {
			roots[i] = roots[roots[i].Ref]
		}
		if roots[i].Kind == summary.Local && len(call.Args) > 0 {
			r.edits[roots[i].Ref] = append(r.edits[roots[i].Ref], r.update(i))
		}
	}
}

func importsByAlias(code *summary.Code) map[string]summary.Import {
	imports := make(map[string]summary.Import, len(code.Imports))
	for _, imported := range code.Imports {
		imports[imported.As] = imported
	}
	return imports
}

// qualified spells a dotted callee with its first name as it was imported:
// os.system for system, or subprocess.run for sp.run.
func qualified(imports map[string]summary.Import, callee string) string {
	first, _, _ := strings.Cut(callee, ".")
	imported, ok := imports[first]
	if !ok {
		return callee
	}
	module := strings.ReplaceAll(strings.TrimPrefix(imported.Module, "node:"), "/", ".")
	return strings.TrimSuffix(module+"."+imported.Name, ".") + callee[len(first):]
}

// matches reports whether any of a control's patterns names a callee.
func (r *reader) matches(patterns []string, callee summary.Value) (name string, ok bool) {
	if len(patterns) == 0 {
		return "", false
	}
	written := r.Dotted(callee)
	for _, name := range [...]string{written, qualified(r.imports, written)} {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return fact.MatchCall(pattern, name) }) {
			return name, true
		}
	}
	return "", false
}

// functionsCalled returns the functions of this file that a callee may be.
func (r *reader) functionsCalled(callee summary.Value) []int {
	functions := r.functions[r.Name(callee)]
	if callee.Kind != summary.Member || callee.Parts[0].Kind == summary.Self {
		return functions
	}
	owner := r.Name(callee.Parts[0])
	if callee.Parts[0].Kind == summary.Local {
		owner = r.Defs[callee.Parts[0].Ref].Type
	}
	return slices.DeleteFunc(slices.Clone(functions), func(i int) bool {
		return owner == "" || r.Scopes[i].Owner != owner && r.Scopes[r.Scopes[i].Parent].Name != owner
	})
}

// definitions returns what a name may have been declared as.
func (r *reader) definitions(v summary.Value) []int {
	switch v.Kind {
	case summary.Local:
		return []int{v.Ref}
	case summary.Symbol, summary.Member:
		return r.outer[v.Text]
	}
	return nil
}

// literal returns the text of a string, or of a name that is set to one once.
func (r *reader) literal(v summary.Value) (string, bool) {
	if defs := r.definitions(v); len(defs) == 1 && r.Defs[defs[0]].Kind != summary.Param {
		v = r.Defs[defs[0]].Value
	}
	return v.Text, v.Kind == summary.Literal
}

func (r *reader) siteOfCall(call int) fact.Site {
	return siteOf(r.path, r.Code, r.Calls[call].Scope, r.Calls[call].Span)
}
