package calls

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// runBy finds a client among the operands of a call that runs another, as in sudo curl URL,
// to_thread(requests.get, url), urls.map(fetch) or fetch.call(this, url).
func (s *scanner) runBy(ref link.Ref, callees []link.Entity) []sink {
	call := ref.Call()
	match, isRunner := catalog.Match{}, false
	if name := s.file.Name(call.Callee); s.table.Knows(name, catalog.Runner) {
		match, isRunner = s.table.First(catalog.Called, []string{name}, catalog.Runner)
	}
	if !isRunner {
		return s.handedToOwn(ref, callees)
	}
	runner, operands := &flow.Use{Match: match, Call: call}, call.Args
	if match.At[0] == flow.Receiver {
		operands = []summary.Value{call.Callee.Owner()}
	}
	for i, operand := range operands {
		if runner.RunsOnReceiver() && !s.isFunction(operand) {
			continue
		}
		if client := s.clientIn(ref, operand); client != nil {
			client.Call.Args = runner.GivenTo(i)
			return []sink{{Use: client}}
		}
	}
	return nil
}

// handedToOwn guesses that a function of the project's, given a client's function
// and then more arguments, calls it with those, as retry(fetch, url) does.
func (s *scanner) handedToOwn(ref link.Ref, callees []link.Entity) []sink {
	args := ref.Call().Args
	if len(args) < 2 || !slices.ContainsFunc(callees, link.Entity.IsOurs) || !s.isFunction(args[0]) {
		return nil
	}
	client := s.clientIn(ref, args[0])
	if client == nil || client.Client != fact.HTTP || !guess.NamesRequest("", spell.Last(client.Callee)) {
		return nil
	}
	client.Row = new(*client.Row)
	client.Explicit, client.Call.Args = true, args[1:]
	return []sink{{Use: client, guessed: true}}
}

// isFunction is false for a text, and for a client that has been made, which is bound to the name of its maker.
func (s *scanner) isFunction(v summary.Value) bool {
	return v.Kind != summary.Literal && flow.MadeBy(s.file, v).Kind != summary.Result
}

// clientIn returns a call of an operand in place of the call around it, if that operand names a client. It has no arguments yet.
func (s *scanner) clientIn(ref link.Ref, operand summary.Value) *flow.Use {
	name := []string{operand.LiteralText()}
	if operand.Kind != summary.Literal {
		bound := s.Bind(s.file, ref.Call().Scope, operand)
		if len(bound) == 0 {
			return nil
		}
		name = anonymous(bound[0].Name)
	}
	client, isClient := s.table.First(catalog.Called, name, catalog.Connect)
	if !isClient || client.When.Names != nil {
		return nil
	}
	inner := *ref.Call()
	inner.Callee, inner.Args = operand, nil
	return &flow.Use{Match: client, Frame: flow.FrameOf(ref), Call: &inner, Callee: name}
}
