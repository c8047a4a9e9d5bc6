package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// seemsAddress reports, from this file alone, whether a value may be or hold an address.
func (u *unit) seemsAddress(v summary.Value, scope int) bool {
	const effort = 200
	s := suspicion{u, scope, effort}
	return s.of(v)
}

// A suspicion is one bounded look into a value.
type suspicion struct {
	*unit
	scope, left int
}

func (s *suspicion) any(values []summary.Value) bool { return slices.ContainsFunc(values, s.of) }

func (s *suspicion) of(v summary.Value) bool {
	if s.left--; s.left < 0 {
		return false
	}
	if catalog.NamesAddress(s.Name(v)) || catalog.NamesAddress(v.Key) && v.Kind != summary.Literal {
		return true
	}
	switch v.Kind {
	case summary.Literal:
		return s.literal(v.Text)
	case summary.Variable:
		return true
	case summary.Local:
		return s.of(s.Defs[v.Ref].Value)
	case summary.Symbol, summary.Member:
		return s.named(v)
	case summary.Concat:
		return s.of(v.Parts[0]) || s.addsPath(v.Parts)
	case summary.Index:
		return s.any(v.Parts) || len(v.Parts) > 1 && catalog.NamesAddress(v.Parts[1].Text)
	case summary.Result:
		return s.call(s.Calls[v.Ref])
	}
	return s.any(v.Parts)
}

func (s *suspicion) literal(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	return catalog.ShowsAddress(first+"  ") || s.catalog.IsHost(text) || catalog.NamesVariable(text) && catalog.MayNameAddress(text)
}

// addsPath reports the shape base + "/path", or host + ":port".
func (s *suspicion) addsPath(parts []summary.Value) bool {
	if len(parts) < 2 || parts[0].Kind == summary.Literal || parts[1].Kind != summary.Literal {
		return false
	}
	name := s.Name(parts[0])
	return strings.HasPrefix(parts[1].Text, "://") || strings.HasPrefix(parts[1].Text, "/") && !catalog.NamesFolder(name)
}

func (s *suspicion) named(v summary.Value) bool {
	if v.Kind == summary.Member {
		if _, ok := s.table.First(catalog.Called, s.qualify(v.Parts[0], s.scope), catalog.Environ, catalog.Settings); ok {
			return true
		}
		if catalog.NamesAddresses(s.Name(v.Parts[0])) {
			return true
		}
		if catalog.MayNameAddress(v.Text) && catalog.NamesSettings(s.Dotted(v.Parts[0])) || s.Name(v.Parts[0]) == "" && s.of(v.Parts[0]) {
			return true
		}
	}
	if s.catalog.NamesHost(v.Text) || catalog.NamesVariable(v.Text) && catalog.MayNameAddress(v.Text) {
		return true
	}
	return slices.ContainsFunc(s.defs[catalog.Fold(v.Text)], func(def int) bool {
		return len(s.annotated(s.Defs[def].Annotations, settingRoles...)) > 0 || s.of(s.Defs[def].Value)
	})
}

func (s *suspicion) call(call summary.Call) bool {
	name := s.Name(call.Callee)
	if match, known := s.table.First(catalog.Called, s.callee(call), append(settingRoles, catalog.Connect)...); known && match.When.Names == nil {
		return match.Role != catalog.Connect
	}
	if catalog.NamesAddress(name) {
		return true
	}
	if len(call.Args) > 0 && call.Args[0].Kind == summary.Literal && (catalog.NamesAddress(call.Args[0].Text) || strings.HasPrefix(call.Args[0].Text, "%s/") || strings.HasPrefix(call.Args[0].Text, "{}/")) {
		return true
	}
	return s.any(call.Args) || s.any(call.Callee.Parts)
}
