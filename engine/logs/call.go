package logs

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A chained is one call of a chain such as log.Info().Str("k", v).Msg("m").
type chained struct {
	call int
	// written holds from the chain's first log call on.
	written bool
	// first is what the first string among its arguments is.
	first role
}

// chain returns the links of the chain that ends in a call, innermost first.
func (r *reader) chain(last int) []chained {
	links := []chained{{call: last}}
	for owner := ownerOf(r.Calls[last]); owner.Kind == summary.Result; owner = ownerOf(r.Calls[owner.Ref]) {
		links = append(links, chained{call: owner.Ref})
	}
	slices.Reverse(links)
	for i, l := range links {
		method := r.logMethod(r.Calls[l.call])
		links[i].written = method != catalog.NotLogging || i > 0 && links[i-1].written
		if method == catalog.Writes {
			links[i].first = message
		}
	}
	return links
}

// logMethod says what one call does with its arguments.
func (r *reader) logMethod(call summary.Call) catalog.LogMethod {
	if parts := call.Callee.Parts; call.Callee.Kind == summary.Index && len(parts) == 2 {
		// console["log"] is console.log, and logger[level] is one of its levels.
		name, ok := r.literal(parts[1])
		if !ok {
			name = "log"
		}
		call.Callee = summary.Value{Kind: summary.Member, Text: name, Parts: parts[:1]}
	}
	if owner := ownerOf(call); spell.Among(" call apply ", call.Callee.Text) && owner.Kind == summary.Member {
		call.Callee = owner
	}
	method := catalog.NotLogging
	if call.Callee.Kind == summary.Member {
		method = r.methodOfLogger(call.Callee)
	}
	if method == catalog.NotLogging && len(call.Args) > 0 && r.writes(call) {
		return catalog.Writes
	}
	return method
}

func (r *reader) methodOfLogger(callee summary.Value) catalog.LogMethod {
	owner, name := callee.Parts[0], spell.Fold(callee.Text)
	if catalog.AddsToLogContext(spell.Fold(r.Name(owner)), name) || r.isPendingLine(owner) {
		return catalog.Binds
	}
	if method := catalog.LogMethodNamed(name); method != catalog.NotLogging && r.isLogger(owner) {
		return method
	}
	return catalog.NotLogging
}

// writes recognises the log calls that are no method of a known logger.
func (r *reader) writes(call summary.Call) bool {
	if _, ok := r.matches(r.logCalls, call.Callee); ok {
		return true
	}
	name, owner := r.Name(call.Callee), ownerOf(call)
	switch {
	case call.Form == summary.Construct, len(r.functionsCalled(call.Callee)) > 0: // its body says what it does
		return false
	case call.Form == summary.Macro && catalog.IsLogMacro(spell.Fold(name)), r.prints(call):
		return true
	case call.Callee.Kind != summary.Member:
		return isLogHelper(name) || r.isLogFunction(call.Callee) || r.isImportedFromLogger(name)
	case owner.Kind == summary.Self && isLogHelper(name), catalog.LogMethodNamed(spell.Fold(name)) != catalog.NotLogging && slices.ContainsFunc(call.Args, r.isLogField):
		return true
	}
	if _, isText := r.literal(call.Args[0]); isText && spell.Among(" l lg ", r.Name(owner)) && spell.Among(" info warn warning error ", spell.Fold(name)) {
		return true
	}
	return catalog.OnlyLoggersHave(spell.Fold(name)) || name == "log" && (owner.Kind == summary.Self || isContext(r.Name(owner)))
}

// forwarded returns what a call hands to a logger's method, as ssns.forEach(console.log) does.
func (r *reader) forwarded(call summary.Call) []flow {
	if len(call.Args) != 1 || call.Args[0].Kind != summary.Member || !hasWord(" each then peek present let also ", call.Callee.Text) {
		return nil
	}
	if !r.isLoggersMethod(call.Args[0]) && !catalog.IsPrint(r.Language, r.Dotted(call.Args[0])) {
		return nil
	}
	return r.receiver(call, stored)
}

// isLogField recognises zap.String(key, value), which only a logger takes.
func (r *reader) isLogField(v summary.Value) bool {
	return v.Kind == summary.Result && len(r.Calls[v.Ref].Args) == 2 && spell.Among(" zap slog ", r.Name(ownerOf(r.Calls[v.Ref])))
}

func (r *reader) prints(call summary.Call) bool {
	callee := r.Dotted(call.Callee)
	if catalog.IsStreamPrint(callee) {
		return catalog.IsProcessOutput(r.Dotted(call.Args[0]))
	}
	toFile := func(arg summary.Value) bool { return arg.Key == "file" && !catalog.IsProcessOutput(r.Dotted(arg)) }
	return (catalog.IsPrint(r.Language, callee) || catalog.IsPrint(r.Language, strings.TrimPrefix(r.AsImported(callee), "java.lang."))) &&
		!slices.ContainsFunc(call.Args, toFile)
}
