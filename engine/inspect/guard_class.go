package inspect

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A class is what a type says about its methods.
type class struct {
	protection
	route   string
	filters []filter
}

// A filter protects or opens some of a class's methods, as before_action does.
type filter struct {
	protection
	only, except []string
}

func (h *handlers) addClass(at int) {
	scope, c := &h.Scopes[at], &class{}
	c.protection, c.route, _ = h.annotated(scope)
	links := []string{fold(scope.Name)}
	mixes := h.Language == "Python"
	for _, base := range scope.Bases {
		base = base[strings.LastIndexByte(base, '.')+1:]
		if links, c.uses = append(links, fold(base)), append(c.uses, fold(base)); mixes && strings.HasSuffix(base, "Mixin") {
			c.add(h.named(base, nil, reading{in: summary.Span{Line: scope.Line}}))
		}
		mixes = mixes && !strings.HasSuffix(base, "View") // a view dispatches without asking the bases after it
	}
	for _, def := range h.fields[at] {
		if field := h.Defs[def]; catalog.IsGuardList(fold(field.Name)) {
			c.add(h.guardList(field.Name, []summary.Value{field.Value}, reading{in: field.Span}))
		} else if among(" decorators methoddecorators ", fold(field.Name)) {
			c.add(h.protection(field.Value, reading{in: field.Span}))
		}
	}
	// All of a Django view's requests pass through these.
	for _, method := range slices.Concat(h.functions["dispatch"], h.functions["get_permissions"]) {
		if h.Scopes[method].Parent == at {
			p, _, _ := h.annotated(&h.Scopes[method])
			c.add(p)
			c.add(h.checks(method))
		}
	}
	h.readFilters(at, c)
	h.classes[at] = c
	name := h.Symbol(at)
	h.add(fact.Handler{Kind: fact.ClassHandler, Name: name, Keys: []string{"class " + name}, Route: c.route, Links: links}, at, scope.Span, c.protection)
}

// readFilters reads Rails's before_action and Laravel's $this->middleware.
func (h *handlers) readFilters(at int, c *class) {
	calls := h.calls[at]
	for inner := at + 1; inner < len(h.Scopes) && h.Scopes[inner].Start < h.Scopes[at].End; inner++ {
		if h.Scopes[inner].Kind == summary.ConstructorScope && h.Language == "PHP" {
			calls = h.calls[inner]
		} else if call, ok := h.owners[inner]; ok && h.Name(h.Calls[call].Callee) == "included" { // a concern's
			calls = slices.Concat(calls, h.calls[inner])
		}
	}
	for _, i := range calls {
		if f := h.filter(i); f.only == nil && f.except == nil {
			c.add(f.protection)
		} else {
			c.filters = append(c.filters, f)
		}
	}
}

func (h *handlers) filter(at int) (f filter) {
	call := h.Calls[at]
	name := fold(h.Name(call.Callee))
	switch {
	case among(" beforeaction prependbeforeaction beforefilter middleware skipbeforeaction ", name):
		f.protection = h.protections(call.Args, reading{in: call.Span, quoted: true})
	case name == "include" && len(call.Args) > 0:
		f.uses = []string{fold(h.Name(call.Args[0]))}
	case h.Language == "Ruby":
		f.protection = h.named(h.Name(call.Callee), nil, reading{in: call.Span})
	}
	if name == "skipbeforeaction" && f.guards != nil {
		f.protection = protection{opener: &f.guards[0]}
	}
	options := options(call.Args)
	if next := h.chained[at]; next > 0 {
		options = append(options, summary.Value{Kind: summary.List, Key: h.Name(h.Calls[next].Callee), Parts: h.Calls[next].Args})
	}
	for _, option := range options {
		switch option.Key {
		case "only":
			f.only = h.stringsIn(option)
		case "except":
			f.except = h.stringsIn(option)
		}
	}
	return f
}

func (h *handlers) stringsIn(v summary.Value) []string {
	texts := []string{}
	for part := range h.Walk(v) {
		if part.Kind == summary.Literal {
			texts = append(texts, strings.Fields(part.Text)...)
		}
	}
	return texts
}

func (c *class) protecting(method string) protection {
	p := protection{slices.Clone(c.guards), c.opener, slices.Clone(c.uses)}
	for _, f := range c.filters {
		if (f.only == nil || slices.Contains(f.only, method)) && !slices.Contains(f.except, method) {
			p.add(f.protection)
		}
	}
	return p
}

// isAction reports whether a method is routed to by convention, with no annotation.
func (h *handlers) isAction(method *summary.Scope) bool {
	class := &h.Scopes[method.Parent]
	switch h.Language {
	case "Python":
		return among(" get post put patch delete list create retrieve update destroy ", method.Name)
	case "PHP":
		return among(" index show create store edit update destroy ", method.Name)
	case "C#":
		return strings.HasSuffix(class.Name, "Controller") && h.says("public", method.Start, method.End)
	case "Ruby":
		return !h.says("private", class.Start, method.Start) && !h.says("protected", class.Start, method.Start)
	}
	return false
}

// says reports whether a keyword stands between two offsets.
func (h *handlers) says(keyword string, from, to int) bool {
	if _, known := h.keywords[keyword]; !known {
		h.keywords[keyword] = nil
		for _, word := range h.Words {
			if word.Text == keyword && !word.Literal {
				h.keywords[keyword] = append(h.keywords[keyword], int(word.Start))
			}
		}
	}
	at, _ := slices.BinarySearch(h.keywords[keyword], from)
	return at < len(h.keywords[keyword]) && h.keywords[keyword][at] < to
}
