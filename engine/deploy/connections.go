package deploy

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A Connection is a call that config alone makes a program open.
type Connection struct {
	Site fact.Site
	// Client is empty where only the address can tell.
	Client  fact.Client
	Address string
	// Shape identifies it apart from its position.
	Shape string
	// Key is the setting as written, where a setting alone makes the connection.
	// A guess has none if a library reads the setting, out of sight.
	Key   string
	Trace []fact.Step
}

func connection(s Setting, client fact.Client, shape string) Connection {
	return Connection{Site: s.Trace[0].Site, Client: client, Address: s.Text, Shape: shape, Trace: s.Trace}
}

func (s *state) connectionsOf(component string) []Connection {
	p := s.program(component)
	found := slices.Concat(p.routed(), p.discovered(), p.conventional(), p.commanded(), p.redirected(), p.pastLimits())
	if !p.isCodeless() || p.isProxy {
		return found
	}
	// A gateway's table says which of the services that it is told of it calls.
	isGateway := slices.ContainsFunc(found, isRoute)
	return append(found, beyond(found, p.addressSettings(func(e *entry, s Setting, _ Connection) bool {
		return p.surelyReads(e) && (!isGateway || p.isStore(s))
	}))...)
}

// surelyReads reports a setting that a program with no code here must be taken
// to read: any that is set for it in particular. A store is often handed its
// clients' settings too, and reads only those named for it.
func (p *program) surelyReads(e *entry) bool {
	if store := p.store(); store != "" {
		words := spell.Words(e.key)
		return e.own && e.variable && len(words) > 0 && strings.Contains(store, words[0])
	}
	return e.own && e.tier > shared
}

// store names the database, cache or broker that the program is, or is "".
func (p *program) store() string { return storeAmong(append(slices.Clip(p.images), p.component)...) }

// storeAmong is the first of some images and names that is a store's, or "".
func storeAmong(names ...string) string {
	for _, name := range names {
		if name = strings.ToLower(path.Base(name)); guess.StoreImage(name) != "" {
			return name
		}
		if strings.HasSuffix(name, "db") || strings.HasSuffix(name, "database") {
			return "db"
		}
	}
	return ""
}

// routeShape is the shape of every route, so that renaming one makes no new call.
const routeShape = "route"

func isRoute(c Connection) bool { return c.Shape == routeShape }

// isCodeless reports whether the program's code is elsewhere, or in a language
// that cannot be read. One built from a folder that is still empty has none yet.
func (p *program) isCodeless() bool {
	isBuiltHere := func(w *workload) bool {
		return w.hasCode || w.context != "" && p.Owner(w.dockerfile) == p.component && len(p.files().owned[p.component]) == 0
	}
	if slices.ContainsFunc(p.workloads, isBuiltHere) {
		return false
	}
	return slices.ContainsFunc(p.Policy.Roots(p.component), p.buildsUnreadable) || !p.d.hasCode.Ask(p.r, p.component)
}

// buildsUnreadable reports a program in Elixir, Erlang or Clojure, whose only
// readable code is that of its pages.
func (s *state) buildsUnreadable(root string) bool {
	return slices.ContainsFunc([]string{"mix.exs", "rebar.config", "project.clj", "deps.edn"}, func(build string) bool {
		return s.exists(path.Join(root, build))
	})
}

// addressSettings lists the keys whose name and value both say "connect here".
func (p *program) addressSettings(accept func(*entry, Setting, Connection) bool) []Connection {
	var found []Connection
	for _, key := range p.keys {
		e := p.entries[key][0]
		if e.flag {
			continue
		}
		for _, s := range p.query().winners(p.entries[key]) {
			if !p.isAddress(e.key, s) || guess.NamesUncalledAddress(e.key) {
				continue
			}
			c := connection(p.withPort(s, key, "host", "port"), "", "setting "+key)
			if c.Key = e.key; slices.ContainsFunc(p.entries[key], func(e *entry) bool { return accept(e, s, c) }) {
				found = append(found, c)
			}
		}
	}
	return found
}

func (p *program) isAddress(key string, s Setting) bool {
	key = strings.TrimRight(key, "[]0123456789_")
	inList := slices.ContainsFunc(spell.Words(key), guess.NamesAddress)
	return slices.ContainsFunc(address.Parse(s.Text), func(a address.Address) bool {
		node := p.nodeOf(a)
		switch {
		case !a.Known() || a.Local() && node == "" || node == p.component:
			return false
		case a.Client() != "" && a.Client() != fact.HTTP:
			return true
		case node != "" && isResource(key):
			return true
		case node != "" && a.Explicit():
			return inList || a.Scheme == "" || guess.MayNameAddress(key) || guess.Stem(key) == guess.Stem(node)
		}
		return guess.NamesAddress(key) && (node != "" || p.isHanded(key) && (a.Explicit() || hasWord(key, "db", "database"))) ||
			node != "" && hasWord(key, "server", "servers")
	})
}

// nodeOf is the component at an address, or "". Only where nothing deploys the
// program is localhost taken for a developer's machine that runs them all.
func (p *program) nodeOf(a address.Address) string {
	if !a.Local() {
		return p.nodeAt(a.Host)
	}
	if len(p.workloads) == 0 && a.Host == "localhost" {
		return p.onPort(p.component, a.Port).component
	}
	return ""
}

// nodeIn is the first component at any address in a text, or "".
func (p *program) nodeIn(text string) string {
	for _, a := range address.Parse(text) {
		if node := p.nodeOf(a); node != "" {
			return node
		}
	}
	return ""
}

// isHanded reports a key that a deployment sets, as opposed to one in a file of
// an off-the-shelf program, where most URLs are links.
func (p *program) isHanded(key string) bool {
	return slices.ContainsFunc(p.entries[spell.Fold(key)], func(e *entry) bool { return e.tier == deployed })
}

// withPort adds to a bare host the port that a neighbouring key gives.
func (p *program) withPort(s Setting, key, hostWord, portWord string) Setting {
	prefix, ok := strings.CutSuffix(key, hostWord)
	if !ok || strings.ContainsAny(s.Text, ":/,") {
		return s
	}
	ports := p.query().property(prefix + portWord)
	if len(ports) != 1 {
		return s
	}
	if _, err := strconv.ParseUint(ports[0].Text, 10, 16); err != nil {
		return s
	}
	return Setting{s.Text + ":" + ports[0].Text, join(s.Trace, ports[0].Trace)}
}

// beyond drops the connections that come from a setting already accounted for.
func beyond(known, more []Connection) []Connection {
	used := map[fact.Site]bool{}
	for _, c := range known {
		for _, step := range c.Trace {
			used[step.Site] = true
		}
	}
	return slices.DeleteFunc(more, func(c Connection) bool { return used[c.Site] })
}

// withoutRepeats keeps one connection for an address that several deployments give.
func withoutRepeats(connections []Connection) []Connection {
	return firstOfEach(connections, func(c Connection) string { return c.Address })
}
