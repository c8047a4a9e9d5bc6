package deploy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/spell"
)

func (s *state) guessesOf(component string) []Connection {
	p := s.program(component)
	if p.isCodeless() {
		return p.registered()
	}
	found := slices.DeleteFunc(p.addressSettings(p.seemsToRead), func(c Connection) bool {
		return !slices.ContainsFunc(address.Parse(c.Address), func(a address.Address) bool { return p.nodeOf(a) != "" })
	})
	for i, c := range found {
		if !p.mentions(c.Key) {
			found[i].Key = ""
		}
	}
	return slices.Concat(found, p.registered(), p.unsetStores())
}

// seemsToRead reports a setting that the program's code spells, or that a
// library probably reads for it.
func (p *program) seemsToRead(e *entry, s Setting) bool {
	switch {
	case p.mentions(e.key):
		return true
	case !e.own || e.tier <= shared:
		return false
	case e.variable:
		return p.dependsOnNamesake(e.key)
	case catalog.IsInjected(e.key):
		return true
	}
	// What stands in a program's own file is there for some part of it.
	section, _, nested := strings.Cut(e.key, ".")
	return nested && guess.Distinctive(section) && p.mentions(section) ||
		len(p.dependencies) > 0 && p.isStore(s)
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
		return isStoreClient(a.Client()) || p.program(p.nodeOf(a)).store() != ""
	})
}

// unsetStores lists a framework's keys for a store whose address comes from
// outside the repository.
func (p *program) unsetStores() []Connection {
	var found []Connection
	for _, key := range p.keys {
		c := p.conventionOf(key)
		if c == nil || !isStoreClient(c.Client) || slices.ContainsFunc(p.query().property(key), func(s Setting) bool { return !strings.Contains(s.Text, address.Hole) || s.isRemote() }) {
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
