package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// readSettings lists the handlers of a settings or deployment file. Each is a section that has a
// path: a route of a gateway, or a rule that protects the paths of a program, as Symfony's
// access_control has. A route that goes exposes nothing. A rule that goes does, so the rules are
// the checks of one handler that stays.
func readSettings(file *index.File) (found []unit) {
	rules := fact.Handler{Kind: fact.RouterHandler, Name: "the access rules", Keys: []string{"setting access"}, Conduct: fact.Checks}
	for i := range file.Bindings {
		route := &file.Bindings[i]
		section, key := cutLastKey(route.Key)
		if !spell.Among(" path paths upstreampathtemplate ", key) {
			continue
		}
		isRule := spell.HasWord(" access permission permissions ", section) && spell.HasWord(" security auth ", section)
		if !isRule && !spell.HasWord(" events routes ", section) {
			continue
		}
		section = strings.TrimSuffix(section, ".Match") // YARP's
		handler := sectionHandler(file.Path, route, sectionAround(file.Bindings, i, section+"."))
		if !isRule {
			found = append(found, unit{Handler: handler})
			continue
		}
		if rules.Path == "" {
			rules.Site = handler.Site
		}
		for _, guard := range inline(handler.Guards) {
			guard.Name = route.Text
			rules.Guards = append(rules.Guards, guard)
		}
	}
	if rules.Path != "" {
		found = append(found, unit{Handler: rules})
	}
	return found
}

// cutLastKey folds the last key, and drops its position in a list.
func cutLastKey(dotted string) (section, key string) {
	at := strings.LastIndexByte(dotted, '.')
	key, _, _ = strings.Cut(dotted[at+1:], "[")
	return dotted[:max(at, 0)], spell.Fold(key)
}

// sectionAround returns the bindings beside one that have a prefix, which it has too.
func sectionAround(all []summary.Binding, at int, prefix string) []summary.Binding {
	from, to := at, at
	for from > 0 && strings.HasPrefix(all[from-1].Key, prefix) {
		from--
	}
	for to < len(all) && strings.HasPrefix(all[to].Key, prefix) {
		to++
	}
	return all[from:to]
}

func sectionHandler(file string, route *summary.Binding, section []summary.Binding) fact.Handler {
	handler := fact.Handler{Kind: fact.ActionHandler, Name: route.Text, Serves: true, Site: fact.Site{Path: file, Line: route.Line, EndLine: route.Line}}
	for _, setting := range section {
		above, key := cutLastKey(setting.Key)
		_, parent := cutLastKey(above)
		guard := fact.Guard{Name: key, Site: fact.Site{Path: file, Line: setting.Line}}
		switch {
		case key == "method":
			handler.Name = strings.ToUpper(setting.Text) + " " + route.Text
		case !catalog.IsAccessKey(key) && key != "policy" && parent != "authorizer":
		case catalog.MeansAnyone(spell.Fold(setting.Text)):
			handler.Opener = &guard
		case parent == "authorizer":
			guard.Name = parent
			fallthrough
		default:
			if !slices.ContainsFunc(handler.Guards, func(g fact.Guard) bool { return g.Name == guard.Name }) {
				handler.Guards = append(handler.Guards, guard)
			}
		}
	}
	if handler.Keys = []string{"section " + withoutParameters(handler.Name)}; handler.Opener != nil {
		handler.Guards = nil
	}
	return handler
}
