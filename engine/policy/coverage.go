package policy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// checkCoverage reports the parts of a policy that touch nothing in the repository.
func (l *loader) checkCoverage() {
	x, files := NewIndex(l.policy, l.home.Name), l.walk(l.home)
	matched, coded := map[fact.Mapping]bool{}, map[string]bool{}
	for _, file := range files {
		for _, c := range append(x.matches(file), x.matchByName(file)) {
			matched[c.Mapping], coded[c.Node] = true, true
		}
	}
	if l.policy.UnderBaseline.ControlsOnly { // its one node has all the code there will be
		return
	}
	for _, m := range l.policy.Mapping {
		if m.Repo != "" && !strings.EqualFold(m.Repo, l.home.Name) {
			coded[m.Node] = true
		} else if !m.ByName {
			l.checkMapping(x, m, matched[m])
		}
	}
	for _, pattern := range l.policy.Ignore {
		if !slices.ContainsFunc(files, func(file string) bool { return Match(pattern, file) }) && !isFolder(pattern) {
			l.reportAt(patternUnmatched, l.policy.Settings["ignore"], "'ignore' has '%s', which matches no file; a glob starts at the root, and **/ reaches any depth", pattern)
		}
	}
	l.checkControls(x, coded)
	l.checkModuleGlobs(x, files)
}

// isFolder tells a folder that may yet be made from a glob that is probably wrong.
func isFolder(pattern string) bool { return !isGlob(pattern) || strings.HasPrefix(pattern, "**/") }

func (l *loader) checkMapping(x *Index, m fact.Mapping, matched bool) {
	site, written := l.mappingSites[m]
	if !written {
		site = x.Node(m.Node).Site
	}
	if !matched {
		l.reportAt(mappingUnmatched, site, "'%s' is mapped to %s, and matches no file", placeOf(m), m.Node)
		return
	}
	if m.Symbol != "" && !isGlob(m.Path) {
		data, err := l.home.Read(m.Path)
		if name := m.Symbol[strings.LastIndex(m.Symbol, ".")+1:]; err == nil && !strings.Contains(string(data), name) {
			l.reportAt(mappingUnmatched, site, "'%s' is mapped to %s, and the file has no such symbol", placeOf(m), m.Node)
		}
	}
}

// checkControls reports a control that forbids nothing, or binds no code.
func (l *loader) checkControls(x *Index, coded map[string]bool) {
	binding, constraining := map[[2]string]bool{}, map[string]bool{}
	for _, node := range l.policy.Nodes {
		if !coded[node.ID] {
			continue
		}
		for _, c := range x.Controls(node.ID) {
			binding[[2]string{c.ID, c.Digest}] = true
		}
	}
	hasBaseline := len(l.policy.Baseline) > 0
	for _, c := range l.policy.Controls {
		binding[[2]string{c.ID, c.Digest}] = binding[[2]string{c.ID, c.Digest}] || hasBaseline
	}
	if !hasBaseline && !slices.ContainsFunc(l.policy.Nodes, func(n fact.Node) bool { return coded[n.ID] }) {
		l.reportAt(nodeUnmapped, l.policy.Nodes[0].Site, "no node owns any file; add a 'mapping' to %s", ConfigPath)
	}
	held := heldControls(l.policy)
	for _, c := range held {
		constraining[c.holder+c.ID] = constraining[c.holder+c.ID] || Constrains(c.Control) || c.Unloadable != ""
	}
	for _, c := range held {
		switch {
		case !constraining[c.holder+c.ID] && l.meansToConstrain(c.Control):
			l.reportAt(controlEmpty, c.Site, "the control '%s' on %s can never engage: its config forbids nothing", c.ID, c.holder)
		case !constraining[c.holder+c.ID]:
			l.reportAt(controlInert, c.Site, "the control '%s' on %s can never engage: its config has no key that is enforced on code", c.ID, c.holder)
		case Constrains(c.Control) && !binding[[2]string{c.ID, c.Digest}] && c.ID != classifiedID:
			l.reportAt(controlInert, c.Site, "the control '%s' on %s can never engage: no code is mapped to a node that it binds", c.ID, c.holder)
		}
	}
}

// Constrains reports whether a control has any key that a change can break.
func Constrains(c fact.Control) bool {
	c.LogCallPatterns, c.MaskingFunctions = nil, nil
	if len(c.Layers) == 1 {
		c.Layers = nil // nothing is above or below it
	}
	return c.NoCycles || len(c.Properties) > 0 || slices.ContainsFunc(listKeys, func(key listKey) bool { return len(*key.field(&c)) > 0 })
}

// meansToConstrain tells a control that was written for us, and falls short, from
// one that only documents something.
func (l *loader) meansToConstrain(c fact.Control) bool {
	return slices.ContainsFunc(l.configs[c.Digest].Members(), func(member *document.Value) bool {
		key := plainKey(member.Key)
		return strings.HasPrefix(key, "forbid") || slices.ContainsFunc(listKeys, func(k listKey) bool { return key != "" && isOneOf(key, k.names) })
	})
}
