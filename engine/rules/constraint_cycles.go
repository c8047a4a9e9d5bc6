package rules

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// reportCycles reports each arrow that the head adds to a graph of imports and that
// lies on a cycle there. An arrow joins two top folders of a node, or two nodes. One
// more import along an old arrow makes no new cycle, and neither is an old arrow at
// fault when a new one closes a cycle through it.
func reportCycles(p *Pass) {
	before, after := importGraphs(p, &p.Snapshot.Base), importGraphs(p, &p.Snapshot.Head)
	for _, key := range slices.SortedFunc(maps.Keys(after), graphKey.compare) {
		graph, old := after[key], cmp.Or(before[key], &importGraph{})
		oldName := graph.namesIn(old)
		shown := map[arrow]bool{}
		for _, a := range graph.arrows {
			if _, isOld := old.imports[arrow{oldName(a.from), oldName(a.to)}]; isOld || shown[a] {
				continue
			}
			if way := graph.shortestWay(a.to, a.from); way != nil {
				cycle := slices.Insert(way, 0, a)
				for _, step := range cycle {
					shown[step] = true
				}
				p.reportUnder(graph.control, graph.violation(cycle))
			}
		}
	}
}

// A graphKey names the graph that a control keeps free of cycles: that of one node's
// folders or, with no node, that of the nodes which it binds together.
type graphKey struct{ control, node string }

func (k graphKey) compare(other graphKey) int {
	return cmp.Or(cmp.Compare(k.control, other.control), cmp.Compare(k.node, other.node))
}

type arrow struct{ from, to string }

// An importGraph says which folders, or nodes, import which.
type importGraph struct {
	control fact.Control
	// arrows are in the order of their first imports, and imports holds those.
	arrows  []arrow
	imports map[arrow]dependency
	next    map[string][]string
	// files are the names of the files that were seen in each folder or node.
	files map[string]map[string]bool
}

func importGraphs(p *Pass, side *fact.Side) map[graphKey]*importGraph {
	graphs := map[graphKey]*importGraph{}
	add := func(key graphKey, c fact.Control, a arrow, d dependency) {
		if graphs[key] == nil {
			graphs[key] = &importGraph{control: c, imports: map[arrow]dependency{}, next: map[string][]string{}, files: map[string]map[string]bool{}}
		}
		graphs[key].add(a, d)
	}
	dependencies := p.dependencies(side)
	slices.SortFunc(dependencies, func(a, b dependency) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Target, b.Target))
	})
	for _, d := range dependencies {
		joinsFolders := d.Folder != d.TargetFolder && d.Folder != "" && d.TargetFolder != ""
		for _, c := range broken(p.nodeControlsOf(d.from), func(c fact.Control) bool { return c.NoCycles }) {
			switch {
			case d.from == d.to && joinsFolders:
				add(graphKey{control: c.ID, node: d.from}, c, arrow{d.Folder, d.TargetFolder}, d)
			case d.from != d.to && bindsBoth(p, c, d):
				add(graphKey{control: c.ID}, c, arrow{d.from, d.to}, d)
			}
		}
	}
	return graphs
}

// bindsBoth reports whether the control of an importing node is written above the
// imported one too. A container and its own parts may use each other.
func bindsBoth(p *Pass, c fact.Control, d dependency) bool {
	if p.Policy.Composes(d.from, d.to) || p.Policy.Composes(d.to, d.from) {
		return false
	}
	isSame := func(other fact.Control) bool { return other.NoCycles && other.ID == c.ID }
	return slices.ContainsFunc(p.Policy.SharedControls(d.from, d.to), isSame)
}

func (g *importGraph) add(a arrow, d dependency) {
	for end, file := range map[string]string{a.from: d.Path, a.to: d.Target} {
		if g.files[end] == nil {
			g.files[end] = map[string]bool{}
		}
		g.files[end][path.Base(file)] = true
	}
	if _, known := g.imports[a]; !known {
		g.arrows, g.imports[a], g.next[a.from] = append(g.arrows, a), d, append(g.next[a.from], a.to)
	}
}

// namesIn returns a function that gives the name which a folder had in an older graph.
// A new folder is taken for one that is gone and that had a file of the same name,
// so that renaming a folder of an old cycle makes no new one.
func (g *importGraph) namesIn(old *importGraph) func(string) string {
	renamed := map[string]string{}
	for _, gone := range slices.Sorted(maps.Keys(old.files)) {
		if g.files[gone] != nil {
			continue
		}
		best, most := "", 0
		for _, name := range slices.Sorted(maps.Keys(g.files)) {
			isNew := old.files[name] == nil && renamed[name] == ""
			if shared := countShared(g.files[name], old.files[gone]); isNew && shared > most {
				best, most = name, shared
			}
		}
		renamed[best] = gone
	}
	return func(name string) string { return cmp.Or(renamed[name], name) }
}

func countShared(a, b map[string]bool) (count int) {
	for name := range a {
		if b[name] {
			count++
		}
	}
	return count
}

// shortestWay returns the arrows that lead from one end to another, or nil.
func (g *importGraph) shortestWay(from, to string) []arrow {
	reachedFrom := map[string]string{from: from}
	for queue := []string{from}; len(queue) > 0 && reachedFrom[to] == ""; queue = queue[1:] {
		for _, next := range g.next[queue[0]] {
			if reachedFrom[next] == "" {
				reachedFrom[next], queue = queue[0], append(queue, next)
			}
		}
	}
	if reachedFrom[to] == "" {
		return nil
	}
	var way []arrow
	for at := to; at != from; at = reachedFrom[at] {
		way = append(way, arrow{reachedFrom[at], at})
	}
	slices.Reverse(way)
	return way
}

// violation shows a cycle at its first arrow, with an import for each step.
func (g *importGraph) violation(cycle []arrow) Violation {
	first := g.imports[cycle[0]]
	v := Violation{Node: first.from, Subject: "cycle " + cycle[0].from + " imports " + cycle[0].to, Site: first.Site}
	names := []string{path.Base(cycle[0].from)}
	for _, step := range cycle {
		names = append(names, path.Base(step.to))
		v.Trace = append(v.Trace, fact.Step{Site: g.imports[step].Site, Note: path.Base(step.from) + " imports " + path.Base(step.to)})
	}
	v.Summary = fmt.Sprintf("This import closes the cycle %s, which the control %s forbids.", strings.Join(names, " → "), g.control.ID)
	v.Guidance = fmt.Sprintf("Move what %s needs from %s into a place that both can import, or remove another import of the cycle.", names[0], names[1])
	return v
}
