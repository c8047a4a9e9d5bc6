package resolve

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/resolve/settings"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func settingOf(source catalog.Role, key string) value {
	return value{form: setting, source: source, names: []string{key}}
}

func wholeSettings(role catalog.Role) value {
	if role == catalog.Environ {
		return value{form: setting, source: catalog.Variable}
	}
	return value{form: setting, source: catalog.Property}
}

// below is the setting one key further down.
func (v value) below(key string) value {
	if len(v.names) > 0 && (v.source != catalog.Property || catalog.NamesContent(key)) {
		return v
	}
	v.names = extend(v.names, key)
	return v
}

// ambient evaluates the names that a platform provides: its environment, its
// configuration and the page's own host. It is nil for any other.
func (e *evaluator) ambient(u *unit, qualified []string) []value {
	match, ok := u.table.First(catalog.Called, qualified, catalog.Environ, catalog.Settings, catalog.Here)
	switch {
	case !ok:
		return nil
	case match.Role == catalog.Here:
		return literal(match.Name)
	}
	return []value{wholeSettings(match.Role)}
}

// read evaluates a call or annotation that reads a setting.
func (e *evaluator) read(u use) []value {
	key := e.operand(u, u.At)
	if key == nil && u.Name != "" {
		key = fixed(literal(u.Name))
	}
	if key == nil && u.Role == catalog.Variable && len(u.call.Args) == 0 && u.call.Form == summary.Invoke {
		return []value{wholeSettings(catalog.Environ)}
	}
	if key == nil {
		return nil
	}
	found := each(each(key(), e.texts), func(key value) []value {
		switch {
		case key.form != text || strings.Contains(key.text, hole):
			return []value{{form: unset, names: key.names, trail: trail{configured: true}}}
		case u.Role == catalog.Template:
			return e.expand(key.text)
		}
		name, options, _ := strings.Cut(key.text, ",") // a struct tag's options follow its name
		v := settingOf(u.Role, u.Prefix+name)
		v.trail = u.at.unit.step(u.call.Span, u.call.Scope, "reads "+name)
		if _, fallback, ok := strings.Cut(options, "default="); ok {
			return e.firstSet([]piece{fixed([]value{v}), fixed(literal(fallback))})
		}
		return []value{v}
	})
	return e.orDefault(found, u)
}

func (e *evaluator) orDefault(found []value, u use) []value {
	if fallback := e.operand(u, u.Default); fallback != nil {
		return e.firstSet([]piece{fixed(found), fallback})
	}
	return found
}

// expand fills the ${key} and ${key:default} in a text, and their spellings in
// expression languages.
func (e *evaluator) expand(template string) []value {
	var pieces []piece
	if before, inner, _, ok := cutPlaceholder(template); ok && strings.HasPrefix(before, "#{") {
		template = "${" + inner + "}" // the expression only splits or converts it
	}
	template = strings.NewReplacer("%env(", "${", ")%", "}", "#{environment.", "${", "#{systemEnvironment.", "${", "#{", "${").Replace(template)
	for {
		before, inner, after, ok := cutPlaceholder(template)
		if pieces = append(pieces, fixed(literal(before))); !ok {
			return e.concat(pieces)
		}
		key, fallback, hasDefault := strings.Cut(inner, ":")
		choices := []piece{fixed([]value{settingOf(catalog.Property, key)})}
		if hasDefault {
			choices = append(choices, func() []value { return e.expand(strings.TrimPrefix(fallback, "-")) })
		}
		pieces, template = append(pieces, func() []value { return e.firstSet(choices) }), after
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
func (e *evaluator) settle(v value) []value {
	switch {
	case e.shallow:
	case v.form == setting && len(v.names) > 0:
		return e.lookUp(v)
	case v.form == unknown:
		return e.configured(v)
	case v.form == library && configurable(v.names):
		return e.configured(value{names: v.names})
	}
	return []value{v}
}

// lookUp gives a setting's deployed values, else those that code presets.
func (e *evaluator) lookUp(v value) []value {
	if e.shallow || len(v.names) == 0 {
		return unknownNamed(v.names...)
	}
	key := strings.Join(v.names, ".")
	found := e.deployed(v.source, key)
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
		found = []value{{form: unset, names: []string{key}}}
	}
	return through(trail{configured: true}, found)
}

func (e *evaluator) deployed(source catalog.Role, key string) []value {
	var found []settings.Setting
	switch source {
	case catalog.Variable:
		// Code may build the name from one in another case.
		if found = e.settings.Variable(e.component, key); found == nil && key != catalog.VariableFor(key) {
			found = e.settings.Variable(e.component, catalog.VariableFor(key))
		}
	case catalog.Flag:
		found = e.settings.Flag(e.component, strings.TrimLeft(key, "-"))
	default:
		if found = e.settings.Property(e.component, key); found == nil {
			found = e.settings.Variable(e.component, catalog.VariableFor(key))
		}
	}
	return settingValues(key, found)
}

func settingValues(key string, found []settings.Setting) []value {
	var values []value
	for _, s := range found {
		v := value{form: text, text: s.Text, names: []string{key}, trail: trail{steps: s.Trace, configured: true}}
		if strings.Contains(s.Text, hole) {
			v.gap = unsupplied
		}
		values = append(values, v)
	}
	return values
}

// section finds the address in a group of settings that is handed to a client whole.
func (e *evaluator) section(key string) []value {
	if catalog.NamesAddress(key) || catalog.NamesPort(key) {
		return nil
	}
	for _, inner := range catalog.SectionKeys() {
		if found := e.deployed(catalog.Property, key+"."+inner); found != nil {
			return withPort(asHosts(found), e.deployed(catalog.Property, key+".port"))
		}
	}
	return nil
}
