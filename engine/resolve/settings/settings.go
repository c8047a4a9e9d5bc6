// Package settings answers, from a repository's config files, what a program's
// settings are, who answers at a host, and which connections no code names.
//
// A component is a node of the architecture. A setting belongs to the
// component that receives it, wherever the file that holds it lies.
package settings

import (
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Project is one side's tree. Its methods are lazy, cached and safe for
// concurrent use, and the lists that they return are sorted.
type Project interface {
	// Components are the ids of all the nodes.
	Components() []string
	// Roots are the folders that a node is mapped to.
	Roots(component string) []string
	// Component is the node that owns a path, or "".
	Component(path string) string
	// Named is the node that a host denotes, or "".
	Named(name string) string
	// Sources are a node's source files and scripts. The component "" is the
	// code that belongs to no node, such as shared libraries.
	Sources(component string) []string
	// Manifests are all the config files. Listing them costs a walk of the tree.
	Manifests() []string
	// DeploymentSources is the code in the repositories that hold deployments for this one.
	DeploymentSources() []string
	// Text is nil for a file that is absent.
	Text(path string) []byte
	// Load is a hint to fetch these texts in one batch.
	Load(paths []string)
	// Summary is nil for a file that is absent or unreadable. Parsing is the
	// costly step, so callers filter by Text first.
	Summary(path string) *summary.File
}

// Settings reads a project's config as questions come, and is safe for
// concurrent use. No answer depends on the order of the questions.
type Settings struct {
	project Project

	mu       sync.Mutex
	units    map[string]*unit
	bundles  map[string][]bundle
	programs map[string]*program
	// answers are by host, and servers by proto service.
	answers, servers map[string]answer

	files         func() *inventory
	names         func() *names
	mentions      func() *mentions
	composed      func() *composed
	composeUnits  func() *composeUnits
	listeners     func() *listeners
	appHosts      func() []*unit
	protos        func() map[string]bool
	published     func() map[string][]answer
	composeInputs func() map[string][]string
}

// New returns settings that have read nothing yet.
func New(p Project) *Settings {
	s := &Settings{
		project: p, units: map[string]*unit{}, bundles: map[string][]bundle{}, programs: map[string]*program{},
		answers: map[string]answer{}, servers: map[string]answer{},
	}
	s.files = sync.OnceValue(s.takeInventory)
	s.names = sync.OnceValue(s.indexNames)
	s.mentions = sync.OnceValue(s.indexMentions)
	s.composeUnits = sync.OnceValue(s.indexComposeUnits)
	s.composed = sync.OnceValue(s.indexCompose)
	s.listeners = sync.OnceValue(s.indexListeners)
	s.appHosts = sync.OnceValue(s.findAppHosts)
	s.protos = sync.OnceValue(s.indexProtos)
	s.published = sync.OnceValue(s.indexPublished)
	s.composeInputs = sync.OnceValue(s.indexComposeInputs)
	return s
}

// A Setting is one value that a key has, with every reference in it filled in.
type Setting struct {
	// Text has address.Hole for each stretch that the repository does not give.
	Text string
	// Trace leads from the place that sets the key to where its parts come from.
	Trace []fact.Step
}

// Variable returns the values of an environment variable for a component: one
// for each deployment or profile that differs, and none if nothing sets it.
func (s *Settings) Variable(component, name string) []Setting {
	defer s.lock()()
	return s.program(component).query().variable(name)
}

// Property is Variable for a key in any spelling, from the environment, the
// command line or a settings file. The key may lack the start of the one set, and
// may have Any in it once.
func (s *Settings) Property(component, key string) []Setting {
	defer s.lock()()
	q := s.program(component).query()
	if section, field, ok := strings.Cut(key, Any); ok {
		return q.each(section, field)
	}
	return q.propertyOrTail(key)
}

// Any stands in a key for each item of a list or a map.
const Any = "*"

// Flag returns the values of a command-line option.
func (s *Settings) Flag(component, name string) []Setting {
	defer s.lock()()
	q := s.program(component).query()
	return q.winners(q.matching(name, func(e *entry) bool { return e.flag }))
}

// Resource returns the addresses of a named connection.
func (s *Settings) Resource(component, name string) []Setting {
	defer s.lock()()
	return s.program(component).query().property("ConnectionStrings." + name)
}

func (s *Settings) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// config is a file's summary, which is empty if it is absent or unreadable.
func (s *Settings) config(path string) *summary.Config {
	if file := s.project.Summary(path); file != nil {
		return &file.Config
	}
	return &summary.Config{}
}

func step(path string, span summary.Span, note string) fact.Step {
	return fact.Step{Site: fact.Site{Path: path, Line: span.Line, EndLine: span.EndLine}, Note: note}
}
