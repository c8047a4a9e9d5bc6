package adopt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/manifest"
)

// A folder is what the names of its files say about it.
type folder struct {
	// builds is set by a build file, ships by a Dockerfile.
	builds, ships bool
	// hasSource, and starts for a file that is named as an entry point, hold for the folder or any below it.
	hasSource, starts bool
	// shipsWithin is set by a Dockerfile in the folder or in any below it.
	shipsWithin bool
}

// folders are all those of a repository that hold files, by path.
type folders map[string]*folder

func readFolders(files []string) folders {
	all := folders{".": {}}
	for _, file := range files {
		name := strings.ToLower(path.Base(file))
		source := isSource(file)
		for dir := file; dir != "."; {
			dir = path.Dir(dir)
			if all[dir] == nil {
				all[dir] = &folder{}
			}
			all[dir].hasSource = all[dir].hasSource || source
			all[dir].shipsWithin = all[dir].shipsWithin || manifest.IsDockerfile(file)
			all[dir].starts = all[dir].starts || isEntryName(name, ".")
		}
		own := all[path.Dir(file)]
		own.builds = own.builds || inventory.IsBuild(file)
		own.ships = own.ships || manifest.IsDockerfile(file)
	}
	return all
}

func isSource(file string) bool {
	language, known := lang.Of(file)
	return known && language.Support != lang.Script && !manifest.Reads(file)
}

// moduleOf is the nearest folder above a file that has a build file or a Dockerfile, or else the root.
func (all folders) moduleOf(file string) string {
	dir := path.Dir(file)
	for dir != "." && !all[dir].builds && !all[dir].ships {
		dir = path.Dir(dir)
	}
	return dir
}

// projects are the folders that each hold one program or library: the outermost
// with a Dockerfile of its own, or else the innermost with a build file.
func (all folders) projects() []string {
	var found []string
	shipsBelow, buildsBelow := all.below(func(f *folder) bool { return f.ships }), all.below(func(f *folder) bool { return f.builds })
	taken := map[string]bool{}
	for _, dir := range all.sorted() {
		f := all[dir]
		isWorkspace := buildsBelow[dir]+shipsBelow[dir] > 0
		if f.ships {
			isWorkspace = shipsBelow[dir] > 0 || dir == "." && buildsBelow[dir] > 1
		}
		isApplication := dir != "." && f.builds && f.ships
		isProject, isOne := f.hasSource && (f.ships || f.builds), !isWorkspace || isApplication && shipsBelow[dir] < 2
		if isProject && isOne && !within(taken, dir) {
			taken[dir], found = true, append(found, dir)
		}
	}
	return found
}

// below counts, for each folder, the folders with source under it that pass a test.
func (all folders) below(test func(*folder) bool) map[string]int {
	counts := map[string]int{}
	for dir, f := range all {
		for test(f) && f.hasSource && dir != "." {
			dir = path.Dir(dir)
			counts[dir]++
		}
	}
	return counts
}

// within reports whether a path is one of a set of folders, or lies in one.
func within(set map[string]bool, name string) bool {
	for !set[name] && name != "." {
		name = path.Dir(name)
	}
	return set[name]
}

// home is the folder that names a project: orders, for orders/src.
func home(dir string) string {
	for path.Dir(dir) != "." && slices.Contains([]string{"src", "source", "code", "app", "docker"}, path.Base(dir)) {
		dir = path.Dir(dir)
	}
	return dir
}

// byStem has the folders with source under what their names are about.
func (all folders) byStem() map[string][]string {
	stems := map[string][]string{}
	for _, dir := range all.sorted() {
		if stem := guess.Stem(path.Base(dir)); all[dir].hasSource && stem != "" {
			stems[stem] = append(stems[stem], dir)
		}
	}
	return stems
}

// sorted lists the folders, each before those inside it.
func (all folders) sorted() []string {
	dirs := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(dir string) bool { return dir == "." })
	return append([]string{"."}, dirs...)
}
