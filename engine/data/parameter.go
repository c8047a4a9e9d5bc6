package data

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/sql"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// keepParameters notes the values that a call stores with a statement: those that it has
// in its text, and the arguments after that.
func (e *evaluator) keepParameters(s sink, text string, args arguments, written summary.Value) {
	if e.stored.IsEmpty() {
		return
	}
	var parameters []summary.Value
	if made := flow.MadeBy(s.file, written); made.Kind == summary.Concat {
		parameters = flow.Without(made.Parts, func(part summary.Value) bool { return part.Kind == summary.Literal })
	}
	isText := func(arg summary.Value) bool { return s.file.Shape(arg) == s.file.Shape(written) }
	e.keepStored(text, append(parameters, flattened(s, args.list[slices.IndexFunc(args.list, isText)+1:])...))
}

// bindParameters notes the values that a call gives to a statement which was prepared
// earlier: setString(2, pin), bindValue(":pin", pin), bind(pin) or run(id, pin).
func (e *evaluator) bindParameters(s sink, args arguments) (isStatement bool) {
	if e.stored.IsEmpty() || len(args.list) == 0 {
		return false
	}
	for _, receiver := range e.Peek(s.frame(), s.call.Callee.Owner()) {
		earlier := 0 // the values that the same method has bound, further up the chain
		for step := range receiver.Chain.All() {
			if step.Name == s.method() {
				earlier++
			}
			for _, r := range rowsOf(step.Name) {
				if r.kind == sqlKind && step.IsCall() {
					_, text := statementOf(e.argumentsAt(step), r)
					isStatement = isStatement || e.keepStored(text, boundBy(s, args.list, earlier))
				}
			}
		}
	}
	return isStatement
}

// maxParameters is far above the placeholders of any statement that is written out.
const maxParameters = 1000

// boundBy places the values of one call among a statement's parameters, with blanks before them.
func boundBy(s sink, args []summary.Value, earlier int) []summary.Value {
	if len(args) < 2 {
		return append(make([]summary.Value, earlier), flattened(s, args)...)
	}
	value := args[1]
	if number, err := strconv.Atoi(args[0].Text); err == nil && 0 < number && number <= maxParameters {
		return append(make([]summary.Value, number-1), value)
	}
	if value.Key = strings.TrimLeft(args[0].LiteralText(), ":@"); value.Key != "" {
		return []summary.Value{value}
	}
	return args
}

// flattened replaces each list among some arguments by its items.
func flattened(s sink, args []summary.Value) (values []summary.Value) {
	for _, arg := range args {
		if made := flow.MadeBy(s.file, arg); made.Kind == summary.List {
			values = append(values, made.Parts...)
		} else {
			values = append(values, arg)
		}
	}
	return values
}

// keepStored notes the parameters that a statement stores, if it fills any column. None
// counts once its WHERE has begun.
func (e *evaluator) keepStored(text string, parameters []summary.Value) (fills bool) {
	usage := sql.Read(text)
	written := slices.IndexFunc(usage.Tables, func(t sql.Table) bool { return t.Direction == fact.Write })
	start, _, hasCondition := strings.Cut(strings.ToUpper(text), "WHERE")
	if written < 0 || !containsAny(start, "VALUES", "SET", "SELECT") {
		return false
	}
	if hasCondition {
		parameters = storedBefore(start, parameters)
	}
	e.keep(parameters, usage.Tables[written].Name)
	return true
}

// storedBefore picks the parameters that the start of a statement has a placeholder
// for: by number, by name, or else by their order.
func storedBefore(start string, parameters []summary.Value) (stored []summary.Value) {
	inOrder := strings.Count(start, "?") + strings.Count(start, "%S") + strings.Count(start, fact.Hole)
	for i, parameter := range parameters {
		if i < inOrder || strings.Contains(start, "$"+strconv.Itoa(i+1)) {
			stored = append(stored, parameter)
			continue
		}
		for _, named := range append([]summary.Value{parameter}, parameter.Parts...) {
			key := strings.ToUpper(named.Key)
			if key != "" && slices.ContainsFunc([]string{":", "@", "%("}, func(mark string) bool { return strings.Contains(start, mark+key) }) {
				named.Key = ""
				stored = append(stored, named)
			}
		}
	}
	return stored
}
