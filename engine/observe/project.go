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
	all                          func() []tree.Entry
	byOwner                      func() map[string][]tree.Entry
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

func (s *side) findSources(node string) (names []string) {
	for _, entry := range s.candidates(node) {
		if s.IsJudged(entry.Path) && slices.Contains(s.owners(entry.Path), node) {
			names = append(names, s.fileAt(entry.Path, entry).path)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isReadableCode(name string) bool {
	language, known := lang.Of(name)
	return known && language.Support != lang.Unreadable && !manifest.Reads(name)
}

// candidates are the files among which a node's lie. For no node, a folder is
// passed over if a node owns whatever is put in it.
func (s *side) candidates(node string) (entries []tree.Entry) {
	if node == "" {
		return s.walk("", func(dir string) bool {
			return (s.Component(dir+"/any") == "" || s.Component(dir+"/any/any") == "") && s.mayHoldCode(dir)
		})
	}
	for _, root := range s.index.Roots(node) {
		if root == "." {
			return s.byOwner()[node]
		}
		entries = append(entries, s.under(root)...)
	}
	return entries
}

// groupByOwner sorts all the code once, for the nodes whose files may lie anywhere.
func (s *side) groupByOwner() map[string][]tree.Entry {
	groups := map[string][]tree.Entry{}
	for _, entry := range s.all() {
		if isReadableCode(entry.Path) {
			for _, node := range s.owners(entry.Path) {
				groups[node] = append(groups[node], entry)
			}
		}
	}
	return groups
}

// Paths are those of all the files.
func (s *side) Paths() []string { return paths(s.all()) }

// IsJudged reports whether a file is code that is not ignored.
func (s *side) IsJudged(name string) bool { return isReadableCode(name) && !s.exempt(name) }

// owners are the node that has a file, or "", and those that have symbols of it.
func (s *side) owners(name string) []string {
	nodes := []string{s.Component(name)}
	for _, m := range s.index.Symbols(name) {
		nodes = append(nodes, m.Node)
	}
	return nodes
}

func (s *side) exempt(name string) bool {
	_, ignored := s.index.Ignored(name)
	return ignored
}

// Manifests are the config files here and in the policy's deployment repositories.
func (s *side) Manifests() []string {
	s.manifestsOnce.Do(func() {
		s.addManifests(s.tree, s.all(), "")
		for _, repo := range s.policy.Deployments {
			if strings.EqualFold(repo, s.Repo) {
				continue
			}
			files, err := s.outside.open(repo)
			if err != nil {
				s.unavailable.Store(repo, fmt.Errorf("it holds deployments, and cannot be opened: %w", err))
				continue
			}
			entries, err := tree.Files(files)
			s.failure.set(err)
			s.addManifests(files, entries, mount+repo+"/")
		}
		slices.Sort(s.manifests)
		slices.Sort(s.deploymentSources)
	})
	return s.manifests
}

func (s *side) addManifests(files tree.Tree, entries []tree.Entry, prefix string) {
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
