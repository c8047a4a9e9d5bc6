package flow

import (
	"strconv"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/reach"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Program is all that values are followed through.
type Program struct {
	*reach.Graph
	// Deployed returns the values of a node's variable, property or flag.
	Deployed func(r *index.Reader, node string, source catalog.Role, key string) []Deployed
	Hints    Hints

	handling           index.Query[[]index.Label]
	mentioned, matches index.Query[bool]
	searches           index.Query[[]string]
}

// New returns the program of a graph.
func New(graph *reach.Graph, deployed func(*index.Reader, string, catalog.Role, string) []Deployed, hints Hints) *Program {
	p := &Program{Graph: graph, Deployed: deployed, Hints: hints, handling: index.Query[[]index.Label]{Compute: digestHandling, Labels: index.OwnLabels}}
	p.mentioned.Compute, p.matches.Compute, p.searches.Compute = p.mentions, p.match, p.search
	return p
}

// Queries are the program's, with those of its graph, in order.
func (p *Program) Queries() []index.AnyQuery {
	return append(p.Graph.Queries(), &p.handling, &p.mentioned, &p.matches, &p.searches)
}

// Guessed is the source of the variables that only seem to be deployed.
const Guessed catalog.Role = "guessed"

// A Deployed is one value of a setting, with holes for what the repository does not give.
type Deployed struct {
	Text  string
	Trace []fact.Step
}

// Hints say what the names of a lost value suggest.
type Hints interface {
	// Keys lists the settings that a path such as cfg.Redis.Addr may stand for.
	Keys(path []string) [][]string
	// IsSettings reports a name that suggests an object of configuration.
	IsSettings(name string) bool
	// Configurable reports a path that seems to lead into such an object.
	Configurable(path []string) bool
	// Address says how strongly a name suggests an address, from 0 for not at all to 2.
	Address(name string) int
	// IsRequest reports a function whose result is more likely a response than its argument.
	IsRequest(function string) bool
}

const (
	// Budget is how many steps one sink may take. When it runs out, the rest is unknown.
	Budget = 2500
	// allowance is for a look at an expression that may turn out not to matter.
	allowance = 200
	// Each caller within nearDepth of the sink gets at least callerShare steps, whatever
	// those before it took. So a wrapper may have any number that pass it an address.
	callerShare, nearDepth = 40, 20
	// maxWork is how many times its budget a sink may take, with all those shares.
	maxWork  = 40
	maxDepth = 150
	// maxCalls is how many functions deep a value is followed, into callees or out to callers.
	maxCalls = 8
)

// An Evaluator follows values through the code that one node runs. It belongs to one goroutine.
type Evaluator struct {
	*link.Linker
	Node    string
	program *Program
	// WholeTexts is set for a sink that needs all of a text. Otherwise a text is
	// taken for an address, and followed only until its host is complete.
	WholeTexts bool
	// Passing, if set, is told of the values of each definition that is evaluated,
	// and of each call's later arguments, which may be its defaults.
	Passing func(f *link.File, line int, values ...summary.Value)
	// Chains is set for a sink that needs the [Chain] of a library's value.
	Chains bool

	// left is the budget that remains. Callers renew it, so work counts down all steps whatever.
	left, work, depth int
	// nested counts the functions that are being followed, and entered how often each is.
	nested  int
	entered map[link.Ref]int
	// cuts counts cycles and exhausted budgets. An answer that met one is partial.
	cuts   int
	active map[question]bool
	// answers are kept for good, and partial ones until the next sink.
	answers, partial map[question][]Value
	bindings         map[bindingKey]*binding
	calling          map[link.Ref][]caller
	// granted are the callers that have had their share.
	granted map[link.Ref]bool
	// handled are the files whose versions of handling have been worked out.
	handled map[*link.File]bool
}

// A question is one thing being evaluated.
type question struct {
	link.Ref
	name  string
	bound *binding
}

// Evaluator returns one for a node. It depends on the declarations and functions that
// it passes and not on where they stand, so the caller must cite each file that it reports a line of.
func (p *Program) Evaluator(l *link.Linker, node string) *Evaluator {
	return &Evaluator{
		Linker: l, Node: node, program: p, left: Budget, work: maxWork * Budget,
		entered: map[link.Ref]int{}, active: map[question]bool{}, answers: map[question][]Value{}, partial: map[question][]Value{},
		bindings: map[bindingKey]*binding{}, calling: map[link.Ref][]caller{}, granted: map[link.Ref]bool{}, handled: map[*link.File]bool{},
	}
}

// Begin starts on another sink, with a budget of its own.
func (e *Evaluator) Begin(budget int) {
	e.left, e.work = budget, maxWork*budget
	clear(e.partial)
	clear(e.granted)
	clear(e.calling)
}

// Exhausted reports whether the sink's budget has run out.
func (e *Evaluator) Exhausted() bool { return e.left <= 0 || e.work <= 0 }

// isSpent reports a budget that has run out, and that no caller's share can renew from here.
func (e *Evaluator) isSpent() bool { return e.work <= 0 || e.left <= 0 && e.depth > nearDepth }

// cutOff ends a list of alternatives with an unknown, which stands for the rest.
func (e *Evaluator) cutOff(found []Value, name string) []Value {
	e.cuts++
	return append(found, unknownNamed(name)...)
}

// once answers a question, or gives nothing if it is already being answered.
func (e *Evaluator) once(q question, answer func() []Value) []Value {
	if known, ok := e.answers[q]; ok {
		return known
	}
	if known, ok := e.partial[q]; ok || e.active[q] {
		e.cuts++
		return known
	}
	e.active[q] = true
	cuts := e.cuts
	values := answer()
	values = values[:len(values):len(values)]
	delete(e.active, q)
	if cuts == e.cuts {
		e.answers[q] = values
	} else {
		e.partial[q] = values
	}
	return values
}

// step does some work at the cost of one step. Past a limit, it gives an unknown of a name.
func (e *Evaluator) step(name string, work func() []Value) []Value {
	if e.left, e.work = e.left-1, e.work-1; e.Exhausted() || e.depth > maxDepth {
		e.cuts++
		return unknownNamed(name)
	}
	e.depth++
	values := work()
	// Alternatives cost work wherever they are carried, even if they were remembered.
	e.depth, e.left, e.work = e.depth-1, e.left-len(values)/2, e.work-len(values)/2
	return values
}

// Eval returns what an expression can be. Callers must not change the list.
func (e *Evaluator) Eval(at Frame, v summary.Value) []Value {
	if v.Kind == summary.Literal {
		return Literal(v.Text)
	}
	return e.step(at.File.Name(v), func() []Value { return e.expression(at, v) })
}

func (e *Evaluator) expression(at Frame, v summary.Value) []Value {
	switch v.Kind {
	case summary.Constant:
		if _, err := strconv.Atoi(v.Text); err == nil {
			return Literal(v.Text)
		}
		return []Value{{Form: Unset}}
	case summary.Concat:
		return e.Concat(e.pieces(at, v.Parts)...)
	case summary.OneOf:
		if e.switches(at, v) {
			return withoutAbsent(e.alternatives(at, v))
		}
		return e.either(e.alternatives(at, v))
	case summary.Fallback:
		return e.firstSet(e.pieces(at, v.Parts)...)
	case summary.Local:
		return e.reaching(at, v.Ref)
	case summary.Symbol:
		return e.symbol(at, v)
	case summary.Self:
		return e.self(at)
	case summary.Member:
		return e.access(at, v, v.Text)
	case summary.Index:
		return e.index(at, v)
	case summary.Result:
		return e.result(at, v.Ref)
	case summary.Record:
		return []Value{RecordOf(at, v.Parts)}
	case summary.List:
		return []Value{{Form: List, parts: v.Parts, at: at}}
	case summary.Function:
		found := scopeValue(link.Ref{File: at.File, Index: v.Ref})
		found.at.bound = at.bound
		return []Value{found}
	case summary.Variable:
		return []Value{settingOf(catalog.Variable, v.Text)}
	}
	return e.operation(at, v)
}

// alternatives evaluates those of a conditional, or the definitions that reach one use of a variable.
func (e *Evaluator) alternatives(at Frame, v summary.Value) (all []Value) {
	for _, part := range v.Parts {
		if v.Text != "" && part.Kind == summary.Local {
			all = append(all, e.step(v.Text, func() []Value { return e.reaching(at, part.Ref) })...)
		} else {
			all = append(all, e.Eval(at, part)...)
		}
	}
	return all
}

func (e *Evaluator) evalAll(at Frame, parts []summary.Value) (all []Value) {
	for _, part := range parts {
		all = append(all, e.Eval(at, part)...)
	}
	return all
}

// operation evaluates the operators that the summary leaves unknown.
func (e *Evaluator) operation(at Frame, v summary.Value) []Value {
	switch {
	case v.Text == "%" && len(v.Parts) == 2:
		args := v.Parts[1:]
		if args[0].Kind == summary.List || args[0].Kind == summary.Record {
			args = args[0].Parts
		}
		return e.format(e.Eval(at, v.Parts[0]), at, args)
	case v.Text == "/" && len(v.Parts) > 1:
		return e.join(e.pieces(at, v.Parts), "/")
	case v.Text == ".." || v.Text == "<<":
		return e.Concat(e.pieces(at, v.Parts)...)
	case spell.Among(" && and : ", v.Text) && len(v.Parts) > 0: // the colon is of an entry with a computed key
		return e.Eval(at, v.Parts[len(v.Parts)-1])
	}
	return []Value{{}}
}

// A Piece is an operand that is evaluated only if it is needed.
type Piece func() []Value

func (e *Evaluator) piece(at Frame, v summary.Value) Piece {
	return func() []Value { return e.Eval(at, v) }
}

func (e *Evaluator) pieces(at Frame, parts []summary.Value) []Piece {
	pieces := make([]Piece, len(parts))
	for i, part := range parts {
		pieces[i] = e.piece(at, part)
	}
	return pieces
}

// Fixed is a piece that has been evaluated already.
func Fixed(values ...Value) Piece { return func() []Value { return values } }

func fixedText(text string) Piece { return Fixed(Literal(text)...) }
