package infra

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// callFunction knows those of Terraform's functions that names and policies are
// usually built with. The result of any other is unknown.
func (s scope) callFunction(e *hclsyntax.FunctionCallExpr, at fact.Site) *value {
	args := s.evalAll(e.Args)
	if last := len(args) - 1; e.ExpandFinal && last >= 0 {
		args = append(args[:last:last], args[last].each()...)
	}
	arg := func(i int) *value {
		if i < len(args) {
			return args[i]
		}
		return nil
	}
	first := arg(0)
	switch e.Name {
	case "jsonencode", "yamlencode", "tolist", "toset", "tomap", "tostring", "tonumber", "tobool",
		"sort", "distinct", "compact", "sensitive", "nonsensitive", "abspath":
		return first
	case "jsondecode", "yamldecode":
		return structured(first)
	case "file":
		return s.file(first, at)
	case "templatefile":
		return s.templateFile(s.file(first, at), arg(1))
	case "try", "coalesce", "coalescelist":
		return firstSet(args, e.Name != "try")
	case "lookup":
		return cmp.Or(index(first, arg(1), at), arg(2))
	case "element":
		return index(first, arg(1), at)
	case "one":
		return index(first, text("0", at), at)
	case "merge":
		return merged(at, args...)
	}
	if result := cmp.Or(textFunction(e.Name, args, at), s.listFunction(e.Name, args, at)); result != nil {
		return result
	}
	return unknown(at).from(args...)
}

func firstSet(values []*value, skipsEmpty bool) *value {
	for _, v := range values {
		isEmpty := v != nil && v.text == "" && len(v.items) == 0 && !v.is(objectKind)
		if v != nil && (!skipsEmpty || !isEmpty) {
			return v
		}
	}
	return nil
}

func (s scope) file(name *value, at fact.Site) *value {
	file := localPath(s.root, name.String())
	if data, exists := s.files.Read(file); exists && file != "" {
		return text(string(data), fact.Site{Path: file, Line: 1}).withTrace([]fact.Step{{Site: at, Note: "reads " + path.Base(file)}})
	}
	return unknown(at).from(name)
}

func (s scope) templateFile(content, variables *value) *value {
	if content.isUnknown() {
		return content
	}
	if isTooNested([]byte(content.text)) {
		s.unread(content.at.Path, "it has too many brackets and operators")
		return unknown(content.at)
	}
	template, problems := hclsyntax.ParseTemplate([]byte(content.text), content.at.Path, hcl.InitialPos)
	if problems.HasErrors() {
		s.unread(content.at.Path, "it is not a valid template: "+describe(problems[0]))
		return unknown(content.at)
	}
	inner := scope{module: s.module, bound: map[string]*value{}}
	for _, name := range variables.memberKeys() {
		inner.bound[name] = variables.field(name)
	}
	return inner.eval(template).from(content)
}

// textFunction returns nil for a function that it does not know, or cannot work out.
func textFunction(name string, args []*value, at fact.Site) *value {
	texts := make([]string, 3)
	for i, arg := range args[:min(len(args), len(texts))] {
		texts[i] = arg.String()
	}
	var result string
	switch name {
	case "lower":
		result = strings.ToLower(texts[0])
	case "upper":
		result = strings.ToUpper(texts[0])
	case "trimspace", "chomp":
		result = strings.TrimSpace(texts[0])
	case "trimprefix":
		result = strings.TrimPrefix(texts[0], texts[1])
	case "trimsuffix":
		result = strings.TrimSuffix(texts[0], texts[1])
	case "basename":
		result = path.Base(texts[0])
	case "replace":
		isRegexp := len(texts[1]) > 1 && strings.HasPrefix(texts[1], "/") && strings.HasSuffix(texts[1], "/")
		if isRegexp || strings.Count(texts[0], texts[1])*len(texts[2]) > maxText {
			return nil
		}
		result = strings.ReplaceAll(texts[0], texts[1], texts[2])
	case "format":
		return format(args, at)
	default:
		return nil
	}
	return text(result, at).from(args...)
}

// format fills %s, %d and %v. Any other verb gives a hole.
func format(args []*value, at fact.Site) *value {
	if len(args) == 0 {
		return nil
	}
	var parts []*value
	rest, operands := args[0].String(), args[1:]
	for {
		before, after, found := strings.Cut(rest, "%")
		verb := strings.IndexFunc(after, func(r rune) bool { return !strings.ContainsRune("0123456789.+-#[] ", r) })
		if parts = append(parts, text(before, at)); !found || verb < 0 {
			return join(parts, "", at).from(args[0])
		}
		switch rest = after[verb+1:]; {
		case after[verb] == '%':
			parts = append(parts, text("%", at))
		case verb == 0 && strings.IndexByte("sdv", after[0]) >= 0 && len(operands) > 0:
			parts, operands = append(parts, operands[0]), operands[1:]
		default:
			parts, operands = append(parts, unknown(at)), operands[min(1, len(operands)):]
		}
	}
}

// listFunction returns nil for a function that it does not know, or cannot work out.
func (s scope) listFunction(name string, args []*value, at fact.Site) *value {
	if len(args) == 0 || len(args) == 1 && args[0].isUnknown() {
		return nil
	}
	first, last := args[0], args[len(args)-1]
	var items []*value
	switch name {
	case "join":
		return join(last.each(), first.String(), at)
	case "split":
		return split(last, first.String())
	case "length":
		return text(strconv.Itoa(len(first.memberKeys())+len(first.String())+len(itemsOf(first))), at).from(first)
	case "contains":
		var tests []*value
		for _, item := range first.each() {
			tests = append(tests, equal(item, last, at))
		}
		return logical(tests, "true", at)
	case "concat", "setunion":
		for _, arg := range args {
			items = append(items, arg.each()...)
		}
	case "flatten":
		items = s.flatten(first)
	case "keys":
		for key := range entries(first, false) {
			items = append(items, key)
		}
	case "values":
		for _, item := range entries(first, false) {
			items = append(items, item)
		}
	case "formatlist":
		items = formatEach(args, at)
	default:
		return nil
	}
	return list(items, at)
}

func itemsOf(v *value) []*value {
	if v == nil {
		return nil
	}
	return v.items
}

func (s scope) flatten(v *value) []*value {
	if !v.is(listKind) {
		return v.each()
	}
	var items []*value
	for _, item := range v.each() {
		if s.spend(1, item.at) {
			items = append(items, s.flatten(item)...)
		}
	}
	return items
}

func formatEach(args []*value, at fact.Site) []*value {
	longest := slices.MaxFunc(args, func(a, b *value) int { return cmp.Compare(len(itemsOf(a)), len(itemsOf(b))) })
	if !slices.ContainsFunc(args, func(arg *value) bool { return arg.is(listKind) }) {
		return []*value{format(args, at)}
	}
	var items []*value
	for i := range itemsOf(longest) {
		row := slices.Clone(args)
		for j, arg := range args {
			if arg.is(listKind) {
				row[j] = index(arg, text(strconv.Itoa(i), at), at)
			}
		}
		items = append(items, format(row, at))
	}
	return items
}
