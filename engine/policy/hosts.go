package policy

import (
	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// readHosts adds the config's names to the nodes.
func (l *loader) readHosts(c *config) {
	for _, entry := range l.entries(c.root.Find("hosts"), "a node to its host names") {
		for _, written := range splitEach(l.texts(entry)) {
			if calm.ParseAddress(written).Host == "" {
				l.report(configInvalid, entry, "'%s' is not a host name", written)
			}
		}
		if l.checkNode(entry, entry.Key, "hosts") {
			addHosts(&l.policy.Nodes[l.nodes[entry.Key]], entry)
		}
	}
}

// borrowHosts takes the names that another team's config gives its own nodes.
func (l *loader) borrowHosts(a *architecture) {
	for _, entry := range l.configOf(a.file.repo).root.Find("hosts").Members() {
		if i, known := l.nodes[entry.Key]; known && l.policy.Nodes[i].Site.Repo == a.file.repo.label {
			addHosts(&l.policy.Nodes[i], entry)
		}
	}
}

// addHosts makes a name with a port an interface too, which is what tells apart
// nodes that share a host.
func addHosts(node *fact.Node, names *document.Value) {
	for _, written := range splitEach(names.Scalars()) {
		address := calm.ParseAddress(written)
		if address.Host == "" {
			continue
		}
		node.Hosts = append(node.Hosts, address.Host)
		if address.Port != 0 {
			node.Interfaces = append(node.Interfaces, fact.Interface{ID: written, Host: address.Host, Port: address.Port})
		}
	}
	node.Hosts = union(node.Hosts)
}

func splitEach(texts []string) (names []string) {
	for _, text := range texts {
		names = append(names, splitNames(text)...)
	}
	return names
}
