package lang

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

func javaKinds() table {
	return table{
		"block constructor_body":           block,
		"package_declaration":              packageClause,
		"import_declaration":               javaImport,
		"annotation marker_annotation":     javaAnnotation,
		"element_value_pair":               keyword("key", "value"),
		"enum_constant":                    javaEnumConstant,
		"lambda_expression":                javaLambda,
		"spread_parameter":                 javaSpread,
		"resource":                         javaResource,
		"assignment_expression":            assignment,
		"if_statement ternary_expression":  conditional("consequence"),
		"enhanced_for_statement":           javaForEach,
		"switch_expression":                javaSwitch,
		"switch_rule":                      scoped,
		"switch_block_statement_group":     sequence,
		"try_with_resources_statement":     scoped,
		"try_statement":                    sequence,
		"return_statement":                 returns,
		"throw_statement":                  throws,
		"method_invocation":                javaCall,
		"explicit_constructor_invocation":  javaDelegation,
		"object_creation_expression":       javaNew,
		"method_reference":                 javaReference,
		"class_literal":                    qualified,
		"field_access":                     member("object", "field"),
		"scoped_identifier":                qualified,
		"array_access":                     subscript,
		"array_creation_expression":        inner("value"),
		"cast_expression":                  inner("value"),
		"instanceof_expression":            javaInstanceOf,
		"binary_expression":                binary,
		"unary_expression":                 operation,
		"identifier":                       name,
		"this":                             self,
		"super":                            symbol,
		"string_literal character_literal": quoted(escaped),

		"program class_body interface_body enum_body enum_body_declarations annotation_type_body":                 group,
		"class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration": javaType,
		"method_declaration constructor_declaration compact_constructor_declaration":                              javaMethod,
		"field_declaration constant_declaration local_variable_declaration":                                       javaVariables,
		"formal_parameter annotation_type_element_declaration":                                                    javaParameter,
		"catch_clause": javaCatch,
		"for_statement while_statement do_statement":                                                         loop,
		"array_initializer element_value_array_initializer":                                                  list,
		"decimal_integer_literal hex_integer_literal decimal_floating_point_literal true false null_literal": constant,
		"module_declaration receiver_parameter break_statement continue_statement":                           skip,
	}
}

func javaImport(_ *walker, n node) *syntax.Node {
	path := n.Kid(0).Text()
	if n.Has("asterisk") {
		path += ".*"
	}
	return syntax.ImportPath(path, ".", "")
}

func javaAnnotation(w *walker, n node) *syntax.Node {
	return syntax.AsAnnotation(w.invoke(syntax.Path(n.Field("name").Text()), node{}, n.Field("arguments")))
}

// annotated puts on a declaration the annotations among its modifiers.
func (w *walker) annotated(n node, declared *syntax.Node) *syntax.Node {
	return syntax.Annotate(declared, w.ofKind(n.Find("modifiers"), "annotation", "marker_annotation"))
}

func javaType(w *walker, n node) *syntax.Node {
	bases := slices.Concat(texts(n.Field("superclass")), texts(n.Find("super_interfaces", "extends_interfaces").Kid(0)))
	t := typeOf(n.Field("name").Text(), bases, w.field(n, "body"))
	t.Decl.Params = properties(w.kids(n.Field("parameters")))
	t.Decl.Data = n.Kind() == "record_declaration"
	return w.annotated(n, t)
}

func javaCatch(w *walker, n node) *syntax.Node {
	caught := n.Find("catch_formal_parameter")
	return syntax.Maybe(syntax.Handler(syntax.Catches, caught.Find("catch_type").Text(), w.field(caught, "name"), w.field(n, "body")))
}

// properties makes each parameter a field as well.
func properties(params []*syntax.Node) []*syntax.Node {
	params = slices.DeleteFunc(params, func(param *syntax.Node) bool { return !param.Is(syntax.Declare) })
	for _, param := range params {
		param.Decl.Property = true
	}
	return params
}

func javaEnumConstant(w *walker, n node) *syntax.Node {
	value := syntax.Make(syntax.List, "", w.kids(n.Field("arguments"))...)
	return syntax.Make(syntax.Group, "", declare(n, w.field(n, "name"), "", value), w.field(n, "body"))
}

func javaMethod(w *walker, n node) *syntax.Node {
	f := function(n.Field("name").Text(), w.kids(n.Field("parameters")), n.Field("type").Text(), w.field(n, "body"))
	f.Decl.Constructor = n.Kind() != "method_declaration"
	return w.annotated(n, f)
}

func javaLambda(w *walker, n node) *syntax.Node {
	params := w.kids(n.Field("parameters"))
	if lone := n.Field("parameters"); lone.Kind() == "identifier" {
		params = append(params, w.read(lone))
	}
	return yielding(function("", params, "", w.field(n, "body")), n.Field("body").Kind() != "block")
}

func javaParameter(w *walker, n node) *syntax.Node {
	return w.annotated(n, declaration("name", "value")(w, n))
}

func javaSpread(w *walker, n node) *syntax.Node {
	return w.annotated(n, declare(n, w.field(n.Find("variable_declarator"), "name"), "", nil))
}

func javaResource(w *walker, n node) *syntax.Node {
	if n.Field("value").Exists() {
		return javaParameter(w, n)
	}
	return operands(w, n)
}

func javaVariables(w *walker, n node) *syntax.Node {
	typ, variables := n.Field("type").Text(), syntax.Make(syntax.Group, "")
	for _, v := range n.Fields("declarator") {
		variables.Kids = append(variables.Kids, declare(v, w.field(v, "name"), typ, w.field(v, "value")))
	}
	return w.annotated(n, variables)
}

func javaForEach(w *walker, n node) *syntax.Node {
	each := declare(n.Field("name"), w.field(n, "name"), n.Field("type").Text(), index(w.field(n, "value"), nil))
	return syntax.Loop(each, w.field(n, "body"))
}

func javaSwitch(w *walker, n node) *syntax.Node {
	head, body := []*syntax.Node{w.field(n, "condition")}, n.Field("body")
	for arm := range body.Kids() {
		if arm.Kid(0).Has("default") {
			return w.choice(head, body, "", "switch_rule", "switch_block_statement_group")
		}
	}
	return w.choice(head, body, "default", "switch_rule", "switch_block_statement_group")
}

func javaCall(w *walker, n node) *syntax.Node {
	return w.invoke(w.method(n.Field("object"), n.Field("name").Text()), n.Field("type_arguments"), n.Field("arguments"))
}

func javaDelegation(w *walker, n node) *syntax.Node {
	return w.invoke(w.field(n, "constructor"), node{}, n.Field("arguments"))
}

func javaNew(w *walker, n node) *syntax.Node {
	typ := n.Field("type").Text()
	made := place(syntax.Construct(typ, w.kids(n.Field("arguments"))), n)
	if body := n.Find("class_body"); body.Exists() {
		return syntax.Make(syntax.Group, "", place(typeOf("", []string{typ}, w.read(body)), body), made)
	}
	return made
}

func javaReference(w *walker, n node) *syntax.Node {
	if n.Has("new") {
		return syntax.Make(syntax.Member, "new", syntax.Path(n.Kid(0).Text()))
	}
	return syntax.Make(syntax.Member, n.Kid(-1).Text(), w.read(n.Kid(0)))
}

func javaInstanceOf(w *walker, n node) *syntax.Node {
	test := syntax.Make(syntax.Other, "instanceof")
	if !n.Field("name").Exists() {
		test.Kids = append(test.Kids, w.field(n, "left"))
		return test
	}
	return syntax.Make(syntax.Group, "", declare(n, w.field(n, "name"), n.Field("right").Text(), w.field(n, "left")), test)
}
