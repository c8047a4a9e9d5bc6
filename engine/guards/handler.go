package guards

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// handlers collects those of one file.
type handlers struct {
	*source
	finder *Finder
	found  []unit
	// ifs returns the arms of each if, in code or for the preprocessor.
	ifs func() [][2]summary.Span
	// fields index each scope's own.
	fields map[int][]int
	// lists index each scope's variables that are set to a list.
	lists map[int][]int
	// classes holds what each type applies to its methods.
	classes map[int]*class
	// keywords holds the offsets of each keyword that has been asked about.
	keywords map[string][]int
	// wrapped holds the guards that the file wraps each function in.
	wrapped map[int]protection
	// entered holds the lambdas that are being read, since one may name itself.
	entered map[int]bool
	// taken marks the calls whose results are used, once that has been asked.
	taken []bool
	// handedOn marks those whose results are arguments or items, likewise.
	handedOn []bool
	proofs   proofs
	routers
}

// read lists what guards can protect in one file, with the guards that the file itself applies to each.
func (f *Finder) read(r *index.Reader, name string) []unit {
	if f.Of(name).Role == fact.Manifest {
		if file := r.File(name); file != nil {
			return readSettings(file)
		}
		return nil
	}
	s := open(f.Linker(r), name)
	if s == nil {
		return nil
	}
	h := &handlers{source: s, finder: f, fields: map[int][]int{}, lists: map[int][]int{}, classes: map[int]*class{}, keywords: map[string][]int{}, entered: map[int]bool{}}
	h.ifs = sync.OnceValue(func() [][2]summary.Span {
		if s.Language == "C#" {
			return append(directives(s.text()), s.Ifs...)
		}
		return s.Ifs
	})
	for i := range s.Defs {
		if def := &s.Defs[i]; def.Kind == summary.Field || def.Kind == summary.Global {
			h.fields[def.Scope] = append(h.fields[def.Scope], i)
		} else if def.Value.Kind == summary.List {
			h.lists[def.Scope] = append(h.lists[def.Scope], i)
		}
	}
	h.readProofs()
	h.readRoutes()
	h.readWrapped()
	for i, scope := range s.Scopes {
		if scope.Kind == summary.TypeScope {
			h.addClass(i)
		} else if scope.Kind == summary.FunctionScope && scope.Name != "" {
			h.addFunction(i)
		}
	}
	h.addRoutes()
	h.addMatchers()
	h.addSettings()
	h.addSwitches()
	h.addTables()
	h.addRouteRecords()
	h.addPage()
	return h.found
}

func (h *handlers) add(handler fact.Handler, scope int, span summary.Span, p protection) *unit {
	span.EndLine = span.Line
	handler.Site, handler.Guards, handler.Opener = h.Site(span, scope), p.guards, p.opener
	handler.Links = slices.DeleteFunc(handler.Links, func(link string) bool { return link == "" })
	handler.Uses = sorted(p.uses)
	if handler.Serves {
		handler.Suspects = p.suspects
	}
	handler.Inert = p.inert
	h.found = append(h.found, unit{Handler: handler})
	return &h.found[len(h.found)-1]
}

// sorted returns each of the names once.
func sorted(names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

// pathIn is the path among the arguments of a route.
func (h *handlers) pathIn(args []summary.Value) string {
	for _, arg := range args {
		if arg.Kind == summary.List && len(arg.Parts) > 0 {
			arg = summary.Value{Kind: arg.Parts[0].Kind, Text: arg.Parts[0].Text, Ref: arg.Parts[0].Ref, Key: arg.Key}
		}
		if text, ok := h.literal(arg); ok && (arg.Key == "" || spell.Among(" value path prefix url ", arg.Key)) {
			return strings.TrimSuffix("/"+strings.TrimPrefix(text, "/"), "/")
		}
	}
	return ""
}

// withoutParameters makes /visits/:id, /visits/{visit} and /visits/<int:pk> one path.
func withoutParameters(route string) string {
	segments := strings.Split(route, "/")
	for i, segment := range segments {
		if strings.IndexAny(segment, ":{<") == 0 {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// module is the name by which another file would import this one.
func (h *handlers) module() string { return moduleName(strings.TrimSuffix(h.Path, path.Ext(h.Path))) }

func moduleName(module string) string {
	names := strings.FieldsFunc(module, func(r rune) bool { return r == '/' || r == '.' })
	names = slices.DeleteFunc(names, func(name string) bool {
		return spell.Among(" index __init__ js ts router routes route views urls ", name)
	})
	if len(names) == 0 {
		return ""
	}
	return spell.Fold(names[len(names)-1])
}
