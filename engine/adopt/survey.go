package adopt

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Survey drafts a policy for one tree.
type Survey struct {
	observer *observe.Observer
	whole    observe.Request
	// name is what a program at the root of the tree is called.
	name    string
	files   []string
	folders folders
	// unruled knows what is ignored under no policy at all.
	unruled *policy.Index

	nodes []*Node
	// byHost has each node under its id and its hosts.
	byHost map[string]*Node
}

// NewSurvey finds the nodes of the tree that a request of the scope
// [observe.Calls] reads: its programs, and what is deployed beside them.
func NewSurvey(ctx context.Context, observer *observe.Observer, whole observe.Request, name string) (*Survey, error) {
	entries, err := tree.Files(whole.Head)
	if err != nil {
		return nil, err
	}
	s := &Survey{observer: observer, whole: whole, name: name, byHost: map[string]*Node{}}
	s.unruled = policy.NewIndex(nil, "")
	for _, entry := range entries {
		s.files = append(s.files, entry.Path)
	}
	s.folders = readFolders(slices.DeleteFunc(slices.Clone(s.files), func(file string) bool {
		_, ignored := s.unruled.Ignored(file)
		return ignored || strings.HasPrefix(file, ".") && strings.Contains(file, "/")
	}))
	s.addProjects()
	deployed, err := observer.Deployments(ctx, s.request(s.draft()))
	if err != nil {
		return nil, err
	}
	s.settle(deployed)
	return s, nil
}

func (s *Survey) request(d *Draft) observe.Request {
	request := s.whole
	request.Policy = d.Tree()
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

func isHostName(name string) bool {
	parsed := address.Parse(name)
	return len(parsed) == 1 && parsed[0].Known() && parsed[0].Host == name && !parsed[0].Local()
}

func (s *Survey) addProjects() {
	projects := s.folders.projects()
	if len(projects) == 0 && s.folders["."].hasSource {
		projects = []string{"."}
	}
	for _, dir := range projects {
		name := path.Base(home(dir))
		if dir == "." {
			name = s.name
		} else if s.byHost[slug(name)] != nil {
			name = dir
		}
		if !isAppHost(dir) {
			s.add(name, &Node{Type: "service", Paths: []string{dir}, Origin: dir})
		}
	}
}

// isAppHost recognises the project that deploys the others, in .NET Aspire.
func isAppHost(dir string) bool { return strings.HasSuffix(strings.ToLower(dir), "apphost") }

// Draft declares each call that the engine finds, and a node for each host that
// is called and not deployed here.
func (s *Survey) Draft(ctx context.Context) (*Draft, error) {
	graph, err := s.graph(ctx)
	if err == nil && s.addUnknown(graph.Unknown) {
		graph, err = s.graph(ctx)
	}
	if err != nil {
		return nil, err
	}
	implied := s.addImpliedDatabases()
	d := s.draft()
	d.Edges, d.Unmapped = slices.Concat(graph.Edges, implied), s.unmapped(d)
	return d, nil
}

func (s *Survey) graph(ctx context.Context) (*Graph, error) {
	snapshot, err := s.observer.Observe(ctx, s.request(s.draft()))
	if err != nil {
		return nil, err
	}
	return GraphOf(snapshot), nil
}

func (s *Survey) addUnknown(calls []Unknown) (added bool) {
	for _, call := range calls {
		if s.byHost[call.Host] != nil || !isHostName(call.Host) {
			continue
		}
		node := &Node{Type: typeOf(call.Client), Origin: call.Path, Guess: "It is called, and nothing here deploys it."}
		if _, err := netip.ParseAddr(call.Host); node.Type == "service" && err != nil && strings.Contains(call.Host, ".") {
			node.Type = "external"
		}
		s.addHosts(s.add(call.Host, node), []string{call.Host})
		added = true
	}
	return added
}

// unmapped lists the outermost folders whose source belongs to no node.
func (s *Survey) unmapped(d *Draft) []string {
	mapped, above := map[string]bool{}, map[string]bool{".": true}
	for _, node := range d.Nodes {
		for _, dir := range node.Paths {
			for mapped[dir] = true; dir != "."; dir = path.Dir(dir) {
				above[dir] = true
			}
		}
	}
	found := map[string]bool{}
	for _, file := range s.files {
		if _, ignored := s.unruled.Ignored(file); !ignored && isSource(file) && !within(mapped, file) {
			for !above[path.Dir(file)] {
				file = path.Dir(file)
			}
			found[file] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}
