package observe

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// The methods in this file make a side a resolve.Project.

// listings remembers the walks of a side.
type listings struct {
	sources                      sync.Map // node id -> func() []string
	manifestsOnce                sync.Once
	manifests, deploymentSources []string
}

// Components are the ids of the nodes, sorted.
func (s *side) Components() []string {
	ids := make([]string, len(s.policy.Nodes))
	for i, node := range s.policy.Nodes {
		ids[i] = node.ID
	}
	slices.Sort(ids)
	return ids
}

// Roots are the folders or files under which a node's code lies.
func (s *side) Roots(node string) []string { return s.index.Roots(node) }

// Component is the node that owns a path, or "".
func (s *side) Component(name string) string {
	if repo, inside := mounted(name); repo != "" {
		return s.outside.index(s.policy, repo).Owner(inside, "")
	}
	return s.index.Owner(name, "")
}

// Named is the one node that a name denotes, or "".
func (s *side) Named(name string) string {
	if nodes := s.index.NodesAt(name, 0); len(nodes) == 1 {
		return nodes[0]
	}
	return ""
}

// Sources are the code files of a node, or of none.
func (s *side) Sources(node string) []string {
	list, _ := s.sources.LoadOrStore(node, sync.OnceValue(func() []string { return s.findSources(node) }))
	return list.(func() []string)()
}

func (s *side) findSources(node string) []string {
	var names []string
	for _, entry := range s.candidates(node) {
		if role, language := classify(entry.Path); role != fact.Source && role != fact.Script || language.Support == lang.Unreadable {
			continue
		}
		if s.owns(node, entry.Path) && !s.exempt(entry.Path) {
			names = append(names, s.fileAt(entry.Path, entry).path)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// candidates are the files among which a node's lie. For no node, a folder is
// passed over if a node owns whatever is put in it.
func (s *side) candidates(node string) (entries []tree.Entry) {
	if node == "" {
		entries, err := tree.Walk(s.tree, func(dir string) bool { return s.Component(dir+"/any") == "" || s.Component(dir+"/any/any") == "" }, "")
		s.failure.set(err)
		return entries
	}
	for _, root := range s.index.Roots(node) {
		entries = append(entries, s.under(root)...)
	}
	return entries
}

// owns reports whether a node has a file, or a symbol of it.
func (s *side) owns(node, name string) bool {
	return s.Component(name) == node || slices.ContainsFunc(s.index.Symbols(name), func(m fact.Mapping) bool { return m.Node == node })
}

func (s *side) exempt(name string) bool {
	_, ignored := s.index.Ignored(name)
	return ignored
}

// Manifests are the config files here and in the policy's deployment repositories.
func (s *side) Manifests() []string {
	s.manifestsOnce.Do(func() {
		s.addManifests(s.tree, "")
		for _, repo := range s.policy.Deployments {
			if strings.EqualFold(repo, s.Repo) {
				continue
			}
			files, err := s.outside.open(repo)
			if err != nil {
				s.unavailable.Store(repo, fmt.Errorf("it holds deployments, and cannot be opened: %w", err))
				continue
			}
			s.addManifests(files, mount+repo+"/")
		}
		slices.Sort(s.manifests)
		slices.Sort(s.deploymentSources)
	})
	return s.manifests
}

func (s *side) addManifests(files tree.Tree, prefix string) {
	entries, err := tree.Walk(files, nil, "")
	s.failure.set(err)
	for _, entry := range entries {
		switch {
		case manifest.Reads(entry.Path):
			if !s.exempt(entry.Path) && (prefix != "" || !s.index.IsCore(entry.Path)) {
				s.manifests = append(s.manifests, s.fileIn(files, prefix+entry.Path, entry).path)
			}
		case prefix != "" && !s.exempt(entry.Path):
			if f := s.fileIn(files, prefix+entry.Path, entry); f.role == fact.Source {
				s.deploymentSources = append(s.deploymentSources, f.path)
			}
		}
	}
}

// DeploymentSources is the code in the deployment repositories, where an app host may be.
func (s *side) DeploymentSources() []string {
	s.Manifests()
	return s.deploymentSources
}

// Text is nil for a file that is absent or cannot be read.
func (s *side) Text(name string) []byte {
	f := s.file(name)
	s.load(f)
	return f.text
}

// Load reads files in one batch.
func (s *side) Load(names []string) {
	files := make([]*file, len(names))
	for i, name := range names {
		files[i] = s.file(name)
	}
	s.load(files...)
}

// Summary is nil for a file that is absent or cannot be read.
func (s *side) Summary(name string) *summary.File {
	f := s.file(name)
	s.load(f)
	return f.summary()
}
