// Package resolve is the one evaluator of values. It finds the calls that a
// node's code makes and follows each address through constants, fields,
// wrappers and settings to a host.
//
// It names no library and no language: libraries are rows of the catalog, and
// syntax ends at the summary.
package resolve

import (
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/resolve/settings"
)

// A Project is one side's tree.
type Project interface {
	settings.Project
	// Connecting returns those of some source files that may hold a client call.
	Connecting(paths []string) []string
	// Language is the name of a source file's language.
	Language(path string) string
	// Parse is a hint that the summaries of some files are about to be asked for.
	Parse(paths []string)
	// Sieves tells which words each of some source files may have.
	Sieves(paths []string) []catalog.Sieve
}

// A Resolver finds the endpoints of one project. It is safe for concurrent use.
type Resolver struct {
	project  Project
	catalog  *catalog.Catalog
	settings *settings.Settings

	parsed     cache[*unit]
	components cache[*corpus]
	clients    cache[[]*unit]
}

// A cache computes each key's value once, without making other keys wait.
type cache[V any] struct{ values sync.Map }

func (c *cache[V]) get(key string, compute func() V) V {
	once, ok := c.values.Load(key)
	if !ok {
		once, _ = c.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}

// New returns a resolver that has read nothing yet.
func New(p Project, c *catalog.Catalog) *Resolver {
	return &Resolver{project: p, catalog: c, settings: settings.New(p)}
}

// Settings is what the project's config files say.
func (r *Resolver) Settings() *settings.Settings { return r.settings }

// Endpoints lists every call of one node, in a fixed order.
func (r *Resolver) Endpoints(component string) []fact.Endpoint {
	e := r.evaluator(component)
	var found []finding
	for _, u := range r.connecting(component) {
		found = append(found, e.findingsIn(u)...)
	}
	if component != "" {
		found = slices.Concat(found, e.sharedFindings(), e.configuredEndpoints(r.settings.Connections(component)))
		found = append(found, e.leads(found)...)
	}
	return e.endpoints(found)
}

// EndpointsIn lists the calls that one file makes, reading as little else as it can.
func (r *Resolver) EndpointsIn(path string) []fact.Endpoint {
	u := r.unit(path)
	if u == nil {
		return nil
	}
	e := r.evaluator(r.project.Component(path))
	return e.endpoints(e.findingsIn(u))
}

// unit is nil for a file that is absent or unreadable.
func (r *Resolver) unit(path string) *unit {
	return r.parsed.get(path, func() *unit {
		if file := r.project.Summary(path); file != nil && len(file.Scopes) > 0 {
			return newUnit(path, file, r.catalog)
		}
		return nil
	})
}

func (r *Resolver) corpus(component string) *corpus {
	return r.components.get(component, func() *corpus { return newCorpus(r, component) })
}

// connecting parses the files of a component that may hold a client call.
func (r *Resolver) connecting(component string) []*unit {
	return r.clients.get(component, func() []*unit {
		var units []*unit
		for _, path := range r.project.Connecting(r.corpus(component).paths()) {
			if u := r.unit(path); u != nil {
				units = append(units, u)
			}
		}
		return units
	})
}

func (e *evaluator) findingsIn(u *unit) []finding {
	var found []finding
	for _, c := range e.clientCalls(u) {
		found = append(found, e.findings(c)...)
	}
	return found
}
