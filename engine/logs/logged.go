package logs

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// wrapperDepth is how many functions of one file a value may pass through on
// its way to a logger.
const wrapperDepth = 4

// Find returns the log calls of a file that receive a forbidden field: one
// fact for each call and field.
func (in *Finder) Find(_ *link.Linker, file *link.File) []fact.Logged {
	if len(in.fields) == 0 || len(file.Calls) == 0 {
		return nil
	}
	r := newReader(in, file.Path, &file.Code)
	statements := r.logStatements()
	for range wrapperDepth {
		if !r.learnWrappers(statements) {
			break
		}
		statements = r.logStatements()
	}
	var facts []fact.Logged
	for _, s := range statements {
		facts = append(facts, r.factsOf(s)...)
	}
	return facts
}

// A statement is a log call, or a chain of them, and all that it writes.
type statement struct {
	call    int
	written []flow
}

func (r *reader) logStatements() []statement {
	var statements []statement
	inChain := map[int]bool{}
	for i := len(r.Calls) - 1; i >= 0; i-- { // a chain's outermost call comes last
		if inChain[i] || r.Calls[i].Form == summary.Annotation {
			continue
		}
		r.now = moment{r.Calls[i].Scope, r.Calls[i].Start}
		var written []flow
		for _, part := range r.chain(i) {
			inChain[part.call] = true
			if written = slices.Concat(written, r.wrapped(part.call), r.forwarded(r.Calls[part.call])); part.written {
				written = append(written, r.arguments(r.Calls[part.call].Args, part.first, shown)...)
			}
		}
		if len(written) > 0 {
			statements = append(statements, statement{i, distinct(written)})
		}
	}
	slices.Reverse(statements)
	return append(statements, r.instrumented()...)
}

// learnWrappers notes the parameters that the statements write, and reports
// whether any is news.
func (r *reader) learnWrappers(statements []statement) (news bool) {
	for _, s := range statements {
		for _, f := range s.written {
			if f.field == "" && !slices.ContainsFunc(r.loggedParams[f.param], f.same) {
				f.steps = withStep(f.steps, fact.Step{Site: r.siteOfCall(s.call), Note: "logs its parameter " + r.Defs[f.param].Name})
				r.loggedParams[f.param], news = append(r.loggedParams[f.param], f), true
			}
		}
	}
	return news
}

// wrapped returns what a call writes by way of a function of this file.
func (r *reader) wrapped(call int) []flow {
	if len(r.loggedParams) == 0 {
		return nil
	}
	var written []flow
	for _, function := range r.functionsCalled(r.Calls[call].Callee) {
		for _, param := range r.Scopes[function].Params {
			for _, inside := range r.loggedParams[param] {
				written = append(written, r.substitute(inside, call, shown)...)
			}
		}
	}
	return written
}

func (r *reader) factsOf(s statement) []fact.Logged {
	var facts []fact.Logged
	// The fewest masks first, so that the trace is that of the worst route.
	slices.SortStableFunc(s.written, func(a, b flow) int { return cmp.Or(cmp.Compare(a.field, b.field), len(a.masks)-len(b.masks)) })
	for _, f := range s.written {
		switch last := len(facts) - 1; {
		case f.field == "":
		case last < 0 || facts[last].Field != f.field:
			logged := fact.Logged{Site: r.siteOfCall(s.call), Field: f.field, Shape: r.Wording(s.call, r.isField), Trace: f.steps}
			if len(f.masks) > 0 {
				logged.Routes = [][]string{f.masks}
			}
			facts = append(facts, logged)
		case facts[last].Routes != nil:
			facts[last].Routes = append(facts[last].Routes, f.masks)
		}
	}
	return facts
}
