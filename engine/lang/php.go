package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

func phpKinds() table {
	return table{
		"namespace_definition":        phpNamespace,
		"namespace_use_declaration":   phpUse,
		"attribute":                   phpAttribute,
		"property_declaration":        phpProperties,
		"const_element enum_case":     phpConstant,
		"static_variable_declaration": declaration("name", "value"),
		"global_declaration":          phpGlobal,
		"if_statement else_if_clause": conditional("body"),
		"conditional_expression":      phpTernary,
		"foreach_statement":           phpForEach,
		"switch_statement":            phpSwitch,
		"match_expression":            phpSwitch,
		"return_statement":            returns,
		"unset_statement":             deletion,
		"throw_expression":            throws,
		"function_call_expression":    call,
		"scoped_call_expression":      phpMethodCall,
		"object_creation_expression":  phpNew,
		"argument":                    phpArgument,
		"subscript_expression":        phpSubscript,
		"binary_expression":           binary,
		"unary_op_expression":         operation,
		"cast_expression":             inner("value"),
		"array_creation_expression":   phpArray,
		"array_element_initializer":   phpElement,
		"list_literal":                phpList,
		"variable_name":               phpVariable,
		"dynamic_variable_name":       phpVariable,
		"name qualified_name":         qualified,
		"relative_scope":              self,
		"string":                      quoted(singleQuoted),
		"shell_command_expression":    backticks,
		"encapsed_string":             quoted(escaped),
		"heredoc nowdoc":              phpHeredoc,
		"integer float boolean null":  constant,
		"use_declaration":             skip,

		"program compound_statement colon_block declaration_list enum_declaration_list":              group,
		"class_declaration interface_declaration trait_declaration enum_declaration anonymous_class": phpClass,
		"function_definition method_declaration anonymous_function arrow_function":                   phpFunction,
		"simple_parameter variadic_parameter property_promotion_parameter":                           phpParameter,
		"assignment_expression augmented_assignment_expression reference_assignment_expression":      assignment,
		"catch_clause": phpCatch,
		"for_statement while_statement do_statement":                                                    loop,
		"try_statement case_statement default_statement match_conditional_expression const_declaration": sequence,
		"member_call_expression nullsafe_member_call_expression":                                        phpMethodCall,
		"include_expression include_once_expression require_expression require_once_expression":         phpInclude,
		"echo_statement print_intrinsic":                                                                phpEcho,
		"member_access_expression nullsafe_member_access_expression " +
			"scoped_property_access_expression class_constant_access_expression": phpMember,
	}
}

func phpNamespace(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Group, "", syntax.Make(syntax.Package, n.Field("name").Text()), w.field(n, "body"))
}

func phpUse(_ *walker, n node) *syntax.Node {
	prefix, clauses, imports := "", n, syntax.Make(syntax.Group, "")
	if body := n.Field("body"); body.Exists() {
		prefix, clauses = n.Kid(0).Text()+`\`, body
	}
	for clause := range clauses.Kids() {
		imported := syntax.ImportPath(prefix+clause.Kid(0).Text(), `\`, clause.Field("alias").Text())
		imports.Kids = append(imports.Kids, place(imported, n))
	}
	return imports
}

func phpInclude(w *walker, n node) *syntax.Node {
	return syntax.Includes(operands(w, n), n.Text())
}

func phpAttribute(w *walker, n node) *syntax.Node {
	return syntax.AsAnnotation(w.invoke(w.read(n.Kid(0)), node{}, n.Field("parameters")))
}

func (w *walker) attributed(n node, declared *syntax.Node) *syntax.Node {
	var attributes []*syntax.Node
	for group := range n.Field("attributes").Kids() {
		attributes = append(attributes, w.ofKind(group, "attribute")...)
	}
	return syntax.Annotate(declared, attributes)
}

func phpClass(w *walker, n node) *syntax.Node {
	bases := slices.Concat(texts(n.Find("base_clause")), texts(n.Find("class_interface_clause")))
	for member := range n.Field("body").Kids() {
		if member.Kind() == "use_declaration" { // of traits
			bases = append(bases, texts(member)...)
		}
	}
	return w.attributed(n, typeOf(n.Field("name").Text(), bases, w.read(n.Find("arguments")), w.field(n, "body")))
}

func phpFunction(w *walker, n node) *syntax.Node {
	f := function(n.Field("name").Text(), w.kids(n.Field("parameters")), n.Field("return_type").Text(), w.field(n, "body"))
	f.Decl.Constructor = f.Text == "__construct"
	return w.attributed(n, yielding(f, n.Kind() == "arrow_function"))
}

func phpParameter(w *walker, n node) *syntax.Node {
	param := declaration("name", "default_value")(w, n)
	param.Decl.Property = n.Kind() == "property_promotion_parameter"
	return w.attributed(n, param)
}

func phpProperties(w *walker, n node) *syntax.Node {
	fields := syntax.Make(syntax.Group, "")
	for element := range n.Kids() {
		if element.Kind() == "property_element" {
			field := declare(n, w.field(element, "name"), n.Field("type").Text(), w.field(element, "default_value"))
			fields.Kids = append(fields.Kids, field)
		}
	}
	fields.Kids = appendSome(fields.Kids, w.read(n.Find("property_hook_list")))
	return w.attributed(n, fields)
}

func phpConstant(w *walker, n node) *syntax.Node {
	return declare(n, w.read(n.Find("name")), "", w.read(n.After("=")))
}

func phpGlobal(w *walker, n node) *syntax.Node {
	outer := w.kids(n)
	for _, variable := range outer {
		variable.Op = syntax.Outer
	}
	return syntax.Make(syntax.Group, "", outer...)
}

func phpTernary(w *walker, n node) *syntax.Node {
	if !n.Field("body").Exists() {
		return syntax.Make(syntax.Fallback, "", w.kids(n)...)
	}
	return conditional("body")(w, n)
}

func phpForEach(w *walker, n node) *syntax.Node {
	target := n.After("as")
	if target.Kind() == "pair" {
		target = target.Kid(1)
	}
	return syntax.Loop(syntax.Each(w.read(target), w.read(n.Kid(0))), w.read(n.After(")")))
}

func phpSwitch(w *walker, n node) *syntax.Node {
	head, body := []*syntax.Node{w.field(n, "condition")}, n.Field("body")
	if n.Kind() == "match_expression" {
		return w.choice(head, body, "", "match_conditional_expression", "match_default_expression")
	}
	return w.choice(head, body, "default_statement", "case_statement")
}

func phpEcho(w *walker, n node) *syntax.Node {
	return w.invoke(syntax.Make(syntax.Symbol, syntax.Identifier(n.Text())), node{}, n)
}

func phpVariable(w *walker, n node) *syntax.Node {
	if n.Text() == "$this" {
		return self(w, n)
	}
	return syntax.Make(syntax.Name, strings.Trim(n.Text(), "${}"))
}

func phpMember(w *walker, n node) *syntax.Node {
	field := cmp.Or(n.Field("name"), n.Kid(-1))
	return syntax.Make(syntax.Member, strings.TrimPrefix(field.Text(), "$"), w.read(n.Kid(0)))
}

func phpMethodCall(w *walker, n node) *syntax.Node {
	return w.invoke(phpMember(w, n), node{}, n.Field("arguments"))
}

func phpNew(w *walker, n node) *syntax.Node {
	made := w.invoke(w.read(n.Kid(0)), node{}, n.Find("arguments"))
	made.Op = syntax.New
	return made
}

func phpArgument(w *walker, n node) *syntax.Node {
	return syntax.Keyed(n.Field("name").Text(), w.read(n.Kid(-1)))
}

func phpArray(w *walker, n node) *syntax.Node {
	return syntax.Collection(w.kids(n))
}

func phpElement(w *walker, n node) *syntax.Node {
	if n.Has("=>") {
		return syntax.Pair(w.read(n.Kid(0)), w.read(n.Kid(1)))
	}
	return operands(w, n)
}

func phpList(w *walker, n node) *syntax.Node {
	var targets []*syntax.Node
	key := ""
	for _, kid := range w.kids(n) {
		if kid.Is(syntax.String) {
			key = kid.Text
		} else {
			targets, key = append(targets, syntax.Keyed(key, kid)), ""
		}
	}
	return syntax.Collection(targets)
}

func phpHeredoc(w *walker, n node) *syntax.Node {
	body := n.Field("value")
	start, end := syntax.HeredocText(w.text, body.Start(), body.End())
	if n.Kind() == "nowdoc" {
		return verbatim(w, start, end)
	}
	return w.template(body, start, end, escaped)
}

// phpSubscript also reads "$row[key]", in which a bare key is a string.
func phpSubscript(w *walker, n node) *syntax.Node {
	if key := n.Kid(1); key.Kind() == "name" && key.Text() != strings.ToUpper(key.Text()) {
		return index(w.read(n.Kid(0)), verbatim(w, key.Start(), key.End()))
	}
	return subscript(w, n)
}

func phpCatch(w *walker, n node) *syntax.Node {
	return syntax.Maybe(syntax.Handler(syntax.Catches, n.Field("type").Text(), w.field(n, "name"), w.field(n, "type"), w.field(n, "body")))
}
