package deploy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// conventional lists the connections that frameworks open by themselves.
func (p *program) conventional() []Connection {
	var found []Connection
	for _, key := range p.keys {
		if c := p.conventionOf(key); c != nil {
			found = append(found, p.follow(c, key)...)
		}
	}
	return slices.Concat(withoutDevelopment(found), p.defaults(), p.routesByName())
}

// conventionOf is nil for a key that no framework knows.
func (p *program) conventionOf(key string) *catalog.Convention {
	table := catalog.Conventions
	if catalog.IsDatabaseFile(p.entries[key][0].trace[0].Path) {
		table = catalog.DatabaseFileConventions
	}
	for i := range table {
		if table[i].Matches(key) {
			return &table[i]
		}
	}
	return nil
}

// follow gives a conventional key's connections. The setting is one, if the
// build shows that it is used; code that uses the framework is another, so that
// a first listener is new even where the setting is old.
func (p *program) follow(c *catalog.Convention, key string) []Connection {
	if p.isOff(c.Sign) {
		return nil
	}
	var found []Connection
	for _, s := range p.query().winners(p.entries[key]) {
		var ok bool
		if s.Text, ok = c.Address(s.Text); !ok {
			continue
		}
		if c.Port != "" {
			for _, hostWord := range [...]string{"host", "address", "servername"} {
				s = p.withPort(s, key, hostWord, c.Port)
			}
		}
		if !slices.ContainsFunc(address.Parse(s.Text), address.Address.Known) {
			continue
		}
		if steps, ok := p.uses(c, key); ok {
			shape := "key " + c.Key
			if c.Route {
				shape = routeShape
			}
			found = append(found, connection(Setting{s.Text, join(s.Trace, steps)}, c.Client, shape))
		}
		if use, ok := p.usesInCode(c); ok {
			found = append(found, connection(through([]Setting{s}, use)[0], c.Client, "use "+c.Key))
		}
	}
	return found
}

// uses reports whether config shows that the program acts on a key, and how.
func (p *program) uses(c *catalog.Convention, key string) ([]fact.Step, bool) {
	if c.Sign == nil {
		// A route table or a variable that every application is handed is meant for some.
		return nil, slices.ContainsFunc(p.entries[key], func(e *entry) bool { return e.own || !c.Route && !e.variable })
	}
	// A data source under another key than the framework's own is set up by other means.
	if strings.HasPrefix(key, "spring") && (c.Sign.AutoConfiguration != catalog.DataSource || key == "springdatasourceurl") && p.excludes(c.Sign) {
		return nil, false
	}
	if database := p.secondaryDatabase(key); database != "" {
		choice, isChosen := p.choosing(database)
		return []fact.Step{choice}, isChosen
	}
	if d, ok := p.dependsOn(c.Sign); ok {
		return []fact.Step{d}, true
	}
	isOwn := func(e *entry) bool { return e.own && !e.variable }
	return nil, slices.ContainsFunc(p.entries[key], isOwn) && (!isPlainKey(c) || catalog.IsDatabaseFile(p.entries[key][0].trace[0].Path))
}

// isPlainKey reports a key, such as DATABASE_URL, that names no framework and
// so means nothing without one.
func isPlainKey(c *catalog.Convention) bool {
	return c.Sign.Words == "" && !strings.Contains(c.Key, "spring")
}

func (p *program) usesInCode(c *catalog.Convention) (fact.Step, bool) {
	if c.Sign == nil {
		return fact.Step{}, false
	}
	return p.firstUse(c.Sign)
}

// defaults are the vendors that a dependency calls unless a key says otherwise.
func (p *program) defaults() []Connection {
	var found []Connection
	for i := range catalog.Conventions {
		c := &catalog.Conventions[i]
		if c.Default == "" || len(p.query().property(c.Key)) > 0 {
			continue
		}
		if d, ok := p.dependsOn(c.Sign); ok {
			found = append(found, connection(Setting{c.Default, []fact.Step{d}}, c.Client, "key "+c.Key))
		}
	}
	return found
}

// routesByName reads the routes whose key is their destination, as Zuul's
// zuul.routes.orders.path, and those of Kong, whose keys say nothing of a gateway.
func (p *program) routesByName() []Connection {
	var found []Connection
	isKong := p.entries["formatversion"] != nil
	for _, key := range p.keys {
		e := p.entries[key][0]
		isOfService, isAddress := strings.HasPrefix(key, "services") && strings.Count(e.key, ".") == 1, strings.HasSuffix(key, "url") || strings.HasSuffix(key, "host")
		if isKong && isOfService && isAddress {
			found = append(found, p.follow(&catalog.Convention{Key: "services*", Port: "port", Client: fact.HTTP, Route: true}, key)...)
		}
		name, isZuul := strings.CutPrefix(strings.TrimSuffix(e.key, ".path"), "zuul.routes.")
		if isZuul && !strings.Contains(name, ".") && p.entries[spell.Fold("zuulroutes"+name+"url")] == nil && p.entries[spell.Fold("zuulroutes"+name+"serviceid")] == nil {
			found = append(found, connection(Setting{name, e.trace}, fact.HTTP, routeShape))
		}
	}
	return found
}
