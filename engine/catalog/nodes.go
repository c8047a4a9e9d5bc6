package catalog

import (
	"bytes"
	"slices"
	"strings"
)

// IsHost reports whether a text is exactly the host of a node.
func (c *Catalog) IsHost(text string) bool { return c.hosts[text] }

// InHost reports whether a text is a fair part of some node's host.
func (c *Catalog) InHost(text string) bool {
	return len(text) >= 3 && IsLabel(text) && strings.Contains(c.allHosts(), text)
}

// startsWithHost reports whether the name that a text begins with is a node's host.
func (c *Catalog) startsWithHost(text []byte) bool {
	if !c.stems[stemOf(text)] {
		return false
	}
	const longestHost = 253
	text = text[:min(len(text), longestHost+1)]
	end := bytes.IndexAny(text, "\"'`,)]}; \r\n")
	return end > 0 && c.hosts[string(text[:end])]
}

// NamesHost reports a constant that is named after a node, such as BILLING.
func (c *Catalog) NamesHost(name string) bool {
	return strings.ToUpper(name) == name && c.namesHost([]byte(name))
}

// namesHost runs on every word in capitals, so it first looks for a part of the
// word that starts as some host does.
func (c *Catalog) namesHost(word []byte) bool {
	for rest := word; len(rest) > 0 && len(word) <= longestPath; {
		part, after, _ := bytes.Cut(rest, []byte("_"))
		if c.stems[stemOf(part)] || c.stems[stemOf(rest)] {
			return slices.ContainsFunc(HostsNamedBy(string(word)), c.IsHost)
		}
		rest = after
	}
	return false
}

// addStems notes how a host starts, and how the names start that suggest it.
func (c *Catalog) addStems(host string) {
	for _, suffix := range [...]string{"", "service", "api", "svc", "server"} {
		if name, ok := strings.CutSuffix(host, suffix); ok {
			for _, form := range [...]string{name, name + "s", strings.TrimSuffix(strings.TrimRight(name, "-_"), "s")} {
				c.stems[stemOf([]byte(form))] = true
			}
		}
	}
}

// stemOf hashes the first four letters of a name, in any case and with any separators.
func stemOf(text []byte) (stem uint32) {
	for i, taken := 0, 0; i < len(text) && taken < 4 && (inWord(text[i]) || text[i] == '-' || text[i] == '.'); i++ {
		if inWord(text[i]) && text[i] != '_' {
			stem, taken = stem*41+uint32(text[i]&31), taken+1
		}
	}
	return stem % tails
}
