package adopt

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/engine/deploy"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/infra"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Survey drafts a policy for one tree.
type Survey struct {
	observer *observe.Observer
	whole    observe.Request
	// name is what a program at the root of the tree is called.
	name    string
	entries map[string]tree.Entry
	// files are all of them, and judged are those that are neither exempt nor in a hidden folder.
	files, judged []string
	folders       folders
	builds        map[string]*summary.Config
	// unruled knows what is ignored under no policy at all.
	unruled *policy.Index

	nodes []*Node
	// projects has the project that a node was made from.
	projects map[*Node]project
	// byHost has each node under its id and its hosts.
	byHost map[string]*Node
	// spare are the workloads that only developers and tests run, by host. One becomes a node if it is called.
	spare map[string]deploy.Deployed
	// deployed are all the workloads, and provisioned the assets that infrastructure declares.
	deployed    []deploy.Deployed
	provisioned []infra.Asset
}

// NewSurvey finds the nodes of the tree that a request of the scope
// [observe.Calls] reads: its programs, and what is deployed beside them.
func NewSurvey(ctx context.Context, observer *observe.Observer, whole observe.Request, name string) (*Survey, error) {
	s := &Survey{
		observer: observer, whole: whole, name: name, unruled: policy.NewIndex(nil, ""), entries: map[string]tree.Entry{},
		builds: map[string]*summary.Config{}, projects: map[*Node]project{}, byHost: map[string]*Node{}, spare: map[string]deploy.Deployed{},
	}
	if err := s.readTree(); err != nil {
		return nil, err
	}
	if err := s.addProjects(); err != nil {
		return nil, err
	}
	var err error
	if s.deployed, err = observer.Deployments(ctx, s.request(s.draft().Tree())); err != nil {
		return nil, err
	}
	s.settle(s.deployed)
	return s, nil
}

func (s *Survey) readTree() error {
	entries, err := tree.Files(s.whole.Head)
	if err != nil {
		return err
	}
	var builds []string
	for _, entry := range entries {
		file := entry.Path
		s.files, s.entries[file] = append(s.files, file), entry
		if _, ignored := s.unruled.Ignored(file); ignored || inHiddenFolder(file) {
			continue
		}
		if s.judged = append(s.judged, file); inventory.IsBuild(file) {
			builds = append(builds, file)
		}
	}
	s.folders = readFolders(s.judged)
	return s.readEach(builds, func(file string, text []byte) { s.builds[file] = configOf(file, text) })
}

func inHiddenFolder(file string) bool {
	return strings.Contains("/"+path.Dir(file)+"/", "/.") && path.Dir(file) != "."
}

// readEach passes on the text of each file, which is empty if it cannot be read.
func (s *Survey) readEach(files []string, use func(file string, text []byte)) error {
	const batchSize = 256
	for batch := range slices.Chunk(files, batchSize) {
		var entries []tree.Entry
		for _, file := range batch {
			if s.entries[file].Kind == tree.File {
				entries = append(entries, s.entries[file])
			}
		}
		blobs, err := s.whole.Head.Read(entries...)
		if err != nil {
			return err
		}
		for i, blob := range blobs {
			use(entries[i].Path, tree.Text(blob.Data))
		}
	}
	return nil
}

func (s *Survey) request(policy tree.Tree) observe.Request {
	request := s.whole
	request.Policy, request.AllData = policy, true
	return request
}

func (s *Survey) draft() *Draft {
	d := &Draft{}
	for _, node := range s.nodes {
		d.Nodes = append(d.Nodes, *node)
	}
	slices.SortFunc(d.Nodes, func(a, b Node) int { return cmp.Compare(a.ID, b.ID) })
	return d
}

func (s *Survey) add(name string, node *Node) *Node {
	for node.ID = slug(name); s.byHost[node.ID] != nil; {
		node.ID += "-2"
	}
	s.byHost[node.ID], s.nodes = node, append(s.nodes, node)
	return node
}

func (s *Survey) addHosts(node *Node, hosts []string) {
	for _, host := range hosts {
		if owner := s.byHost[host]; (owner == nil || owner == node) && !slices.Contains(node.Hosts, host) && isHostName(host) {
			s.byHost[host], node.Hosts = node, append(node.Hosts, host)
		}
	}
}

// addProjects makes a node of each, for now, so that workloads can be matched to it.
func (s *Survey) addProjects() error {
	projects, err := s.findProjects()
	if len(projects) == 0 && err == nil {
		projects, err = s.functionProjects()
	}
	if len(projects) == 0 && s.folders["."].hasSource {
		projects = []project{{dir: ".", starts: true}}
	}
	// Where two have one name, the program gets it.
	slices.SortStableFunc(projects, func(a, b project) int { return trueFirst(a.starts, b.starts) })
	for _, p := range projects {
		name := path.Base(home(p.dir))
		if p.dir == "." || name == "src" {
			name = s.name
		}
		if s.byHost[slug(name)] != nil {
			name = p.dir
		}
		if !isAppHost(p.dir) {
			s.projects[s.add(name, &Node{Type: "service", Paths: []string{p.dir}, Origin: p.dir})] = p
		}
	}
	return err
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// Draft declares each call, import and data access that the engine finds, and a node
// for each data asset and for each system that is called and not deployed here.
func (s *Survey) Draft(ctx context.Context) (*Draft, error) {
	snapshot, err := s.observer.Observe(ctx, s.request(s.laidOut(s.draft()).Tree()))
	if err == nil && s.addCalled(snapshot) {
		snapshot, err = s.observer.Observe(ctx, s.request(s.laidOut(s.draft()).Tree()))
	}
	if err != nil {
		return nil, err
	}
	graph := GraphOf(snapshot)
	grants, err := s.draftAssets(ctx, graph.Unlisted)
	if err != nil {
		return nil, err
	}
	d := s.laidOut(s.draft())
	d.Edges, d.Gaps = slices.Concat(graph.Edges, grants), s.gaps(graph)
	// A relationship that allows a call allows an import too.
	d.Imports = slices.DeleteFunc(undeclaredImports(snapshot), func(imported Edge) bool { return slices.ContainsFunc(d.Edges, imported.joinsSame) })
	return d, nil
}

// undeclaredImports has one place for each pair of nodes whose imports no relationship allows.
func undeclaredImports(snapshot *fact.Snapshot) (edges []Edge) {
	first := map[string]Edge{}
	for _, f := range slices.Backward(decide.Decide(snapshot).Findings) {
		if f.RuleID == "AR-REL-002" {
			first[f.NodeID+" "+f.Target] = Edge{From: f.NodeID, To: f.Target, Place: Place{f.Repo, f.Path, f.Line}}
		}
	}
	for _, pair := range slices.Sorted(maps.Keys(first)) {
		edges = append(edges, first[pair])
	}
	return edges
}
