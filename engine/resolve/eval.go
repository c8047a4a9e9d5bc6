package resolve

import (
	"strconv"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

const (
	// budget is how many expressions one call's address may take to evaluate.
	// When it runs out, the rest is unknown.
	budget = 20_000
	// allowance is for telling whether one call is a caller. Each that is adds a
	// tenth of it to the budget, so a wrapper may have any number.
	allowance = 1000
	maxDepth  = 150
	// maxCalls is how many functions deep a value is followed, into callees or
	// out to callers.
	maxCalls = 8
)

// An evaluator follows values through the code of one component and the shared
// code beside it. It belongs to one goroutine.
type evaluator struct {
	*Resolver
	component string
	left      int
	depth     int
	// shallow evaluation only asks what kind of thing an expression is, so it
	// trusts declared types and does not look for callers.
	shallow bool
	active  map[question]bool
	// entered counts how often each function is being evaluated, to end recursion.
	entered map[ref]int
	// cuts counts cycles and exhausted budgets. An answer that met one is partial.
	cuts int
	// answers are kept for good, and partial ones until the next client call.
	answers, partial map[question][]value
	// nested counts the functions that are being followed.
	nested  int
	calling map[ref][]ref
	// granted are the callers that have added to the budget.
	granted map[ref]bool
	// followed has the operands of what was evaluated on the way to an address.
	followed map[*summary.Value]bool
}

// A question is one thing being evaluated.
type question struct {
	ref
	name    string
	bound   *binding
	shallow bool
}

func (r *Resolver) evaluator(component string) *evaluator {
	return &evaluator{
		Resolver: r, component: component, left: budget, partial: map[question][]value{}, followed: map[*summary.Value]bool{},
		active: map[question]bool{}, entered: map[ref]int{}, answers: map[question][]value{}, calling: map[ref][]ref{}, granted: map[ref]bool{},
	}
}

// begin starts on another client call, with a full budget.
func (e *evaluator) begin() {
	e.left = budget
	clear(e.partial)
	clear(e.granted)
}

// once answers a question, or gives nothing if it is already being answered.
func (e *evaluator) once(q question, answer func() []value) []value {
	q.shallow = e.shallow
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
	delete(e.active, q)
	if cuts == e.cuts {
		e.answers[q] = values
	} else {
		e.partial[q] = values
	}
	return values
}

// glance evaluates shallowly.
func (e *evaluator) glance(at frame, v summary.Value) []value {
	defer func(was bool) { e.shallow = was }(e.shallow)
	e.shallow = true
	return e.eval(at, v)
}

// spend takes one step from the budget, and reports whether there was one.
func (e *evaluator) spend() bool {
	if e.left--; e.left < 0 || e.depth > maxDepth {
		e.cuts++
		return false
	}
	return true
}

func (e *evaluator) eval(at frame, v summary.Value) []value {
	if !e.spend() {
		return unknownNamed(at.unit.Name(v))
	}
	e.depth++
	values := e.expression(at, v)
	// Alternatives cost work wherever they are carried, even if they were remembered.
	e.depth, e.left = e.depth-1, e.left-len(values)/2
	return values
}

func (e *evaluator) expression(at frame, v summary.Value) []value {
	switch v.Kind {
	case summary.Literal:
		return literal(v.Text)
	case summary.Constant:
		return constant(v.Text)
	case summary.Concat:
		return e.concat(e.pieces(at, v.Parts))
	case summary.OneOf:
		if at.unit.switches(v) {
			return withoutAbsent(e.evalAll(at, v.Parts))
		}
		return e.either(e.evalAll(at, v.Parts))
	case summary.Fallback:
		e.follow(v.Parts)
		return e.firstSet(e.pieces(at, v.Parts))
	case summary.Local:
		return e.definition(at, v.Ref)
	case summary.Symbol:
		return e.symbol(at, v.Text)
	case summary.Self:
		return e.self(at)
	case summary.Member:
		return e.access(at, v, v.Text)
	case summary.Index:
		return e.index(at, v)
	case summary.Result:
		return e.result(at, v.Ref)
	case summary.Record:
		return []value{{form: record, parts: v.Parts, at: at}}
	case summary.List:
		return []value{{form: list, parts: v.Parts, at: at}}
	case summary.Function:
		return []value{{form: function, scope: ref{at.unit, v.Ref}, at: at}}
	case summary.Variable:
		return []value{settingOf(catalog.Variable, v.Text)}
	}
	return e.operation(at, v)
}

func (e *evaluator) evalAll(at frame, parts []summary.Value) []value {
	var all []value
	for _, part := range parts {
		all = append(all, e.eval(at, part)...)
	}
	return all
}

// A piece is an operand that is evaluated only if it is needed.
type piece func() []value

func (e *evaluator) pieces(at frame, parts []summary.Value) []piece {
	pieces := make([]piece, len(parts))
	for i, part := range parts {
		pieces[i] = func() []value { return e.eval(at, part) }
	}
	return pieces
}

func fixed(values []value) piece { return func() []value { return values } }

func constant(spelling string) []value {
	if _, err := strconv.Atoi(spelling); err == nil {
		return literal(spelling)
	}
	return []value{{form: unset}}
}

// operation evaluates the operators that the summary leaves unknown.
func (e *evaluator) operation(at frame, v summary.Value) []value {
	switch {
	case v.Text == "%" && len(v.Parts) == 2:
		args := v.Parts[1:]
		if args[0].Kind == summary.List || args[0].Kind == summary.Record {
			args = args[0].Parts
		}
		return e.format(e.eval(at, v.Parts[0]), at, args)
	case v.Text == "/" && len(v.Parts) > 1:
		return e.join(e.pieces(at, v.Parts), "/")
	case v.Text == ".." || v.Text == "<<":
		return e.concat(e.pieces(at, v.Parts))
	case (v.Text == "&&" || v.Text == "and" || v.Text == ":") && len(v.Parts) > 0: // the colon is of an entry with a computed key
		return e.eval(at, v.Parts[len(v.Parts)-1])
	}
	return []value{{}}
}
