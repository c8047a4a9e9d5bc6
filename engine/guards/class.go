package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A class is what a type says about its methods.
type class struct {
	protection
	route string
	// links are its own folded name, and those of its bases.
	links   []string
	serves  bool
	filters []filter
	// parents are the project's types that it inherits from, nearest first.
	parents []place
}

// A filter protects or opens some of a class's methods, as before_action does.
type filter struct {
	protection
	only, except []string
}

func (h *handlers) addClass(at int) {
	scope := &h.Scopes[at]
	c := &class{links: []string{spell.Fold(unqualified(scope.Name))}, serves: spell.Among(" controller view resource endpoint ", lastWord(scope.Name))}
	c.protection, c.route, _ = h.annotated(scope)
	h.readBases(scope, c)
	h.readMembers(at, c)
	h.readFilters(at, c)
	c.add(h.bareCalls(at))
	if h.Language == "C#" && h.says("partial", scope.Start-len("public sealed partial "), scope.End) {
		c.uses = append(c.uses, c.links[0]) // its other parts
	}
	h.classes[at] = c
	name := h.Symbol(at)
	handler := fact.Handler{Kind: fact.ClassHandler, Name: name, Keys: []string{"class " + name}, Route: c.route, Links: slices.Clone(c.links), Serves: c.serves}
	for _, base := range h.linker.Lineage(link.Ref{File: h.File, Index: at})[1:] {
		if base.Kind == link.Type {
			c.parents = append(c.parents, place{base.File.Path, base.File.Symbol(base.Index)})
		}
	}
	handler.Groups, handler.Placed, handler.Checks = h.groupsOfClass(scope), true, h.requirements(at)
	h.add(handler, at, scope.Span, c.inheritable()).parents = c.parents
}

func (h *handlers) readBases(scope *summary.Scope, c *class) {
	isAfterView := false // a view dispatches without asking the bases after it
	for _, base := range scope.Bases {
		base, at := unqualified(base), summary.Span{Line: scope.Line}
		c.links, c.uses = append(c.links, spell.Fold(base)), append(c.uses, spell.Fold(base))
		c.serves = c.serves || spell.HasWord(" controller view ", base)
		switch isMixin := strings.HasSuffix(base, "Mixin"); {
		case h.Language != "Python":
		case strings.HasSuffix(base, "View"):
			isAfterView = true
		case isMixin && isAfterView:
			c.inert = append(c.inert, inert(h.named(base, nil, reading{in: at}).guards, fact.AfterView)...)
		case isMixin:
			c.add(h.named(base, nil, reading{in: at}))
		case !isAfterView:
			c.add(h.mixedIn(base, at))
		}
	}
}

// mixedIn reads a module whose methods wrap those of the class. Its name alone proves
// nothing: one called Authentication may only offer the filter.
func (h *handlers) mixedIn(name string, in summary.Span) protection {
	p := protection{uses: []string{spell.Fold(name)}}
	if e := h.proofs.byName[name]; e.isGuard() {
		p.guards = []fact.Guard{h.proven(name, e, nil, in)}
	} else if h.finder.nameOf(name).isConfigured {
		p.add(h.guarded(name, nil, in))
	}
	return p
}

// readMembers reads the fields and methods of a Django or Flask view that all of its requests pass through.
func (h *handlers) readMembers(at int, c *class) {
	for _, def := range h.fields[at] {
		if field := h.Defs[def]; catalog.IsGuardList(spell.Fold(field.Name)) {
			c.add(h.guardList(field.Name, []summary.Value{field.Value}, reading{in: field.Span}))
		} else if spell.Among(" decorators methoddecorators ", spell.Fold(field.Name)) {
			c.add(h.protection(field.Value, reading{in: field.Span}))
		}
	}
	for _, method := range slices.Concat(h.functions["dispatch"], h.functions["get_permissions"]) {
		if h.Scopes[method].Parent == at {
			p, _, _ := h.annotated(&h.Scopes[method])
			c.add(p)
			c.add(h.checks(method))
		}
	}
}

// readFilters reads Rails's before_action and Laravel's $this->middleware.
func (h *handlers) readFilters(at int, c *class) {
	calls := h.calls[at]
	for inner := at + 1; inner < len(h.Scopes) && h.Scopes[inner].Start < h.Scopes[at].End; inner++ {
		if scope := h.Scopes[inner]; h.Language == "PHP" && (scope.Kind == summary.ConstructorScope || scope.Name == "middleware") {
			calls = slices.Concat(calls, h.calls[inner])
			c.add(h.protections(scope.Returns, reading{in: scope.Span, quoted: true}))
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
	name := spell.Fold(h.Name(call.Callee))
	switch {
	case spell.Among(" beforeaction prependbeforeaction beforefilter middleware skipbeforeaction ", name):
		f.protection = h.protections(call.Args, reading{in: call.Span, quoted: true})
	case name == "before" && h.Language == "Ruby" && endsInBlock(call): // Grape's and Sinatra's
		f.protection = h.bareCalls(call.Args[len(call.Args)-1].Ref)
	case name == "include" && len(call.Args) > 0:
		f.protection = h.mixedIn(h.Name(call.Args[0]), call.Span)
	case h.Language == "Ruby", name == "authorizeresource":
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
		case "if", "unless":
			f.protection = f.onlyIf(!strings.Contains(h.Dotted(option)+option.Text, "devise_controller"))
		}
	}
	f.protection = f.onlyIf(f.guards != nil && h.conditionOf(call) != condition{})
	return f
}

// inheritable is what a subclass gets, whose methods a filter's exceptions may name.
func (c *class) inheritable() protection {
	p := c.clone()
	for _, f := range c.filters {
		if f.only == nil {
			p.guards = append(p.guards, f.onlyIf(true).guards...)
		}
	}
	return p
}

func (c *class) protecting(method string) protection {
	p := c.clone()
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
		return spell.Among(" get post put patch delete list create retrieve update destroy ", method.Name)
	case "PHP":
		return spell.Among(" index show create store edit update destroy ", method.Name)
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
		for _, word := range h.words() {
			if word.Text == keyword && !word.Literal {
				h.keywords[keyword] = append(h.keywords[keyword], int(word.Start))
			}
		}
	}
	at, _ := slices.BinarySearch(h.keywords[keyword], from)
	return at < len(h.keywords[keyword]) && h.keywords[keyword][at] < to
}
