package flow

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func settingOf(source catalog.Role, key string) Value {
	return Value{Form: Setting, source: source, Names: []string{key}}
}

// Property is a key of the node's configuration that has not been looked up yet.
func Property(key string) Value { return settingOf(catalog.Property, key) }

func wholeSettings(role catalog.Role) Value {
	if role == catalog.Environ {
		return Value{Form: Setting, source: catalog.Variable}
	}
	return Value{Form: Setting, source: catalog.Property}
}

// below is the setting one key further down.
func (v Value) below(key string) Value {
	if len(v.Names) == 0 || v.source == catalog.Property && !catalog.IsContent(key) {
		v.Names = link.Extend(v.Names, key)
	}
	return v
}

var ambientRoles = []catalog.Role{catalog.Environ, catalog.Settings, catalog.Here}

// ambient evaluates the names that a platform provides: its environment, its
// configuration and the page's own host. It is nil for any other.
func (e *Evaluator) ambient(f *link.File, qualified []string) []Value {
	if f == nil {
		return nil
	}
	match, ok := e.Table(f).First(catalog.Called, qualified, ambientRoles...)
	switch {
	case !ok:
		return nil
	case match.Role == catalog.Here:
		return Literal(match.Name)
	}
	return []Value{wholeSettings(match.Role)}
}

// read evaluates a call or annotation that reads a setting.
func (e *Evaluator) read(u *Use) []Value {
	key := e.Operand(u, u.At...)
	switch {
	case key != nil:
	case u.Name != "":
		key = fixedText(u.Name)
	case u.Role == catalog.Variable && len(u.Call.Args) == 0 && u.Call.Form == summary.Invoke:
		return []Value{wholeSettings(catalog.Environ)}
	default:
		return nil
	}
	return e.orDefault(Each(Each(key(), e.Texts), func(key Value) []Value {
		switch {
		case key.Form != Text || strings.Contains(key.Text, hole):
			return []Value{{Form: Unset, Names: key.Names, Trail: Trail{Configured: true}}}
		case u.Role == catalog.Template:
			return e.Expand(key.Text)
		}
		name, options, _ := strings.Cut(key.Text, ",") // a struct tag's options follow its name
		v := settingOf(u.Role, u.Prefix+name)
		v.Trail = StepAt(u.File, u.Call.Span, u.Call.Scope, "reads", name)
		if _, fallback, ok := strings.Cut(options, "default="); ok {
			return e.firstSet(Fixed(v), fixedText(fallback))
		}
		return []Value{v}
	}), u)
}

func (e *Evaluator) orDefault(found []Value, u *Use) []Value {
	if fallback := e.Operand(u, u.Default...); fallback != nil {
		return e.firstSet(Fixed(found...), fallback)
	}
	return found
}

// Expand fills the ${key} and ${key:default} in a text, and their spellings in
// expression languages.
func (e *Evaluator) Expand(template string) []Value {
	if before, inner, _, ok := cutPlaceholder(template); ok && strings.HasPrefix(before, "#{") {
		template = "${" + inner + "}" // the expression only splits or converts it
	}
	for _, spelling := range [...][2]string{{"%env(", "${"}, {")%", "}"}, {"#{environment.", "${"}, {"#{systemEnvironment.", "${"}, {"#{", "${"}} {
		template = strings.ReplaceAll(template, spelling[0], spelling[1])
	}
	var pieces []Piece
	for {
		before, inner, after, ok := cutPlaceholder(template)
		if pieces = append(pieces, fixedText(before)); !ok {
			return e.Concat(pieces...)
		}
		key, fallback, hasDefault := strings.Cut(inner, ":")
		choices := []Piece{Fixed(Property(key))}
		if hasDefault {
			choices = append(choices, func() []Value { return e.Expand(strings.TrimPrefix(fallback, "-")) })
		}
		pieces, template = append(pieces, func() []Value { return e.firstSet(choices...) }), after
	}
}

func cutPlaceholder(s string) (before, inner, after string, ok bool) {
	start := strings.Index(s, "${")
	for i, depth := start+1, 0; start >= 0 && i < len(s); i++ {
		switch s[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return s[:start], s[start+2 : i], s[i+1:], true
			}
		}
	}
	return s, "", "", false
}

// settle decides whether a value is set, as far as that can be known.
func (e *Evaluator) settle(v Value) []Value {
	switch {
	case v.Form == Setting && len(v.Names) > 0:
		return e.LookUp(v)
	case v.Form == Unknown:
		return e.byName(v)
	case v.Form == Library && !v.isInformative() && e.Configurable(v):
		return e.byName(Value{Names: v.Names, ofSettings: v.ofSettings})
	}
	return []Value{v}
}

// LookUp gives a setting's deployed values, or else those that code presets.
func (e *Evaluator) LookUp(v Value) []Value {
	if len(v.Names) == 0 {
		return unknownNamed()
	}
	key := strings.Join(v.Names, ".")
	return e.once(question{name: string(v.source) + " " + key}, func() []Value {
		found := e.Deployed(v.source, key)
		if found == nil && v.source == catalog.Property {
			found = e.section(key)
		}
		if found == nil && v.source != catalog.Flag {
			found = e.preset(strings.FieldsFunc(key, func(c rune) bool { return c == '.' || c == ':' }), v.source == catalog.Property)
		}
		if len(found) == 0 && v.source == catalog.Variable {
			found = e.exportedVariable(key)
		}
		if len(found) == 0 {
			found = e.assignedVariable(catalog.VariableFor(key))
		}
		if len(found) == 0 {
			found = []Value{{Form: Unset, Names: []string{key}}}
		}
		return Through(Trail{Configured: true}, found)
	})
}

// assignedVariable guesses at a variable from the files of tools that are not read.
func (e *Evaluator) assignedVariable(name string) []Value {
	return Through(Trail{Guessed: true}, DeployedValues(name, e.program.Deployed(e.Reader, e.Node, Guessed, name)))
}

// Deployed gives the values that the node's manifests and settings files give a key.
func (e *Evaluator) Deployed(source catalog.Role, key string) []Value {
	return DeployedValues(key, e.program.Deployed(e.Reader, e.Node, source, key))
}

// DeployedValues turns what is deployed under a key into texts.
func DeployedValues(key string, found []Deployed) (values []Value) {
	for _, d := range found {
		v := Value{Form: Text, Text: d.Text, Names: []string{key}, Trail: Trail{Configured: true}}
		if len(d.Trace) > 0 {
			v.steps = &steps{trace: d.Trace, count: len(d.Trace)}
		}
		if strings.Contains(d.Text, hole) {
			v.Gap = Unsupplied
		}
		values = append(values, v)
	}
	return values
}

// section finds the address in a group of settings that is handed to a client whole.
func (e *Evaluator) section(key string) []Value {
	if kind := catalog.KeyOf(spell.LastWord(key)); e.WholeTexts || kind != catalog.OtherKey && kind != catalog.GroupKey {
		return nil
	}
	for _, inner := range catalog.SectionKeys() {
		if found := e.Deployed(catalog.Property, key+"."+inner); found != nil {
			return WithPort(AsHosts(found), e.Deployed(catalog.Property, key+".port"))
		}
	}
	return nil
}

// byName looks among the settings for a value that the code could not show:
// cfg.Redis.Addr may be filled from a file by a library that the catalog lacks.
// That is a guess, unless the type of cfg says that it holds configuration.
func (e *Evaluator) byName(v Value) []Value {
	if len(v.Names) < 2 {
		return []Value{v}
	}
	if catalog.IsVariable(v.Name()) { // a platform may hand the environment to a handler
		if found := e.assignedVariable(v.Name()); len(found) > 0 {
			return found
		}
	}
	path := v.Names
	if v.ofSettings && !slices.ContainsFunc(path, e.program.Hints.IsSettings) {
		path = append([]string{"settings"}, path[1:]...)
	}
	found := e.once(question{name: "path " + strings.Join(path, ".")}, func() []Value {
		for _, key := range e.program.Hints.Keys(path) {
			found := e.Deployed(catalog.Property, strings.Join(key, "."))
			if found == nil && e.program.Hints.Configurable(path) {
				found = e.section(strings.Join(key, "."))
			}
			if found == nil {
				found = e.preset(key, true)
			}
			if len(found) > 0 {
				return found
			}
		}
		return nil
	})
	if len(found) == 0 {
		return []Value{v}
	}
	return Through(Trail{Guessed: !v.ofSettings, Configured: v.ofSettings}, found)
}
