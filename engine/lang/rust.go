package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/lang/tokens"
)

func rustKinds() table {
	return table{
		"block":                                 block,
		"use_declaration":                       rustUse,
		"extern_crate_declaration":              rustExternCrate,
		"attribute_item":                        rustAttribute,
		"struct_item enum_item trait_item":      rustType,
		"mod_item":                              namespace,
		"impl_item":                             rustImpl,
		"closure_expression":                    rustFunction,
		"enum_variant":                          rustVariant,
		"field_declaration":                     declaration("name", "value"),
		"const_item static_item":                declaration("name", "value"),
		"parameter let_condition":               declaration("pattern", "value"),
		"let_declaration":                       rustLet,
		"if_expression":                         conditional("consequence"),
		"match_expression":                      rustMatch,
		"for_expression":                        forEach("pattern", "value"),
		"while_expression loop_expression":      loop,
		"return_expression":                     returns,
		"call_expression":                       rustCall,
		"macro_invocation":                      rustMacro,
		"struct_expression":                     rustStruct,
		"field_initializer":                     keyword("field", "value"),
		"shorthand_field_initializer":           shorthand,
		"shorthand_field_identifier":            shorthand,
		"struct_pattern":                        rustStructPattern,
		"field_pattern":                         rustFieldPattern,
		"tuple_struct_pattern":                  rustVariantPattern,
		"field_expression":                      member("value", "field"),
		"scoped_identifier":                     rustPath,
		"index_expression":                      subscript,
		"type_cast_expression":                  inner("value"),
		"binary_expression":                     binary,
		"unary_expression range_expression":     operation,
		"identifier field_identifier":           name,
		"crate super":                           symbol,
		"self":                                  self,
		"string_literal char_literal":           quoted(escaped),
		"raw_string_literal":                    rustRawString,
		"function_item function_signature_item": rustFunction,

		"source_file declaration_list field_declaration_list enum_variant_list": group,
		"assignment_expression compound_assignment_expr":                        assignment,
		"array_expression tuple_expression tuple_pattern slice_pattern":         list,
		"integer_literal float_literal boolean_literal":                         constant,
		"self_parameter macro_definition inner_attribute_item type_item label " +
			"scoped_type_identifier generic_type type_arguments": skip,
	}
}

func rustUse(_ *walker, n node) *syntax.Node {
	imports := syntax.Make(syntax.Group, "")
	var add func(prefix string, tree node)
	add = func(prefix string, tree node) {
		switch tree.Kind() {
		case "scoped_use_list":
			add(prefix+tree.Field("path").Text()+"::", tree.Field("list"))
		case "use_list":
			for kid := range tree.Kids() {
				add(prefix, kid)
			}
		default:
			written := tree
			if tree.Kind() == "use_as_clause" {
				written = tree.Field("path")
			}
			path := strings.TrimSuffix(prefix+written.Text(), "::self")
			imports.Kids = append(imports.Kids, place(syntax.ImportPath(path, "::", tree.Field("alias").Text()), n))
		}
	}
	add("", n.Field("argument"))
	return imports
}

func rustExternCrate(_ *walker, n node) *syntax.Node {
	return syntax.ImportPath(n.Field("name").Text(), "::", n.Field("alias").Text())
}

func rustAttribute(w *walker, n node) *syntax.Node {
	attribute := n.Kid(0)
	kids := append([]*syntax.Node{syntax.Path(attribute.Kid(0).Text())}, w.tokenTree(attribute.Field("arguments"))...)
	return syntax.Make(syntax.Annotation, "", appendSome(kids, w.field(attribute, "value"))...)
}

func rustType(w *walker, n node) *syntax.Node {
	return typeOf(n.Field("name").Text(), nil, w.field(n, "body"))
}

// rustVariant gives an enum the named fields of a variant.
func rustVariant(w *walker, n node) *syntax.Node {
	if n.Field("body").Kind() != "field_declaration_list" {
		return nil
	}
	return w.field(n, "body")
}

func rustImpl(w *walker, n node) *syntax.Node {
	return syntax.Own(w.field(n, "body"), n.Field("type").Text())
}

func rustFunction(w *walker, n node) *syntax.Node {
	params := attach(w.kids(n.Field("parameters")))
	return yielding(function(n.Field("name").Text(), params, n.Field("return_type").Text(), w.field(n, "body")), true)
}

func rustLet(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Group, "", declaration("pattern", "value")(w, n), syntax.Maybe(w.field(n, "alternative")))
}

// rustMatch names its subject, so that each arm's pattern can take it apart.
func rustMatch(w *walker, n node) *syntax.Node {
	subject, arms := syntax.Make(syntax.Name, "match"), syntax.Make(syntax.Branch, "")
	for arm := range n.Field("body").Kids() {
		pattern := arm.Field("pattern")
		var bound *syntax.Node
		if target := w.read(pattern.Kid(0)); !target.Is(syntax.Member) && pattern.Text() != "None" {
			bound = declare(pattern, target, "", subject)
		}
		arms.Kids = append(arms.Kids, syntax.Make(syntax.Block, "", bound, w.field(pattern, "condition"), w.field(arm, "value")))
	}
	return syntax.Make(syntax.Block, "", declare(n.Field("value"), subject, "", w.field(n, "value")), arms)
}

// rustVariantPattern gives x all of the value in Some(x) and Ok(x).
func rustVariantPattern(w *walker, n node) *syntax.Node {
	targets := w.except(n, "type")
	if n.Field("type").Text() == "Err" {
		return syntax.Make(syntax.Record, "", syntax.Keyed("err", syntax.Tuple(targets)))
	}
	return syntax.Tuple(targets)
}

func rustStructPattern(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Record, "", w.except(n, "type")...)
}

func rustFieldPattern(w *walker, n node) *syntax.Node {
	return syntax.Keyed(n.Field("name").Text(), w.read(n.Kid(-1)))
}

func rustPath(w *walker, n node) *syntax.Node {
	if n.Field("path").Text() == "Self" {
		return syntax.Make(syntax.Member, n.Field("name").Text(), self(w, n))
	}
	return syntax.Make(syntax.Member, n.Field("name").Text(), syntax.Path(n.Field("path").Text()))
}

func rustCall(w *walker, n node) *syntax.Node {
	if generic := n.Field("function"); generic.Kind() == "generic_function" {
		return w.invoke(w.field(generic, "function"), generic.Field("type_arguments"), n.Field("arguments"))
	}
	return call(w, n)
}

func rustStruct(w *walker, n node) *syntax.Node {
	return syntax.Construct(n.Field("name").Text(), w.kids(n.Field("body")))
}

func rustMacro(w *walker, n node) *syntax.Node {
	macro, body := n.Field("macro").Text(), n.Find("token_tree")
	if strings.HasSuffix(macro, "lazy_static") {
		return w.lazyStatics(body)
	}
	return syntax.Expand(syntax.Path(macro), w.tokenTree(body))
}

// lazyStatics declares the NAME of each static ref NAME: Type = value;
func (w *walker) lazyStatics(body node) *syntax.Node {
	statics, parts, end := syntax.Make(syntax.Group, ""), slices.Collect(body.Kids()), body.End()-1
	for i := len(parts) - 2; i >= 0; i-- {
		if parts[i].Text() != "ref" {
			continue
		}
		target := parts[i+1]
		rest := w.text[min(target.End(), end):end]
		if from, to := strings.IndexByte(rest, '='), strings.LastIndexByte(rest, ';'); 0 <= from && from < to {
			value, err := tokens.Arguments(&w.Tree, w.region(target.End()+from+1, target.End()+to))
			if w.err = cmp.Or(w.err, err); len(value) > 0 {
				statics.Kids = append(statics.Kids, declare(target, name(w, target), "", value[0]))
			}
		}
		end = parts[i].Start()
	}
	slices.Reverse(statics.Kids)
	return statics
}

// tokenTree reads a macro's arguments, which the grammar leaves as tokens.
func (w *walker) tokenTree(n node) []*syntax.Node {
	if n.End()-n.Start() < 2 {
		return nil
	}
	args, err := tokens.Arguments(&w.Tree, w.region(n.Start()+1, n.End()-1))
	w.err = cmp.Or(w.err, err)
	return args
}

func rustRawString(w *walker, n node) *syntax.Node {
	content := n.Find("string_content")
	return verbatim(w, content.Start(), content.End())
}
