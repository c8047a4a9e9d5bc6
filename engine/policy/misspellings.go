package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// CALM allows keys that it does not know, so a misspelling in one leaves a document
// valid and a control switched off. The checks here find such misspellings.

// misspeltControls returns a control in doubt for each key that was meant to be "controls".
func (l *loader) misspeltControls(owner *document.Value) (controls []fact.Control) {
	for _, member := range owner.Members() {
		if !holdsObjects(member) || member == owner.Find("controls") || strings.HasPrefix(member.Key, "x-") {
			continue
		}
		if _, near := nearest(member.Key, []string{"controls"}); near {
			c := fact.Control{ID: member.Key, Site: l.site(member)}
			l.markUnloadable(&c, controlMisspelt, member, "the key '"+member.Key+"' is unknown or repeated; did you mean 'controls'?")
			controls = append(controls, c)
		}
	}
	return controls
}

func holdsObjects(v *document.Value) bool {
	return slices.ContainsFunc(v.Children, func(child *document.Value) bool { return child.Is(document.Object) || child.Is(document.Array) })
}

// checkRequirement marks as unloadable a control whose config a misspelling has cut off.
func (l *loader) checkRequirement(c *fact.Control, r calm.Requirement, config *document.Value) {
	if config != nil && len(config.Members()) == 0 {
		l.markUnloadable(c, controlEmpty, r.At, "the config is empty")
	}
	for _, member := range r.Whole.Members() {
		_, near := nearest(member.Key, []string{"requirements"})
		if near && member != r.Whole.Find("requirements") && len(member.Children) > 0 {
			l.markUnloadable(c, controlMisspelt, member, "the key '"+member.Key+"' is unknown or repeated; did you mean 'requirements'?")
		}
	}
	if config != nil {
		return
	}
	for _, member := range slices.Concat(r.At.Members(), r.Whole.Members()) {
		if cause := misspellingIn(member); cause != "" {
			l.markUnloadable(c, controlMisspelt, member, cause)
		}
	}
}

// misspellingIn says how a key of a control with no config was meant to give it one, or returns "".
func misspellingIn(member *document.Value) string {
	key := strings.TrimPrefix(plainKey(member.Key), "control")
	_, nearConfig := nearest(key, []string{"config", "config-url"})
	namesReadyControl := strings.HasPrefix(member.Scalar(), readyScheme) && key != "requirementurl"
	switch {
	case key == "":
		return ""
	case slices.ContainsFunc(listKeys, func(k listKey) bool { return isOneOf(key, k.names) }):
		return "the key '" + member.Key + "' belongs in a requirement's 'config'"
	case key == "config" || key == "configurl":
		return "the key '" + member.Key + "' belongs in an entry of 'requirements'"
	case nearConfig || strings.Contains(key, "config") || namesReadyControl:
		return "the key '" + member.Key + "' is unknown; did you mean '" + when(member.Is(document.Object), "config") + when(!member.Is(document.Object), "config-url") + "'?"
	}
	return ""
}

// misnamedConfig returns the file that a repository with no config meant for one, if any.
func (l *loader) misnamedConfig(r *repo) *file {
	for _, name := range union(slices.DeleteFunc(slices.Clone(l.walk(r)), func(name string) bool { return !isMisnamedConfig(name) })) {
		// Without its dot, the name may as well be that of a manifest which deploys the server.
		if f := l.read(r, name); f.exists() && (name[0] == '.' || f.root.Find("governance", "mapping") != nil) {
			return f
		}
	}
	return nil
}

// isMisnamedConfig reports a near miss for a config's path, such as .plumbgate.yaml or .plumbgate/Config.yaml.
func isMisnamedConfig(file string) bool {
	if strings.Count(file, "/") > 1 {
		return false
	}
	folder, name := path.Split(strings.ToLower(file))
	stem, extensions, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	isDocument := slices.Contains([]string{"yaml", "yml", "json", "yaml.txt"}, strings.TrimPrefix(extensions, "config."))
	if folder == "" {
		return isDocument && isProductName(strings.TrimSuffix(stem, "-config"))
	}
	if !isDocument && extensions != "" || !isProductName(strings.Trim(folder, "./")) {
		return false
	}
	_, nearConfig := nearest(stem, []string{"config", "configuration", "settings", "plumbgate", "archrails"})
	return nearConfig && !slices.Contains(configPaths, file)
}

func isProductName(word string) bool {
	_, near := nearest(word, []string{"plumbgate", "archrails"})
	return near
}
