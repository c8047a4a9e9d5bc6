package lang

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

func goKinds() table {
	return table{
		"source_file":                    group,
		"block":                          block,
		"package_clause":                 packageClause,
		"import_spec":                    goImport,
		"type_spec type_alias":           goType,
		"field_declaration":              goField,
		"var_spec const_spec":            goSpec,
		"short_var_declaration":          goAssignment,
		"assignment_statement":           goAssignment,
		"receive_statement":              goAssignment,
		"if_statement":                   goIf,
		"for_statement":                  loop,
		"range_clause":                   goRange,
		"return_statement":               goReturn,
		"call_expression":                goCall,
		"type_assertion_expression":      inner("operand"),
		"type_conversion_expression":     goConversion,
		"composite_literal":              goComposite,
		"literal_value":                  goElements,
		"keyed_element":                  goKeyed,
		"selector_expression":            member("operand", "field"),
		"index_expression":               subscript,
		"binary_expression":              binary,
		"unary_expression":               operation,
		"slice_expression":               operation,
		"identifier blank_identifier":    name,
		"interpreted_string_literal":     quoted(escaped),
		"raw_string_literal":             quoted(verbatim),
		"qualified_type type_identifier": skip,

		"function_declaration method_declaration func_literal method_elem":   goFunction,
		"expression_switch_statement type_switch_statement select_statement": goSwitch,
		"expression_case type_case communication_case default_case":          scoped,
		"int_literal float_literal rune_literal true false nil iota":         constant,
		"function_type type_arguments type_parameter_list":                   skip,
	}
}

func packageClause(_ *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Package, n.Kid(-1).Text())
}

func goImport(w *walker, n node) *syntax.Node {
	w.field(n, "path")
	return syntax.GoImport(unquoted(n.Field("path")), n.Field("name").Text())
}

func goType(w *walker, n node) *syntax.Node {
	definition := n.Field("type")
	fields := definition.Find("field_declaration_list")
	var bases []string
	for field := range fields.Kids() {
		if !field.Field("name").Exists() {
			bases = append(bases, field.Field("type").Text())
		}
	}
	for embedded := range definition.Kids() {
		if embedded.Kind() == "type_elem" {
			bases = append(bases, embedded.Text())
		}
	}
	if n.Kind() == "type_alias" {
		bases = append(bases, definition.Text())
	}
	return typeOf(n.Field("name").Text(), bases, append(w.kids(fields), w.ofKind(definition, "method_elem")...)...)
}

func goField(w *walker, n node) *syntax.Node {
	fields := syntax.Make(syntax.Group, "")
	for _, field := range n.Fields("name") {
		fields.Kids = append(fields.Kids, declare(n, name(w, field), n.Field("type").Text(), nil))
	}
	return syntax.Annotate(fields, syntax.GoTags(w.field(n, "tag")))
}

func goFunction(w *walker, n node) *syntax.Node {
	result, outer, outerResult := n.Field("result"), w.fallible, w.result
	typ := result.Text()
	if result.Kind() == "parameter_list" {
		typ = result.Kid(0).Field("type").Text()
	}
	last := result.Kid(1).Field("type").Text()
	w.fallible = (last == "error" || last == "bool") && !result.Kid(2).Exists()
	w.result = result.Kid(0).Field("name")
	f := function(n.Field("name").Text(), goParameters(w, n.Field("parameters")), typ, w.field(n, "body"))
	w.fallible, w.result = outer, outerResult
	receiver := n.Field("receiver").Kid(0)
	f.Decl.Owner, f.Decl.Receiver = receiver.Field("type").Text(), receiver.Field("name").Text()
	if result.Kind() == "parameter_list" {
		f.Kids = append(goParameters(w, result), f.Kids...)
	}
	return f
}

func goParameters(w *walker, list node) (params []*syntax.Node) {
	for declared := range list.Kids() {
		typ, names := declared.Field("type").Text(), declared.Fields("name")
		if len(names) == 0 {
			params = append(params, declare(declared, nil, typ, nil))
		}
		for _, param := range names {
			params = append(params, declare(declared, place(name(w, param), param), typ, nil))
		}
	}
	return params
}

func goSpec(w *walker, n node) *syntax.Node {
	target, value := syntax.GoSides(w.each(slices.Values(n.Fields("name"))), w.kids(n.Field("value")))
	return declare(n, target, n.Field("type").Text(), value)
}

func goAssignment(w *walker, n node) *syntax.Node {
	right := w.kids(n.Field("right"))
	if n.Kind() == "receive_statement" {
		right = []*syntax.Node{w.field(n, "right")}
	}
	left := w.kids(n.Field("left"))
	target, value := syntax.GoSides(left, right)
	if operator := n.Field("operator"); operator.Exists() {
		return syntax.Make(syntax.Assign, operator.Text(), target, value)
	}
	if asserted := n.Field("right").Kid(0); asserted.Kind() == "type_assertion_expression" && len(right) == 1 && len(left) > 0 {
		return declareAsserted(n, left, asserted.Field("type").Text(), right[0])
	}
	return declare(n, target, "", value)
}

// declareAsserted gives v the type T in v, ok := x.(T).
func declareAsserted(n node, targets []*syntax.Node, typ string, value *syntax.Node) *syntax.Node {
	declared := syntax.Make(syntax.Group, "", declare(n, targets[0], typ, value))
	if len(targets) > 1 {
		declared.Kids = append(declared.Kids, declare(n, targets[1], "", nil))
	}
	return declared
}

func goReturn(w *walker, n node) *syntax.Node {
	results := w.kids(n.Kid(0))
	if len(results) == 0 && w.result.Exists() {
		return syntax.Make(syntax.Return, "", syntax.Make(syntax.Name, w.result.Text()))
	}
	if w.fallible && len(results) == 2 {
		return syntax.GoReturn(results[0], results[1])
	}
	return syntax.Make(syntax.Return, "", syntax.Tuple(results))
}

func goIf(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Block, "", w.field(n, "initializer"), conditional("consequence")(w, n))
}

func goRange(w *walker, n node) *syntax.Node {
	return syntax.GoRange(w.kids(n.Field("left")), w.field(n, "right"))
}

func goSwitch(w *walker, n node) *syntax.Node {
	head := []*syntax.Node{w.field(n, "initializer"), w.field(n, "value")}
	if alias := n.Field("alias"); alias.Exists() {
		head[1] = declare(alias, w.read(alias), "", head[1])
	}
	return w.choice(head, n, "default_case", "expression_case", "type_case", "communication_case")
}

// goCall reads panic as the end of a path, and new(T) as &T{}.
func goCall(w *walker, n node) *syntax.Node {
	switch first := n.Field("arguments").Kid(0); n.Field("function").Text() {
	case "panic":
		return syntax.Make(syntax.Throw, "", place(call(w, n), n))
	case "new":
		if strings.HasSuffix(first.Kind(), "identifier") || strings.HasSuffix(first.Kind(), "_type") {
			return syntax.Construct(first.Text(), nil)
		}
	}
	return call(w, n)
}

// goConversion reads load[T](x) as a call. The grammar cannot tell it from a conversion.
func goConversion(w *walker, n node) *syntax.Node {
	if typ := n.Field("type"); typ.Kind() == "generic_type" {
		return syntax.Make(syntax.Call, typ.Field("type_arguments").Text(), place(syntax.Path(typ.Text()), typ), w.field(n, "operand"))
	}
	return w.field(n, "operand")
}

func goComposite(w *walker, n node) *syntax.Node {
	switch typ := n.Field("type"); typ.Kind() {
	case "type_identifier", "qualified_type", "generic_type":
		return syntax.Construct(typ.Text(), w.kids(n.Field("body")))
	}
	return w.field(n, "body")
}

func goElements(w *walker, n node) *syntax.Node {
	if n.Has("keyed_element") {
		return record(w, n)
	}
	return list(w, n)
}

func goKeyed(w *walker, n node) *syntax.Node {
	key := w.read(n.Kid(0))
	if key.Is(syntax.Name) {
		key.Op = syntax.Symbol
	}
	return syntax.Pair(key, w.read(n.Kid(1)))
}
