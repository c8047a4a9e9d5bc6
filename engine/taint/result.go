package taint

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// result returns what a call's result holds.
func (r *frame) result(index int, u use) []flow {
	held, known := r.results[usage{index, u}]
	if !known {
		r.results[usage{index, u}] = nil
		call, v := &r.Calls[index], summary.Value{Kind: summary.Result, Ref: index}
		held = r.at(call.Scope, call.Start, func() []flow { return r.masked(r.unmaskedResult(index, u), v) })
		r.results[usage{index, u}] = held
	}
	return slices.Clip(held)
}

func (r *frame) unmaskedResult(index int, u use) []flow {
	call, v := &r.Calls[index], summary.Value{Kind: summary.Result, Ref: index}
	if _, isMask := r.mask(call.Callee); isMask {
		return r.rendered(catalog.Debug, append(r.receiver(call, u), r.arguments(call.Args, keys, u)...))
	}
	if types := r.called(index, link.Type); len(types) > 0 {
		return r.constructed(index, types[0], u)
	}
	if read := r.fieldRead(call); len(read) > 0 && call.Form != summary.Construct {
		if !slices.ContainsFunc(r.called(index, link.Function), returnsStatus) {
			return typed(read, r.linker.Bind(r.File, call.Scope, v))
		}
	}
	var held []flow
	if functions := slices.DeleteFunc(r.called(index, link.Function), isAbstract); len(functions) > 0 {
		held = r.returned(functions, index, u)
	} else {
		held = slices.Concat(r.libraryResult(call, u), r.madeBy(call), r.implemented(index, u))
	}
	if !slices.ContainsFunc(held, flow.isTyped) && !r.isSpelledOut(v) {
		held = append(held, objectsOf(r.linker.Bind(r.File, call.Scope, v))...)
	}
	return held
}

func returnsStatus(function link.Ref) bool {
	declared := function.Scope().Type
	return isBoolean(declared) || isErrorName(declared) || declared == "void"
}

func isAbstract(function link.Ref) bool { return len(function.Scope().Returns) == 0 }

// libraryResult goes by the name of a function whose body is not in the project.
func (r *frame) libraryResult(call *summary.Call, u use) []flow {
	if held, isShaped := r.shaped(call, u); isShaped {
		return held
	}
	name, owner := r.origin(call.Callee), call.Callee.Owner()
	switch {
	case call.Form == summary.Construct, u == stored && r.wraps(call):
		return r.libraryObject(call, u)
	case r.Family == catalog.Go && r.returnsOnlyError(call):
		return nil
	case spell.Among(" Any UserPassword ", name) && len(call.Args) == 2: // slog.Any(key, value), url.UserPassword(name, password)
		return r.passedThrough(call, u)
	case len(call.Args) == 0 && isBody(name) && slices.ContainsFunc(r.receiver(call, stored), isRaw):
		return r.attribute(name, r.receiver(call, stored))
	case len(call.Args) == 0 && spell.Among(" all input post ", name) && r.Family == catalog.PHP: // all that a request was sent
		return where(r.receiver(call, stored), isRaw)
	case spell.Among(" items entries ", name) && len(call.Args) < 2:
		return r.pairs(call)
	case listsFields(name):
		return r.listed(call, u)
	case isInquiry(name):
		return nil
	case spell.Among(selectors, spell.FirstWord(name)), name == "orElseThrow":
		return r.receiver(call, u)
	case spell.Among(" pick only slice pluck ", name) && r.namesKeys(call):
		return nil // it names the keys that it keeps, and none is a field
	case hasWord(removals, name):
		return r.removed(call, append(r.receiver(call, u), r.anyOf(call.Args, u)...))
	case spell.FirstWord(name) == "get" && len(call.Args) < 2 && !owner.IsBlank() && !catalog.Reveals(name):
		return r.got(call)
	case catalog.Reveals(name) && len(call.Args) == 0:
		return r.attribute(name, r.receiver(call, stored))
	case spell.Among(" map Select array_map ", name):
		return r.mapped(call, u)
	case isCarrier(name), formOf(r.Name(owner), name) != "":
		return r.passedThrough(call, u)
	case u == shown:
		return append(r.suspected(call), r.transformed(name, r.receiver(call, u))...)
	}
	return r.attribute(name, r.receiver(call, u))
}

// pairs returns a map's entries as pairs of a key and its value. Code that tests their keys is taken to leave the fields out.
func (r *frame) pairs(call *summary.Call) []flow {
	isTested := false
	r.visit(call.Scope, func(v summary.Value) {
		if v.Kind == summary.Result {
			v = summary.Value{Parts: append([]summary.Value{r.Calls[v.Ref].Callee.Owner()}, r.Calls[v.Ref].Args...), Text: r.Calls[v.Ref].Callee.Text}
		}
		isTested = isTested || (isComparison(v) || isTest(v.Text)) && slices.ContainsFunc(v.Parts, func(part summary.Value) bool { return r.isTakenFrom(part, call) })
	})
	if isTested {
		return nil
	}
	entries := where(append(r.receiver(call, stored), r.anyOf(call.Args, stored)...), func(f flow) bool { return f.isKeyed() && !f.guess })
	return under(anyItem, under("1", each(entries, func(f *flow) { f.keys = f.keys[1:] })))
}

// isTakenFrom reports a value in which stands a variable that is an item of a call's result.
func (r *frame) isTakenFrom(v summary.Value, call *summary.Call) bool {
	for part := range r.Walk(v) {
		if part.Kind != summary.Local {
			continue
		}
		source := r.Defs[part.Ref].Value
		for source.Kind == summary.Index && len(source.Parts) > 0 {
			source = source.Parts[0]
		}
		if source.Kind == summary.Result && &r.Calls[source.Ref] == call {
			return true
		}
	}
	return false
}

// suspected is what an unknown function makes of its arguments, at a sink. One that
// is given a field alone is taken to return it. With more, that is a guess.
func (r *frame) suspected(call *summary.Call) []flow {
	operands := 0
	for _, arg := range call.Args {
		if arg.Kind != summary.Literal && arg.Kind != summary.Constant {
			operands++
		}
	}
	return each(blended(r.arguments(call.Args, keys, shown)), func(f *flow) { f.guess = f.guess || operands > 1 })
}

// transformed is what an unknown method makes of its receiver, at a sink.
func (r *frame) transformed(method string, receiver []flow) []flow {
	texts := where(receiver, func(f flow) bool { return !f.isKeyed() && !f.isWhole() })
	return append(flattened(texts), r.attribute(method, receiver)...)
}

// returnsOnlyError reports Go's encoder.Encode(v), which writes its argument elsewhere.
func (r *frame) returnsOnlyError(call *summary.Call) bool {
	return len(call.Args) > 0 && spell.Among(" Encode Decode Set ", call.Callee.Text)
}

func (r *frame) namesKeys(call *summary.Call) bool {
	for v := range r.Walk(summary.Value{Parts: call.Args}) {
		if v.Kind == summary.Literal {
			return true
		}
	}
	return false
}

// listed returns what asdict(user) or user.model_dump(exclude={"password"}) holds.
func (r *frame) listed(call *summary.Call, u use) []flow {
	held := r.receiver(call, u)
	for _, arg := range call.Args {
		switch arg.Key {
		case "exclude", "except":
			held = r.removed(&summary.Call{Args: []summary.Value{arg}}, held)
		case "include", "only":
			held = scrubbed(held)
		default:
			if arg.Key != "" {
				held = without(arg.Key, held)
			}
			held = append(held, under(arg.Key, r.keyed(arg.Key, arg, u))...)
		}
	}
	return r.as(catalog.JSON, held)
}

// mapped returns what map makes. A closure decides that alone: its parameter holds an element.
func (r *frame) mapped(call *summary.Call, u use) []flow {
	made := under(anyItem, r.anyOf(call.Args, u))
	if len(call.Args) == 1 && call.Args[0].Kind == summary.Function && len(r.Scopes[call.Args[0].Ref].Params) > 0 {
		return made
	}
	made = append(made, blended(r.receiver(call, u))...)
	for _, function := range call.Args {
		made = r.masked(made, function)
	}
	return made
}

func (r *frame) receiver(call *summary.Call, u use) []flow {
	owner := call.Callee.Owner()
	if owner.Kind == summary.Symbol && spell.IsCapitalised(owner.Text) && len(call.Args) > 0 {
		return nil // a type, as in TaxId.parse(text)
	}
	return slices.Clip(r.flows(owner, u))
}

// passedThrough returns what a function of a known kind, such as format, passes on.
func (r *frame) passedThrough(call *summary.Call, u use) []flow {
	owner, name := call.Callee.Owner(), r.origin(call.Callee)
	if _, isTemplate := r.literal(owner); isTemplate {
		return r.rendered(catalog.Text, r.arguments(append([]summary.Value{owner}, call.Args...), message, u))
	}
	receiver, args := r.receiver(call, u), r.arguments(call.Args, keys, u)
	if hasWord(" copy replace evolve ", name) {
		receiver, args = r.overridden(call, receiver), r.overridden(call, args)
	}
	if r.Family == catalog.Go && name == "append" {
		return args
	}
	if r.Family == catalog.Go && name == "string" { // a conversion goes around the type's own methods
		args = each(args, func(f *flow) {
			if f.isWhole() && f.field != "" {
				f.object = link.Ref{}
			}
		})
	}
	if spell.Same(name, "split") && slices.ContainsFunc(call.Args, func(arg summary.Value) bool { return arg.LiteralText() == "@" }) {
		return under("0", blended(append(receiver, args...))) // the domain of an address is nobody's
	}
	if len(call.Args) > 0 && !isKeeper(name) {
		receiver = r.operandOf(name, receiver)
	}
	return r.passedOn(r.AsImported(r.Dotted(owner)), name, append(receiver, args...))
}

// overridden leaves out the fields that a copy is given constants for, as in user.copy(password = "***").
func (r *frame) overridden(call *summary.Call, held []flow) []flow {
	for _, arg := range call.Args {
		for _, field := range append([]summary.Value{arg}, arg.Parts...) {
			if field.Key != "" && !r.isOpaque(field, deepestValue) {
				held = without(field.Key, held)
			}
		}
	}
	return held
}

// operandOf is what a method with arguments takes from its receiver. An object such
// as an encoder or a formatter is a tool, and not what is printed.
func (r *frame) operandOf(method string, receiver []flow) []flow {
	if spell.Among(" join concat ", method) || hasWord(" to dump ", method) {
		return receiver
	}
	return where(receiver, func(f flow) bool { return !f.isObject() || f.embedded || f.field != "" })
}

// passedOn is what a function makes of what it is given.
func (r *frame) passedOn(owner, function string, given []flow) []flow {
	if form := formOf(owner, function); form != "" {
		return r.rendered(form, given)
	}
	if isKeeper(function) {
		return given
	}
	return blended(given)
}
