package resolve

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// sharedFindings lists the calls that shared code makes for this component.
// Each stands where the component uses that code.
func (e *evaluator) sharedFindings() []finding {
	var found []finding
	if len(e.corpus(e.component).paths()) == 0 {
		return nil
	}
	for _, u := range e.connecting("") {
		if u.table.Script() || !e.names(u) {
			continue
		}
		for _, c := range e.clientCalls(u) {
			if _, used := e.runAt(u, c.call, maxReach); used {
				found = append(found, e.adopt(e.findings(c))...)
			}
		}
	}
	return found
}

// names is a quick test of whether the component, or other shared code, names
// anything that a shared file defines.
func (e *evaluator) names(u *unit) bool {
	mentioned := func(name string) bool {
		return len(e.corpus(e.component).mentioning(name)) > 0 || len(e.corpus("").mentioning(name)) > 1
	}
	return slices.ContainsFunc(u.Scopes[1:], func(s summary.Scope) bool { return s.Name != "" && mentioned(s.Name) }) || mentioned(moduleName(u.path)) ||
		slices.ContainsFunc(u.Defs, func(def summary.Def) bool {
			return def.Scope == 0 && def.Value.Kind == summary.Result && len(e.corpus(e.component).mentioning(def.Name)) > 0
		})
}

// adopt moves findings in shared code to the component's own use of it.
func (e *evaluator) adopt(found []finding) []finding {
	var adopted []finding
	for _, f := range found {
		u, call := f.from.at.unit, f.from.call
		if f.supplier.unit != nil {
			u, call = f.supplier.unit, f.supplier.unit.Calls[f.supplier.index]
		}
		if e.owns(u) {
			adopted = append(adopted, f)
		} else if f.Grade == fact.Unresolved && !f.configured {
			continue // most often a parameter that a factory or a template hides from us
		} else if site, used := e.runAt(u, call, maxReach); used {
			f.Site, f.Trace = site, slices.Concat([]fact.Step{{Site: site, Note: "uses shared code"}}, f.Trace)
			adopted = append(adopted, f)
		}
	}
	return adopted
}
