package policy

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// findArchitectures returns those that a config's "governance" names, or else the lone one.
func (l *loader) findArchitectures(r *repo) []*architecture {
	if r.config.file != nil && r.config.file.fault != nil {
		return nil
	}
	governance := r.config.root.Find("governance")
	l.checkKeys(governance, governanceKeys, configMisspelt)
	var found []*architecture
	if governance.Find("file") != nil || governance.Scalar() != "" {
		found = l.readSource(r, governance)
	}
	for _, source := range governance.Find("sources").List() {
		l.checkKeys(source, sourceKeys, configMisspelt)
		found = append(found, l.readSource(r, source)...)
	}
	if governance.Find("file", "sources") == nil && found == nil {
		return l.discover(r, governance.Find("pattern"))
	}
	if found == nil && len(l.policy.Problems) == 0 {
		l.report(configInDoubt, governance, "'governance' names no architecture")
	}
	return found
}

// readSource reads one architecture that the config names, here or in another repository.
func (l *loader) readSource(r *repo, source *document.Value) []*architecture {
	if name := l.repoToOpen(source.Find("repo").Scalar()); name != "" {
		other, err := l.open(name)
		if err != nil {
			l.report(repoUnavailable, source, "the repository '%s' holds part of the architecture and cannot be opened: %v", name, err)
			return nil
		}
		r = other
	}
	written := source.Find("file").Scalar() + source.Scalar()
	if written == "" {
		l.report(configInDoubt, source, "a source of the architecture needs one 'file'")
		return nil
	}
	f := l.read(r, cleanPath(written))
	l.list(f, fact.ArchitectureDocument)
	if !f.exists() {
		l.report(architectureUnreadable, source, "the architecture '%s' does not exist", written)
		return nil
	}
	a := &architecture{file: f, id: source.Find("id").Scalar(), pattern: source.Find("pattern")}
	for _, folder := range l.texts(source.Find("paths")) {
		a.paths = append(a.paths, cleanPattern(folder))
	}
	return []*architecture{a}
}

// discover looks for the architecture of a repository whose config names none.
func (l *loader) discover(r *repo, pattern *document.Value) []*architecture {
	var names []string
	for _, path := range l.walk(r) {
		if isDiscoverable(path) {
			names = append(names, path)
		}
	}
	names = union(names)
	if l.central != nil && len(names) != 1 {
		return nil
	}
	for _, name := range names {
		l.list(l.read(r, name), fact.ArchitectureDocument)
	}
	switch {
	case len(names) == 1:
		return []*architecture{{file: l.read(r, names[0]), pattern: pattern}}
	case len(names) > 1:
		l.reportAt(configInDoubt, l.read(r, names[0]).site(1), "any of %s could be the architecture; name one as governance.file in %s", strings.Join(names, ", "), ConfigPath)
	case r.config.file != nil:
		l.reportAt(configInDoubt, r.config.file.site(1), "the config names no architecture; set governance.file")
	}
	return nil
}
