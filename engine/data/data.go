package data

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calls"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
)

// A Finder holds the queries that lead to the facts on data. It is safe for concurrent use.
type Finder struct {
	*link.Program
	// everything asks for every access, as a first policy needs. Otherwise only
	// what the policy can judge is looked for.
	everything bool
	// trackers are each node's, and followsFields says that some are not empty.
	trackers      map[string]trackers
	followsFields bool

	calls *calls.Finder

	sinks          index.Query[[]link.ID]
	findings       index.Query[findings]
	nodes          index.Query[Facts]
	infrastructure index.Query[Infrastructure]
}

// Facts are those of one node, or of a whole side.
type Facts struct {
	Accesses []fact.Access
	Sent     []fact.Sent
	Stored   []fact.Stored
	// Unread are the files with SQL that is nested past the limit.
	Unread []fact.Unread
}

// New returns the finder of a program's data. It must be given [Finder.Follow] before it is used.
func New(program *link.Program, everything bool) *Finder {
	f := &Finder{Program: program, everything: everything, trackers: map[string]trackers{}}
	for _, node := range f.owners() {
		f.trackers[node] = f.newTrackers(node)
		f.followsFields = f.followsFields || !f.trackers[node].areEmpty()
	}
	f.sinks = index.Query[[]link.ID]{Compute: f.findSinks}
	f.findings = index.Query[findings]{Compute: f.findInFile, Roots: f.ownFiles, Labels: findingsLabels}
	f.nodes = index.Query[Facts]{Compute: f.gather, Always: f.searchedNodes()}
	f.infrastructure = index.Query[Infrastructure]{Compute: f.readInfrastructure, Always: f.wholeTree()}
	return f
}

// Follow gives the finder what rests on reach, which in turn needs [Finder.Sinks].
func (f *Finder) Follow(c *calls.Finder) { f.calls = c }

// Sinks is the query for the declarations of a file that have any. It comes before those of reach.
func (f *Finder) Sinks() *index.Query[[]link.ID] { return &f.sinks }

// Queries are the finder's others, in order. They come after those of calls.
func (f *Finder) Queries() []index.AnyQuery {
	return []index.AnyQuery{&f.findings, &f.nodes, &f.infrastructure}
}

// Facts returns those of one node's code.
func (f *Finder) Facts(r *index.Reader, node string) Facts {
	if !f.isWanted() {
		return Facts{}
	}
	return f.nodes.Ask(r, node)
}

func (f *Finder) wantsAccesses() bool { return f.everything || f.Policy.HasAssets() }

func (f *Finder) isWanted() bool { return f.wantsAccesses() || f.followsFields }

// owners are the nodes and, for the files that have none, "".
func (f *Finder) owners() []string { return append([]string{""}, f.Nodes()...) }

func (f *Finder) searchedNodes() []string {
	if !f.isWanted() {
		return nil
	}
	return f.owners()
}

// ownFiles makes each node's own files roots. Code of no node counts for those that
// reach it; but nothing reaches a schema, which answers to the root's controls.
func (f *Finder) ownFiles(paths []string) (keys []string) {
	if !f.isWanted() {
		return nil
	}
	for _, file := range paths {
		isJudgedSchema := isSchema(file) && f.Of(file).IsJudged() && !f.Of(file).InLibrary
		isJudgedConfig := f.Of(file).Role == fact.Manifest && f.Of(file).IsJudged()
		if !isJudgedSchema && !isJudgedConfig && !f.MayBeJudgedCode(file) {
			continue
		}
		for _, owner := range slices.Compact(slices.Sorted(slices.Values(f.Owners(file)))) {
			if owner != "" || isJudgedSchema {
				keys = append(keys, nodeKey(owner, file))
			}
		}
	}
	return keys
}

func nodeKey(node, file string) string { return node + "\x00" + file }

func findingsLabel(node string) index.Key { return index.KeyOf("data", node) }

func findingsLabels(key string, all findings) []index.Label {
	if len(all.Accesses)+len(all.Sent)+len(all.Stored) == 0 && !all.TooDeep {
		return nil
	}
	node, _, _ := strings.Cut(key, "\x00")
	return []index.Label{{Key: findingsLabel(node)}}
}
