package logs

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/taint"
)

// A sink recognises log calls, for one answer.
type sink struct {
	*link.Linker
	patterns []string
	verdicts map[link.Ref]verdict
}

// A verdict says what a call does with its arguments, and how sure that is.
type verdict struct {
	method catalog.LogMethod
	certainty
}

type certainty uint8

const (
	no certainty = iota
	perhaps
	yes
)

func sureIf(condition bool) certainty {
	if condition {
		return yes
	}
	return no
}

// A site is a call, and all that is needed to bind the names in it.
type site struct {
	*sink
	file *link.File
	*summary.Call
}

// writes is the [taint.Sink] of logs.
func (s *sink) writes(ref link.Ref) []taint.Write {
	call, form := site{s, ref.File, ref.Call()}, catalog.LoggedAs(ref.File.Family)
	if call.Form == summary.Annotation {
		return instrumented(ref)
	}
	if v := s.verdictOn(ref); v.certainty != no {
		return []taint.Write{{
			Args: call.Args, Message: v.method == catalog.Writes, Form: form, Guess: v.certainty == perhaps, Caught: call.logsException(),
		}}
	}
	if certainty := call.forwards(); certainty != no {
		return []taint.Write{{Args: []summary.Value{call.Callee.Owner()}, Form: form, Guess: certainty == perhaps}}
	}
	return nil
}

// verdictOn judges one call of a chain such as log.Info().Str("k", v).Msg("m").
// From its first log call on, every call is written.
func (s *sink) verdictOn(ref link.Ref) verdict {
	v, known := s.verdicts[ref]
	if !known {
		call := site{s, ref.File, ref.Call()}
		v = call.verdict(ref)
		if owner := call.Callee.Owner(); v.certainty == no && owner.Kind == summary.Result {
			v = verdict{catalog.Binds, s.verdictOn(link.Ref{File: ref.File, Index: owner.Ref}).certainty}
		}
		s.verdicts[ref] = v
	}
	return v
}

func (c site) verdict(ref link.Ref) verdict {
	callee := c.plainCallee()
	if callee.Kind == summary.Member {
		if v := c.methodOfLogger(callee); v.certainty != no {
			return v
		}
	}
	if len(c.Args) == 0 || c.Form == summary.Construct {
		return verdict{}
	}
	callees := c.Callees(ref)
	if _, ok := taint.Matches(&c.file.Code, c.patterns, callee); ok {
		return verdict{catalog.Writes, yes}
	}
	if slices.ContainsFunc(callees, func(e link.Entity) bool { return e.Kind == link.Function || e.Kind == link.Type }) {
		return verdict{} // its body says what it does
	}
	return verdict{catalog.Writes, c.isOtherLogCall(callee, callees)}
}

// plainCallee reads console["log"] and console.log.call as console.log, and
// logger[level] as one of its levels.
func (c site) plainCallee() summary.Value {
	callee := c.Callee
	if callee.Kind == summary.Index && len(callee.Parts) == 2 {
		name, ok := taint.Literal(c.Linker, c.file, c.Scope, callee.Parts[1])
		if !ok {
			name = "log"
		}
		return summary.Value{Kind: summary.Member, Text: name, Parts: callee.Parts[:1]}
	}
	if owner := callee.Owner(); owner.Kind == summary.Member && spell.Among(" call apply ", callee.Text) {
		return owner
	}
	return callee
}

func (c site) methodOfLogger(callee summary.Value) verdict {
	owner, name := callee.Owner(), spell.Fold(callee.Text)
	if owner.Kind == summary.Symbol && catalog.AddsToLogContext(spell.Fold(owner.Text), name) || c.isPendingLine(owner) {
		return verdict{catalog.Binds, yes}
	}
	method := catalog.LogMethodNamed(name)
	if method == catalog.NotLogging {
		return verdict{}
	}
	return verdict{method, c.isLogger(owner, name)}
}

// isPendingLine recognises the variable of line := log.Info(), any method of
// which adds to what is written.
func (c site) isPendingLine(v summary.Value) bool {
	if v.Kind != summary.Local || c.file.Defs[v.Ref].Value.Kind != summary.Result {
		return false
	}
	start := &c.file.Calls[c.file.Defs[v.Ref].Value.Ref]
	for start.Callee.Owner().Kind == summary.Result {
		start = &c.file.Calls[start.Callee.Owner().Ref]
	}
	level := spell.Fold(start.Callee.Text)
	return len(start.Args) == 0 && catalog.LogMethodNamed(level) == catalog.Writes && c.isLogger(start.Callee.Owner(), "") == yes
}

// isOtherLogCall recognises the log calls that are no method of a logger.
func (c site) isOtherLogCall(callee summary.Value, bound []link.Entity) certainty {
	name, owner := c.file.Name(callee), callee.Owner()
	switch {
	case c.Form == summary.Macro && catalog.IsLogMacro(spell.Fold(name)), c.prints(callee, bound):
		return yes
	case callee.Kind != summary.Member:
		return c.isLogFunction(callee, bound)
	case catalog.OnlyLoggersHave(spell.Fold(name)):
		return yes
	case catalog.LogMethodNamed(spell.Fold(name)) != catalog.NotLogging && slices.ContainsFunc(c.Args, c.isLogField):
		return yes
	case name == "log" && (owner.Kind == summary.Self || owner.Kind == summary.Local): // as on the context that a host hands to a function
		return yes
	case owner.Kind == summary.Self && guess.NamesLogHelper(name):
		return perhaps
	}
	return c.holdsLogMethod(callee)
}

// isLogField recognises zap.String(key, value), which only a logger takes.
func (c site) isLogField(v summary.Value) bool {
	if v.Kind != summary.Result {
		return false
	}
	field := &c.file.Calls[v.Ref]
	return len(field.Args) == 2 && field.Callee.Owner().Kind == summary.Symbol && spell.Among(" zap slog ", field.Callee.Owner().Text)
}

func (c site) prints(callee summary.Value, bound []link.Entity) bool {
	if callee.Root().Kind == summary.Result {
		return false
	}
	written := c.file.Dotted(callee)
	if catalog.IsStreamPrint(written) {
		return catalog.IsProcessOutput(c.file.Dotted(c.Args[0]))
	}
	toFile := func(arg summary.Value) bool { return arg.Key == "file" && !catalog.IsProcessOutput(c.file.Dotted(arg)) }
	isPrint := callee.Root().Kind != summary.Local && catalog.IsPrint(c.file.Language, written) || slices.ContainsFunc(bound, func(e link.Entity) bool {
		return e.Kind == link.Library && catalog.IsPrint(c.file.Language, strings.TrimPrefix(strings.Join(e.Name, "."), "java.lang."))
	})
	return isPrint && !slices.ContainsFunc(c.Args, toFile)
}

// forwards recognises a call that hands its receiver to a logger's method, as ssns.forEach(console.log) does.
func (c site) forwards() certainty {
	if len(c.Args) != 1 || c.Args[0].Kind != summary.Member || !spell.HasWord(" each then peek present let also ", c.Callee.Text) {
		return no
	}
	return max(c.isLogMethod(c.Args[0]), sureIf(catalog.IsPrint(c.file.Language, c.file.Dotted(c.Args[0]))))
}

// logsException reports Python's logger.exception and exc_info, which write the exception that is being handled.
func (c site) logsException() bool {
	asks := func(arg summary.Value) bool { return arg.Key == "exc_info" && arg.Text == "True" }
	return c.file.Family == catalog.Python && (c.Callee.Text == "exception" || slices.ContainsFunc(c.Args, asks))
}
