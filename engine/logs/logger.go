package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/taint"
)

// isLogger judges the receiver of a method that loggers have. What it is bound to
// decides. Where that says nothing, how it is used does, and last its name.
func (c site) isLogger(v summary.Value, method string) certainty {
	if v.IsBlank() {
		return no
	}
	bound := c.Bind(c.file, c.Scope, v)
	if slices.ContainsFunc(bound, c.isLoggerEntity) {
		return yes
	}
	isNamed := c.isNamedLogger(v, longestAlias)
	switch {
	case slices.ContainsFunc(bound, func(e link.Entity) bool { return c.hasBody(e, c.Callee.Text) }):
		return no // the body says what it does
	case isNamed && v.Kind == summary.Local && c.file.Defs[v.Ref].Type != "" && len(bound) == 1 && bound[0].Kind != link.Unknown:
		return perhaps // only the name of a local speaks against its type
	case isNamed:
		return yes
	}
	return sureIf(c.isUnbound(v, bound) && c.readsAsLogCall(method))
}

// isLoggerEntity reports a logging library, or a type or a module of the project's that is one.
func (c site) isLoggerEntity(e link.Entity) bool {
	switch e.Kind {
	case link.Library:
		return slices.ContainsFunc(e.Name, func(part string) bool { return isLoggerName(part) || catalog.IsLoggerFactory(spell.Fold(part)) })
	case link.Package:
		return isLoggerName(moduleName(e.Module))
	case link.Type, link.Instance:
		return slices.ContainsFunc(c.Lineage(e.Ref), func(base link.Entity) bool {
			if base.Kind == link.Library {
				return c.isLoggerEntity(base)
			}
			// A record such as AuditLog is no logger.
			name := base.Scope().Name
			return isLoggerName(name) && (spell.LastWord(name) != "log" || len(spell.Words(name)) == 1)
		})
	}
	return false
}

func moduleName(module *link.Module) string {
	if name := spell.Stem(module.File); module.File != "" && !spell.Among(" index __init__ mod ", name) {
		return name
	}
	return spell.Stem(cmp.Or(module.Dir, module.File[:max(0, strings.LastIndexByte(module.File, '/'))]))
}

func isLoggerName(name string) bool {
	return catalog.IsLoggerName(spell.Fold(name)) || catalog.IsLoggerName(spell.Last(spell.WordsAndNumbers(name)))
}

// hasBody reports that the project implements a method of something, in a type that is no mere interface.
func (c site) hasBody(owner link.Entity, method string) bool {
	return owner.IsOurs() && slices.ContainsFunc(c.Member(owner, method), func(e link.Entity) bool {
		if e.Kind != link.Function {
			return false
		}
		c.Enter(e.Ref)
		return slices.ContainsFunc(e.File.Calls, func(call summary.Call) bool { return call.Scope == e.Index })
	})
}

// longestAlias is how many variables may stand between a name and its use.
const longestAlias = 4

// isNamedLogger reports a value that is called a logger, or comes from something that is.
func (c site) isNamedLogger(v summary.Value, budget int) bool {
	isNamed := func(v summary.Value) bool { return budget > 0 && c.isNamedLogger(v, budget-1) }
	if isLoggerName(c.file.Name(v)) {
		return true
	}
	switch v.Kind {
	case summary.Local:
		return isNamed(c.file.Defs[v.Ref].Value)
	case summary.OneOf, summary.Fallback:
		return slices.ContainsFunc(v.Parts, isNamed)
	case summary.Result:
		call := &c.file.Calls[v.Ref]
		isLevelled := len(call.Args) == 1 && catalog.LogMethodNamed(spell.Fold(call.Callee.Text)) == catalog.Writes // level.Info(logger)
		return isNamed(call.Callee) || isNamed(call.Callee.Owner()) || isLevelled && isNamed(call.Args[0])
	case summary.Symbol: // imported from a file that is not in the tree
		return c.file.Family == catalog.JavaScript && isLoggerName(strings.TrimSuffix(c.file.AsImported(v.Text), ".js"))
	}
	return false
}

// isUnbound reports a variable or a field of which nothing is known, not even where it comes from.
func (c site) isUnbound(v summary.Value, bound []link.Entity) bool {
	if slices.ContainsFunc(bound, func(e link.Entity) bool { return e.Kind != link.Unknown }) {
		return false
	}
	// In a page, a member with these methods is more often a toast.
	return c.file.Family != catalog.JavaScript || v.Kind == summary.Local && c.file.Defs[v.Ref].Kind == summary.Param
}

// readsAsLogCall reports a call such as x.info("saved ..."). Much else has a method called error.
func (c site) readsAsLogCall(method string) bool {
	if len(c.Args) == 0 || !spell.Among(" info warn warning ", method) {
		return false
	}
	_, isText := taint.Literal(c.Linker, c.file, c.Scope, c.Args[0])
	return isText || c.Args[0].Kind == summary.Concat
}

// isLogFunction judges a callee that is a plain name.
func (c site) isLogFunction(callee summary.Value, bound []link.Entity) certainty {
	isImported := slices.ContainsFunc(bound, func(e link.Entity) bool { // from logging import info
		last := len(e.Name) - 1
		return e.Kind == link.Library && last > 0 && catalog.LogMethodNamed(spell.Fold(e.Name[last])) != catalog.NotLogging && slices.ContainsFunc(e.Name[:last], isLoggerName)
	})
	if certainty := max(sureIf(isImported), c.holdsLogMethod(callee)); certainty != no {
		return certainty
	}
	switch name := c.file.Name(callee); {
	case name == "log":
		return sureIf(!spell.HasWord(" math cmath numpy ", c.file.AsImported(name)))
	case guess.NamesLogHelper(name):
		return perhaps
	}
	return no
}

// holdsLogMethod judges a variable or a field that is called, by what it is set to.
func (c site) holdsLogMethod(callee summary.Value) certainty {
	best := c.isLogMethod(callee)
	for _, e := range c.Declarations(c.file, c.Scope, callee) {
		if e.Kind == link.Variable {
			def := e.Def()
			best = max(best, site{c.sink, e.File, &summary.Call{Scope: def.Scope}}.isLogMethod(def.Value))
		}
	}
	return best
}

// isLogMethod judges a value that is a function: a logger's method, or one that a library makes to log with.
func (c site) isLogMethod(v summary.Value) (best certainty) {
	switch v.Kind {
	case summary.OneOf, summary.Fallback:
		for _, part := range v.Parts {
			best = max(best, c.isLogMethod(part))
		}
	case summary.Member:
		if catalog.LogMethodNamed(spell.Fold(v.Text)) != catalog.NotLogging {
			return c.isLogger(v.Owner(), "")
		}
	case summary.Result:
		call := &c.file.Calls[v.Ref]
		if call.Callee.Text == "getattr" && len(call.Args) > 1 {
			return c.isLogger(call.Args[0], "")
		}
		if call.Callee.Text == "bind" {
			return c.isLogMethod(call.Callee.Owner())
		}
		return sureIf(slices.ContainsFunc(c.Callees(link.Ref{File: c.file, Index: v.Ref}), func(e link.Entity) bool {
			return e.Kind == link.Library && catalog.MakesLogFunction(e.Name)
		}))
	}
	return best
}
