package imports

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// addNamedInStrings adds the classes that a framework loads by a name in a string,
// as it does the other end of an association between models.
func (c *collector) addNamedInStrings() {
	for i := range c.file.Calls {
		switch call := &c.file.Calls[i]; c.file.Family {
		case catalog.Ruby:
			c.addRubyClass(rubyClassIn(call), call.Scope, call.Line)
		case catalog.Python:
			c.addDjangoModel(call)
		}
	}
	if c.file.Family == catalog.Ruby {
		c.file.EachValue(func(v summary.Value) {
			if v.Text == "constantize" || v.Text == "safe_constantize" {
				c.addRubyClass(v.Owner().LiteralText(), 0, int(v.Line))
			}
		})
	}
}

func (c *collector) addRubyClass(written string, scope, line int) {
	if written == "" {
		return
	}
	for _, class := range c.linker.TypeNamed(c.file, scope, strings.ReplaceAll(written, "::", ".")) {
		if class.Kind == link.Type {
			c.addName(class.File.Symbol(class.Index), class.File.Path, line)
		}
	}
}

// rubyClassIn is the class that a call names by a string or a symbol, or "".
func rubyClassIn(call *summary.Call) string {
	switch name := call.Callee.Text; {
	case len(call.Args) == 0:
	case name == "const_get":
		return call.Args[0].LiteralText()
	case call.Callee.Kind == summary.Symbol && spell.Among(" belongs_to has_one has_many has_and_belongs_to_many ", name):
		return associated(name, call.Args)
	}
	return ""
}

// associated is the class at the other end of one of Active Record's associations.
func associated(kind string, args []summary.Value) string {
	option := func(key string) (summary.Value, bool) {
		options := slices.Concat(args, args[len(args)-1].Parts)
		at := slices.IndexFunc(options, func(v summary.Value) bool { return v.Key == key })
		return options[max(at, 0)], at >= 0
	}
	for _, key := range [...]string{"class_name", "source_type"} {
		if class, given := option(key); given {
			return class.LiteralText()
		}
	}
	for _, key := range [...]string{"polymorphic", "source"} { // the association's name is then no class's
		if _, given := option(key); given {
			return ""
		}
	}
	name := args[0].LiteralText()
	if strings.HasSuffix(kind, "many") {
		name = singular(name)
	}
	var class strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == '_' }) {
		class.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return class.String()
}

// singular undoes the regular plurals of English.
func singular(plural string) string {
	for _, ending := range [...][2]string{{"ies", "y"}, {"sses", "ss"}, {"tuses", "tus"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"}, {"people", "person"}, {"children", "child"}} {
		if stem, ok := strings.CutSuffix(plural, ending[0]); ok {
			return stem + ending[1]
		}
	}
	return strings.TrimSuffix(plural, "s")
}

// addDjangoModel adds the model of ForeignKey("billing.Invoice") or of get_model("billing", "Invoice").
func (c *collector) addDjangoModel(call *summary.Call) {
	if len(call.Args) == 0 || !spell.Among(" ForeignKey OneToOneField ManyToManyField get_model ", call.Callee.Text) {
		return
	}
	app, model, _ := strings.Cut(call.Args[0].LiteralText(), ".")
	if call.Callee.Text == "get_model" && len(call.Args) > 1 {
		model = call.Args[1].LiteralText()
	}
	if app == "" || model == "" {
		return
	}
	// An app's label is the name of its package, which may lie beside any package above this file.
	if models := c.linker.Module(c.file, app+".models"); models.Exists() {
		c.addName(model, models.Target, call.Line)
	}
}
