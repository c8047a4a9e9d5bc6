package lang

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
)

func kotlinKinds() table {
	return table{
		"source_file class_body enum_class_body": group,
		"block":                                  block,
		"package_header":                         packageClause,
		"import":                                 kotlinImport,
		"annotation file_annotation":             kotlinAnnotation,
		"annotated_expression":                   kotlinAnnotated,
		"constructor_invocation":                 kotlinSuperCall,
		"class_parameter":                        kotlinClassParameter,
		"companion_object":                       kotlinCompanion,
		"enum_entry":                             kotlinEnumEntry,
		"property_declaration":                   kotlinProperty,
		"variable_declaration":                   kotlinVariable,
		"lambda_literal":                         kotlinLambda,
		"assignment":                             assignment,
		"if_expression":                          kotlinIf,
		"when_expression":                        kotlinWhen,
		"when_subject":                           kotlinProperty,
		"when_entry":                             scoped,
		"for_statement":                          kotlinFor,
		"while_statement do_while_statement":     loop,
		"try_expression":                         kotlinTry,
		"catch_block":                            kotlinCatch,
		"return_expression":                      kotlinReturn,
		"throw_expression":                       throws,
		"call_expression":                        kotlinCall,
		"value_argument":                         kotlinArgument,
		"navigation_expression":                  kotlinNavigation,
		"index_expression":                       subscript,
		"infix_expression":                       kotlinInfix,
		"binary_expression":                      kotlinBinary,
		"identifier":                             kotlinName,
		"this_expression":                        kotlinThis,
		"super_expression":                       symbol,
		"string_literal character_literal":       quoted(kotlinText(escaped)),
		"multiline_string_literal":               quoted(kotlinText(verbatim)),
		"number_literal float_literal":           constant,

		"class_declaration object_declaration object_literal":                         kotlinType,
		"function_declaration anonymous_function secondary_constructor getter setter": kotlinFunction,
		"multi_variable_declaration collection_literal":                               list,
		"unary_expression is_expression in_expression":                                operation,
		"user_type nullable_type function_type type_parameters type_alias":            skip,
	}
}

func kotlinName(w *walker, n node) *syntax.Node {
	if text := n.Text(); text == "null" || text == "true" || text == "false" {
		return constant(w, n)
	}
	return syntax.Make(syntax.Name, strings.Trim(n.Text(), "`"))
}

// kotlinThis takes a label, as in this@Rooms, for that of the class.
func kotlinThis(w *walker, n node) *syntax.Node {
	if n.Text() == syntax.Receiver {
		return syntax.Make(syntax.Self, syntax.Receiver)
	}
	return self(w, n)
}

func kotlinImport(_ *walker, n node) *syntax.Node {
	path := strings.Replace(n.Kid(0).Text(), ".Companion.", ".", 1)
	if n.Has("*") {
		path += ".*"
	}
	return syntax.ImportPath(path, ".", n.After("as").Text())
}

func kotlinAnnotation(w *walker, n node) *syntax.Node {
	if invocation := n.Find("constructor_invocation"); invocation.Exists() {
		return syntax.AsAnnotation(w.invoke(syntax.Path(invocation.Kid(0).Text()), node{}, invocation.Kid(1)))
	}
	return syntax.AsAnnotation(syntax.Path(n.Kid(-1).Text()))
}

// kotlinAnnotated notices where the grammar, with no error, takes an annotated
// declaration for an expression, or an annotation's arguments for one.
func kotlinAnnotated(w *walker, n node) *syntax.Node {
	annotated := n.Kid(-1).Text()
	declares := spell.Among(" class object interface fun val var data open abstract sealed enum private internal public ", syntax.Identifier(annotated))
	w.astray = w.astray || declares || strings.HasPrefix(annotated, "(")
	return group(w, n)
}

func kotlinSuperCall(w *walker, n node) *syntax.Node {
	return syntax.Construct(n.Kid(0).Text(), w.kids(n.Kid(1)))
}

func kotlinType(w *walker, n node) *syntax.Node {
	supers := n.Find("delegation_specifiers")
	t := typeOf(n.Field("name").Text(), texts(supers), w.read(supers), w.read(n.Find("class_body", "enum_class_body")))
	t.Decl.Params = properties(w.kids(n.Find("primary_constructor").Find("class_parameters")))
	t.Decl.Data = slices.Contains(texts(n.Find("modifiers")), "data")
	return w.annotated(n, t)
}

// kotlinCompanion reads its members as the class's own, which is how they are used.
func kotlinCompanion(w *walker, n node) *syntax.Node { return w.read(n.Find("class_body")) }

func kotlinEnumEntry(w *walker, n node) *syntax.Node {
	value := syntax.Make(syntax.List, "", w.kids(n.Find("value_arguments"))...)
	return syntax.Make(syntax.Group, "", declare(n, w.read(n.Find("identifier")), "", value), w.read(n.Find("class_body")))
}

func kotlinClassParameter(w *walker, n node) *syntax.Node {
	return w.annotated(n, declare(n, w.read(n.Find("identifier")), n.After(":").Text(), w.read(n.After("="))))
}

func kotlinVariable(w *walker, n node) *syntax.Node { return w.read(n.Find("identifier")) }

func kotlinProperty(w *walker, n node) *syntax.Node {
	variable := n.Find("variable_declaration", "multi_variable_declaration")
	if !variable.Exists() {
		return operands(w, n)
	}
	value, accessors := w.read(n.After("=")), w.ofKind(n, "getter", "setter")
	if delegate := n.Find("property_delegate"); delegate.Exists() {
		value = syntax.Lazily(w.read(delegate))
	} else if value == nil && n.Has("getter") && accessors[0].Decl.Yields {
		value, accessors = accessors[0].Kids[0], accessors[1:]
	}
	property := w.annotated(n, declare(n, w.read(variable), variable.After(":").Text(), value))
	return syntax.Make(syntax.Group, "", append(accessors, property)...)
}

func kotlinFunction(w *walker, n node) *syntax.Node {
	body := n.Find("function_body", "block")
	params := kotlinParameters(w, n.Find("function_value_parameters"))
	f := function(n.Field("name").Text(), params, n.After(":").Text(), w.read(body))
	f.Decl.Yields = body.Has("=")
	if n.Has(".") {
		f.Decl.Owner = n.Find("user_type", "nullable_type").Text()
	}
	if n.Kind() == "secondary_constructor" {
		f.Text, f.Decl.Constructor, f.Decl.Type = "constructor", true, ""
		f.Kids = append(w.ofKind(n, "constructor_delegation_call"), f.Kids...)
	}
	return w.annotated(n, f)
}

// kotlinParameters joins each parameter with the modifiers before it and the
// default after it, which the grammar leaves as its siblings.
func kotlinParameters(w *walker, list node) (params []*syntax.Node) {
	var annotations []*syntax.Node
	for kid := range list.Kids() {
		switch {
		case kid.Kind() == "parameter_modifiers":
			annotations = w.ofKind(kid, "annotation")
		case kid.Kind() == "parameter":
			param := declare(kid, w.read(kid.Kid(0)), kid.Kid(1).Text(), nil)
			params, annotations = append(params, syntax.Annotate(param, annotations)), nil
		case len(params) > 0:
			params[len(params)-1].Kids[1] = w.read(kid)
		}
	}
	return params
}

func kotlinLambda(w *walker, n node) *syntax.Node {
	declared := n.Find("lambda_parameters")
	params, body := w.kids(declared), w.statements(n)
	if !declared.Exists() {
		params = append(params, place(syntax.Make(syntax.Name, "it"), n.Find("{")))
	}
	return yielding(function("", params, "", body...), true)
}

func kotlinIf(w *walker, n node) *syntax.Node {
	then, otherwise := n.After(")"), n.After("else")
	if then == otherwise {
		then = node{}
	}
	return syntax.If(w.field(n, "condition"), w.read(then), w.read(otherwise))
}

func kotlinWhen(w *walker, n node) *syntax.Node {
	otherwise := "else"
	if n.Kid(-1).Has("else") {
		otherwise = ""
	}
	return w.choice(w.ofKind(n, "when_subject"), n, otherwise, "when_entry")
}

func kotlinFor(w *walker, n node) *syntax.Node {
	each := syntax.Each(w.read(n.Find("variable_declaration", "multi_variable_declaration")), w.read(n.After("in")))
	return syntax.Loop(each, w.read(n.After(")")))
}

func kotlinTry(w *walker, n node) *syntax.Node {
	outcomes := syntax.Make(syntax.Branch, "", w.ofKind(n, "block", "catch_block")...)
	if !n.Has("finally_block") {
		return outcomes
	}
	return syntax.Make(syntax.Other, "", outcomes, w.read(n.Find("finally_block")))
}

func kotlinCatch(w *walker, n node) *syntax.Node {
	return syntax.Handler(syntax.Catches, n.After(":").Text(), w.read(n.Find("identifier")), w.read(n.Find("block")))
}

func kotlinReturn(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Return, "", w.except(n, "label")...)
}

// kotlinCall makes f(a) { b } one call, where the grammar sees two.
func kotlinCall(w *walker, n node) *syntax.Node {
	made := w.read(n.Kid(0))
	if n.Has("value_arguments") || n.Kid(0).Kind() != "call_expression" || !made.Is(syntax.Call) {
		made = w.invoke(made, n.Find("type_arguments"), n.Find("value_arguments"))
	}
	made.Kids = appendSome(made.Kids, w.read(n.Find("annotated_lambda").Find("lambda_literal")))
	return syntax.Scoped(made)
}

func kotlinArgument(w *walker, n node) *syntax.Node {
	if n.Has("=") {
		return syntax.Keyed(n.Kid(0).Text(), w.read(n.Kid(-1)))
	}
	return operands(w, n)
}

func kotlinNavigation(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Member, strings.Trim(n.Kid(-1).Text(), "`"), w.read(n.Kid(0)))
}

// kotlinBinary rereads f<T>(x), which the grammar may take for two comparisons.
func kotlinBinary(w *walker, n node) *syntax.Node {
	operator, left := n.Field("operator"), n.Field("left")
	if operator.Text() == ">" && left.End() == operator.Start() && left.Field("operator").Text() == "<" {
		return w.byTokens(n.Start(), n.End(), false)
	}
	return binary(w, n)
}

func kotlinInfix(w *walker, n node) *syntax.Node {
	return syntax.Infix(w.read(n.Kid(0)), n.Kid(1).Text(), w.read(n.Kid(2)))
}

// kotlinText finds each $name in a string, which the grammar leaves as text.
func kotlinText(decode decoder) decoder {
	return func(w *walker, start, end int) *syntax.Node {
		var parts []*syntax.Node
		for at := start; at < end; at++ {
			if w.text[at] == '\\' {
				at++
			} else if variable := syntax.Identifier(w.text[at+1 : end]); w.text[at] == '$' && variable != "" {
				parts = append(parts, decode(w, start, at), syntax.Make(syntax.Name, variable))
				start = at + 1 + len(variable)
				w.AddWord(variable, at+1, start, false)
			}
		}
		if parts == nil {
			return decode(w, start, end)
		}
		return syntax.Make(syntax.Concat, "", slices.Concat(parts, []*syntax.Node{decode(w, start, end)})...)
	}
}
