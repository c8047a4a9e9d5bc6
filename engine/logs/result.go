package logs

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// result returns what a call's result holds.
func (r *reader) result(index int, u use) []flow {
	return r.masked(distinct(r.unmaskedResult(index, u)), summary.Value{Kind: summary.Result, Ref: index})
}

func (r *reader) unmaskedResult(index int, u use) []flow {
	call := r.Calls[index]
	name := r.Name(call.Callee)
	if _, isMask := r.matches(r.masks, call.Callee); isMask {
		return flattened(append(r.receiver(call, u), r.arguments(call.Args, keys, u)...))
	}
	if read := r.fieldRead(call); len(read) > 0 {
		return read
	}
	if functions := r.functionsCalled(call.Callee); len(functions) > 0 {
		if returned := r.returned(functions, index, u); len(returned) > 0 || u == stored || isInquiry(name) {
			return returned
		}
	}
	switch {
	case call.Form == summary.Construct:
		return r.constructed(call, u)
	case u == stored && isFactory(r.Name(ownerOf(call)), name):
		return nil
	case name == "Any" && len(call.Args) == 2: // slog.Any(key, value)
		return r.carried(call, u)
	case isInquiry(name), name == "nameof":
		return nil
	case spell.Among(selectors, spell.FirstWord(name)):
		return r.receiver(call, u)
	case spell.Among(" pick only slice pluck ", name) && len(r.stringsIn(summary.Value{Parts: call.Args})) > 0:
		return nil // it names the keys that it keeps, and none is a field
	case hasWord(removals, name):
		return r.removed(call, append(r.receiver(call, u), r.anyOf(call.Args, u)...))
	case spell.FirstWord(name) == "get" && len(call.Args) < 2 && call.Callee.Kind == summary.Member:
		return r.got(call)
	case name == "map" || name == "Select" || name == "array_map":
		return r.mapped(call, u)
	case isCarrier(name):
		return r.carried(call, u)
	case u == shown:
		return flattened(append(selected(name, r.receiver(call, u)), r.arguments(call.Args, keys, u)...))
	}
	return attribute(name, r.receiver(call, u))
}

// mapped returns what map makes. A closure decides that alone: its parameter holds an element.
func (r *reader) mapped(call summary.Call, u use) []flow {
	made := under("0", r.anyOf(call.Args, u))
	if len(call.Args) == 1 && call.Args[0].Kind == summary.Function && len(r.Scopes[call.Args[0].Ref].Params) == 1 {
		return made
	}
	made = append(made, flattened(r.receiver(call, u))...)
	for _, function := range call.Args {
		made = r.masked(made, function)
	}
	return made
}

// fieldRead recognises getTaxId() and row.get("tax_id").
func (r *reader) fieldRead(call summary.Call) []flow {
	name, owner := r.Name(call.Callee), ownerOf(call)
	// With arguments it may be a function of the field, which they then show.
	if len(call.Args) == 0 || spell.Among(" get fetch read load lookup find decrypt extract ", spell.FirstWord(name)) {
		if named := r.fieldsOf(owner, name); len(named) > 0 && name[len(name)-1] != '?' {
			return named
		}
	}
	var read []flow
	args := call.Args
	if !spell.Among(" compact only pick slice pluck ", name) {
		args = args[:min(len(args), 3)]
	}
	if len(args) > 0 && args[len(args)-1].Kind == summary.List && spell.Among(" only pick ", name) {
		args = args[len(args)-1].Parts
	}
	for _, arg := range args {
		key, ok := r.literal(arg)
		if !ok {
			key = r.constantName(arg)
		}
		if spell.IsKey(key) && hasWord(accessors, name) && !spell.Among(" has is contains ", spell.FirstWord(name)) && !r.isPair(call) {
			read = append(read, r.fieldsOf(owner, key)...)
		}
	}
	return read
}

// isPair tells slog.String("ssn", v), which labels a value, from form.get("ssn", ""),
// which reads one.
func (r *reader) isPair(call summary.Call) bool {
	_, keyFirst := r.literal(call.Args[0])
	return keyFirst && len(call.Args) > 1 && !hasWord(" get fetch dig pop pick slice input getenv opt compact only pluck ", r.Name(call.Callee))
}

// got takes from a receiver what get("key") or getKey() asks for.
func (r *reader) got(call summary.Call) []flow {
	key := call.Callee.Text[len("get"):]
	if len(call.Args) == 1 {
		key, _ = r.literal(call.Args[0])
		return selected(key, r.receiver(call, stored))
	}
	return attribute(key, r.receiver(call, stored))
}

func (r *reader) receiver(call summary.Call, u use) []flow {
	owner := ownerOf(call)
	if owner.Kind == summary.Symbol && owner.Text != "" && spell.IsUpper(owner.Text[0]) && len(call.Args) > 0 {
		return nil // a type, as in TaxId.parse(text)
	}
	return slices.Clip(r.flows(owner, u))
}

// carried returns what a function of a known kind, such as format, passes on.
func (r *reader) carried(call summary.Call, u use) []flow {
	if _, isTemplate := r.literal(ownerOf(call)); isTemplate {
		return flattened(r.arguments(append([]summary.Value{ownerOf(call)}, call.Args...), message, u))
	}
	held := append(r.receiver(call, u), r.arguments(call.Args, keys, u)...)
	if hasWord(" dict merge assign clone copy dup ", r.Name(call.Callee)) {
		return held
	}
	return flattened(held)
}

// constructed returns what a new object shows of its arguments. One of a type of
// the application's own, met through a variable, decides that for itself.
func (r *reader) constructed(call summary.Call, u use) []flow {
	name := r.Name(call.Callee)
	if u == shown || name == "" || r.Language == "Go" || isCarrier(name) || hasWord(" dictionary object params ", name) {
		return r.arguments(call.Args, keys, u)
	}
	return nil
}

// returned follows a call into functions of this file.
func (r *reader) returned(functions []int, call int, u use) []flow {
	var all []flow
	for _, function := range functions {
		for _, f := range r.returnedBy(function) {
			if f.field != "" {
				all = append(all, f)
			} else if r.Defs[f.param].Scope == function {
				all = append(all, r.substitute(f, call, u)...)
			}
		}
	}
	return all
}

func (r *reader) returnedBy(function int) []flow {
	scope := r.Scopes[function]
	if _, known := r.returns[function]; !known && !isBoolean(scope.Type) {
		r.returns[function] = nil
		r.returns[function] = r.at(function, scope.End, func() []flow { return r.anyOf(scope.Returns, stored) })
	}
	return r.returns[function]
}

// substitute replaces a flow of a parameter with the flows of its arguments.
func (r *reader) substitute(param flow, call int, u use) []flow {
	def := r.Defs[param.param]
	params, args := r.Scopes[def.Scope].Params, r.Calls[call].Args
	position := slices.Index(params, param.param)
	var passed []summary.Value
	for i, arg := range args {
		isNamed := slices.ContainsFunc(params, func(p int) bool { return r.Defs[p].Name == arg.Key })
		// The last parameter may be variadic, and takes whatever no other does.
		isRest := position == len(params)-1 && !isNamed && (i > position || arg.Key != "")
		if arg.Key == def.Name || arg.Key == "" && i == position || isRest {
			passed = append(passed, arg)
		}
	}
	return each(r.arguments(passed, keys, u), func(f *flow) {
		f.keys, f.masks = param.keys, slices.Concat(f.masks, param.masks)
		f.steps = slices.Concat(f.steps, param.steps)
		f.steps = f.steps[:min(len(f.steps), longestTrace)]
	})
}
