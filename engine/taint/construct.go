package taint

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// constructed returns what a new object of one of the project's types holds: each
// argument, under the field that it sets.
func (r *frame) constructed(index int, t link.Ref, u use) (held []flow) {
	call := &r.Calls[index]
	if r.isError(t) && r.Family != catalog.Go {
		return r.errorMessage(index, t)
	}
	if len(call.Args) == 1 && call.Args[0].Key == "" && r.Family == catalog.Go && call.Form == summary.Invoke {
		return r.converted(t, r.flows(call.Args[0], u))
	}
	if !setsOnlyWhatItNames(r.Family, call) {
		held = []flow{{object: t}}
	}
	names := r.positions(t, call.Args)
	for i, arg := range call.Args {
		name := arg.Key
		if name == "" && i < len(names) {
			name = names[i]
		}
		if !r.isOpaque(arg, deepestValue) {
			held = without(name, held)
		}
		if name != "" {
			held = append(held, inside(key{name: name, owner: t}, r.keyed(name, arg, u))...)
		}
	}
	return held
}

// converted is Go's T(v), after which the new type decides what is printed.
func (r *frame) converted(t link.Ref, held []flow) []flow {
	if !r.isScalar(t) {
		return nil
	}
	return each(where(held, func(f flow) bool { return f.field != "" }), func(f *flow) { f.object, f.embedded = t, false })
}

// setsOnlyWhatItNames reports a literal such as Login{Name: name}, whose other fields are empty.
func setsOnlyWhatItNames(family catalog.Family, call *summary.Call) bool {
	isLiteral := family == catalog.Go || family == catalog.CSharp
	return isLiteral && len(call.Args) > 0 && call.Args[0].Key != ""
}

// isSpelledOut reports a value whose fields are all written where it is made, so
// that those of its declared type need not be suspected.
func (r *frame) isSpelledOut(v summary.Value) bool {
	if v.Kind != summary.Result {
		return isLiteralObject(r.File, v)
	}
	if len(r.called(v.Ref, link.Type)) > 0 {
		return true
	}
	functions := r.called(v.Ref, link.Function)
	return len(functions) > 0 && !slices.ContainsFunc(functions, func(f link.Ref) bool {
		return isAbstract(f) || slices.ContainsFunc(f.Scope().Returns, func(v summary.Value) bool { return !isLiteralObject(f.File, v) })
	})
}

func isLiteralObject(file *link.File, v summary.Value) bool {
	switch v.Kind {
	case summary.Record:
		return true
	case summary.Local:
		return isLiteralObject(file, file.Defs[v.Ref].Value)
	case summary.Result:
		call := &file.Calls[v.Ref]
		return call.Form == summary.Construct && setsOnlyWhatItNames(file.Family, call)
	}
	return false
}

// positions names the fields that a construction's arguments set, in order.
func (r *frame) positions(t link.Ref, args []summary.Value) (names []string) {
	fields := r.linker.Fields(t)
	constructors := t.File.Constructors(t.Index)
	for _, constructor := range constructors {
		if !t.File.Accepts(constructor, args) {
			continue
		}
		for _, param := range t.File.Scopes[constructor].Params {
			name := t.File.Defs[param].Name
			for _, field := range fields {
				if value := field.Def().Value; field.File == t.File && value.Kind == summary.Local && value.Ref == param {
					name = field.Def().Name
				}
			}
			names = append(names, name)
		}
		return names
	}
	// These languages take the fields of a type with no constructor in order.
	isPositional := len(constructors) == 0 && (r.Family == catalog.Go || r.Family == catalog.Python)
	for _, field := range fields {
		if isPositional {
			names = append(names, field.Def().Name)
		}
	}
	return names
}

// wraps reports a library's function that makes an object of its arguments, as a
// factory or a builder does.
func (r *frame) wraps(call *summary.Call) bool {
	name, owner := r.Name(call.Callee), call.Callee.Owner()
	if isErrorName(name) || r.Name(owner) == "errors" {
		return false
	}
	isPythonClass := r.Family == catalog.Python && spell.IsCapitalised(name) && !isCarrier(name)
	if isFactory(r.Name(owner), name) || spell.FirstWord(name) == "new" || isPythonClass {
		return true
	}
	for ; owner.Kind == summary.Result; owner = r.Calls[owner.Ref].Callee.Owner() {
		if start := &r.Calls[owner.Ref]; start.Form != summary.Construct && lastWord(r.Name(start.Callee)) == "builder" {
			return true
		}
	}
	return false
}

// libraryObject returns what an object of a library's type holds. Unless it is a
// plain container, it is not taken to print what it was given.
func (r *frame) libraryObject(call *summary.Call, u use) []flow {
	name := r.Name(call.Callee)
	args := r.arguments(call.Args, keys, u)
	isLiteral := call.Form == summary.Construct && (name == "" || r.Family == catalog.Go)
	switch {
	case isErrorName(name):
		return r.rendered(catalog.Text, args)
	case catalog.MasksItself([]string{name}):
		return inside(key{kind: sealed}, args)
	case isLiteral, call.Form == summary.Construct && (isCarrier(name) || hasWord(" dictionary object params ", name)):
		return args
	case u == shown:
		return append(blended(args), inside(key{kind: wrapped}, args)...)
	}
	built := where(r.receiver(call, u), func(f flow) bool { return f.isKeyed() && f.keys[0].kind == wrapped })
	return append(built, inside(key{kind: wrapped}, args)...)
}
