package infra

import (
	"cmp"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A scope evaluates Terraform's expressions. HCL's own evaluator cannot serve: it
// forgets where a value came from, and knows nothing of a text with an unknown part.
type scope struct {
	*module
	// bound are the names that for, for_each, count and templates bind.
	bound map[string]*value
}

func (s scope) with(name string, v *value) scope {
	bound := map[string]*value{}
	maps.Copy(bound, s.bound)
	bound[name] = v
	return scope{s.module, bound}
}

func (s scope) withMembers(name, key string, v *value) scope {
	var members record
	members.set(key, v)
	return s.with(name, members.object(v.at))
}

func (s scope) withEntry(name string, key, item *value) scope {
	var entry record
	entry.set("key", key)
	entry.set("value", item)
	return s.with(name, entry.object(key.at))
}

// entries yields a collection's keys and items. In a set, each item is its own key.
// An unknown collection has one unknown entry.
func entries(collection *value, isSet bool) iter.Seq2[*value, *value] {
	return func(yield func(key, item *value) bool) {
		if collection.is(objectKind) {
			for key, item := range collection.members() {
				if !yield(text(key, item.at).from(item), item) {
					return
				}
			}
			return
		}
		for i, item := range collection.each() {
			key := item
			if !item.isUnknown() && (!isSet || !item.is(textKind)) {
				key = text(strconv.Itoa(i), item.at)
			}
			if !yield(key, item) {
				return
			}
		}
	}
}

// body makes an object of a block's attributes, with a list for each kind of nested block.
func (s scope) body(body *hclsyntax.Body, at fact.Site) *value {
	var members record
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		members.add(name, func() *value { return s.eval(body.Attributes[name].Expr) })
	}
	kindOf := func(block *hclsyntax.Block) string {
		if block.Type == "dynamic" && len(block.Labels) > 0 {
			return block.Labels[0]
		}
		return block.Type
	}
	for _, first := range body.Blocks {
		members.add(kindOf(first), func() *value {
			var items []*value
			for _, block := range body.Blocks {
				if kindOf(block) == kindOf(first) {
					items = append(items, s.blocks(block)...)
				}
			}
			if len(items) == 0 {
				return nil
			}
			return list(items, items[0].at)
		})
	}
	return members.object(at)
}

// blocks returns a nested block, or those that a dynamic one makes.
func (s scope) blocks(block *hclsyntax.Block) []*value {
	collection := block.Body.Attributes["for_each"]
	if block.Type != "dynamic" || collection == nil || len(block.Labels) == 0 {
		return []*value{s.body(block.Body, siteOf(block.DefRange()))}
	}
	iterator := block.Labels[0]
	if renamed := block.Body.Attributes["iterator"]; renamed != nil {
		iterator = hcl.ExprAsKeyword(renamed.Expr)
	}
	var made []*value
	for key, item := range entries(s.eval(collection.Expr), false) {
		for _, content := range block.Body.Blocks {
			made = append(made, s.withEntry(iterator, key, item).body(content.Body, siteOf(content.DefRange())))
		}
	}
	return made
}

func (s scope) eval(e hclsyntax.Expression) *value {
	at := siteOf(e.Range())
	return s.evaluate(at, func() *value { return s.expression(e, at) })
}

func (s scope) evalAll(expressions []hclsyntax.Expression) []*value {
	values := make([]*value, len(expressions))
	for i, e := range expressions {
		values[i] = s.eval(e)
	}
	return values
}

func (s scope) expression(e hclsyntax.Expression, at fact.Site) *value {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return literal(e.Val, at)
	case *hclsyntax.ParenthesesExpr:
		return s.eval(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.eval(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return s.template(e, at)
	case *hclsyntax.TemplateJoinExpr:
		return join(s.eval(e.Tuple).each(), "", at)
	case *hclsyntax.TupleConsExpr:
		return list(s.evalAll(e.Exprs), at)
	case *hclsyntax.ObjectConsExpr:
		return s.object(e, at)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return text(name, at)
		}
		return s.eval(e.Wrapped)
	case *hclsyntax.ScopeTraversalExpr:
		return s.reference(e.Traversal, at)
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(s.eval(e.Source), e.Traversal, at)
	case *hclsyntax.IndexExpr:
		return index(s.eval(e.Collection), s.eval(e.Key), at)
	case *hclsyntax.SplatExpr:
		return s.splat(e, at)
	case *hclsyntax.AnonSymbolExpr:
		return s.bound[splatItem]
	case *hclsyntax.ConditionalExpr:
		return choose(s.eval(e.Condition), func() *value { return s.eval(e.TrueResult) }, func() *value { return s.eval(e.FalseResult) }, at)
	case *hclsyntax.UnaryOpExpr:
		if e.Op == hclsyntax.OpLogicalNot {
			return not(s.eval(e.Val), at)
		}
		return operate(hclsyntax.OpSubtract, text("0", at), s.eval(e.Val), at)
	case *hclsyntax.BinaryOpExpr:
		return operate(e.Op, s.eval(e.LHS), s.eval(e.RHS), at)
	case *hclsyntax.ForExpr:
		return s.comprehension(e, at)
	case *hclsyntax.FunctionCallExpr:
		return s.callFunction(e, at)
	}
	return unknown(at)
}

func literal(v cty.Value, at fact.Site) *value {
	switch {
	case !v.IsKnown():
		return unknown(at)
	case v.IsNull():
		return nil
	case v.Type() == cty.String:
		return text(v.AsString(), at)
	case v.Type() == cty.Bool:
		return boolean(v.True(), at)
	case v.Type() == cty.Number:
		number, _ := v.AsBigFloat().Float64()
		return text(strconv.FormatFloat(number, 'f', -1, 64), at)
	}
	return unknown(at)
}

// template starts where its text does, which for a heredoc is on the next line. A
// list or an object in it comes from jsonencode, which leaves its argument as it is.
func (s scope) template(e *hclsyntax.TemplateExpr, at fact.Site) *value {
	parts := s.evalAll(e.Parts)
	for i, part := range parts {
		if part != nil && !part.is(textKind) {
			parts[i] = s.asJSON(part)
		}
	}
	if len(e.Parts) > 0 {
		at = siteOf(e.Parts[0].Range())
	}
	return join(parts, "", at)
}

func (s scope) object(e *hclsyntax.ObjectConsExpr, at fact.Site) *value {
	var members record
	for _, item := range e.Items {
		members.add(s.eval(item.KeyExpr).String(), func() *value { return s.eval(item.ValueExpr) })
	}
	return members.object(at)
}

// reference reads a name such as var.stage, local.names.queue or aws_sqs_queue.jobs.arn.
func (s scope) reference(steps hcl.Traversal, at fact.Site) *value {
	root := steps.RootName()
	if v, isBound := s.bound[root]; isBound {
		return traverse(v, steps[1:], at).usedAt(at, "gives "+root+" its value")
	}
	length := 2
	if root == "data" {
		length = 3
	}
	names := []string{root}
	for _, step := range steps[1:min(length, len(steps))] {
		attribute, _ := step.(hcl.TraverseAttr)
		names = append(names, attribute.Name)
	}
	address := strings.Join(names, ".")
	_, name, _ := strings.Cut(address, ".")
	switch {
	case address == "path.module":
		below, _ := filepath.Rel(s.root, s.dir) // both start at the repository's root
		return text(filepath.ToSlash(below), at)
	case address == "path.root", address == "path.cwd":
		return text(".", at)
	case s.named == nil, s.byAddress[address] == nil && s.variables[name] == nil && s.locals[name] == nil:
		return unknown(at)
	}
	return traverse(s.named.field(address), steps[len(names):], at).usedAt(at, "defines "+address)
}

func traverse(v *value, steps hcl.Traversal, at fact.Site) *value {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = v.field(step.Name)
		case hcl.TraverseIndex:
			v = index(v, literal(step.Key, at), at)
		}
	}
	return v
}

// splatItem is bound to each item of a[*].b in turn. No identifier can be spelled so.
const splatItem = "*"

func (s scope) splat(e *hclsyntax.SplatExpr, at fact.Site) *value {
	var items []*value
	for _, item := range s.eval(e.Source).each() {
		items = append(items, s.with(splatItem, item).eval(e.Each))
	}
	return list(items, at)
}

func (s scope) comprehension(e *hclsyntax.ForExpr, at fact.Site) *value {
	var items []*value
	var members record
	for key, item := range entries(s.eval(e.CollExpr), false) {
		inner := s.with(e.KeyVar, key).with(e.ValVar, item)
		switch {
		case e.CondExpr != nil && inner.eval(e.CondExpr).isFalse():
		case e.KeyExpr == nil:
			items = append(items, inner.eval(e.ValExpr))
		case e.Group:
			members.set(inner.eval(e.KeyExpr).String(), unknown(at))
		default:
			members.set(inner.eval(e.KeyExpr).String(), inner.eval(e.ValExpr))
		}
	}
	if e.KeyExpr == nil {
		return list(items, at)
	}
	return members.object(at)
}

func operate(op *hclsyntax.Operation, a, b *value, at fact.Site) *value {
	switch op {
	case hclsyntax.OpEqual:
		return equal(a, b, at)
	case hclsyntax.OpNotEqual:
		return not(equal(a, b, at), at)
	case hclsyntax.OpLogicalAnd:
		return logical([]*value{a, b}, "false", at)
	case hclsyntax.OpLogicalOr:
		return logical([]*value{a, b}, "true", at)
	}
	x, errX := strconv.ParseInt(a.String(), 10, 64)
	y, errY := strconv.ParseInt(b.String(), 10, 64)
	if cmp.Or(errX, errY) != nil {
		return unknown(at).from(a, b)
	}
	result, err := op.Impl.Call([]cty.Value{cty.NumberIntVal(x), cty.NumberIntVal(y)})
	if err != nil {
		return unknown(at)
	}
	return literal(result, at).from(a, b)
}
