package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A search looks through a node's code for the few files that give a key its value. Many
// files have the key's word, and are edited often. So the outcome is a stored answer, and a
// sink that used it is followed again only if it differs.
type search string

// The searches.
const (
	forPresets search = "presets" // a call that the catalog knows sets the key
	forWrites  search = "writes"  // that, or a definition or an entry has its name
	forExports search = "exports" // a list or a schema of variables has it
	forBinders search = "binders" // a call binds the type of that name to settings
)

// separator joins the parts of a query's key.
const separator = "\x00"

// searchFor opens the files that a search finds, among the node's own and the shared ones that it runs.
func (e *Evaluator) searchFor(s search, key ...string) (files []*link.File) {
	for _, name := range e.program.searches.Ask(e.Reader, strings.Join(append([]string{e.Node, string(s)}, key...), separator)) {
		files = append(files, e.Open(name))
	}
	return files
}

// search takes the files that have the key's last word. With a section, they must have that too, or be named for it.
func (p *Program) search(r *index.Reader, query string) (found []string) {
	node, sought, _ := strings.Cut(query, separator)
	parts := strings.Split(sought, separator)
	s, key := search(parts[0]), parts[1:]
	l, owners, section := p.Linker(r), p.OwnersRun(r, node), spell.Last(key[:len(key)-1])
	var inSection []string
	if section != "" {
		inSection = p.MentioningIn(r, section, owners...)
	}
	for _, name := range p.MentioningIn(r, spell.Last(key), owners...) {
		_, hasSection := slices.BinarySearch(inSection, name)
		if section != "" && !hasSection && !sameName(moduleName(name), section) {
			continue
		}
		if p.mayMatch(l, s, name, key) && p.Runs(r, node, name) && p.matches.Ask(r, name+separator+sought) {
			found = append(found, name)
		}
	}
	return found
}

func moduleName(file string) string {
	if name := spell.Stem(file); name != "index" {
		return name
	}
	return path.Base(path.Dir(file))
}

// mayMatch goes by a file's labels, so that most files are not opened.
func (p *Program) mayMatch(l *link.Linker, s search, path string, key []string) bool {
	switch s {
	case forExports:
		return l.MayExport(path, key[0])
	case forBinders:
		return l.MayCall(path, catalog.Bind)
	}
	return mayPreset(l, path) || s == forWrites && p.mayWrite(path, key)
}

// mayWrite is false for one plain word, such as host, outside a file of settings.
// It is written in too many places to mean the setting.
func (p *Program) mayWrite(path string, key []string) bool {
	return len(key) > 1 || len(spell.Words(key[0])) > 1 || key[0] == strings.ToUpper(key[0]) || p.Hints.IsSettings(path)
}

// match reports whether one file has what a search is for.
func (p *Program) match(r *index.Reader, query string) bool {
	parts := strings.Split(query, separator)
	s, key := search(parts[1]), parts[2:]
	l, f := p.LinkerOf(r, parts[0])
	switch {
	case f == nil:
		return false
	case s == forExports:
		return true
	case s == forBinders:
		return len(binders(l, f, func(t link.Ref) bool { return t.Scope().Name == key[0] })) > 0
	case f.Family == catalog.Script:
		return false
	case len(presetting(l, f, strings.Join(key, "."))) > 0, len(key) == 2 && len(presetting(l, f, key[0])) > 0:
		return true
	}
	entries, defs := writing(l, f, key)
	return s == forWrites && p.mayWrite(f.Path, key) && len(entries)+len(defs) > 0
}

// mentions reports whether a judged file has a word. Unlike the list of all that have it, this seldom changes.
func (p *Program) mentions(r *index.Reader, query string) bool {
	path, word, _ := strings.Cut(query, separator)
	_, has := slices.BinarySearch(p.MentioningIn(r, word, p.Owner(path)), path)
	return has
}
