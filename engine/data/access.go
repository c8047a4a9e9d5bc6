package data

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A proof is how surely a row fits a call.
type proof uint8

const (
	unfit   proof = iota
	guessed       // only the project's name for the receiver suggests it
	byKeys        // it fits if the call has one of the row's keywords
	bound
)

// follow finds what one sink reads, writes, sends and stores, by the first row that names anything.
func (e *evaluator) follow(s sink) *effect {
	e.Begin(flow.Budget)
	e.now = &effect{}
	e.effects[s.call] = e.now
	if s.model != nil {
		e.useModel(s, s.model, verbOf(s.method()), false)
		return e.now
	}
	callees := e.calleesOf(s)
	for _, r := range s.rows {
		if p := proofOf(s, r, callees); p != unfit && e.apply(s, r, p) {
			e.now.isGuess = p == guessed
			break
		}
	}
	return e.now
}

// calleesOf adds to the bound names those that only the callers of a function show.
// It returns none for a callee that turns out to be the project's own.
func (e *evaluator) calleesOf(s sink) [][]string {
	if !slices.ContainsFunc(s.callees, isUnknown) {
		return s.callees
	}
	callees := slices.Clone(s.callees)
	values := e.Peek(s.frame(), s.call.Callee)
	for _, v := range values {
		if v.Form == flow.Library && len(v.Qualified) > 1 {
			callees = append(callees, v.Qualified)
		}
	}
	isOurs := len(values) > 0 && !slices.ContainsFunc(values, func(v flow.Value) bool { return v.Form != flow.Function && v.Form != flow.Text })
	if isOurs {
		return nil
	}
	return callees
}

func proofOf(s sink, r *row, callees [][]string) proof {
	switch {
	case callees == nil:
		return unfit
	case r.libraries == nil, slices.ContainsFunc(callees, func(callee []string) bool { return !isUnknown(callee) && r.isFor(callee) }):
		return bound
	case slices.ContainsFunc(callees, r.isOnResult):
		return unfit
	case r.keyed:
		return byKeys
	case r.isSuggestedBy(s.file.Name(s.call.Callee.Owner())), r.kind == sessionKind:
		return guessed
	}
	return unfit
}

// apply reports whether the row described the call.
func (e *evaluator) apply(s sink, r *row, p proof) bool {
	args := e.argumentsOf(s.frame(), s.call)
	switch r.kind {
	case sqlKind:
		return e.useSQL(s, r, args)
	case sessionKind:
		return e.useSession(s, r, args, p)
	case cacheKind:
		e.keep(expressions(args, r.keeps), "a cache")
		return true
	}
	names, kind := e.namesOf(s, r, args, p), r.kind.asset()
	if r.queue != nil && slices.ContainsFunc(names, func(v flow.Value) bool { return v.Text == "" }) {
		names, kind = e.texts(e.first(args, r.queue, anywhere)), fact.Queue
	}
	accesses := e.accessesTo(s, r, kind, names, p)
	if r.verb != neither {
		e.now.accesses = accesses
	}
	if len(accesses) == 0 && r.verb != neither {
		return false
	}
	in := ""
	if len(accesses) > 0 && !strings.Contains(accesses[0].Name, fact.Hole) {
		in = accesses[0].Name
	}
	e.now.sends = expressions(args, r.body)
	e.keep(expressions(args, r.keeps), in)
	e.define(s, expressions(args, r.columns), fact.AsColumn, in)
	e.define(s, expressions(args, r.attributes), fact.AsAttribute, in)
	return true
}

// namesOf evaluates the names of the assets that a call acts on.
func (e *evaluator) namesOf(s sink, r *row, args arguments, p proof) []flow.Value {
	if found := e.first(args, r.at, func(where string) bool { return !isPosition(where) }); found != nil {
		return e.expanded(s, e.texts(found))
	}
	if r.of != nil || r.member || r.prisma {
		if names := flow.Each(e.Eval(s.frame(), s.call.Callee.Owner()), func(v flow.Value) []flow.Value { return e.handleNames(s, r, v) }); len(names) > 0 {
			return names
		}
	}
	if p == byKeys {
		return nil
	}
	positional := e.first(args, r.at, isPosition)
	if isOnHandle := slices.ContainsFunc(s.callees, r.passesHandle); isOnHandle {
		positional = []flow.Value{{Names: []string{s.file.Name(s.call.Callee.Owner())}}} // one whose name was lost
	}
	return e.expanded(s, e.texts(positional))
}

// handleNames evaluates the name that a receiver was made with, as by db.collection(name).
// Of several such calls in its chain, the first that has a name gives it: the call that
// makes a client may be named like a handle, as knex's is.
func (e *evaluator) handleNames(s sink, r *row, receiver flow.Value) (names []flow.Value) {
	for step := range receiver.Chain.All() {
		if given := e.namesGivenTo(step, r); len(given) > 0 {
			names = given
		}
	}
	switch isMember := receiver.Chain != nil && !receiver.Chain.IsCall(); {
	case names == nil && isMember && r.prisma:
		return flow.Literal(e.prismaTable(s.file.Path, receiver.Chain.Name))
	case names == nil && isMember && r.member:
		return flow.Literal(receiver.Chain.Name)
	}
	return names
}

func (e *evaluator) namesGivenTo(step *flow.Chain, r *row) []flow.Value {
	places := r.of[spell.Fold(step.Name)]
	if places == nil || !step.IsCall() {
		return nil
	}
	args, last := e.argumentsAt(step), len(places)-1
	names := e.texts(e.first(args, places[:last], anywhere))
	if len(names) == 0 {
		names = slices.Clone(e.texts(e.argument(args, places[last])))
		for i := range names {
			if r.plural {
				names[i].Text = plural(names[i].Text)
			}
		}
	}
	call := step.Call.Call()
	return flow.Through(flow.StepAt(step.Call.File, call.Span, call.Scope, "calls", step.Name), names)
}

// expanded fills in the ${properties} of an annotation, which may list several names.
func (e *evaluator) expanded(s sink, names []flow.Value) []flow.Value {
	if s.call.Form != summary.Annotation || s.file.Family != catalog.JVM {
		return names
	}
	return flow.Each(names, func(written flow.Value) []flow.Value {
		return flow.Each(e.texts(e.Expand(written.Text)), func(v flow.Value) (all []flow.Value) {
			for name := range strings.SplitSeq(v.Text, ",") {
				v.Text = strings.TrimSpace(name)
				all = append(all, v)
			}
			return all
		})
	})
}

// accessesTo makes an access of each name. A guess that names nothing is left out.
func (e *evaluator) accessesTo(s sink, r *row, kind fact.AssetKind, names []flow.Value, p proof) (accesses []fact.Access) {
	for _, v := range names {
		written := strings.ReplaceAll(strings.TrimPrefix(v.Text, flow.HostMark), address.Hole, fact.Hole)
		if kind == fact.Table {
			written, _, _ = strings.Cut(written, " ") // a builder takes "orders as o"
		}
		if kind == fact.Topic && strings.HasSuffix(written, ">") { // NATS's wildcard for the rest of a subject
			written = strings.TrimSuffix(written, ">") + "*"
		}
		a := e.located(s, v.Trail)
		a.Kind, a.Direction, a.Name, a.Guessed = kind, r.verb.direction(), fact.AssetName(kind, written), a.Guessed || p == guessed
		if strings.Contains(a.Name, fact.Hole) {
			a.Origin = strings.Join(v.Names, ".")
		}
		isUnlisted := r.listed && !e.isAssets(a)
		isEmptyGuess := a.Guessed && a.Name == fact.Hole
		if !isUnlisted && !isEmptyGuess && !isPositionInStream(r, written) {
			accesses = append(accesses, a)
		}
	}
	return accesses
}

func (e *evaluator) isAssets(a fact.Access) bool {
	return len(e.Policy.MatchAsset(a.Kind, a.Name).Owners) > 0
}

// isPositionInStream tells the ids that Redis takes after the names of streams from
// those names. An unknown one is most likely the last id that was read.
func isPositionInStream(r *row, written string) bool {
	return slices.Contains(r.at, "marked") && strings.Trim(written, "0123456789-$*{}") == ""
}

// located begins an access at the call that supplies its name, or at the sink itself.
// A supplier in other code than the node's counts only until one in its own is met.
func (e *evaluator) located(s sink, t flow.Trail) fact.Access {
	a := fact.Access{Site: s.site(), Shape: spell.Fold(s.method()), Guessed: t.Guessed}
	a.Trace = append([]fact.Step{{Site: a.Site, Note: "calls " + s.method()}}, t.Steps()...)
	for _, supply := range t.Supplies {
		if site := siteOfCall(supply.Call); e.owns(site) || !e.owns(a.Site) {
			a.Site = site
		}
	}
	return a
}

func siteOfCall(call link.Ref) fact.Site { return call.File.Site(call.Call().Span, call.Call().Scope) }

func (e *evaluator) owns(site fact.Site) bool { return e.OwnerAt(site.Path, site.Symbol) == e.Node }
