package data

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// joiningMethods load the associations that they name along with a model's own rows.
const joiningMethods = " joins leftjoins leftouterjoins includes preload eagerload with withcount has wherehas selectrelated prefetchrelated include "

// useAssociations records a read of each association that a query joins, as Visit.joins(:bills) does.
func (e *evaluator) useAssociations(s sink) {
	if !spell.Among(joiningMethods, spell.Fold(s.method())) {
		return
	}
	for _, arg := range flattened(s, s.call.Args) {
		name := cmp.Or(arg.Key, arg.LiteralText())
		if arg.Kind == summary.Function { // v => v.Bills
			name = s.file.Name(firstWritten(s.file.Scopes[arg.Ref].Returns...))
		}
		if related := (models{e.Linker}).associated(s.model, name); related != nil {
			e.addTables(s, e.tableOf(related), reads, false)
		}
	}
}

// associated returns the model that an association of another leads to, or nil.
func (m models) associated(from *model, name string) *model {
	f := from.File
	for i, call := range f.Calls {
		if !f.Encloses(from.Index, call.Scope) || len(call.Args) == 0 {
			continue
		}
		switch method := spell.Fold(f.Name(call.Callee)); {
		case f.Family == catalog.Ruby && spell.Among(" hasmany hasone belongsto hasandbelongstomany ", method):
			if call.Args[0].LiteralText() == name {
				return m.ofRailsAssociation(f, call)
			}
		case f.Family == catalog.PHP && spell.Among(" hasmany hasone belongsto belongstomany morphmany ", method):
			if f.Scopes[call.Scope].Name == name {
				return m.named(f, call.Scope, f.Name(call.Args[0].Root()), byDeclaration)
			}
		case spell.Among(" foreignkey onetoonefield manytomanyfield ", method): // Django's
			holds := func(def summary.Def) bool {
				return def.Name == name && def.Value.Kind == summary.Result && def.Value.Ref == i
			}
			if slices.ContainsFunc(f.Defs, holds) {
				return m.named(f, call.Scope, cmp.Or(call.Args[0].LiteralText(), f.Dotted(call.Args[0])), byDeclaration)
			}
		}
	}
	return m.ofNavigation(from, name)
}

// ofRailsAssociation finds the class that is named, or else the one that the association is named for.
func (m models) ofRailsAssociation(f *link.File, call summary.Call) *model {
	if class, isNamed := flow.Argument(call.Args, "class_name"); isNamed {
		return m.named(f, call.Scope, strings.TrimPrefix(strings.ReplaceAll(class.LiteralText(), "::", "."), "."), byDeclaration)
	}
	var class string
	for _, word := range spell.Words(call.Args[0].Text) {
		class += strings.ToUpper(word[:1]) + word[1:]
	}
	for _, singular := range []string{class, strings.TrimSuffix(class, "s"), strings.TrimSuffix(class, "es"), strings.TrimSuffix(class, "ies") + "y"} {
		if found := m.named(f, call.Scope, singular, byDeclaration); found != nil {
			return found
		}
	}
	return nil
}

// ofNavigation returns the model that a property of Entity Framework holds one or many of.
func (m models) ofNavigation(from *model, name string) *model {
	for _, def := range from.File.Defs {
		if from.File.Family == catalog.CSharp && def.Scope == from.Index && def.Name == name {
			return m.named(from.File, def.Scope, cmp.Or(spell.Last(def.TypeArgs), def.Type), byUse)
		}
	}
	return nil
}

// hasScope reports whether a model declares a named query: scope :recent, or scopeRecent().
func (m models) hasScope(of *model, name string) bool {
	declares := func(call summary.Call) bool {
		return call.Scope == of.Index && of.File.Name(call.Callee) == "scope" && len(call.Args) > 0 && call.Args[0].LiteralText() == name
	}
	isMethod := func(scope summary.Scope) bool {
		return scope.Parent == of.Index && spell.Same(scope.Name, "scope"+name)
	}
	return slices.ContainsFunc(of.File.Calls, declares) || slices.ContainsFunc(of.File.Scopes, isMethod)
}
