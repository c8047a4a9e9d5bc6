package adopt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang"
)

// laidOut says what becomes of each folder of a draft: it is a node's, or is ignored
// as developers' tooling, or is shared code.
func (s *Survey) laidOut(d *Draft) *Draft {
	mapped, origins := map[string]bool{}, map[string]bool{}
	for _, node := range d.Nodes {
		origins[node.Origin] = true
		for _, dir := range node.Paths {
			mapped[dir] = dir != "."
		}
	}
	for i, node := range d.Nodes {
		if slices.Equal(node.Paths, []string{"."}) {
			d.Nodes[i].Paths = s.topOfRoot(mapped)
		}
	}
	d.Unmapped, d.Ignored = nil, nil
	for _, name := range s.unmapped(d) {
		if isTooling(name) && s.folders[name] != nil && !holdsAny(name, origins) {
			d.Ignored = append(d.Ignored, name+"/**")
		} else {
			d.Unmapped = append(d.Unmapped, name)
		}
	}
	return d
}

// topOfRoot names the parts of a program that lies at the root. Mapping the root
// itself would make any new service a part of that program, with nobody asked.
func (s *Survey) topOfRoot(others map[string]bool) []string {
	parts, exempt := map[string]bool{}, map[string]int{}
	for _, file := range s.files {
		top, _, _ := strings.Cut(file, "/")
		if _, ignored := s.unruled.Ignored(file); isSource(file) && ignored {
			exempt[top]++
		} else if isSource(file) {
			exempt[top]--
		}
	}
	for _, file := range s.judged {
		top, _, isNested := strings.Cut(file, "/")
		_, isCode := lang.Of(file)
		isSettings := slices.Contains([]string{"config", "conf", "resources"}, top)
		switch {
		case within(others, file), exempt[top] > 0: // mapping a folder of tests would have them judged
		case isNested && isTooling(top) && s.folders[top].hasSource:
		case isNested && (isCode || isSettings):
			parts[top] = true
		case isSource(file):
			parts["*"+path.Ext(file)] = true
		}
	}
	return slices.Sorted(maps.Keys(parts))
}

// unmapped lists the outermost folders whose source belongs to no node, and the tooling of each library in them.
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
	for _, file := range s.judged {
		isAtMappedTop := path.Dir(file) == "." && mapped["*"+path.Ext(file)]
		if isSource(file) && !within(mapped, file) && !isAtMappedTop {
			if tools := toolingFolder(file); tools != "" && s.folders[path.Dir(tools)].builds && !above[tools] {
				found[tools] = true
				continue
			}
			for !above[path.Dir(file)] {
				file = path.Dir(file)
			}
			found[file] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}
