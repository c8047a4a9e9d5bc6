package link

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Provider gives an injection container the value of a named key.
type Provider struct {
	Name string
	// Value is the value itself, or a function that returns it, as written in a Scope.
	File  *File
	Scope int
	Value summary.Value
	summary.Span
}

// providersIn lists those of a file: functions with an annotation of the role
// Provide, and records with a key of that role.
func (l *Linker) providersIn(f *File) (found []Provider) {
	table := l.Table(f)
	for i := range f.Scopes {
		s := &f.Scopes[i]
		provides := func(at int) bool { return table.Knows(f.Name(f.Calls[at].Callee), catalog.Provide) }
		if !slices.ContainsFunc(s.Annotations, provides) {
			continue
		}
		name := s.Name
		for _, at := range s.Annotations {
			if call := &f.Calls[at]; len(call.Args) > 0 && (provides(at) || table.Knows(f.Name(call.Callee), catalog.Inject)) {
				name = cmp.Or(keyName(f, call.Args[0]), name)
			}
		}
		found = append(found, Provider{name, f, s.Parent, summary.Value{Kind: summary.Function, Ref: i}, s.Span})
	}
	if !table.ProvidesByKey() {
		return found
	}
	for i := range f.Defs {
		found = append(found, l.providingRecords(f, f.Defs[i].Scope, f.Defs[i].Span, f.Defs[i].Value)...)
	}
	for i := range f.Calls {
		found = append(found, l.providingRecords(f, f.Calls[i].Scope, f.Calls[i].Span, f.Calls[i].Args...)...)
	}
	return found
}

func (l *Linker) providingRecords(f *File, scope int, span summary.Span, values ...summary.Value) (found []Provider) {
	for _, v := range values {
		found = append(found, l.providingRecords(f, scope, span, v.Parts...)...)
		if v.Kind != summary.Record || len(v.Parts) < 2 {
			continue
		}
		for _, key := range v.Parts {
			if !l.Table(f).Knows(key.Key, catalog.Provide) {
				continue
			}
			match, _ := l.Table(f).First(catalog.Keyed, []string{key.Key}, catalog.Provide)
			if at := slices.IndexFunc(v.Parts, func(part summary.Value) bool { return match.Row != nil && slices.Contains(match.At, part.Key) }); at >= 0 {
				found = append(found, Provider{keyName(f, key), f, scope, v.Parts[at], span})
			}
		}
	}
	return found
}

// keyName is the name of an injection key: a text, or the constant that stands for it.
func keyName(f *File, v summary.Value) string {
	if v.Kind == summary.List && len(v.Parts) > 0 {
		v = v.Parts[0]
	}
	return cmp.Or(v.LiteralText(), f.Name(v))
}

func (l *Linker) providerKeys(f *File) (keys []index.Key) {
	for _, provider := range l.providersIn(f) {
		keys = append(keys, providerLabel(provider.Name))
	}
	return keys
}

// Providers returns those of the key that a field or a parameter asks for. The key
// is what an annotation names or, for one that is injected by its own name, that.
func (l *Linker) Providers(def Ref) (found []Provider) {
	f, name := def.File, ""
	for _, at := range def.Def().Annotations {
		call := &f.Calls[at]
		switch {
		case !l.Table(f).Knows(f.Name(call.Callee), catalog.Inject):
		case len(call.Args) > 0:
			name = keyName(f, call.Args[0])
		case name == "":
			name = def.Def().Name
		}
	}
	if name == "" {
		return nil
	}
	for _, path := range l.outlines.Having(l.Reader, providerLabel(name)) {
		if other := l.Open(path); other != nil && other.Family == f.Family {
			found = append(found, slices.DeleteFunc(l.providersIn(other), func(p Provider) bool { return p.Name != name })...)
		}
	}
	return found
}

// isComponent reports an annotated type that extends another.
func isComponent(s *summary.Scope) bool {
	return s.Kind == summary.TypeScope && len(s.Annotations) > 0 && len(s.Bases) > 0
}

// components returns the annotated types that extend one, directly or through each
// other. A container makes those, so no code need construct them.
func (l *Linker) components(t Ref) (found []Ref) {
	for queue := []Ref{t}; len(queue) > 0 && len(found) < 4*maxLineage; queue = queue[1:] {
		for _, path := range l.outlines.Having(l.Reader, componentLabel(queue[0].Scope().Name)) {
			f := l.file(path)
			if f == nil {
				continue
			}
			for i := range f.Scopes { // the header's version covers which are components
				sub := Ref{f, i}
				if isComponent(sub.Scope()) && sub != t && !slices.Contains(found, sub) && l.Inherits(sub, queue[0]) {
					found, queue = append(found, sub), append(queue, sub)
				}
			}
		}
	}
	return found
}
