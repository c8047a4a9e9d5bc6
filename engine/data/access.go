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
		e.useAssociations(s)
		s.rows = flow.Without(rowsOf(s.method()), func(r *row) bool { return r.kind != sqlKind || r.libraries != nil })
		s.callees = [][]string{{s.method()}}
	}
	callees := e.calleesOf(s)
	for _, r := range s.rows {
		if p := proofOf(s, r, callees); p != unfit && e.apply(s, r, p) && !r.also {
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
	mayBeLibrary := func(v flow.Value) bool { return v.Form != flow.Function && v.Form != flow.Text }
	if len(values) > 0 && !s.isOfInterface && !slices.ContainsFunc(values, mayBeLibrary) {
		return nil
	}
	return callees
}

func proofOf(s sink, r *row, callees [][]string) proof {
	switch {
	case callees == nil:
		return unfit
	case slices.ContainsFunc(callees, func(callee []string) bool { return r.isFor(s.file, callee) }):
		return bound
	case slices.ContainsFunc(callees, func(callee []string) bool { return r.isOnResult(s.file, callee) }):
		return unfit
	case r.keyed:
		return byKeys
	case r.isSuggestedBy(s.file.Name(s.call.Callee.Owner())), r.kind == sessionKind, r.loose:
		return guessed
	}
	return unfit
}

// apply reports whether the row described the call.
func (e *evaluator) apply(s sink, r *row, p proof) bool {
	args := e.argumentsOf(s.frame(), s.call)
	switch r.kind {
	case sqlKind:
		return e.useSQL(s, r, args, p)
	case bindKind:
		return e.bindParameters(s, args)
	case sessionKind:
		return e.useSession(s, r, args, p)
	case cacheKind:
		e.keep(expressions(args, r.keeps), "a cache")
		return true
	}
	kind, evaluate := r.kind.asset(), func(at flow.Frame) []flow.Value { return e.namesOf(s, r, arguments{at, args.list}, p) }
	names := evaluate(args.at)
	if r.queue != nil && slices.ContainsFunc(names, func(v flow.Value) bool { return v.Text == "" }) {
		kind, evaluate = fact.Queue, func(at flow.Frame) []flow.Value { return e.texts(e.first(arguments{at, args.list}, r.queue, anywhere)) }
		names = evaluate(args.at)
	}
	names = e.forCalledObjects(s, r.verb, names, evaluate)
	switch kind {
	case fact.Table:
		names = inSchema(s.file, s.call, names)
	case fact.Topic, fact.Queue, fact.TopicOrQueue:
		names = flow.Each(names, splitAtCommas)
	}
	accesses := e.accessesTo(s, r, kind, names, p)
	if r.verb != neither {
		if len(accesses) == 0 {
			return false
		}
		e.now.accesses = append(e.now.accesses, accesses...)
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
	if r.loose {
		return e.distinctiveNames(e.first(args, r.at, anywhere))
	}
	if r.prisma {
		return e.prismaTables(s, args, p)
	}
	if r.generated {
		return generatedNames(s, r, args)
	}
	if found := e.first(args, r.at, func(where string) bool { return !isPosition(where) }); found != nil {
		return e.expanded(s, e.texts(found))
	}
	if r.of != nil || r.member {
		if names := flow.Each(e.Eval(args.at, s.call.Callee.Owner()), func(v flow.Value) []flow.Value { return e.handleNames(s, r, v) }); len(names) > 0 {
			return names
		}
	}
	if p == byKeys {
		return nil
	}
	positional := e.first(args, r.at, isPosition)
	if slices.ContainsFunc(s.callees, r.passesHandle) {
		positional = []flow.Value{{Names: []string{s.file.Name(s.call.Callee.Owner())}}} // one whose name was lost
	}
	return e.expanded(s, e.texts(positional))
}

// distinctiveNames keeps the texts of several words. One word is as likely to name an event within the process.
func (e *evaluator) distinctiveNames(values []flow.Value) []flow.Value {
	values = flow.Without(values, func(v flow.Value) bool { return v.Form == flow.Function })
	return flow.Without(e.texts(values), func(v flow.Value) bool { return v.Form != flow.Text || len(spell.Words(v.Text)) < 2 })
}

// handleNames evaluates the name that a receiver was made with, as by db.collection(name).
// Of several such calls in its chain, the first that has a name gives it: the call that
// makes a client may be named like a handle, as knex's is.
func (e *evaluator) handleNames(s sink, r *row, receiver flow.Value) (names []flow.Value) {
	if receiver.Form == flow.Module { // one that exports the handle as a whole
		return flow.Each(e.Member(receiver, s.method()), func(method flow.Value) []flow.Value {
			if method.Chain == nil {
				return nil
			}
			return e.handleNames(s, r, flow.Value{Chain: method.Chain.From})
		})
	}
	for step := range receiver.Chain.All() {
		if given := e.namesGivenTo(step, r); len(given) > 0 {
			names = given
		}
	}
	last := receiver.Chain
	for r.chains && last != nil && last.IsCall() {
		last = last.From
	}
	if names != nil || last == nil || last.IsCall() {
		return names
	}
	switch member := last.Name; {
	case r.member && r.plural:
		return flow.Literal(plural(snake(member)))
	case r.member:
		return flow.Literal(member)
	}
	return nil
}

// generatedNames returns the tables that a call names by identifiers: VISITS.as("v") in
// jOOQ, and visits::table.find(id) in Diesel. A row with no place means the receiver.
func generatedNames(s sink, r *row, args arguments) (names []flow.Value) {
	written := expressions(args, r.at)
	if r.at == nil {
		written = s.call.Callee.Parts
	}
	for _, v := range written {
		for range maxDepth {
			if v.Kind == summary.Local {
				v = flow.MadeBy(s.file, v)
			}
			if v.Kind == summary.Result && verbOf(s.file.Name(s.file.Calls[v.Ref].Callee)) != writes {
				v = s.file.Calls[v.Ref].Callee.Owner()
			} else if v.Kind == summary.Member && v.Text == "table" {
				v = v.Owner()
			}
		}
		if v.Kind == summary.Symbol || v.Kind == summary.Member {
			names = append(names, flow.Literal(strings.ToLower(v.Text))...)
		}
	}
	return names
}

func (e *evaluator) namesGivenTo(step *flow.Chain, r *row) []flow.Value {
	if !step.IsCall() {
		return nil
	}
	call, maker := step.Call.Call(), step.Name
	if maker == link.Construct {
		maker = step.Call.File.Name(call.Callee.Owner()) // Topic.new(arn), Topic::new(arn)
	}
	places := r.of[spell.Fold(maker)]
	if places == nil {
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
	return flow.Through(flow.StepAt(step.Call.File, call.Span, call.Scope, "calls", step.Name), names)
}

// expanded fills in the settings of an annotation: Spring's ${key}, and the %key% of Azure Functions.
func (e *evaluator) expanded(s sink, names []flow.Value) []flow.Value {
	if s.call.Form != summary.Annotation {
		return names
	}
	return flow.Each(names, func(written flow.Value) []flow.Value {
		if key := strings.Trim(written.Text, "%"); written.Text == "%"+key+"%" {
			return e.expandedList("${" + strings.ReplaceAll(key, ":", ".") + "}")
		}
		if s.file.Family == catalog.JVM {
			return e.expandedList(written.Text)
		}
		return []flow.Value{written}
	})
}

// expandedList fills in the ${properties} of a text, which may list several names.
func (e *evaluator) expandedList(text string) []flow.Value {
	return flow.Each(e.texts(e.Expand(text)), splitAtCommas)
}

// splitAtCommas takes apart a setting that lists topics or queues, whose names have no commas.
func splitAtCommas(list flow.Value) (names []flow.Value) {
	for name := range strings.SplitSeq(list.Text, ",") {
		names = append(names, flow.Value{Form: flow.Text, Text: strings.TrimSpace(name), Names: list.Names})
	}
	return names
}

// inSchema qualifies the names of tables by the schema that their call is given, or that one before it in its chain is.
func inSchema(f *link.File, call *summary.Call, names []flow.Value) []flow.Value {
	schema, _ := flow.Argument(call.Args, "schema")
	for v := flow.MadeBy(f, call.Callee.Owner()); v.Kind == summary.Result; v = f.Calls[v.Ref].Callee.Owner() {
		if earlier := f.Calls[v.Ref]; spell.Among(" withSchema pgSchema mysqlSchema schema ", f.Name(earlier.Callee)) {
			schema = firstWritten(earlier.Args...)
		}
	}
	if schema.LiteralText() == "" {
		return names
	}
	names = slices.Clone(names)
	for i := range names {
		names[i].Text = schema.Text + "." + names[i].Text
	}
	return names
}

// accessesTo makes an access of each name. A guess that names nothing is left out.
func (e *evaluator) accessesTo(s sink, r *row, kind fact.AssetKind, names []flow.Value, p proof) (accesses []fact.Access) {
	for _, v := range names {
		if namesNoAsset(r, kind, v) || s.onlyForwards(r, v) {
			continue
		}
		a := e.located(s, v.Trail)
		a.Kind, a.Direction, a.Name, a.Guessed = kind, r.verb.direction(), assetName(kind, v), a.Guessed || p == guessed
		if strings.Contains(a.Name, fact.Hole) {
			a.Origin = strings.Join(v.Names, ".")
		}
		isUnlisted := r.listed && !e.isAssets(a)
		isEmptyGuess := a.Guessed && a.Name == fact.Hole
		if !isUnlisted && !isEmptyGuess {
			accesses = append(accesses, a)
		}
	}
	return accesses
}

// onlyForwards reports a name that no caller is seen to supply, in a method of an object
// literal that is named as the library's is. Where the method's name is proof enough,
// each call of it is a sink itself.
func (s sink) onlyForwards(r *row, name flow.Value) bool {
	method := s.file.Scopes[s.call.Scope]
	isAdapter := method.Name == s.method() && s.file.IsFunction(method.Parent) && r.libraries == nil
	return isAdapter && name.Text == address.Hole && len(name.Supplies) == 0
}

func assetName(kind fact.AssetKind, v flow.Value) string {
	written := strings.ReplaceAll(strings.TrimPrefix(v.Text, flow.HostMark), address.Hole, fact.Hole)
	switch {
	case kind == fact.Table:
		written, _, _ = strings.Cut(written, " ") // a builder takes "orders as o"
	case kind == fact.Bucket:
		written = strings.TrimPrefix(written, "/") // as the source of a copy may start
	case strings.HasSuffix(written, ">"): // NATS's wildcard for the rest of a subject
		written = strings.TrimSuffix(written, ">") + "*"
	}
	return fact.AssetName(kind, written)
}

// namesNoAsset reports a text that stands where a name might, and is something else.
func namesNoAsset(r *row, kind fact.AssetKind, v flow.Value) bool {
	switch scheme, _, _ := strings.Cut(v.Text, "://"); {
	case r.url:
		return !spell.Among(" s3 s3a gs abfs abfss wasbs ", scheme)
	case slices.Contains(r.at, "marked"):
		// Redis takes ids after the names of streams. An unknown one is most likely the last that was read.
		return strings.Trim(v.Text, "0123456789-$>*"+address.Hole) == ""
	case v.Text == "":
		return kind == fact.Queue // the broker names it, for this connection alone
	}
	// An answer goes to the address that its request gave.
	return v.Text == address.Hole && spell.Among(" reply replyto getreplyto ", spell.Fold(v.Name()))
}

func (e *evaluator) isAssets(a fact.Access) bool {
	return len(e.Policy.MatchAsset(a.Kind, a.Name).Owners) > 0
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
