package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// readMapping gives code to nodes: by the config, else by a node's metadata,
// else, if the config maps nothing, by the name of a folder.
func (l *loader) readMapping(r *repo, architectures []*architecture) {
	var written []fact.Mapping
	owners := map[fact.Mapping]string{}
	for _, entry := range mappingEntries(r.config.root.Find("mapping")) {
		for _, m := range l.readMappingEntry(entry) {
			m.Repo = cmp.Or(m.Repo, r.label)
			place := fact.Mapping{Repo: strings.ToLower(m.Repo), Path: m.Path, Symbol: m.Symbol}
			if other, taken := owners[place]; taken && other != m.Node {
				l.report(configInDoubt, entry, "'%s' is mapped to both '%s' and '%s'", placeOf(m), min(other, m.Node), max(other, m.Node))
			}
			owners[place], l.mappingSites[m] = m.Node, l.site(entry)
			written = append(written, m)
		}
	}
	mapped := map[string]bool{}
	for _, m := range written {
		mapped[m.Node] = true
	}
	for _, a := range architectures {
		for _, m := range impliedMappings(r, a, len(written) == 0 && l.central == nil) {
			if _, taken := owners[fact.Mapping{Repo: strings.ToLower(m.Repo), Path: m.Path}]; !taken && !mapped[m.Node] {
				l.policy.Mapping = append(l.policy.Mapping, m)
			}
		}
	}
	l.policy.Mapping = append(l.policy.Mapping, written...)
}

// mappingEntries takes a list of entries, or a map from path to node.
func mappingEntries(setting *document.Value) []*document.Value {
	if setting.Is(document.Object) && setting.Find("node") == nil {
		return setting.Members()
	}
	return setting.List()
}

func (l *loader) readMappingEntry(entry *document.Value) []fact.Mapping {
	l.checkKeys(entry, mappingKeys, configMisspelt)
	if !l.isOneRepo(entry.Find("repo"), "mapping") {
		return nil
	}
	node, paths, repo := entry.Find("node").Scalar(), pathsOf(entry), l.repoName(entry.Find("repo").Scalar())
	if entry.Key != "" && entry.Is(document.String) {
		node, paths = entry.Scalar(), []string{entry.Key}
	}
	if repo != "" && entry.Find("path", "paths") == nil {
		paths = []string{"."}
	}
	if node == "" || len(paths) == 0 {
		l.report(configInDoubt, entry, "an entry of 'mapping' needs a 'path' and a 'node', and has only '%s'", node+strings.Join(paths, ", "))
		return nil
	}
	l.checkNode(entry, node, "mapping")
	var mappings []fact.Mapping
	for _, written := range paths {
		written, symbol := cutSymbol(written)
		if pattern, ok := l.pattern(entry, written); ok {
			mappings = append(mappings, fact.Mapping{Repo: repo, Path: pattern, Symbol: symbol, Node: node})
		}
	}
	return mappings
}

func pathsOf(entry *document.Value) []string {
	return append(entry.Find("path").Scalars(), entry.Find("paths").Scalars()...)
}

// cutSymbol splits file#Symbol, and leaves a folder such as src/C#/api whole.
func cutSymbol(written string) (file, symbol string) {
	hash := strings.LastIndex(written, "#")
	if hash < 0 || hash == len(written)-1 || strings.ContainsAny(written[hash:], `/\`) {
		return written, ""
	}
	return written[:hash], strings.ReplaceAll(written[hash+1:], "::", ".")
}

func placeOf(m fact.Mapping) string {
	place := cmp.Or(when(m.Path == ".", "**"), m.Path)
	if m.Symbol != "" {
		place += "#" + m.Symbol
	}
	if m.Repo != "" {
		place = m.Repo + ":" + place
	}
	return place
}

func impliedMappings(r *repo, a *architecture, byName bool) []fact.Mapping {
	var mappings []fact.Mapping
	repo := a.file.repo.label
	for _, node := range a.Nodes {
		for _, written := range node.Paths {
			written, symbol := cutSymbol(written)
			mappings = append(mappings, fact.Mapping{Repo: repo, Path: cleanPattern(written), Symbol: symbol, Node: node.ID})
		}
		mayHaveCode := node.Type != "actor" && node.ID != ""
		if byName && mayHaveCode && len(node.Paths) == 0 {
			mappings = append(mappings, fact.Mapping{Repo: r.label, Path: node.ID, Node: node.ID, ByName: true})
		}
	}
	for _, folder := range a.paths {
		if node, ok := a.subject(folder); ok && byName {
			mappings = append(mappings, fact.Mapping{Repo: repo, Path: folder, Node: node})
		}
	}
	return mappings
}

// subject is the node that a source's folder holds: its only service, or the
// only one that is named after the folder or the source.
func (a *architecture) subject(folder string) (string, bool) {
	services := slices.DeleteFunc(slices.Clone(a.Nodes), func(n calm.Node) bool { return n.Type != "service" && n.Type != "webclient" })
	if len(services) > 1 {
		names := []string{bareName(path.Base(folder)), bareName(a.id)}
		services = slices.DeleteFunc(services, func(n calm.Node) bool { return !slices.Contains(names, bareName(n.ID)) })
	}
	if len(services) != 1 || len(services[0].Paths) > 0 {
		return "", false
	}
	return services[0].ID, true
}

// bareName makes one of payments, payment-service and service-payment.
func bareName(name string) string {
	return strings.TrimSuffix(strings.NewReplacer("service", "", "svc", "").Replace(document.Fold(name)), "s")
}

// checkNode reports a node that nothing declares. It is true for one of the repository's own.
func (l *loader) checkNode(at *document.Value, id, setting string) bool {
	if _, known := l.nodes[id]; known || l.isCentralNode(id) {
		return known
	}
	// Each suggestion costs a pass over the nodes, so only the first few get one.
	var ids []string
	if len(l.policy.Problems) < 20 {
		ids = sortedKeys(l.nodes)
	}
	if len(l.nodes) > 0 || l.central != nil {
		l.report(unknownNode, at, "'%s' names '%s', which is no node of the architecture%s", setting, id, suggestion(id, ids))
	}
	return false
}
