package imports

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// isProjectFile reports a build file that can refer to another project of the
// repository. A go.mod is none: it must also list what its dependencies need.
func isProjectFile(name string) bool {
	return spell.Among(" pom.xml build.gradle build.gradle.kts package.json Cargo.toml pyproject.toml pubspec.yaml ", path.Base(name)) ||
		spell.Among(" .csproj .fsproj .vbproj ", path.Ext(name))
}

// addProjects adds the projects that a build file links into the program.
func (c *collector) addProjects(r *index.Reader, name string) {
	file := r.File(name)
	if file == nil {
		return
	}
	for _, dependency := range file.Dependencies {
		if dependency.Development {
			continue
		}
		if target := c.projectOf(r, file, dependency); target != "" {
			site := fact.Site{Path: name, Line: dependency.Line, EndLine: dependency.Line}
			// In JavaScript a dependency runs nothing by itself, and is needed for its types too.
			c.add(fact.Import{Site: site, Name: dependency.Name, Target: target, Project: true, TypeOnly: path.Base(name) == "package.json"})
		}
	}
}

// projectOf is the build file or the folder of a dependency, or "" for one from a registry.
func (c *collector) projectOf(r *index.Reader, file *index.File, dependency summary.Dependency) string {
	dir := path.Dir(file.Path)
	switch kind := path.Base(file.Path); {
	case dependency.Path != "":
		return existing(r, path.Join(dir, dependency.Path))
	case kind == "pom.xml":
		group, artifact, _ := strings.Cut(dependency.Name, ":")
		if strings.HasPrefix(group, "${project.") {
			group = file.Group
		}
		inOtherGroup := func(pom string) bool { return r.File(pom).Group != group }
		return only(slices.DeleteFunc(slices.Clone(c.Building(r, kind, artifact)), inOtherGroup))
	case kind == "package.json" && isWorkspacePackage(dependency):
		return only(c.Building(r, kind, dependency.Name))
	case strings.HasPrefix(kind, "build.gradle") && strings.HasPrefix(dependency.Name, ":"):
		for root := range tree.Upward(dir) {
			if existing(r, path.Join(root, "settings.gradle"))+existing(r, path.Join(root, "settings.gradle.kts")) != "" {
				folder := strings.ReplaceAll(dependency.Name, ":", "/")
				return cmp.Or(existing(r, path.Join(root, folder)), existing(r, path.Join(root, hyphenated(folder))))
			}
		}
	}
	return ""
}

// hyphenated is the folder that an accessor such as projects.payApi stands for.
func hyphenated(folder string) string {
	names := strings.Split(folder, "/")
	for i, name := range names {
		names[i] = strings.Join(spell.Words(name), "-")
	}
	return path.Join(names...)
}

// isWorkspacePackage rules out a name with no scope that is asked for by version,
// which is the registry's whatever a node is called.
func isWorkspacePackage(dependency summary.Dependency) bool {
	return strings.HasPrefix(dependency.Name, "@") || dependency.Version == "*" || strings.HasPrefix(dependency.Version, "workspace:")
}

func existing(r *index.Reader, name string) string {
	entry, _ := r.Resolve(name)
	return entry.Path
}

func only(files []string) string {
	if len(files) != 1 {
		return ""
	}
	return files[0]
}
