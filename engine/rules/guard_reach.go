package rules

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// covers reports whether a guard on one handler may protect another. Within a
// file that is known, and the handler has the guard itself.
func covers(guarded, handler *fact.Handler) bool {
	switch guarded.Kind {
	case fact.MatcherHandler:
		return handler.Route == "" || matchesRoute(guarded.Route, handler.Route)
	case fact.ClassHandler:
		return guarded.Name != handler.Name && !strings.HasPrefix(handler.Name, guarded.Name+".") &&
			(slices.Contains(handler.Links, guarded.Declares()) || guarded.Name == "ApplicationController")
	case fact.ActionHandler:
		if guarded.IsFunction() && handler.IsFunction() {
			// Its namesake in an interface, or in the service behind it.
			return guarded.Path != handler.Path && namesFunction(guarded, handler) && (guarded.Route == "" || shareAny(guarded.Links[1:], handler.Links))
		}
		if handler.Kind == fact.ClassHandler { // the route that leads to it, or its method
			return slices.Contains(guarded.Links, handler.Declares()) && (!guarded.IsFunction() || slices.Contains([]string{"get", "dispatch"}, guarded.Declares()))
		}
		return guarded.IsFunction() != handler.IsFunction() && namesFunction(guarded, handler)
	}
	if guarded.Path == handler.Path {
		return guarded.Symbol != handler.Symbol && shareAny(guarded.Links, handler.Links[max(0, len(handler.Links)-1):]) // the function that it hands its router to
	}
	return len(guarded.Links) == 0 || shareAny(guarded.Links, handler.Links) || mentions(handler.Path, guarded.Links)
}

// holds reports whether a handler may be one of those that a wider one guarded.
func holds(wide, handler *fact.Handler) bool {
	if wide.Kind == fact.ClassHandler {
		return slices.Contains(handler.Links, wide.Declares()) || wide.Name == "ApplicationController"
	}
	if wide.IsMount() && wide.Path == handler.Path { // its neighbours are not under it
		if wide.Route == "" {
			return !handler.IsMount()
		}
		return strings.HasPrefix(handler.Route+"/", wide.Route+"/")
	}
	return wide.Kind != fact.ActionHandler && (wide.Path == handler.Path || covers(wide, handler))
}

// namesFunction reports whether, of a function and a route, the route leads to the function.
func namesFunction(a, b *fact.Handler) bool {
	if !a.IsFunction() {
		a, b = b, a
	}
	return slices.Contains(b.Links, a.Declares())
}

func shareAny(a, b []string) bool {
	return slices.ContainsFunc(a, func(link string) bool { return slices.Contains(b, link) })
}

// mentions reports whether a file, or its folder, is named as any of the links.
func mentions(file string, links []string) bool {
	names := strings.FieldsFunc(strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(file)), func(r rune) bool { return r == '/' || r == '.' })
	return shareAny(names[max(0, len(names)-4):max(0, len(names)-1)], links)
}

// matchesRoute reports whether an Ant-style pattern takes all of a route or of another pattern.
func matchesRoute(pattern, route string) bool {
	got := strings.Split(strings.Trim(route, "/"), "/")
	// taken[n] says whether the pattern so far can take the first n segments.
	taken := make([]bool, len(got)+1)
	taken[0] = true
	for segment := range strings.SplitSeq(strings.Trim(pattern, "/"), "/") {
		next := make([]bool, len(taken))
		next[0] = segment == "**" && taken[0]
		for i, name := range got {
			if segment == "**" {
				next[i+1] = taken[i+1] || next[i]
			} else {
				next[i+1] = taken[i] && name != "**" && (strings.HasPrefix(segment, "{") || fact.MatchName(segment, name))
			}
		}
		taken = next
	}
	return taken[len(got)]
}
