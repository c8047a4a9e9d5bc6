package lang

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

func pythonKinds() table {
	return table{
		"module block":                     group,
		"import_statement":                 pythonImport,
		"import_from_statement":            pythonImport,
		"expression_statement":             pythonStatement,
		"decorated_definition":             pythonDecorated,
		"decorator":                        decorator,
		"class_definition":                 pythonClass,
		"function_definition lambda":       pythonFunction,
		"typed_parameter":                  pythonTyped,
		"default_parameter":                declaration("name", "value"),
		"typed_default_parameter":          pythonTyped,
		"assignment":                       pythonAssignment,
		"augmented_assignment":             assignment,
		"named_expression":                 pythonWalrus,
		"as_pattern":                       pythonAs,
		"global_statement":                 pythonGlobal,
		"nonlocal_statement":               pythonGlobal,
		"if_statement elif_clause":         conditional("consequence"),
		"conditional_expression":           pythonTernary,
		"for_statement":                    pythonFor,
		"for_in_clause":                    pythonFor,
		"except_clause":                    pythonExcept,
		"while_statement":                  loop,
		"case_clause":                      maybe,
		"try_statement with_statement":     sequence,
		"return_statement yield":           returns,
		"raise_statement":                  throws,
		"assert_statement":                 pythonAssert,
		"delete_statement":                 deletion,
		"print_statement":                  pythonPrint,
		"call":                             pythonCall,
		"keyword_argument":                 keyword("name", "value"),
		"attribute":                        member("object", "attribute"),
		"subscript":                        pythonSubscript,
		"binary_operator boolean_operator": binary,
		"identifier":                       name,
		"string":                           pythonString,
		"concatenated_string":              adjacent,
		"interpolation":                    inner("expression"),
		"dictionary":                       record,
		"pair":                             pair,
		"integer float true false none":    constant,
		"type future_import_statement":     skip,

		"unary_operator not_operator comparison_operator slice":                              operation,
		"list tuple set expression_list pattern_list tuple_pattern list_pattern":             list,
		"list_comprehension set_comprehension dictionary_comprehension generator_expression": pythonComprehension,
	}
}

func decorator(w *walker, n node) *syntax.Node { return syntax.AsAnnotation(w.read(n.Kid(0))) }

// adjacent reads strings that are joined by standing side by side.
func adjacent(w *walker, n node) *syntax.Node { return syntax.Make(syntax.Concat, "", w.kids(n)...) }

func pythonImport(_ *walker, n node) *syntax.Node {
	from := n.Field("module_name").Text()
	if n.Has("wildcard_import") {
		return syntax.ImportOf(from, "*", "")
	}
	imports := syntax.Make(syntax.Group, "")
	for _, imported := range n.Fields("name") {
		module, member, as := imported.Text(), "", imported.Text()
		if alias := imported.Field("alias"); alias.Exists() {
			module, as = imported.Field("name").Text(), alias.Text()
		}
		if from != "" {
			module, member = from, module
		}
		imports.Kids = append(imports.Kids, place(syntax.ImportOf(module, member, as), n))
	}
	return imports
}

// pythonStatement leaves out a docstring, which is a comment by another name.
func pythonStatement(w *walker, n node) *syntax.Node {
	if first := n.Kid(0); first.Kind() == "string" && !first.Has("interpolation") && !n.Kid(1).Exists() {
		return nil
	}
	return sequence(w, n)
}

func pythonDecorated(w *walker, n node) *syntax.Node {
	return syntax.Annotate(w.field(n, "definition"), w.ofKind(n, "decorator"))
}

func pythonClass(w *walker, n node) *syntax.Node {
	bases := slices.DeleteFunc(texts(n.Field("superclasses")), func(base string) bool { return strings.Contains(base, "=") })
	calls := w.ofKind(n.Field("superclasses"), "call", "keyword_argument")
	return typeOf(n.Field("name").Text(), bases, append(calls, w.field(n, "body"))...)
}

func pythonFunction(w *walker, n node) *syntax.Node {
	f := function(n.Field("name").Text(), w.kids(n.Field("parameters")), pythonType(n.Field("return_type")), w.field(n, "body"))
	f.Decl.Constructor = f.Text == "__init__"
	return yielding(syntax.TakeReceiver(f), n.Kind() == "lambda")
}

// pythonTyped reads the calls in a type as annotations, since that is how
// Annotated[User, Depends(current_user)] is meant.
func pythonTyped(w *walker, n node) *syntax.Node {
	typ := n.Field("type")
	written := pythonType(typ)
	for _, wrapper := range [...]string{"Annotated[", "Optional[", "Final["} {
		if inside, ok := strings.CutPrefix(written, wrapper); ok {
			written, _, _ = strings.Cut(strings.TrimSuffix(inside, "]"), ",")
		}
	}
	return syntax.Annotate(declare(n, w.read(n.Kid(0)), written, w.read(n.After("="))), w.callsIn(typ))
}

// pythonType drops the quotes of forward references, as in "Redis" and list["Visit"].
func pythonType(n node) string { return unquoter.Replace(n.Text()) }

var unquoter = strings.NewReplacer(`"`, "", "'", "")

func (w *walker) callsIn(n node) (annotations []*syntax.Node) {
	if n.Kind() == "call" {
		return []*syntax.Node{syntax.AsAnnotation(w.read(n))}
	}
	for kid := range n.Kids() {
		annotations = append(annotations, w.callsIn(kid)...)
	}
	return annotations
}

func pythonAssignment(w *walker, n node) *syntax.Node {
	if n.Field("type").Exists() {
		return pythonTyped(w, n)
	}
	return assignment(w, n)
}

func pythonWalrus(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Assign, "=", w.field(n, "name"), w.field(n, "value"))
}

func pythonAs(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Assign, "=", w.read(n.Kid(-1)), w.read(n.Kid(0)))
}

func pythonGlobal(_ *walker, n node) *syntax.Node {
	outer := syntax.Make(syntax.Group, "")
	for _, name := range texts(n) {
		outer.Kids = append(outer.Kids, syntax.Make(syntax.Outer, name))
	}
	return outer
}

func pythonTernary(w *walker, n node) *syntax.Node {
	return syntax.If(w.read(n.After("if")), w.read(n.Kid(0)), w.read(n.After("else")))
}

func pythonFor(w *walker, n node) *syntax.Node {
	each := syntax.Each(w.field(n, "left"), w.field(n, "right"))
	if n.Kind() == "for_in_clause" {
		return each
	}
	return syntax.Make(syntax.Group, "", syntax.Loop(each, w.field(n, "body")), w.field(n, "alternative"))
}

func pythonComprehension(w *walker, n node) *syntax.Node {
	return syntax.Comprehension(w.except(n, "body"), syntax.Make(syntax.List, "", w.field(n, "body")))
}

// pythonAssert reads one with a message as what it is short for: if not test: raise AssertionError(message).
func pythonAssert(w *walker, n node) *syntax.Node {
	if !n.Kid(1).Exists() {
		return operands(w, n)
	}
	test := w.read(n.Kid(0))
	failure := syntax.Make(syntax.Call, "", syntax.Make(syntax.Symbol, "AssertionError"), w.read(n.Kid(1)))
	return syntax.If(syntax.Not(test), syntax.Make(syntax.Throw, "", failure), nil)
}

func pythonPrint(w *walker, n node) *syntax.Node {
	return w.invoke(syntax.Make(syntax.Symbol, "print"), node{}, n)
}

func pythonCall(w *walker, n node) *syntax.Node {
	if arguments := n.Field("arguments"); arguments.Kind() == "generator_expression" {
		return syntax.Make(syntax.Call, "", w.field(n, "function"), w.read(arguments))
	}
	return call(w, n)
}

func pythonString(w *walker, n node) *syntax.Node {
	prefix := strings.ToLower(n.Kid(0).Text())
	return quoted(func(w *walker, start, end int) *syntax.Node {
		text := syntax.Text(w.text[start:end], strings.Contains(prefix, "r"))
		if strings.ContainsAny(prefix, "ft") {
			text = syntax.Unbrace(text)
		}
		return w.literal(text, start, end)
	})(w, n)
}

func pythonExcept(w *walker, n node) *syntax.Node {
	types, body := n.Kid(0), w.read(n.Find("block"))
	var variable *syntax.Node
	switch types.Kind() {
	case "block", "comment":
		return syntax.Maybe(syntax.Handler(syntax.Catches, "", nil, body))
	case "as_pattern":
		types, variable = types.Kid(0), w.read(types.Field("alias").Kid(0))
	}
	return syntax.Maybe(syntax.Handler(syntax.Catches, types.Text(), variable, w.read(types), body))
}

// pythonSubscript reads a[b, c] as Python does, with a tuple for its key.
func pythonSubscript(w *walker, n node) *syntax.Node {
	if n.Kid(2).Kind() == "" {
		return subscript(w, n)
	}
	parts := w.kids(n)
	return index(parts[0], syntax.Make(syntax.List, "", parts[1:]...))
}
