package taint

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Sink says what a call writes, if anything. It is also asked about the calls in
// functions of other files, at which it may look as [link.Linker.Enter] allows.
type Sink func(call link.Ref) []Write

// A Write is what one call hands to a sink.
type Write struct {
	// Args are values as they stand at the call. A keyword counts as a key.
	Args []summary.Value
	// Message is set where the first string among them is a message, and not a key.
	Message bool
	// Caught is set where the exception that is being handled is written too.
	Caught bool
	Form   catalog.Form
	// Guess marks a call that may be no sink.
	Guess bool
	// To tells apart the sinks that one call leads to. It may be left zero.
	To link.Ref
}

// A Leak is a field that a call writes to a sink, by itself or through the project's functions.
type Leak struct {
	// Call is the outermost of its chain, in the file that was searched.
	Call link.Ref
	To   link.Ref
	Carried
}

// Leaks returns those of a file, in the order of its calls. The linker must have opened it.
func (t *Tracker) Leaks(l *link.Linker, file *link.File, sink Sink) (leaks []Leak) {
	if t.IsEmpty() {
		return nil
	}
	r := t.analyse(l, file, sink)
	chains := map[int][]flow{}
	for i := range file.Calls {
		chain := slices.Concat(chains[i], r.written(i, r.mayShowField))
		if outer, isInner := r.outer[i]; isInner {
			chains[outer] = chain
			continue
		}
		for len(chain) > 0 {
			to := chain[0].to
			for _, carried := range r.carriedBy(where(chain, func(f flow) bool { return f.to == to })) {
				leaks = append(leaks, Leak{Call: r.ref(i), To: to, Carried: carried})
			}
			chain = where(chain, func(f flow) bool { return f.to != to })
		}
	}
	return leaks
}

// written returns what a call writes: as a sink, or else by way of the project's
// functions. Those are entered only for the arguments with a flow that is wanted.
func (r *frame) written(index int, isWanted func(flow) bool) (all []flow) {
	call := &r.Calls[index]
	writes := r.sink(r.ref(index))
	for _, write := range writes {
		all = append(all, r.writtenBy(index, write)...)
	}
	if len(writes) > 0 || len(call.Args) == 0 || call.Form == summary.Annotation {
		return all
	}
	return r.at(call.Scope, call.Start, func() []flow {
		for _, function := range r.called(index, link.Function) {
			for position := range function.Scope().Params {
				all = append(all, r.writtenThrough(index, function, position, isWanted)...)
			}
		}
		return all
	})
}

func (r *frame) writtenBy(index int, write Write) []flow {
	call, first := &r.Calls[index], keys
	if write.Message {
		first = message
	}
	return r.at(call.Scope, call.Start, func() []flow {
		held := r.arguments(write.Args, first, shown)
		for i := range r.Catches {
			if catch := &r.Catches[i]; write.Caught && catch.Scope == call.Scope && catch.Holds(call.Start) {
				held = append(held, r.caught(catch)...)
			}
		}
		return each(r.printed(write.Form, held), func(f *flow) { f.guess, f.to = f.guess || write.Guess, write.To })
	})
}

// writtenThrough returns what a function writes of what a call gives to one of its parameters.
func (r *frame) writtenThrough(call int, function link.Ref, position int, isWanted func(flow) bool) (all []flow) {
	given := r.passed(call, link.Ref{File: function.File, Index: function.Scope().Params[position]}, shown)
	if !slices.ContainsFunc(given, isWanted) {
		return nil
	}
	bodies, areAll := r.bodiesOf(function)
	if !areAll {
		return r.pastLimit(call, given)
	}
	for _, body := range bodies {
		all = append(all, r.writtenIn(body, position, given)...)
	}
	// Which of several implementations runs is not known.
	return each(all, func(f *flow) { f.guess = f.guess || len(bodies) > 1 })
}

// pastLimit is the guess that a call which cannot be followed writes the fields that it is given.
func (r *frame) pastLimit(index int, given []flow) []flow {
	call := &r.Calls[index]
	at := r.step(call.Span, call.Scope, "is followed no further than", r.Name(call.Callee))
	return each(through(at, blended(given)), func(f *flow) { f.guess = true })
}

func (r *frame) writtenIn(function link.Ref, position int, given []flow) (all []flow) {
	param := link.Ref{File: function.File, Index: function.Scope().Params[position]}
	if r.entered[param] {
		return nil // a recursive call writes nothing that the first does not
	}
	r.entered[param] = true
	defer delete(r.entered, param)
	callee := r.enter(function)
	// A leak that the function shows by itself is reported there, and not again for each caller.
	isJudgedAlike := r.linker.Owner(callee.Path) == r.linker.Owner(r.judged.Path) && r.linker.Of(callee.Path).IsJudged()
	for _, s := range callee.sunkFrom(param.Index) {
		written := r.printed(cmp.Or(s.form, catalog.Text), r.substitute(s, given))
		all = append(all, where(written, func(f flow) bool { return !isJudgedAlike || !slices.Contains(s.reported, f.field) })...)
	}
	return all
}

// sunkFrom summarises how a function writes a parameter.
func (r *frame) sunkFrom(param int) []flow {
	found, known := r.sunk[param]
	if known {
		return found
	}
	r.sunk[param] = nil
	isParam := func(f flow) bool { return f.param == r.ref(param) }
	def := &r.Defs[param]
	for _, b := range r.within(def.Scope) {
		for _, i := range b.calls {
			written := r.written(i, isParam)
			var reported []string
			for _, f := range where(written, func(f flow) bool { return f.isField() && !f.guess && len(f.masks) == 0 }) {
				reported = append(reported, f.field)
			}
			at := r.step(r.Calls[i].Span, r.Calls[i].Scope, "writes", cmp.Or(def.Name, "its argument"))
			found = append(found, each(through(at, where(written, isParam)), func(f *flow) { f.reported = slices.Concat(f.reported, reported) })...)
		}
	}
	r.sunk[param] = distinct(found)
	return r.sunk[param]
}

// mayShowField reports a field, or an object that shows one in some form.
func (a *analysis) mayShowField(f flow) bool {
	if !f.isObject() || f.field != "" {
		return f.field != "" && f.field != content
	}
	return slices.ContainsFunc([]catalog.Form{catalog.Text, catalog.Debug, catalog.JSON}, func(form catalog.Form) bool {
		return slices.ContainsFunc(a.shownBy(printing{t: f.object, form: form}), flow.isField)
	})
}
