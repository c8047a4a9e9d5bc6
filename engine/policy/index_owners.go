package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A match is a mapping that covers a file.
type match struct {
	fact.Mapping
	// root is the folder or file that the mapping's path matched.
	root string
}

func (x *Index) addMapping(m fact.Mapping) {
	x.byNode[m.Node] = append(x.byNode[m.Node], m)
	x.hasSymbols = x.hasSymbols || m.Symbol != ""
	if m.ByName {
		name := document.Fold(m.Path)
		x.named[name] = append(x.named[name], m)
		return
	}
	fixed := fixedPart(m.Path)
	x.mappings[fixed] = append(x.mappings[fixed], m)
}

// Owner returns the id of the node that owns a file or folder, or "" for none.
// Symbol is the dotted declaration within the file, and may be empty.
func (x *Index) Owner(file, symbol string) string {
	if id := x.bestMatch(file, symbol).Node; x.nodes[id] != nil {
		return id
	}
	return ""
}

// HasSymbols reports whether any mapping is of one symbol of a file.
func (x *Index) HasSymbols() bool { return x.hasSymbols }

// Symbols returns the file#Symbol mappings that cover a file.
func (x *Index) Symbols(file string) []fact.Mapping {
	if !x.hasSymbols {
		return nil
	}
	var symbols []fact.Mapping
	for _, c := range x.matches(file) {
		if c.Symbol != "" {
			symbols = append(symbols, c.Mapping)
		}
	}
	return symbols
}

// Roots returns the folders or files under which all of a node's code lies; "."
// is the whole repository. Other nodes may own some of what is there.
func (x *Index) Roots(node string) []string {
	var roots []string
	for _, m := range x.byNode[node] {
		if m.ByName {
			return []string{"."}
		}
		roots = append(roots, fixedPart(m.Path))
	}
	slices.SortFunc(roots, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	var outermost []string
	for _, root := range roots {
		if !slices.ContainsFunc(outermost, func(outer string) bool { return within(root, outer) }) {
			outermost = append(outermost, root)
		}
	}
	return outermost
}

func (x *Index) matches(file string) []match {
	var found []match
	for at := path.Clean(file); ; at = at[:max(0, strings.LastIndexByte(at, '/'))] {
		at = cmp.Or(at, ".")
		for _, m := range x.mappings[at] {
			if root, ok := matchRoot(m.Path, file); ok {
				found = append(found, match{m, root})
			}
		}
		if at == "." {
			return found
		}
	}
}

// bestMatch returns the most specific mapping of a place, or the zero match.
func (x *Index) bestMatch(file, symbol string) match {
	found := slices.DeleteFunc(x.matches(file), func(c match) bool {
		return c.Symbol != "" && !strings.Contains("."+symbol+".", "."+c.Symbol+".")
	})
	if len(found) == 0 {
		return x.matchByName(file)
	}
	return slices.MaxFunc(found, bySpecificity)
}

// bySpecificity ranks by symbol, then by how many segments the path spells out,
// then by how many letters. The order of the config never matters.
func bySpecificity(a, b match) int {
	return cmp.Or(
		cmp.Compare(len(a.Symbol), len(b.Symbol)),
		cmp.Compare(segments(a.Path), segments(b.Path)),
		cmp.Compare(letters(a.Path), letters(b.Path)),
		cmp.Compare(b.Node, a.Node),
	)
}

func segments(pattern string) int {
	if pattern == "." {
		return 0
	}
	return strings.Count(pattern, "/") + 1 - strings.Count(pattern, "**")
}

func letters(pattern string) int {
	if !isGlob(pattern) {
		return 1 << 16
	}
	return len(pattern) - strings.Count(pattern, "*")
}

// matchByName gives a file to the outermost folder that is named as a node:
// billing/clients/orders is billing's code. An inner folder wins only over a
// node that contains it, or that is a mere grouping.
func (x *Index) matchByName(file string) match {
	var best match
	if len(x.named) == 0 {
		return best
	}
	root := ""
	for folder := range strings.SplitSeq(file, "/") {
		root = path.Join(root, folder)
		for _, m := range x.named[document.Fold(folder)] {
			if best.Node == "" || x.IsGrouping(best.Node) || slices.Contains(x.enclosing(m.Node, fact.ComposedOf, fact.DeployedIn)[1:], best.Node) {
				best = match{m, root}
			}
		}
	}
	return best
}

// IsGrouping reports whether a node only stands around others, as a system does.
func (x *Index) IsGrouping(id string) bool {
	node := x.nodes[id]
	return node != nil && slices.Contains([]string{"system", "ecosystem", "network"}, node.Type)
}
