package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// jsKinds serves TypeScript too, whose grammars extend JavaScript's.
func jsKinds() table {
	return table{
		"program class_body":                         group,
		"statement_block":                            block,
		"import_statement":                           jsImport,
		"export_statement":                           jsExport,
		"decorator":                                  decorator,
		"enum_declaration interface_declaration":     jsType,
		"enum_body interface_body":                   sequence,
		"enum_assignment":                            declaration("name", "value"),
		"required_parameter optional_parameter":      jsParameter,
		"lexical_declaration variable_declaration":   jsVariables,
		"if_statement ternary_expression":            conditional("consequence"),
		"internal_module":                            namespace,
		"for_in_statement":                           jsForIn,
		"type_alias_declaration":                     jsAlias,
		"switch_statement":                           jsSwitch,
		"switch_case switch_default":                 sequence,
		"try_statement sequence_expression":          sequence,
		"catch_clause":                               jsCatch,
		"for_statement while_statement do_statement": loop,
		"return_statement":                           returns,
		"throw_statement":                            throws,
		"call_expression":                            jsCall,
		"new_expression":                             jsNew,
		"member_expression":                          member("object", "property"),
		"subscript_expression":                       jsSubscript,
		"binary_expression":                          binary,
		"unary_expression":                           operation,
		"array":                                      list,
		"array_pattern":                              jsArrayPattern,
		"object object_pattern":                      record,
		"pair pair_pattern":                          pair,
		"jsx_attribute":                              jsxAttribute,
		"jsx_closing_element":                        skip,
		"identifier":                                 name,
		"this":                                       self,
		"meta_property":                              qualified,
		"string template_string":                     quoted(escaped),
		"number true false null undefined regex":     constant,

		"class class_declaration abstract_class_declaration":                  jsType,
		"field_definition public_field_definition property_signature":         jsField,
		"assignment_expression augmented_assignment_expression":               assignment,
		"assignment_pattern object_assignment_pattern":                        jsDefault,
		"property_identifier private_property_identifier super import":        symbol,
		"shorthand_property_identifier shorthand_property_identifier_pattern": shorthand,
		"as_expression satisfies_expression":                                  jsCast,

		"function_declaration function_expression generator_function generator_function_declaration " +
			"arrow_function method_definition method_signature abstract_method_signature": jsFunction,
		"type_annotation type_arguments type_parameters function_signature " +
			"index_signature call_signature construct_signature": skip,
	}
}

func jsCast(w *walker, n node) *syntax.Node { return w.read(n.Kid(0)) }

func jsType(w *walker, n node) *syntax.Node {
	var bases []string
	var computed []*syntax.Node
	add := func(base node) {
		if base.Kind() != "type_arguments" {
			bases, computed = append(bases, base.Text()), appendSome(computed, w.read(base))
		}
	}
	for clause := range n.Find("class_heritage", "extends_type_clause").Kids() {
		if !strings.HasSuffix(clause.Kind(), "_clause") {
			add(clause)
			continue
		}
		for base := range clause.Kids() {
			add(base)
		}
	}
	t := typeOf(n.Field("name").Text(), bases, append(computed, w.field(n, "body"))...)
	return syntax.Annotate(t, w.ofKind(n, "decorator"))
}

func jsField(w *walker, n node) *syntax.Node {
	key := cmp.Or(n.Field("name"), n.Field("property"))
	field := declare(n, syntax.Make(syntax.Name, unquoted(key)), n.Field("type").Text(), w.field(n, "value"))
	if inPlace := n.Field("type").Kid(0); inPlace.Kind() == "object_type" && n.Kind() == "property_signature" {
		field.Decl.Type = "TypeOf_" + unquoted(key)
		return syntax.Make(syntax.Group, "", place(typeOf(field.Decl.Type, nil, w.kids(inPlace)...), inPlace), field)
	}
	return syntax.Annotate(field, w.ofKind(n, "decorator"))
}

func jsFunction(w *walker, n node) *syntax.Node {
	params := appendSome(w.kids(n.Field("parameters")), w.field(n, "parameter"))
	f := function(unquoted(n.Field("name")), params, n.Field("return_type").Text(), w.field(n, "body"))
	f.Decl.Yields = n.Field("body").Kind() != "statement_block"
	if n.Kind() == "method_definition" {
		f.Key, f.Decl.Constructor = f.Text, f.Text == "constructor"
	}
	return syntax.Annotate(f, w.ofKind(n, "decorator"))
}

func jsParameter(w *walker, n node) *syntax.Node {
	if n.Field("pattern").Kind() == "this" {
		return nil
	}
	param := declaration("pattern", "value")(w, n)
	param.Decl.Property = n.Has("accessibility_modifier", "readonly")
	return syntax.Annotate(param, w.ofKind(n, "decorator"))
}

func jsVariables(w *walker, n node) *syntax.Node {
	variables := syntax.Make(syntax.Group, "")
	for v := range n.Kids() {
		declared := declaration("name", "value")(w, v)
		if n.Has("var") {
			declared.Text = syntax.Hoisted
		}
		variables.Kids = append(variables.Kids, syntax.Required(declared))
	}
	return variables
}

func jsDefault(w *walker, n node) *syntax.Node {
	target := w.field(n, "left")
	if target == nil {
		return nil
	}
	return syntax.Keyed(target.Key, syntax.Make(syntax.Fallback, "", target, w.field(n, "right")))
}

// jsArrayPattern keeps the holes of [, b], which decide the positions.
func jsArrayPattern(w *walker, n node) *syntax.Node {
	targets := []*syntax.Node{nil}
	for kid := range n.All() {
		if kid.Kind() == "," {
			targets = append(targets, nil)
		} else if kid.Named() {
			targets[len(targets)-1] = w.read(kid)
		}
	}
	return syntax.Make(syntax.List, "", targets...)
}

func jsSwitch(w *walker, n node) *syntax.Node {
	return w.choice([]*syntax.Node{w.field(n, "value")}, n.Field("body"), "switch_default", "switch_case")
}

func jsCatch(w *walker, n node) *syntax.Node {
	return syntax.Maybe(syntax.Handler(syntax.Catches, "", w.field(n, "parameter"), w.field(n, "body")))
}

func jsForIn(w *walker, n node) *syntax.Node {
	each := syntax.Each
	if n.Field("operator").Text() == "in" {
		each = syntax.EachKey
	}
	return syntax.Loop(each(w.field(n, "left"), w.field(n, "right")), w.field(n, "body"))
}

// jsAlias reads type T = A & { ... } as the interface that it amounts to.
// One that is inferred from a schema, as z.infer<typeof login> is, is another name for that.
func jsAlias(w *walker, n node) *syntax.Node {
	name := n.Field("name").Text()
	if _, schema, isInferred := strings.Cut(n.Field("value").Text(), ".infer<typeof "); isInferred && schema != name+">" {
		return declare(n, syntax.Make(syntax.Name, name), "", syntax.Make(syntax.Name, strings.TrimSuffix(schema, ">")))
	}
	if kind := n.Field("value").Kind(); kind != "object_type" && kind != "intersection_type" {
		return nil
	}
	var bases []string
	var members []*syntax.Node
	for pending := []node{n.Field("value")}; len(pending) > 0; pending = pending[1:] {
		switch part := pending[0]; part.Kind() {
		case "object_type":
			members = append(members, w.kids(part)...)
		case "intersection_type":
			pending = slices.AppendSeq(pending, part.Kids())
		case "type_identifier":
			bases = append(bases, part.Text())
		}
	}
	return typeOf(name, bases, members...)
}

func jsCall(w *walker, n node) *syntax.Node {
	if arguments := n.Field("arguments"); arguments.Kind() == "template_string" {
		return syntax.Make(syntax.Call, "", w.field(n, "function"), w.read(arguments))
	}
	return syntax.Requires(place(call(w, n), n))
}

func jsNew(w *walker, n node) *syntax.Node {
	made := w.invoke(w.field(n, "constructor"), n.Field("type_arguments"), n.Field("arguments"))
	made.Op = syntax.New
	return made
}

func jsSubscript(w *walker, n node) *syntax.Node {
	return index(w.field(n, "object"), w.field(n, "index"))
}

func jsxAttribute(w *walker, n node) *syntax.Node {
	return syntax.Keyed(n.Kid(0).Text(), w.read(n.Kid(1)))
}

func jsImport(w *walker, n node) *syntax.Node {
	if clause := n.Find("import_require_clause"); clause.Exists() {
		return syntax.ImportOf(unquoted(clause.Field("source")), "", clause.Kid(0).Text())
	}
	return w.jsNames(n, n.Find("import_clause"))
}

// jsNames imports what a clause names from the source of the statement n.
func (w *walker) jsNames(n, clause node) *syntax.Node {
	w.field(n, "source")
	imports := syntax.Make(syntax.Group, "")
	add := func(member, as string, at node) {
		if member == "default" {
			member = ""
		}
		imported := syntax.ImportOf(unquoted(n.Field("source")), member, as)
		imported.Decl = &syntax.Decl{TypeOnly: n.Has("type") || at.Has("type")}
		imports.Kids = append(imports.Kids, place(imported, n))
	}
	for part := range clause.Kids() {
		switch part.Kind() {
		case "identifier":
			add("", part.Text(), part)
		case "namespace_import", "namespace_export":
			add("", part.Kid(0).Text(), part)
		case "named_imports", "export_clause":
			for specifier := range part.Kids() {
				add(specifier.Kid(0).Text(), specifier.Kid(-1).Text(), specifier)
			}
		}
	}
	if n.Has("*") {
		add("*", "", n)
	} else if imports.Kids == nil {
		add("", "", n)
	}
	return imports
}

func jsExport(w *walker, n node) *syntax.Node {
	if n.Field("source").Exists() {
		return w.jsNames(n, n)
	}
	exports := syntax.Make(syntax.Group, "")
	export := func(as string, value *syntax.Node) {
		exports.Kids = append(exports.Kids, declare(n, syntax.Make(syntax.Name, as), "", value))
	}
	if declared := n.Field("declaration"); declared.Exists() {
		exports.Kids = append(exports.Kids, syntax.Annotate(w.read(declared), w.ofKind(n, "decorator")))
		if n.Has("default") {
			export("default", symbol(w, declared.Field("name")))
		}
	} else if n.Has("default", "=") {
		export("default", syntax.Annotate(w.read(n.Kid(-1)), w.ofKind(n, "decorator")))
	}
	for specifier := range n.Find("export_clause").Kids() {
		if alias := specifier.Field("alias"); alias.Exists() {
			export(alias.Text(), w.field(specifier, "name"))
		}
	}
	return exports
}
