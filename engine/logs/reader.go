package logs

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A reader follows values through one file.
type reader struct {
	*Finder
	*source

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

func newReader(in *Finder, path string, code *summary.Code) *reader {
	r := &reader{
		Finder: in, source: newSource(path, code),
		edits: map[int][]edit{}, closures: map[int]int{},
		loggers: map[int]bool{}, fieldsByName: map[string][]flow{}, loggedParams: map[int][]flow{}, states: map[int][][]flow{}, returns: map[int][]flow{},
	}
	r.indexStores()
	r.indexMethodCalls()
	for _, edits := range r.edits {
		slices.SortStableFunc(edits, func(a, b edit) int { return a.End - b.End })
	}
	return r
}

func (r *reader) indexStores() {
	for _, def := range r.Defs {
		if def.Kind == summary.Field && def.Target.Kind == summary.Local {
			r.edits[def.Target.Ref] = append(r.edits[def.Target.Ref], r.store(def))
		}
	}
}

func (r *reader) indexMethodCalls() {
	roots := make([]summary.Value, len(r.Calls)) // what each chain starts from
	for i, call := range r.Calls {
		// Go's delete(m, key) and Fprint(&b, v) edit their first argument.
		if len(call.Args) > 1 && call.Args[0].Kind == summary.Local && (call.Callee.Text == "delete" || catalog.IsStreamPrint(r.Dotted(call.Callee))) {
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

// matches reports whether any of a control's patterns names a callee.
func (r *reader) matches(patterns []string, callee summary.Value) (name string, ok bool) {
	if len(patterns) == 0 {
		return "", false
	}
	written := r.Dotted(callee)
	for _, name := range [...]string{written, r.AsImported(written)} {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return fact.MatchSpelling(pattern, name) }) {
			return name, true
		}
	}
	return "", false
}
