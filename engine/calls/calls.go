package calls

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/deploy"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/reach"
)

// A Finder holds the queries that lead to endpoints. It is safe for concurrent use.
type Finder struct {
	*flow.Program
	Deployment *deploy.Deployment

	sinks      index.Query[[]link.ID]
	connecting index.Query[[]link.Mark]
	more       []*index.Query[[]link.ID]
	spelled    index.Query[[]looseText]
	findings   index.Query[fileFindings]
	clues      index.Query[[]clue]
	leads      index.Query[[]lead]
	handedOn   index.Query[bool]
	endpoints  index.Query[[]fact.Endpoint]
}

// New returns the finder of a program's calls, with the reach and the deployment that it rests on.
// Reach also finds the ways to the declarations that any more queries list.
func New(program *link.Program, more ...*index.Query[[]link.ID]) *Finder {
	f := &Finder{more: more}
	program.Mark = func(l *link.Linker, file *link.File) []link.Mark {
		return append(markSinks(l, file), cluesIn(l, file)...)
	}
	f.Program = flow.New(reach.New(program, f.allSinks), f.deployed, guess.Hints{})
	f.Deployment = deploy.New(f.Graph)
	f.sinks = index.Query[[]link.ID]{Compute: f.findSinks, Roots: f.judgedCode, Labels: ownersLabels[link.ID](f, "sinks")}
	f.connecting = index.Query[[]link.Mark]{Compute: f.findConnecting, Roots: f.sharedCode}
	f.spelled = index.Query[[]looseText]{Compute: f.findSpelled, Roots: f.judgedCode, Labels: ownersLabels[looseText](f, "spelled")}
	f.findings = index.Query[fileFindings]{Compute: f.findInFile, Roots: f.ownFiles}
	f.clues = index.Query[[]clue]{Compute: f.findClues, Roots: f.judgedCode, Labels: ownersLabels[clue](f, "clues")}
	f.leads.Compute, f.handedOn.Compute = f.findLeads, f.isHandedOn
	f.endpoints = index.Query[[]fact.Endpoint]{Compute: f.findEndpoints, Always: f.Nodes()}
	return f
}

// Queries are the finder's, with those of reach and deployment, in order.
func (f *Finder) Queries() []index.AnyQuery {
	first := []index.AnyQuery{&f.sinks, &f.connecting, &f.clues, &f.spelled}
	for _, sinks := range f.more {
		first = append(first, sinks)
	}
	return slices.Concat(first, f.Program.Queries(), f.Deployment.Queries(), []index.AnyQuery{&f.findings, &f.leads, &f.handedOn, &f.endpoints})
}

func (f *Finder) allSinks(r *index.Reader, path string) []link.ID {
	all := slices.Clone(f.sinks.Ask(r, path))
	for _, c := range f.clues.Ask(r, path) {
		all = append(all, c.ID)
	}
	for _, sinks := range f.more {
		all = append(all, sinks.Ask(r, path)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Endpoints lists every call of one node, in a fixed order.
func (f *Finder) Endpoints(r *index.Reader, node string) []fact.Endpoint {
	return f.endpoints.Ask(r, node)
}

// Differing lists the nodes whose endpoints are not the same in two views.
func (f *Finder) Differing(a, b *index.View) []string { return f.endpoints.Differing(a, b) }

func (f *Finder) judgedCode(paths []string) []string {
	return flow.Without(paths, func(path string) bool { return !f.MayBeJudgedCode(path) })
}

func (f *Finder) sharedCode(paths []string) []string {
	return flow.Without(f.judgedCode(paths), func(path string) bool { return f.Owner(path) != "" })
}

// ownFiles makes each node's own files roots, so that they are evaluated on all cores.
func (f *Finder) ownFiles(paths []string) (keys []string) {
	for _, path := range f.judgedCode(paths) {
		if owner := f.Owner(path); owner != "" {
			keys = append(keys, nodeKey(owner, path))
		}
	}
	return keys
}

func nodeKey(node, rest string) string { return node + "\x00" + rest }

func splitKey(key string) (node, rest string) {
	node, rest, _ = strings.Cut(key, "\x00")
	return node, rest
}

// ownersLabels labels a file whose answer is not empty for each of its owners.
func ownersLabels[Item any](f *Finder, kind string) func(string, []Item) []index.Label {
	return func(path string, items []Item) (labels []index.Label) {
		if len(items) == 0 || !f.Of(path).IsJudged() {
			return nil
		}
		for _, owner := range slices.Compact(slices.Sorted(slices.Values(f.Owners(path)))) {
			labels = append(labels, index.Label{Key: index.KeyOf(kind, owner)})
		}
		return labels
	}
}

func (f *Finder) deployed(r *index.Reader, node string, source catalog.Role, key string) []flow.Deployed {
	var found []deploy.Setting
	switch source {
	case catalog.Flag:
		return deployedValues(f.Deployment.Flag(r, node, strings.TrimLeft(key, "-")))
	case flow.Guessed:
		return deployedValues(f.Deployment.Assigned(r, node, key))
	case catalog.Variable:
		found = f.Deployment.Variable(r, node, key)
	default:
		found = f.Deployment.Property(r, node, key)
	}
	// Code may build a variable's name from one in another case.
	if variable := catalog.VariableFor(key); len(found) == 0 && (variable != key || source != catalog.Variable) {
		found = f.Deployment.Variable(r, node, variable)
	}
	return deployedValues(found)
}

func deployedValues(settings []deploy.Setting) (values []flow.Deployed) {
	for _, s := range settings {
		values = append(values, flow.Deployed{Text: s.Text, Trace: s.Trace})
	}
	return values
}
