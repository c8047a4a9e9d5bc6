package inspect

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Mentions lists where code names a symbol, such as "Billing" or
// "Billing.charge", once for each declaration that does. In the symbol's own
// file, x.name is some other thing's member.
func Mentions(path string, text []byte, code *summary.Code, symbol string, own bool) (sites []fact.Site) {
	names := strings.Split(symbol, ".")
	name := names[len(names)-1]
	named := func(name string) func(summary.Word) bool {
		return func(w summary.Word) bool { return w.Text == name && !w.Literal }
	}
	if !slices.ContainsFunc(code.Words, named(names[0])) {
		return nil
	}
	seen := map[int]bool{}
	for _, word := range code.Words {
		if !named(name)(word) || own && len(names) == 1 && word.Start > 0 && text[word.Start-1] == '.' || introduces(code, word, own) {
			continue
		}
		if scope := code.ScopeAt(int(word.Start)); !seen[scope] {
			seen[scope] = true
			sites = append(sites, siteOf(path, code, scope, word.Span()))
		}
	}
	return sites
}

// introduces reports whether a word stands in an import, in its own definition,
// or where a variable of the same name hides the symbol.
func introduces(code *summary.Code, word summary.Word, own bool) bool {
	at := int(word.Start)
	return inImport(code, word) ||
		slices.ContainsFunc(code.Defs, func(def summary.Def) bool {
			local := def.Kind == summary.Var || def.Kind == summary.Param
			return def.Name == word.Text && (own && holds(def.Span, at) || local && holds(code.Scopes[def.Scope].Span, at))
		})
}
