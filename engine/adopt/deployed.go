package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/deploy"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
)

// settle brings in what the deployments show: host names, the programs that
// have no build file of their own, and stores.
func (s *Survey) settle(deployed []deploy.Deployed) {
	// What compose builds comes first, as a later description may have no source.
	isBuilt := func(d deploy.Deployed) int { return min(1, len(d.Context)) }
	slices.SortStableFunc(deployed, func(a, b deploy.Deployed) int { return isBuilt(b) - isBuilt(a) })
	stems, mapped := s.folders.byStem(), s.mapped()
	runs, divided := map[*Node]bool{}, map[*Node]bool{}
	var stores []deploy.Deployed
	for _, d := range deployed {
		if guess.StoreImage(path.Base(d.Image)) != "" {
			stores = append(stores, d)
			continue
		}
		project, named := s.byHost[d.Component], s.known(d)
		node := cmp.Or(named, project)
		if named == nil {
			node = cmp.Or(s.addProgram(d, project, stems[guess.Stem(d.Names[0])], mapped), project)
		}
		runs[node], divided[project] = true, divided[project] || node != project
		s.addHosts(node, d.Names)
	}
	s.dropLibraries(runs, divided)
	s.rename()
	for _, d := range stores {
		s.addStore(d)
	}
}

// known is the node that already has a workload's name.
func (s *Survey) known(d deploy.Deployed) *Node {
	return cmp.Or(s.byHost[d.Names[0]], s.byHost[slug(d.Names[0])])
}

func (s *Survey) addStore(d deploy.Deployed) {
	node := s.known(d)
	if node == nil {
		node = s.add(d.Names[0], &Node{Type: typeOf(guess.StoreImage(path.Base(d.Image))), Origin: d.File})
	}
	s.addHosts(node, d.Names)
}

// rename gives each program the name that it is deployed under.
func (s *Survey) rename() {
	for _, node := range s.nodes {
		if len(node.Hosts) > 0 && !slices.Contains(node.Hosts, node.ID) && node.Hosts[0] == slug(node.Hosts[0]) {
			delete(s.byHost, node.ID)
			node.ID = node.Hosts[0]
		}
	}
}

func (s *Survey) mapped() map[string]bool {
	mapped := map[string]bool{}
	for _, node := range s.nodes {
		for _, dir := range node.Paths {
			mapped[dir] = dir != "."
		}
	}
	return mapped
}

// addProgram makes a node of a workload that is not simply a project: one of
// several programs that a project builds, or one with no build file. Namesakes
// are the folders that are named as it is. It returns nil for the project itself.
func (s *Survey) addProgram(d deploy.Deployed, project *Node, namesakes []string, mapped map[string]bool) *Node {
	node := &Node{Type: "service", Origin: d.File}
	isFree := func(dir string) bool { return !within(mapped, dir) && !holdsAny(dir, mapped) }
	if project != nil {
		isFree = func(dir string) bool { return !mapped[dir] && len(project.Paths) > 0 && isBelow(dir, project.Paths[0]) }
		if !slices.ContainsFunc(namesakes, func(dir string) bool { return isFree(dir) && isCommand(dir) && s.folders[dir].starts }) {
			return nil
		}
	} else if d.Context != "" && d.Context != "." && s.folders[d.Context] != nil && isFree(d.Context) {
		mapped[d.Context], node.Paths, namesakes = true, []string{d.Context}, nil
	}
	for _, dir := range namesakes {
		if isFree(dir) {
			mapped[dir], node.Paths, node.Guess = true, append(node.Paths, dir), "The folder is matched to the workload by name."
		}
	}
	return s.add(d.Names[0], node)
}

func isBelow(dir, parent string) bool { return parent == "." || strings.HasPrefix(dir, parent+"/") }

// isCommand tells a folder that holds one of several programs from the package
// of a project's only one, as in orders/src/main/java/orders.
func isCommand(dir string) bool {
	return path.Dir(dir) == "." || slices.Contains([]string{"cmd", "apps", "services", "bin"}, path.Base(path.Dir(dir)))
}

// holdsAny reports whether a folder has one of a set below it.
func holdsAny(dir string, set map[string]bool) bool {
	for other, present := range set {
		if present && isBelow(other, dir) {
			return true
		}
	}
	return false
}

func typeOf(client fact.Client) string {
	switch client {
	case fact.Database, fact.Cache:
		return "database"
	case fact.Broker:
		return "broker"
	}
	return "service"
}

// dropLibraries removes the projects that nothing runs and that have nothing to
// start from, or that were divided into programs. One named as a part of a
// program, as Orders.Domain is of Orders.API, goes to that program.
func (s *Survey) dropLibraries(runs, divided map[*Node]bool) {
	isLibrary := func(node *Node) bool {
		return !runs[node] && (divided[node] || !s.folders[node.Paths[0]].ships && !s.folders[node.Paths[0]].starts)
	}
	families := map[string][]*Node{}
	var kept, libraries []*Node
	for _, node := range s.nodes {
		if isLibrary(node) {
			libraries = append(libraries, node)
			continue
		}
		if kept = append(kept, node); len(node.Paths) > 0 {
			families[family(node.Paths[0])] = append(families[family(node.Paths[0])], node)
		}
	}
	if !slices.ContainsFunc(kept, func(node *Node) bool { return len(node.Paths) > 0 }) {
		return
	}
	for _, library := range libraries {
		delete(s.byHost, library.ID)
		if owners := families[family(library.Paths[0])]; len(owners) == 1 {
			owners[0].Paths, owners[0].Guess = append(owners[0].Paths, library.Paths...), "Its libraries are matched to it by name."
		}
	}
	s.nodes = kept
}

// family is a folder's path up to the last dot in its name.
func family(dir string) string { return strings.TrimSuffix(dir, path.Ext(dir)) }
