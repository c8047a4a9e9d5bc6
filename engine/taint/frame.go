package taint

import (
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// deepestCall is how many calls away from the file a value is followed. A field that
// is handed on beyond that is a guess at a leak.
const deepestCall = 8

// An analysis holds all that is worked out for one answer.
type analysis struct {
	*Tracker
	linker *link.Linker
	sink   Sink
	// judged is the file that the answer is about, the only one that is read whole.
	judged *link.File
	source func() []byte

	frames       map[frameKey]*frame
	fieldsByName map[string][]flow
	shown        map[printing][]flow
	callees      map[link.Ref][]link.Entity
	// entered are the parameters that are being followed into their functions.
	entered map[link.Ref]bool
}

type frameKey struct {
	file  *link.File
	depth int
}

// A frame follows values through one file, some calls away from the judged one. A
// callee is always read in a deeper frame, so recursion ends, and no result depends
// on what was asked before it.
type frame struct {
	*analysis
	*link.File
	*layout
	depth int
	now   moment

	// states holds what each variable holds at first, and after each of its edits.
	states  map[int][][]flow
	results map[usage][]flow
	returns map[usage][]flow
	throws  map[int][]thrown
	sunk    map[int][]flow
	raw     map[int]map[root][]flow
}

// A moment is a place in the code, at which variables are read.
type moment struct{ scope, offset int }

// A usage is a call or a function, and how its result is met.
type usage struct {
	index int
	use   use
}

func (t *Tracker) analyse(l *link.Linker, file *link.File, sink Sink) *frame {
	a := &analysis{
		Tracker: t, linker: l, sink: sink, judged: file,
		frames: map[frameKey]*frame{}, fieldsByName: map[string][]flow{}, shown: map[printing][]flow{}, callees: map[link.Ref][]link.Entity{},
		entered: map[link.Ref]bool{}, source: sync.OnceValue(func() []byte { return l.Reader.Text(file.Path) }),
	}
	return a.frame(file, 0)
}

func (a *analysis) frame(file *link.File, depth int) *frame {
	r := a.frames[frameKey{file, depth}]
	if r == nil {
		r = &frame{
			analysis: a, File: file, layout: layouts.Of(file.File), depth: depth,
			states: map[int][][]flow{}, results: map[usage][]flow{}, returns: map[usage][]flow{},
			throws: map[int][]thrown{}, sunk: map[int][]flow{}, raw: map[int]map[root][]flow{},
		}
		a.frames[frameKey{file, depth}] = r
	}
	return r
}

// enter returns the frame in which to read a scope that this one leads to, or nil past the limit.
func (r *frame) enter(scope link.Ref) *frame {
	if r.depth >= deepestCall {
		return nil
	}
	r.linker.Enter(scope)
	return r.frame(scope.File, r.depth+1)
}

// at reads values as they stand at another moment.
func (r *frame) at(scope, offset int, read func() []flow) []flow {
	defer func(now moment) { r.now = now }(r.now)
	r.now = moment{scope, offset}
	return distinct(read())
}

func (r *frame) ref(index int) link.Ref { return link.Ref{File: r.File, Index: index} }

func (r *frame) step(span summary.Span, scope int, verb, name string) step {
	return step{r.File, span, scope, verb, name}
}

func (r *frame) calleesOf(call int) []link.Entity {
	found, known := r.callees[r.ref(call)]
	if !known {
		found = r.linker.Callees(r.ref(call))
		r.callees[r.ref(call)] = found
	}
	return found
}

// called returns the project's functions, or its types, that a call calls.
func (r *frame) called(call int, kind link.Kind) (found []link.Ref) {
	for _, callee := range r.calleesOf(call) {
		if callee.Kind == kind {
			found = append(found, callee.Ref)
		}
	}
	return found
}

func (r *frame) declarations(v summary.Value) []link.Entity {
	return r.linker.Declarations(r.File, r.now.scope, v)
}

func (r *frame) literal(v summary.Value) (string, bool) {
	return Literal(r.linker, r.File, r.now.scope, v)
}

// Literal returns the text of a string, or of a constant or a variable that is set to one once.
func Literal(l *link.Linker, file *link.File, scope int, v summary.Value) (string, bool) {
	if v.Kind == summary.Local || v.Kind == summary.Symbol || v.Kind == summary.Member {
		if found := l.Declarations(file, scope, v); len(found) == 1 && found[0].Kind == link.Variable && isFixed(found[0].Def()) {
			v = found[0].Def().Value
		}
	}
	return v.Text, v.Kind == summary.Literal
}

// isFixed reports a definition whose value is no mere default, as that of a parameter or a field is.
func isFixed(def *summary.Def) bool {
	if def.Kind == summary.Field {
		return spell.IsCapitalised(def.Name) && def.Value.Text != ""
	}
	return def.Kind != summary.Param
}

// origin is the name that a value goes by, whatever variable holds it: that of the
// member or the function that it came from. A parameter has none.
func (r *frame) origin(v summary.Value) string {
	for v.Kind == summary.Local {
		v = r.Defs[v.Ref].Value
	}
	if v.Kind == summary.Result {
		v = r.Calls[v.Ref].Callee
	}
	if v.Kind != summary.Member && v.Kind != summary.Symbol {
		return ""
	}
	return v.Text
}

// Matches reports whether any of a control's patterns names a callee, as it is
// written or as it was imported, and returns that spelling.
func Matches(code *summary.Code, patterns []string, callee summary.Value) (name string, ok bool) {
	if len(patterns) == 0 {
		return "", false
	}
	written := code.Dotted(callee)
	for _, name := range slices.Compact([]string{written, code.AsImported(written)}) {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return fact.MatchSpelling(pattern, name) }) {
			return name, true
		}
	}
	return "", false
}

// mask returns the name of the masking function that a callee is, if it is one.
func (r *frame) mask(callee summary.Value) (string, bool) {
	if root := callee.Root(); root.Kind == summary.Symbol && r.File != r.judged {
		r.declarations(root) // depends on how the name is imported
	}
	return Matches(&r.Code, r.masks, callee)
}
