package policy

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// Wholes returns a node, then each node that it is a part of.
func (x *Index) Wholes(node string) []string { return x.enclosing(node, fact.ComposedOf) }

// Below returns a file's path from the folder of a node, if it lies under one.
// A node within that folder may be the file's owner.
func (x *Index) Below(node, file string) (string, bool) {
	claims := slices.DeleteFunc(x.matches(file), func(c match) bool { return c.Node != node })
	root, found := "", false
	if len(claims) > 0 {
		root, found = slices.MaxFunc(claims, bySpecificity).root, true
	} else if slices.ContainsFunc(x.byNode[node], func(m fact.Mapping) bool { return m.ByName }) {
		root, found = folderNamed(node, file)
	}
	if root == file {
		root = path.Dir(file)
	}
	return strings.TrimPrefix(file, root+"/"), found
}

// folderNamed returns the outermost folder above a file that has a name.
func folderNamed(name, file string) (string, bool) {
	root := ""
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if root = path.Join(root, folder); document.Fold(folder) == document.Fold(name) {
			return root, true
		}
	}
	return "", false
}

// LayerOf returns the position of the most specific glob that covers a path, or -1.
func LayerOf(layers []string, file string) int {
	best := -1
	for i, glob := range layers {
		if Match(glob, file) && (best < 0 || bySpecificity(claimOf(glob), claimOf(layers[best])) > 0) {
			best = i
		}
	}
	return best
}

func claimOf(glob string) match { return match{Mapping: fact.Mapping{Path: glob}} }

// WatchesOwnImports reports whether imports between a node's own files can break a control.
func (x *Index) WatchesOwnImports(node string) bool {
	return slices.ContainsFunc(x.NodeControls(node), func(c fact.Control) bool { return len(c.Layers) > 0 || c.NoCycles })
}

// TopFolders gives each of a node's source files its top folder, as a path in the
// repository. Files that lie above all top folders are left out.
//
// Top folders are the first at which the node's code branches, below any src and
// the root package:
//
//	src/eta/format.ts                                   src/eta
//	src/main/java/com/acme/booking/web/dto/Quote.java   src/main/java/com/acme/booking/web
//	routing/plans/greedy.py                             routing/plans
//	internal/scans/store/sql.go                         internal/scans
func (x *Index) TopFolders(node string, files []string) map[string]string {
	roots := map[string]*folder{}
	for _, file := range files {
		if below, ok := x.Below(node, file); ok {
			root := strings.TrimSuffix(file, below)
			if roots[root] == nil {
				roots[root] = &folder{}
			}
			roots[root].add(below)
		}
	}
	tops := map[string]string{}
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		roots[root].divide(root, []string{document.Fold(node), document.Fold(path.Base(root))}, true, tops)
	}
	return tops
}

// A folder is a tree of source files.
type folder struct {
	files   []string
	folders map[string]*folder
}

func (f *folder) add(file string) {
	name, rest, isDeeper := strings.Cut(file, "/")
	if !isDeeper {
		f.files = append(f.files, name)
		return
	}
	if f.folders == nil {
		f.folders = map[string]*folder{}
	}
	if f.folders[name] == nil {
		f.folders[name] = &folder{}
	}
	f.folders[name].add(rest)
}

// divide makes a top folder of each child of f, or divides the child in turn if it
// only leads to them. Prefix is f's path with a final slash, and names are the
// node's, folded.
func (f *folder) divide(prefix string, names []string, isRoot bool, tops map[string]string) {
	for name, child := range f.folders {
		// A root may hold setup.py or a build script beside its package.
		isOnly := len(f.folders) == 1 && (isRoot || !slices.ContainsFunc(f.files, isCode))
		isNamesake := (isRoot || path.Base(prefix) == "src") && slices.Contains(names, document.Fold(name))
		isRootPackage := isRoot && f.isOnlyPackage(name)
		if isOnly || isNamesake || isRootPackage || isSourceRoot(prefix, name, isRoot) {
			child.divide(prefix+name+"/", names, false, tops)
		} else {
			child.assign(prefix+name+"/", prefix+name, tops)
		}
	}
}

func isCode(file string) bool {
	return !slices.Contains([]string{"__init__.py", "module-info.java", "package-info.java"}, file)
}

// isOnlyPackage reports whether a child is the one Python package in f.
func (f *folder) isOnlyPackage(name string) bool {
	for other, child := range f.folders {
		if slices.Contains(child.files, "__init__.py") != (other == name) {
			return false
		}
	}
	return true
}

// isSourceRoot knows the folders that build tools put above a program's own.
func isSourceRoot(prefix, name string, isRoot bool) bool {
	switch name {
	case "src", "internal", "pkg":
		return isRoot
	case "main":
		return path.Base(prefix) == "src"
	case "java", "kotlin", "scala", "groovy":
		return path.Base(prefix) == "main"
	}
	return false
}

func (f *folder) assign(prefix, top string, tops map[string]string) {
	for _, file := range f.files {
		tops[prefix+file] = top
	}
	for name, child := range f.folders {
		child.assign(prefix+name+"/", top, tops)
	}
}
