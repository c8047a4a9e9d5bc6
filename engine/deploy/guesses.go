package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (s *state) guessesOf(component string) []Connection {
	p := s.program(component)
	if p.isCodeless() {
		return append(p.registered(), p.templatedStores()...)
	}
	found := p.addressSettings(func(e *entry, s Setting, c Connection) bool {
		leadsToNode := slices.ContainsFunc(address.Parse(c.Address), func(a address.Address) bool { return p.nodeOf(a) != "" })
		return leadsToNode && p.seemsToRead(e, s)
	})
	for i, c := range found {
		if !p.mentions(c.Key) || p.hasDriverFor(c.Address) && p.isHanded(c.Key) {
			found[i].Key = ""
		}
	}
	return slices.Concat(found, p.registered(), p.unsetStores(), p.templatedStores(), p.unconfigured(found))
}

// seemsToRead reports a setting that the program's code spells, or that a
// library probably reads for it.
func (p *program) seemsToRead(e *entry, s Setting) bool {
	switch c := p.conventionOf(spell.Fold(e.key)); {
	case p.mentions(e.key), e.own && e.tier == deployed && isResource(e.key) && p.isStore(s):
		return true
	case c != nil && (p.isOff(c.Sign) || p.excludes(c.Sign)) || p.secondaryDatabase(spell.Fold(e.key)) != "":
		return false
	case e.own && e.tier == deployed && p.hasDriverFor(s.Text):
		return true
	case !e.own || e.tier <= shared:
		return false
	case e.variable:
		return p.dependsOnNamesake(e.key)
	case catalog.IsInjected(e.key):
		return true
	}
	// A framework may open the stores in a program's own file. A list of services' URLs calls none of them.
	return len(p.dependencies) > 0 && p.isStore(s)
}

// hasDriverFor reports an address of a store that one of the program's libraries speaks to.
func (p *program) hasDriverFor(text string) bool {
	stores, id := p.d.Stores(p.r), p.nodeIn(text)
	at := slices.IndexFunc(stores, func(node guess.Node) bool { return node.ID == id && !node.HasCode })
	return at >= 0 && slices.ContainsFunc(p.dependencies, func(d dependency) bool { return !d.local && stores[at].Speaks(d.Name) })
}

func (s *state) findStores() (nodes []guess.Node) {
	for _, declared := range s.Policy.Policy().Nodes {
		node := guess.Node{ID: declared.ID, IsDatabase: s.Policy.IsDatabase(declared.ID), HasCode: s.d.hasCode.Ask(s.r, declared.ID)}
		if !node.HasCode {
			node.Names = slices.Clone(declared.Hosts)
			for _, image := range s.program(node.ID).images {
				node.Names = append(node.Names, path.Base(image))
			}
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func (s *state) prefixesOf(node string) (prefixes []string) {
	const many = 4
	p, counts := s.program(node), map[string]int{}
	for _, key := range p.keys {
		if e := p.entries[key][0]; e.variable {
			word := spell.FirstWord(e.key)
			if counts[word]++; counts[word] == many {
				prefixes = append(prefixes, word)
			}
		}
	}
	return prefixes
}

// isResource reports the key of a named connection, which a deployment gives to those that use it.
func isResource(key string) bool {
	return strings.HasPrefix(spell.Fold(key), spell.Fold(resourcePrefix))
}

// dependsOnNamesake reports a variable, such as JAEGER_ENDPOINT, that starts
// with the name of a library that the program uses.
func (p *program) dependsOnNamesake(key string) bool {
	words := spell.Words(key)
	return len(words) == 2 && guess.Distinctive(key) && slices.ContainsFunc(p.dependencies, func(d dependency) bool {
		return !d.local && slices.Contains(spell.Words(d.Name), words[0])
	})
}

func (p *program) isStore(s Setting) bool {
	return slices.ContainsFunc(address.Parse(s.Text), func(a address.Address) bool {
		return isStoreClient(a.Client()) || p.isStoreNode(p.nodeOf(a))
	})
}

func (s *state) isStoreNode(node string) bool {
	return s.Policy.IsDatabase(node) || s.program(node).store() != ""
}

// templatedStores lists the stores that the program's own settings name by their
// keys, where only what renders the template knows the values.
func (p *program) templatedStores() (found []Connection) {
	for _, key := range p.keys {
		e := p.entries[key][0]
		isRendered := manifest.RenderedName(e.trace[0].Path) != "" && !isExample(e.trace[0].Path) && e.value.Kind != summary.Literal
		if !isRendered || !p.surelyReads(e) || len(p.query().property(key)) > 0 {
			continue
		}
		if node := p.namedByKey(e.key); node != "" {
			c := connection(Setting{"//" + node, e.trace}, fact.Socket, "setting "+key)
			if e.variable && !p.isCodeless() { // one file of variables is often written for several programs
				c.Key = e.key
			}
			found = append(found, c)
		}
	}
	return found
}

// unsetStores lists a framework's keys for a store whose address comes from
// outside the repository.
func (p *program) unsetStores() []Connection {
	var found []Connection
	for _, key := range p.keys {
		c := p.conventionOf(key)
		isKnown := func(s Setting) bool { return !strings.Contains(s.Text, address.Hole) || s.isRemote() }
		if c == nil || !isStoreClient(c.Client) || p.isOff(c.Sign) || slices.ContainsFunc(p.query().property(key), isKnown) {
			continue
		}
		if _, used := p.uses(c, key); used {
			found = append(found, connection(Setting{"//" + address.Hole, p.entries[key][0].trace}, c.Client, "key "+c.Key))
		}
	}
	return found
}

// registered lists the applications that a gateway with no route table of its
// own finds in the service registry.
func (p *program) registered() []Connection {
	reason, ok := p.dependsOn(catalog.RoutesToAll)
	if enabled := p.query().propertyOrTail(catalog.RoutesToAllKey); len(enabled) > 0 && enabled[0].Text == "true" {
		reason, ok = enabled[0].Trace[0], true
	}
	if !ok || slices.ContainsFunc(p.conventional(), func(c Connection) bool { return isRoute(c) && Setting{Text: c.Address}.isRemote() }) {
		return nil
	}
	var found []Connection
	applications := p.listeners().applications
	for _, name := range sortedKeys(applications) {
		other := p.program(applications[name].component)
		_, registers := other.dependsOn(catalog.Registers)
		if _, isPlatform := other.dependsOn(catalog.Platform); registers && !isPlatform {
			found = append(found, connection(Setting{name, join([]fact.Step{reason}, applications[name].trace)}, fact.HTTP, routeShape))
		}
	}
	return found
}

func isStoreClient(c fact.Client) bool {
	return c == fact.Database || c == fact.Cache || c == fact.Broker
}
