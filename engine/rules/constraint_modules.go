package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// A dependency is an import with both ends bound to nodes, which may be the same.
type dependency struct {
	fact.Import
	from, to string
}

// dependencies returns the imports of a side that the rules apply to.
func (p *Pass) dependencies(side *fact.Side) []dependency {
	var all []dependency
	for _, use := range side.Imports {
		from, to := p.nodeOf(use.Site, use.Importer), p.Policy.Owner(use.Target, use.TargetSymbol)
		isFree := use.TypeOnly && p.Policy.Policy().AllowTypeImports
		if from != "" && to != "" && !isFree {
			all = append(all, dependency{use, from, to})
		}
	}
	return all
}

func (d dependency) shape() string { return d.Target + "#" + d.TargetSymbol }

// reportLayers reports each import of an earlier layer by a later one. The layers of
// a container may be made of its parts.
func reportLayers(p *Pass, d dependency) {
	reported := map[string]bool{}
	for _, node := range p.Policy.Wholes(d.from) {
		importer, holdsImporter := p.Policy.Below(node, d.Path)
		target, holdsTarget := p.Policy.Below(node, d.Target)
		if !holdsImporter || !holdsTarget {
			continue
		}
		goesUp := func(c fact.Control) bool {
			to := policy.LayerOf(c.Layers, target)
			return to >= 0 && to < policy.LayerOf(c.Layers, importer) && !reported[c.ID]
		}
		for _, c := range broken(p.nodeControlsOf(node), goesUp) {
			reported[c.ID] = true
			lower, upper := c.Layers[policy.LayerOf(c.Layers, importer)], c.Layers[policy.LayerOf(c.Layers, target)]
			p.reportUnder(c, Violation{
				Node: d.from, Subject: "layer " + lower + " imports " + upper, Shape: d.shape(), Site: d.Site,
				Trace:    []fact.Step{{Site: fact.Site{Path: d.Target}, Note: "is in the layer " + upper}},
				Summary:  fmt.Sprintf("The layer %s imports %s from the layer above it, %s, which the control %s forbids.", lower, d.Name, upper, c.ID),
				Guidance: fmt.Sprintf("Move what is needed down into %s, or declare an interface there for %s to implement.", lower, upper),
			})
		}
	}
}

// goesDown reports an import from one part of a container to another in a lower one of
// its layers. The layers declare it, unless a relationship says that the two only call.
func goesDown(x *policy.Index, d dependency) bool {
	return x.Permitting(d.from, d.to, fact.ViaCall) == nil && slices.ContainsFunc(x.Wholes(d.from), func(node string) bool {
		importer, holdsImporter := x.Below(node, d.Path)
		target, holdsTarget := x.Below(node, d.Target)
		areParts := holdsImporter && holdsTarget && x.Composes(node, d.to)
		return areParts && slices.ContainsFunc(x.NodeControls(node), func(c fact.Control) bool {
			from := policy.LayerOf(c.Layers, importer)
			return from >= 0 && from < policy.LayerOf(c.Layers, target)
		})
	})
}

// reportPrivateImport reports an import of a file that its node keeps to itself. A
// node's parts are no outsiders to it, and a control on a container can name its
// parts' public files from either folder.
func reportPrivateImport(p *Pass, d dependency) {
	if d.Project || d.from == d.to || p.Policy.Composes(d.to, d.from) {
		return
	}
	var paths []string
	for _, node := range p.Policy.Wholes(d.to) {
		if below, ok := p.Policy.Below(node, d.Target); ok {
			paths = append(paths, below)
		}
	}
	hides := func(c fact.Control) bool {
		isPublic := func(path string) bool { return policy.LayerOf(c.PublicAPI, path) >= 0 }
		return len(c.PublicAPI) > 0 && !slices.ContainsFunc(paths, isPublic)
	}
	for _, c := range broken(p.nodeControlsOf(d.to), hides) {
		p.reportUnder(c, Violation{
			Node: d.from, Target: d.to, Subject: "public api", Shape: d.shape(), Site: d.Site,
			Trace:    []fact.Step{{Site: fact.Site{Path: d.Target}, Note: "is private to " + d.to}},
			Summary:  fmt.Sprintf("%s imports %s, which is outside the public API that the control %s gives %s.", d.from, d.Target, c.ID, d.to),
			Guidance: fmt.Sprintf("Import from %s of %s instead, and export what is needed there.", strings.Join(c.PublicAPI, " or "), d.to),
		})
	}
}
