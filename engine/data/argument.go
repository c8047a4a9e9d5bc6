package data

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// arguments are those of one call, where they stand.
type arguments struct {
	at   flow.Frame
	list []summary.Value
}

// argumentsOf leaves out the context that Go's calls begin with, so that a position
// means the same in every language.
func (e *evaluator) argumentsOf(at flow.Frame, call *summary.Call) arguments {
	list := call.Args
	if at.File.Family == catalog.Go && len(list) > 0 && list[0].Key == "" && e.isContext(at, list[0]) {
		list = list[1:]
	}
	return arguments{at, list}
}

func (e *evaluator) isContext(at flow.Frame, v summary.Value) bool {
	if name := at.File.Name(v); strings.HasSuffix(strings.ToLower(name), "ctx") {
		return true // as Go's own convention has it
	}
	return slices.ContainsFunc(e.Bind(at.File, at.Scope, v), func(bound link.Entity) bool {
		return len(bound.Name) > 0 && (bound.Name[0] == "context" || spell.Last(bound.Name) == "Context")
	})
}

func (e *evaluator) argumentsAt(step *flow.Chain) arguments {
	return e.argumentsOf(step.At, step.Call.Call())
}

func isPosition(where string) bool { return spell.IsDigit(where[0]) }

// first evaluates the first of some places that the arguments have, of those that pass a test.
func (e *evaluator) first(args arguments, places []string, keep func(where string) bool) []flow.Value {
	for _, where := range places {
		if !keep(where) {
			continue
		}
		if found := e.argument(args, where); len(found) > 0 {
			return found
		}
	}
	return nil
}

func anywhere(string) bool { return true }

// argument evaluates one place, and gives nothing if the call plainly lacks it.
func (e *evaluator) argument(args arguments, where string) []flow.Value {
	path := strings.Split(where, ".")
	found := e.topArgument(args, path[0])
	for _, keys := range path[1:] {
		found = flow.Each(found, func(v flow.Value) (fields []flow.Value) {
			for key := range strings.SplitSeq(keys, "|") {
				fields = append(fields, e.field(v, key)...)
			}
			return fields
		})
	}
	return found
}

func (e *evaluator) topArgument(args arguments, where string) (found []flow.Value) {
	if where == "0of2" && len(args.list) != 2 {
		return nil
	}
	if arg, ok := flow.Argument(args.list, strings.TrimSuffix(where, "of2")); ok {
		return e.Eval(args.at, arg)
	}
	if isPosition(where) {
		return nil
	}
	isMarked := false
	for _, arg := range args.list {
		switch {
		case arg.Key != "":
		case where == "all":
			found = append(found, e.Eval(args.at, arg)...)
		case where == "texts":
			found = append(found, flow.Without(e.Eval(args.at, arg), func(v flow.Value) bool { return !isTextual(v) })...)
		case where == "marked" && isMarked:
			found = append(found, e.Eval(args.at, arg)...)
		case where == "marked":
			isMarked = strings.EqualFold(arg.LiteralText(), "STREAMS")
		case arg.Kind != summary.Literal:
			found = append(found, flow.Each(e.Eval(args.at, arg), func(v flow.Value) []flow.Value { return e.field(v, where) })...)
		}
	}
	return found
}

func isTextual(v flow.Value) bool {
	return v.Form == flow.Text || v.Form == flow.Setting || v.Form == flow.List || v.Configured
}

// field evaluates what a request has under a key, however it was put there.
func (e *evaluator) field(v flow.Value, key string) []flow.Value {
	within := func(inner flow.Value) []flow.Value { return e.field(inner, key) }
	switch {
	case v.Form != flow.Record && key == "maps":
		return nil
	case v.Form == flow.List && key == "keys":
		return []flow.Value{v} // the names themselves, as Go's clients take them
	case v.Form == flow.List:
		return flow.Each(flow.Without(e.Items(v), func(item flow.Value) bool { return item.Form == flow.List }), within)
	case v.Form == flow.Function:
		if assigned := e.assignedIn(v.Scope, key); assigned != nil {
			return assigned
		}
		return flow.Each(flow.Without(e.Returns(v), func(result flow.Value) bool { return result.Form == flow.Function }), within)
	case v.Form == flow.Record && (key == "keys" || key == "maps"):
		return e.Keys(v)
	case v.Form == flow.Record:
		return flow.Without(e.Member(v, key), func(member flow.Value) bool { return member.Form == flow.Unset && !member.Configured })
	case v.Form == flow.Library:
		return e.libraryField(v, key)
	}
	return nil
}

// assignedIn evaluates what a closure that fills a builder assigns to a key, as
// PublishRequest { topicArn = arn } does in Kotlin.
func (e *evaluator) assignedIn(closure link.Ref, key string) (found []flow.Value) {
	for _, def := range closure.File.Defs {
		if def.Scope == closure.Index && def.Kind != summary.Param && spell.Same(def.Name, key) {
			found = append(found, e.Eval(flow.Frame{File: closure.File, Scope: def.Scope}, def.Value)...)
		}
	}
	return found
}

// libraryField looks for a setter in a builder's chain or its closure, and then for a
// field that was given to a constructor or set afterwards.
func (e *evaluator) libraryField(v flow.Value, key string) []flow.Value {
	for step := range v.Chain.All() {
		if !step.IsCall() {
			continue
		}
		if slices.Contains([]string{key, "with" + key, "set" + key}, spell.Fold(step.Name)) {
			return e.topArgument(e.argumentsAt(step), "all")
		}
		if found := e.fieldGivenTo(step, key); found != nil {
			return found
		}
	}
	return flow.Without(e.Member(v, key), func(member flow.Value) bool {
		isOnlyNamed := member.Chain != nil && member.Chain.Name == key && member.Chain.From == v.Chain
		return member.Form == flow.Library && (member.Chain == v.Chain || isOnlyNamed)
	})
}

// fieldGivenTo looks for a key in what one call was given: a closure that fills a builder,
// a closure that maps items to requests, the options of a constructor, or an annotation's values.
func (e *evaluator) fieldGivenTo(step *flow.Chain, key string) (found []flow.Value) {
	call := step.Call.Call()
	isMapping := spell.Among(" map flatmap select collect ", spell.Fold(step.Name))
	for _, arg := range call.Args {
		switch {
		case call.Form == summary.Annotation && spell.Same(arg.Key, key):
			found = append(found, e.Eval(step.At, arg)...)
		case arg.Kind == summary.Function && !isMapping:
			found = append(found, e.assignedIn(link.Ref{File: step.Call.File, Index: arg.Ref}, key)...)
		case arg.Kind == summary.Function, call.Form == summary.Construct && arg.Key == "" && isObjectLiteral(step.Call.File, arg):
			found = append(found, flow.Each(e.Eval(step.At, arg), func(v flow.Value) []flow.Value { return e.field(v, key) })...)
		}
	}
	return found
}

func isObjectLiteral(f *link.File, v summary.Value) bool {
	return v.Kind == summary.Record || v.Kind == summary.Result && f.Calls[v.Ref].Form == summary.Construct
}

// texts turns values into texts, with a hole for whatever is unknown. A request or a
// message that stands where a name might is no name, and gives nothing.
func (e *evaluator) texts(values []flow.Value) []flow.Value {
	return flow.Each(values, func(v flow.Value) []flow.Value {
		if e.depth++; e.depth > maxDepth {
			v.Form = flow.Unknown
		}
		defer func() { e.depth-- }()
		switch v.Form {
		case flow.Text:
			return []flow.Value{v}
		case flow.List:
			return e.texts(e.Items(v))
		case flow.Function: // a default that is given lazily, or else a callback
			return flow.Without(e.Returns(v), func(result flow.Value) bool { return result.Form != flow.Text })
		case flow.Record, flow.Class, flow.Instance, flow.Module:
			return nil
		case flow.Library:
			return e.libraryTexts(v)
		case flow.Unset:
			if !v.Configured {
				return nil
			}
		}
		return asTexts(e.Texts(v), v)
	})
}

// maxDepth bounds lists within lists, and names that are made from names.
const maxDepth = 16

// libraryTexts follows a call such as get_queue_url(QueueName=name) back to the name.
func (e *evaluator) libraryTexts(v flow.Value) []flow.Value {
	isRequest := false
	for step := range v.Chain.All() {
		if !step.IsCall() {
			continue
		}
		for _, r := range rowsOf(step.Name) {
			isOfLibrary := func(callee link.Entity) bool { return r.isFor(step.Call.File, callee.Name) }
			if r.kind != nameKind || !r.accepts(step.Call.File, step.Call.Call()) {
				continue
			}
			if r.isFor(step.Call.File, v.Qualified) || slices.ContainsFunc(e.Callees(step.Call), isOfLibrary) {
				if names := e.texts(e.first(e.argumentsAt(step), r.at, anywhere)); names != nil {
					return inSchema(step.Call.File, step.Call.Call(), names)
				}
			}
		}
		if step == v.Chain {
			isRequest = step.Call.Call().Form == summary.Construct || spell.Fold(step.Name) == "build" || spell.IsCapitalised(step.Name)
		}
	}
	if isRequest {
		return nil
	}
	return asTexts(e.Texts(v), v)
}

// asTexts makes a hole of each value that is no text, or of the source if there are none.
func asTexts(values []flow.Value, source flow.Value) []flow.Value {
	if len(values) == 0 {
		values = []flow.Value{{Names: source.Names}}
	}
	values = slices.Clone(values)
	for i, v := range values {
		if v.Form != flow.Text {
			values[i] = flow.Value{Form: flow.Text, Text: address.Hole, Gap: v.Form, Names: v.Names, Trail: v.Trail}
		}
	}
	return values
}

// expressions returns, as they are written, the arguments at some places. A keyword
// that the call lacks may be a field of a request among them.
func expressions(args arguments, places []string) (found []summary.Value) {
	for _, where := range places {
		if where == "all" {
			return args.list
		}
		if arg, ok := flow.Argument(args.list, where); ok {
			found = append(found, arg)
		} else if !isPosition(where) {
			found = append(found, nestedExpressions(args, where)...)
		}
	}
	return found
}

func nestedExpressions(args arguments, key string) (found []summary.Value) {
	for _, arg := range args.list {
		request := flow.MadeBy(args.at.File, arg)
		if request.Kind == summary.Result {
			request = summary.Value{Kind: summary.Record, Parts: args.at.File.Calls[request.Ref].Args}
		}
		if field, ok := flow.Argument(request.Parts, key); ok && arg.Key == "" {
			found = append(found, field)
		}
	}
	return found
}
