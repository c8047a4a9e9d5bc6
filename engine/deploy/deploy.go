package deploy

import (
	"strconv"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/infra"
	"github.com/plumbgate/plumbgate/engine/reach"
)

// A Deployment holds the queries about config. It is safe for concurrent use.
type Deployment struct {
	graph *reach.Graph
	// names and denoted follow from the policy alone.
	names   func() *names
	denoted sync.Map // word -> []string

	// These answer for one file or one node, and spare the others its edits.
	outlines                    index.Query[outline]
	uses, served, choices       index.Query[[]use]
	quotes, hasCode             index.Query[bool]
	declaring                   index.Query[bool]
	functions                   index.Query[[]function]
	functionEnv                 index.Query[[]infra.Setting]
	assignments                 index.Query[[]assignment]
	literals                    index.Query[[]Setting]
	forwards                    index.Query[[]forward]
	stores                      index.Query[[]guess.Node]
	builtWith, fronts, prefixes index.Query[[]string]
	listening                   index.Query[[]listener]

	variables, properties, flags, routed index.Query[[]Setting]
	callees, servers                     index.Query[callee]
	examples                             index.Query[string]
	services                             index.Query[bool]
	connections, guesses                 index.Query[[]Connection]
	deployments                          index.Query[[]Deployed]

	memos memos
}

type callee struct {
	Names []string
	Trace []fact.Step
}

// New returns the deployment of a program.
func New(graph *reach.Graph) *Deployment {
	d := &Deployment{graph: graph}
	d.names = sync.OnceValue(d.indexNames)
	d.initMemos()
	d.outlines = index.Query[outline]{Compute: compute(d, (*state).outline), Roots: d.deployable, Labels: outlineLabels}
	d.declaring = index.Query[bool]{Compute: compute(d, (*state).declares), Roots: d.mayDeclare, Labels: infraLabels}
	d.assignments = index.Query[[]assignment]{Compute: compute(d, (*state).assignmentsIn), Roots: d.mayAssign, Labels: assignmentLabels}
	d.functions.Compute = computeOnce(d, (*state).findFunctions)
	d.functionEnv.Compute = compute(d, (*state).functionVariables)
	d.uses.Compute = compute(d, (*state).usesIn)
	d.served.Compute = compute(d, (*state).servedIn)
	d.choices.Compute = compute(d, (*state).choicesIn)
	d.literals.Compute = computeOfTwo(d, (*state).literalsNamed)
	d.builtWith.Compute = compute(d, (*state).nodesBuiltWith)
	d.stores.Compute = computeOnce(d, (*state).findStores)
	d.prefixes.Compute = compute(d, (*state).prefixesOf)
	d.forwards.Compute = compute(d, (*state).forwardsOf)
	d.fronts.Compute = compute(d, (*state).frontsOf)
	d.quotes.Compute = computeOfTwo(d, (*state).fileQuotes)
	d.hasCode.Compute = compute(d, (*state).hasSource)
	d.listening.Compute = computeOnce(d, (*state).findListeners)
	d.variables.Compute = computeOfTwo(d, (*state).variable)
	d.properties.Compute = computeOfTwo(d, (*state).property)
	d.flags.Compute = computeOfTwo(d, (*state).flag)
	d.routed.Compute = computeOfTwo(d, (*state).routedPath)
	d.callees.Compute = computeOfTwo(d, func(s *state, node, rest string) callee {
		number, host, _ := strings.Cut(rest, separator)
		port, _ := strconv.Atoi(number)
		return s.callee(node, host, port).stored()
	})
	d.servers.Compute = compute(d, func(s *state, service string) callee { return s.server(service).stored() })
	d.examples.Compute = computeOfTwo(d, func(s *state, node, name string) string { return s.examplesOf(node)[name] })
	d.services.Compute = compute(d, func(s *state, name string) bool { return s.protos()[name] })
	d.connections.Compute = compute(d, (*state).connectionsOf)
	d.guesses.Compute = compute(d, (*state).guessesOf)
	d.deployments.Compute = computeOnce(d, (*state).survey)
	return d
}

// Queries are the deployment's, in order. They come after those of its graph.
func (d *Deployment) Queries() []index.AnyQuery {
	return []index.AnyQuery{
		&d.outlines, &d.declaring, &d.functions, &d.functionEnv,
		&d.uses, &d.served, &d.choices, &d.literals, &d.quotes, &d.hasCode, &d.assignments, &d.builtWith, &d.listening,
		&d.stores, &d.prefixes, &d.forwards, &d.fronts, &d.variables, &d.properties, &d.flags, &d.routed,
		&d.callees, &d.servers, &d.examples, &d.services, &d.connections, &d.guesses, &d.deployments,
	}
}

// separator stands between the arguments in a query's key. Only the last may contain it.
const separator = "\x00"

func compute[T any](d *Deployment, find func(*state, string) T) func(*index.Reader, string) T {
	return func(r *index.Reader, key string) T { return find(d.state(r), key) }
}

func computeOfTwo[T any](d *Deployment, find func(*state, string, string) T) func(*index.Reader, string) T {
	return func(r *index.Reader, key string) T {
		first, second, _ := strings.Cut(key, separator)
		return find(d.state(r), first, second)
	}
}

// A Setting is one value that a key has, with every reference in it filled in.
type Setting struct {
	// Text has address.Hole for each stretch that the repository does not give.
	Text string
	// Trace leads from the place that sets the key to where its parts come from.
	Trace []fact.Step
}

// Variable returns the values of an environment variable for a node: one for each
// deployment or profile that differs, and none if nothing sets it. Like every
// answer here, the list must not be changed.
func (d *Deployment) Variable(r *index.Reader, node, name string) []Setting {
	return d.variables.Ask(r, node+separator+name)
}

// Property is Variable for a key in any spelling, from the environment, the
// command line or a settings file. The key may lack the start of the one set, and
// may have Any in it once.
func (d *Deployment) Property(r *index.Reader, node, key string) []Setting {
	return d.properties.Ask(r, node+separator+key)
}

// Any stands in a key for each item of a list or a map.
const Any = "*"

// Flag returns the values of a command-line option.
func (d *Deployment) Flag(r *index.Reader, node, name string) []Setting {
	return d.flags.Ask(r, node+separator+name)
}

// Resource returns the addresses of a named connection.
func (d *Deployment) Resource(r *index.Reader, node, name string) []Setting {
	return d.Property(r, node, resourcePrefix+name)
}

// Routed returns where a path goes that a node's page asks of its own host:
// through the node's proxy, the proxy or ingress in front of it, or else the
// proxy that developers run it behind.
func (d *Deployment) Routed(r *index.Reader, node, urlPath string) []Setting {
	return d.routed.Ask(r, node+separator+urlPath)
}

// Callee says who answers a node at a host: the workload behind an alias or a
// Service, an application by its name, or, for the caller's own machine or page,
// whoever has the port. It is nil where the repository does not say.
func (d *Deployment) Callee(r *index.Reader, node, host string, port int) (*fact.Party, []fact.Step) {
	return d.callees.Ask(r, node+separator+strconv.Itoa(port)+separator+host).party()
}

// Example is the node that a variable leads to in a node's example of a dotenv
// file, or "". It suggests where a setting goes that nothing here sets.
func (d *Deployment) Example(r *index.Reader, node, name string) string {
	if name == "" {
		return ""
	}
	return d.examples.Ask(r, node+separator+name)
}

// IsService reports whether a proto file defines a service of that name.
func (d *Deployment) IsService(r *index.Reader, name string) bool { return d.services.Ask(r, name) }

// Server finds the one node whose code implements a proto service.
func (d *Deployment) Server(r *index.Reader, service string) (*fact.Party, []fact.Step) {
	return d.servers.Ask(r, service).party()
}

// Connections lists a node's calls that no code names: a gateway's routes, a
// framework's conventional settings, the addresses on its command line, and,
// where its code is not in the repository, each of its connection settings.
func (d *Deployment) Connections(r *index.Reader, node string) []Connection {
	return d.connections.Ask(r, node)
}

// Guesses lists the settings that hold a node's address and that another node
// seems to read. Each is probably a call, even where no client is in sight.
func (d *Deployment) Guesses(r *index.Reader, node string) []Connection {
	return d.guesses.Ask(r, node)
}

// Stores lists all the nodes, with what shows which product each is.
func (d *Deployment) Stores(r *index.Reader) []guess.Node { return d.stores.Ask(r, "") }

// Prefixes lists the words that many of a node's variables start with, as its product's name.
func (d *Deployment) Prefixes(r *index.Reader, node string) []string { return d.prefixes.Ask(r, node) }

// Deployments lists every workload, and every application that names itself.
func (d *Deployment) Deployments(r *index.Reader) []Deployed { return d.deployments.Ask(r, "") }

func (c callee) party() (*fact.Party, []fact.Step) {
	if len(c.Names) == 0 {
		return nil, c.Trace
	}
	return &fact.Party{Names: c.Names}, c.Trace
}
