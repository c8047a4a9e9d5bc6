package taint

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// printers returns the methods by which a type prints itself in a form, if it has any.
func (a *analysis) printers(t link.Ref, form catalog.Form) (found []link.Ref) {
	rules := catalog.PrintingOf(t.File.Family, form)
	for _, base := range a.linker.Lineage(t) {
		if base.Kind != link.Type {
			continue
		}
		// Rust's Debug and Display both call their method fmt.
		isGenerated := a.generatesPrinter(base.Ref, form, rules)
		if isGenerated && t.File.Family == catalog.Rust {
			return nil
		}
		for _, name := range rules.Methods {
			methods, _ := a.linker.MethodsAndFields(base.Ref, name)
			for _, method := range methods {
				if method.Kind == link.Function && (!isAbstract(method.Ref) || len(method.Scope().Params) > 0) {
					found = append(found, method.Ref)
				}
			}
			if len(found) > 0 {
				return found
			}
		}
		if isGenerated {
			return nil
		}
	}
	return nil
}

// generatesPrinter reports a type for which a compiler or an annotation writes a method that prints its fields.
func (a *analysis) generatesPrinter(t link.Ref, form catalog.Form, rules catalog.Printing) bool {
	a.linker.Fields(t) // depends on how the type is declared
	if t.Scope().Data && !form.IsSerial() {
		return true
	}
	return slices.ContainsFunc(t.Scope().Annotations, func(i int) bool {
		call := &t.File.Calls[i]
		isMaker := func(v summary.Value) bool { return spell.Among(rules.Makers, t.File.Name(v)) }
		return (isMaker(call.Callee) || slices.ContainsFunc(call.Args, isMaker)) && !hasOption(call, rules.Options)
	})
}

// showsFields reports whether a type with no method to print it shows its fields.
func (a *analysis) showsFields(t link.Ref, form catalog.Form) bool {
	rules := catalog.PrintingOf(t.File.Family, form)
	return rules.Always || slices.ContainsFunc(a.linker.Lineage(t), func(base link.Entity) bool {
		if base.Kind == link.Library {
			return spell.Among(rules.Makers, spell.Last(base.Name))
		}
		return a.generatesPrinter(base.Ref, form, rules)
	})
}

// printedFields lists the fields that a type with no method to print it shows.
func (a *analysis) printedFields(t link.Ref, form catalog.Form) (printed []link.Ref) {
	if !a.showsFields(t, form) {
		return nil
	}
	rules, seen := catalog.PrintingOf(t.File.Family, form), map[string]bool{}
	// What the JVM's compilers and Lombok write covers the type's own fields.
	isGenerated := t.File.Family == catalog.JVM && !rules.Always
	for _, base := range a.linker.Lineage(t) {
		if base.Kind != link.Type || isGenerated && !a.generatesPrinter(base.Ref, form, rules) {
			continue
		}
		for _, field := range a.linker.Fields(base.Ref) {
			if name := field.Def().Name; !seen[name] && !isHidden(base.Ref, field.Ref, form, rules) {
				printed = append(printed, field.Ref)
			}
			seen[field.Def().Name] = true
		}
		if isGenerated && !anyAnnotation(base.File, base.Scope().Annotations, " callSuper=true ") {
			break
		}
	}
	return printed
}

// isHidden reports a field that a form leaves out, or that holds no data of the object's.
func isHidden(t, field link.Ref, form catalog.Form, rules catalog.Printing) bool {
	file, def := field.File, field.Def()
	switch {
	case isMention(def), isPrivate(file.Family, def.Name, form):
		return true
	case file.Family == catalog.Go:
		return form.IsSerial() && serialName(field, form) == "-"
	case file.Family == catalog.JVM && isUpper(def.Name): // static
		return true
	case !rules.Always && file.IsFunction(def.Scope): // set by a method, and not declared
		return true
	case t.Scope().Data && file.Family == catalog.JVM && !form.IsSerial() && def.Value.Kind != summary.Local: // not in the primary constructor
		return true
	case def.Value.Kind == summary.Result && hasOption(&file.Calls[def.Value.Ref], rules.Options):
		return true
	}
	isHider := func(i int) bool {
		callee := file.Calls[i].Callee
		return spell.Among(rules.Hiders, file.Name(callee))
	}
	if slices.ContainsFunc(def.Annotations, isHider) || anyAnnotation(file, def.Annotations, rules.Options) {
		return true
	}
	return isHiddenByType(t, field, form)
}

// isPrivate reports a field that a form cannot reach, where its name says so.
func isPrivate(family catalog.Family, name string, form catalog.Form) bool {
	switch family {
	case catalog.Go:
		return form.IsSerial() && !spell.IsCapitalised(name)
	case catalog.CSharp:
		return !spell.IsCapitalised(name)
	case catalog.JavaScript:
		return strings.HasPrefix(name, "#")
	}
	return false
}

// isHiddenByType reads the lists of fields in @ToString and @JsonIgnoreProperties.
func isHiddenByType(t, field link.Ref, form catalog.Form) bool {
	name := field.Def().Name
	for _, i := range t.Scope().Annotations {
		call := &t.File.Calls[i]
		for _, arg := range call.Args {
			isListed := arg.LiteralText() == name || slices.ContainsFunc(arg.Parts, func(v summary.Value) bool { return v.LiteralText() == name })
			switch annotation := t.File.Name(call.Callee); {
			case annotation == "JsonIgnoreProperties" && form.IsSerial() && isListed:
				return true
			case annotation != "ToString" || form != catalog.Text:
			case arg.Key == "exclude" && isListed, arg.Key == "of" && !isListed:
				return true
			case arg.Key == "onlyExplicitlyIncluded" && arg.Text == "true":
				return !slices.ContainsFunc(field.Def().Annotations, func(i int) bool { return field.File.Name(field.File.Calls[i].Callee) == "Include" })
			}
		}
	}
	return false
}

// hasOption reports a call with any of some arguments, each written as key=value.
func hasOption(call *summary.Call, options string) bool {
	return slices.ContainsFunc(call.Args, func(arg summary.Value) bool { return spell.Among(options, arg.Key+"="+arg.Text) })
}

func anyAnnotation(file *link.File, annotations []int, options string) bool {
	return slices.ContainsFunc(annotations, func(i int) bool { return hasOption(&file.Calls[i], options) })
}

// serialName is the name that a tag or an annotation gives a field in a serial form, or "".
func serialName(field link.Ref, form catalog.Form) string {
	for _, i := range field.Def().Annotations {
		call := &field.File.Calls[i]
		if name := field.File.Name(call.Callee); len(call.Args) > 0 && (name == form.Tag() || spell.Among(" JsonProperty JsonPropertyName SerializedName SerialName ", name)) {
			written, _, _ := strings.Cut(call.Args[0].LiteralText(), ",")
			return written
		}
	}
	return ""
}

// isScalar reports a type with no fields, such as Go's type Secret string.
func (a *analysis) isScalar(t link.Ref) bool {
	hasNone := t.File.Family == catalog.Go || t.File.Family == catalog.Rust
	return hasNone && len(t.Scope().Bases) == 0 && len(a.linker.Fields(t)) == 0
}

// wrapsContent reports the field in which a wrapper keeps its value: one named so, or its only one.
func (a *analysis) wrapsContent(field link.Ref) bool {
	def := field.Def()
	t := field.File.TypeAround(def.Scope)
	if t == 0 || def.Kind != summary.Field || def.Type != "" && !link.IsText(def.Type) {
		return false
	}
	return isContent(def.Name) || !slices.ContainsFunc(a.linker.Fields(link.Ref{File: field.File, Index: t}), func(other link.Entity) bool {
		return other.Def().Name != def.Name && !isUpper(other.Def().Name)
	})
}
