package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// isLogger knows a logger by its name, its import, its declared type or what made it.
func (r *reader) isLogger(v summary.Value) bool {
	name := r.Name(v)
	switch {
	case v.Kind == summary.Result:
		return r.makesLogger(r.Calls[v.Ref])
	case v.Kind == summary.OneOf || v.Kind == summary.Fallback:
		return isLoggerName(name) || slices.ContainsFunc(v.Parts, r.isLogger)
	case isLoggerName(name):
		return true
	case v.Kind == summary.Symbol && isLoggerModule(r.imports[name].Module):
		return true
	case v.Kind == summary.Member && v.Parts[0].Kind == summary.Symbol && isLoggerName(v.Parts[0].Text):
		return true // logging.root, Log.Logger
	}
	return slices.ContainsFunc(r.definitions(v), r.holdsLogger)
}

func (r *reader) makesLogger(call summary.Call) bool {
	name := spell.Fold(r.Name(call.Callee))
	levelled := len(call.Args) == 1 && catalog.LogMethodNamed(name) == catalog.Writes && r.isLogger(call.Args[0]) // level.Info(logger)
	return levelled || catalog.IsLoggerFactory(name) || r.isLogger(call.Callee) || r.isLogger(ownerOf(call))
}

func (r *reader) holdsLogger(index int) bool {
	holds, known := r.loggers[index]
	if !known {
		r.loggers[index] = false
		def := r.Defs[index]
		qualifier, _, _ := strings.Cut(def.Type, ".")
		holds = isLoggerName(def.Type) || isLoggerName(qualifier) || r.isLogger(def.Value)
		r.loggers[index] = holds
	}
	return holds
}

func isLoggerName(name string) bool {
	return catalog.IsLoggerName(spell.Fold(name)) || catalog.IsLoggerName(lastWord(name))
}

func isLoggerModule(module string) bool {
	return isLoggerName(strings.TrimSuffix(strings.TrimSuffix(module, ".js"), ".ts"))
}

// isPendingLine recognises the variable of line := log.Info(), any method of
// which adds to what is written.
func (r *reader) isPendingLine(v summary.Value) bool {
	if v.Kind != summary.Local || r.Defs[v.Ref].Value.Kind != summary.Result {
		return false
	}
	start := r.Calls[r.Defs[v.Ref].Value.Ref]
	for ownerOf(start).Kind == summary.Result {
		start = r.Calls[ownerOf(start).Ref]
	}
	return len(start.Args) == 0 && catalog.LogMethodNamed(spell.Fold(r.Name(start.Callee))) == catalog.Writes && r.isLogger(ownerOf(start))
}

// isImportedFromLogger recognises `from logging import info`.
func (r *reader) isImportedFromLogger(name string) bool {
	imported := r.imports[name]
	return isLoggerModule(imported.Module) && catalog.LogMethodNamed(spell.Fold(cmp.Or(imported.Name, name))) != catalog.NotLogging
}

// isLogFunction recognises log(...), and names that are set to a logger's method.
func (r *reader) isLogFunction(callee summary.Value) bool {
	if name := r.Name(callee); name == "log" {
		return !strings.Contains(strings.ToLower(r.imports[name].Module), "math") && r.imports[name].Module != "numpy"
	}
	return r.isLoggersMethod(callee) || slices.ContainsFunc(r.definitions(callee), func(def int) bool { return r.isLoggersMethod(r.Defs[def].Value) })
}

func (r *reader) isLoggersMethod(v summary.Value) bool {
	switch v.Kind {
	case summary.OneOf, summary.Fallback:
		return slices.ContainsFunc(v.Parts, r.isLoggersMethod)
	case summary.Result:
		call := r.Calls[v.Ref]
		name := r.Name(call.Callee)
		return r.imports[name].Module == "debug" || name == "getattr" && len(call.Args) > 1 && r.isLogger(call.Args[0]) ||
			name == "bind" && r.isLoggersMethod(ownerOf(call))
	}
	return v.Kind == summary.Member && catalog.LogMethodNamed(spell.Fold(v.Text)) != catalog.NotLogging && r.isLogger(v.Parts[0])
}
