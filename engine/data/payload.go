package data

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/taint"
)

// A payload is a restricted field that a call sends.
type payload struct {
	fact.Classified
	// Messages are the topics and queues that it goes to.
	Messages []fact.Access
	// Senders are the call that sends a request and those that made its client. The
	// node's endpoints say where any of them leads.
	Senders []fact.Site
	// IsRequest is false for a call that counts only if it turns out to have an endpoint.
	IsRequest bool
}

// findLeaks follows the restricted fields of a file into its sinks, and into those of the functions that it calls.
func (e *evaluator) findLeaks(file *link.File) {
	kept := func(call link.Ref) []taint.Write { return e.effectOf(call).write(e.effectOf(call).keeps, call) }
	for _, leak := range e.stored.Leaks(e.Linker, file, kept) {
		if at, isRun := e.classified(leak); isRun {
			stored := fact.Stored{Classified: at, As: fact.AsWrite, In: e.effectOf(leak.To).in}
			e.found.Stored = append(e.found.Stored, found[fact.Stored]{stored, declarationOf(leak.Call)})
		}
	}
	for _, leak := range e.sent.Leaks(e.Linker, file, e.sentBy) {
		at, isRun := e.classified(leak)
		if !isRun {
			continue
		}
		p := payload{Classified: at}
		if effect := e.effectOf(leak.To); effect.sends != nil {
			p.Messages = ledTo(at.Site, effect.accesses, func(a fact.Access) (fact.Site, []fact.Step) { return a.Site, a.Trace })
			p.IsRequest = true
		} else {
			p.Senders, p.IsRequest = e.sendersOf(leak.To), e.isRequest(leak.To)
		}
		e.found.Sent = append(e.found.Sent, found[payload]{p, declarationOf(leak.Call)})
	}
}

func declarationOf(call link.Ref) link.ID {
	id, _ := call.File.Declaration(call.Call().Scope, call.Call().Start)
	return id
}

func (effect *effect) write(values []summary.Value, call link.Ref) []taint.Write {
	if len(values) == 0 {
		return nil
	}
	return []taint.Write{{Args: values, Form: catalog.Sent, Guess: effect.isGuess, To: call}}
}

func (e *evaluator) classified(leak taint.Leak) (at fact.Classified, isRun bool) {
	s := sink{file: leak.Call.File, call: leak.Call.Call()}
	at = fact.Classified{Site: s.site(), Field: leak.Field, Routes: leak.Routes, Guessed: leak.Guess, Shape: spell.Fold(s.method()), Trace: leak.Trace}
	return at, e.runs(s)
}

// sendingMethods are how clients and their builders take a request's body or query.
const sendingMethods = " post put patch get delete request send fetch exchange execute invoke body bodyvalue syncbody json form query queryparam " +
	"addqueryparameter setbody setentity postasync putasync postasjsonasync putasjsonasync sendasync "

// sentBy returns what a call sends: a message, a request, or what may be either.
func (e *evaluator) sentBy(call link.Ref) []taint.Write {
	if effect := e.effectOf(call); effect.sends != nil || effect.accesses != nil {
		return effect.write(effect.sends, call)
	}
	mayBeClient := func(callee link.Entity) bool {
		isStub := slices.ContainsFunc(callee.Name[:max(len(callee.Name)-1, 0)], func(name string) bool {
			return strings.HasSuffix(name, "Stub") || strings.HasSuffix(name, "Client")
		})
		return !callee.IsOurs() && (isStub || spell.Among(sendingMethods, spell.Fold(spell.Last(callee.Name))))
	}
	args := flow.Without(call.Call().Args, func(arg summary.Value) bool { return arg.Key == "auth" })
	if len(args) == 0 || !e.isRequest(call) && !slices.ContainsFunc(e.Callees(call), mayBeClient) {
		return nil
	}
	return []taint.Write{{Args: args, Form: catalog.Sent, To: call}}
}

func (e *evaluator) isRequest(call link.Ref) bool {
	return len(e.declaredClients(call)) > 0 || slices.ContainsFunc(flow.CallRows(e.Linker, call, catalog.Connect), func(use *flow.Use) bool { return use.Client == fact.HTTP })
}

// declaredClients returns the annotations that make a client of the interface which a call is
// to, as @FeignClient does. The library writes the methods.
func (e *evaluator) declaredClients(call link.Ref) (sites []fact.Site) {
	for _, callee := range e.Callees(call) {
		if callee.Kind != link.Function {
			continue
		}
		for _, i := range callee.File.Scopes[callee.Scope().Parent].Annotations {
			if annotation := (link.Ref{File: callee.File, Index: i}); len(flow.CallRows(e.Linker, annotation, catalog.Connect)) > 0 {
				sites = append(sites, siteOfCall(annotation))
			}
		}
	}
	return sites
}

// sendersOf returns the place of a call, and then those of the calls that made its request and its receiver.
func (e *evaluator) sendersOf(call link.Ref) []fact.Site {
	e.Begin(flow.Budget)
	sites, receiver := append([]fact.Site{siteOfCall(call)}, e.declaredClients(call)...), call.Call().Callee.Owner()
	for receiver.Kind == summary.Result && call.File.Calls[receiver.Ref].Callee.Kind == summary.Member {
		receiver = call.File.Calls[receiver.Ref].Callee.Owner() // the rest of the chain starts on the same line
	}
	made := e.Eval(flow.FrameOf(call), receiver)
	if args := call.Call().Args; len(args) > 0 {
		made = slices.Concat(e.Peek(flow.FrameOf(call), args[0]), made)
	}
	for _, client := range made {
		for step := range client.Chain.All() {
			// What a request returns is a response, and no client.
			if step.IsCall() && spell.Among(" get post put patch delete request fetch send ", spell.Fold(step.Name)) {
				break
			}
			if step.IsCall() {
				sites = append(sites, siteOfCall(step.Call))
			}
		}
	}
	return sites
}

// ledTo picks, of all the destinations of one sink, those that a leak goes to. Where the
// leak is at a caller of the sink's function, those that other callers supply are not.
func ledTo[Destination any](leak fact.Site, all []Destination, wayOf func(Destination) (fact.Site, []fact.Step)) []Destination {
	var supplied, fixed []Destination
	for _, destination := range all {
		site, trace := wayOf(destination)
		switch passes := func(step fact.Step) bool { return isSameLine(step.Site, leak) }; {
		case isSameLine(site, leak), slices.ContainsFunc(trace, passes):
			supplied = append(supplied, destination)
		case len(trace) == 0 || isSameLine(site, trace[0].Site) || trace[0].Note == sharedCodeNote:
			fixed = append(fixed, destination)
		}
	}
	if supplied != nil {
		return supplied
	}
	return fixed
}

// addSent adds a payload once for each of its destinations.
func (g *gathering) addSent(p payload, at place) {
	sent := fact.Sent{Classified: p.Classified}
	sent.Site, sent.Trace, sent.Caller = at.site, at.trace, g.party(at.site)
	add := func(sent fact.Sent) { g.facts.Sent = appendNew(g, g.facts.Sent, sent, sentKey(sent)) }
	for _, message := range p.Messages {
		message.Caller, message.Trace = sent.Caller, nil
		add(fact.Sent{Classified: sent.Classified, Message: &message})
	}
	calls := g.callsFrom(p)
	for _, call := range calls {
		call.Trace = nil
		add(fact.Sent{Classified: sent.Classified, Call: &call})
	}
	if len(p.Messages)+len(calls) == 0 && p.IsRequest {
		add(sent)
	}
}

// callsFrom returns the endpoints of the first of a payload's senders that has any.
func (g *gathering) callsFrom(p payload) []fact.Endpoint {
	for _, sender := range p.Senders {
		calls := flow.Without(g.calls.Endpoints(g.r, g.node), func(call fact.Endpoint) bool {
			isSender := func(step fact.Step) bool {
				return isSameLine(step.Site, sender) && strings.HasPrefix(step.Note, "calls ")
			}
			isStore := call.Client == fact.Database || call.Client == fact.Cache
			return isStore || !slices.ContainsFunc(call.Trace, isSender)
		})
		if len(calls) > 0 {
			return ledTo(p.Site, calls, func(call fact.Endpoint) (fact.Site, []fact.Step) { return call.Site, call.Trace })
		}
	}
	return nil
}
