package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Wraps reports whether a file has a client call whose host its callers may
// choose. Then a new call of the file may go somewhere new, whatever it passes.
func Wraps(c *catalog.Catalog, file *summary.File) bool {
	u := newUnit("", file, c)
	for index, call := range u.Calls {
		clients := u.clientCallsAs(frame{unit: u}, index, u.callee(call))
		args := call.Args
		if len(clients) == 0 && !u.suspect(call) {
			continue
		} else if len(clients) > 0 && clients[0].Client == fact.HTTP {
			// The other arguments of a request are its payload.
			if arg, ok := clients[0].expression(clients[0].At[0]); ok {
				args = []summary.Value{arg}
			}
		}
		if trace := (hostTrace{u, maxQualify * maxQualify}); trace.any(args) {
			return true
		}
	}
	return false
}

// A hostTrace is one bounded look for a parameter behind the host of an address.
type hostTrace struct {
	*unit
	left int
}

func (t *hostTrace) any(values []summary.Value) bool { return slices.ContainsFunc(values, t.of) }

func (t *hostTrace) of(v summary.Value) bool {
	if t.left--; t.left < 0 {
		return true
	}
	switch v.Kind {
	case summary.Local:
		return t.def(v.Ref)
	case summary.Symbol, summary.Member:
		return slices.ContainsFunc(t.defs[catalog.Fold(v.Text)], t.def) || t.any(v.Parts)
	case summary.Concat:
		return t.any(v.Parts[:hostParts(v.Parts)])
	case summary.Result:
		return t.any(t.Calls[v.Ref].Args) || t.any(t.Calls[v.Ref].Callee.Parts)
	}
	return t.any(v.Parts)
}

func (t *hostTrace) def(index int) bool {
	return t.Defs[index].Kind == summary.Param || t.of(t.Defs[index].Value)
}

// hostParts counts the parts of a text that come before its path.
func hostParts(parts []summary.Value) int {
	path := slices.IndexFunc(parts, func(part summary.Value) bool {
		return part.Kind == summary.Literal && strings.Contains(strings.Replace(part.Text, "//", "", 1), "/")
	})
	if path < 0 {
		return len(parts)
	}
	return path
}
