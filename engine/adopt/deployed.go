package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/deploy"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// settle brings in what the deployments show: host names, the programs that
// have no build file of their own, and stores.
func (s *Survey) settle(deployed []deploy.Deployed) {
	// What is built here comes first, as a later description may have no source.
	slices.SortStableFunc(deployed, func(a, b deploy.Deployed) int {
		return cmp.Or(trueFirst(!isForDevelopers(a), !isForDevelopers(b)), trueFirst(a.Context != "", b.Context != ""))
	})
	hasMain := len(deployed) > 0 && !isForDevelopers(deployed[0])
	stems, mapped := s.folders.byStem(), s.mapped()
	runs, divided := map[*Node]bool{}, map[*Node]bool{}
	var others []deploy.Deployed
	for _, d := range deployed {
		project, named := s.byHost[d.Component], s.known(d)
		// A library may be named after the product that it is a client of.
		isLibrary := s.projects[project].isUsed && !s.projects[project].starts && d.Context == ""
		if storeOf(d) != "" || isLibrary || hasMain && isForDevelopers(d) && cmp.Or(named, project) == nil {
			others = append(others, d)
			continue
		}
		node := cmp.Or(named, project)
		if named == nil {
			node = cmp.Or(s.addProgram(d, project, stems[guess.Stem(d.Names[0])], mapped), project)
		}
		runs[node], divided[project] = true, divided[project] || node != project
		node.DeployedBy = cmp.Or(node.DeployedBy, d.File)
		s.addHosts(node, d.Names)
	}
	s.dropLibraries(runs, divided)
	s.rename()
	for _, d := range others {
		if !hasMain || !isForDevelopers(d) || s.known(d) != nil {
			s.addWorkload(d)
			continue
		}
		for _, name := range d.Names {
			s.spare[name] = d
		}
	}
}

// isForDevelopers reports a workload in a file such as compose.dev.yaml, or in a demo.
func isForDevelopers(d deploy.Deployed) bool {
	return isTooling(d.File) || spell.HasWord(" dev development local debug demo example examples ci ", path.Base(path.Dir(d.File))+"/"+path.Base(d.File))
}

// storeOf is the kind of store that a workload runs, or "". An image of the project's own shows it by the workload's name.
func storeOf(d deploy.Deployed) fact.Client {
	if d.Component == "" && d.Context == "" && len(spell.Words(d.Names[0])) == 1 {
		return cmp.Or(guess.StoreImage(path.Base(d.Image)), guess.StoreImage(d.Names[0]))
	}
	return guess.StoreImage(path.Base(d.Image))
}

// known is the node that already has a workload's name.
func (s *Survey) known(d deploy.Deployed) *Node {
	return cmp.Or(s.byHost[d.Names[0]], s.byHost[slug(d.Names[0])])
}

// addWorkload makes a node of one whose code is not here.
func (s *Survey) addWorkload(d deploy.Deployed) {
	node := s.known(d)
	if node == nil {
		node = s.add(d.Names[0], &Node{Type: typeOf(storeOf(d)), Origin: d.File, DeployedBy: d.File})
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
		if isFree(dir) && s.folders[dir].starts {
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

// dropLibraries removes the projects that nothing runs and that have nothing to start
// from, are parts of others, are developers' tools, or were divided into programs. One named as a part of a
// program, as Orders.Domain is of Orders.API, goes to that program.
func (s *Survey) dropLibraries(runs, divided map[*Node]bool) {
	isLibrary := func(node *Node) bool {
		p, isProject := s.projects[node]
		if !isProject || runs[node] {
			return false
		}
		isNoProgram := !p.starts || p.isUsed && !p.hasImage
		return divided[node] || isTooling(p.dir) || isNoProgram && !s.folders[p.dir].ships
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
		// With no program at all, its libraries are what the architecture is about.
		for _, library := range libraries {
			library.Type = "library"
		}
		return
	}
	for _, library := range libraries {
		delete(s.byHost, library.ID)
		if owners := families[family(library.Paths[0])]; len(owners) == 1 && !isTooling(library.Paths[0]) {
			owners[0].Paths, owners[0].Guess = append(owners[0].Paths, library.Paths...), "Its libraries are matched to it by name."
		}
	}
	s.nodes = kept
	for _, node := range kept {
		if len(runs) > 0 && !runs[node] {
			node.Guess = cmp.Or(node.Guess, "It has an entry point or a Dockerfile, and nothing here deploys it.")
		}
	}
}

// family is a folder's path up to the last dot in its name.
func family(dir string) string { return strings.TrimSuffix(dir, path.Ext(dir)) }
