package settings

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
)

// An inventory sorts the config files by their paths alone.
type inventory struct {
	all []string
	// owned are those in each component's folders, and inFolder those in each folder.
	owned, inFolder map[string][]string
	// served are the files that a config server hands to each component.
	served  map[string][]string
	serving map[string]bool // the folders that hold such files
	// namesakes are the files of no component in a folder named as one, such as deploy/gateway.
	namesakes map[string][]string
	charts    map[string]bool
	// builds are the build files of Java and .NET modules, by the folded name of their folder.
	builds map[string][]string
}

func (s *Settings) takeInventory() *inventory {
	v := &inventory{
		all: s.project.Manifests(), owned: map[string][]string{}, inFolder: map[string][]string{},
		served: map[string][]string{}, serving: map[string]bool{}, charts: map[string]bool{},
		namesakes: map[string][]string{}, builds: map[string][]string{},
	}
	for _, file := range v.all {
		folder, owner := path.Dir(file), s.project.Component(file)
		v.inFolder[folder] = append(v.inFolder[folder], file)
		if path.Base(file) == "Chart.yaml" {
			v.charts[folder] = true
		}
		if owner == "" && !isModuleBuild(file) {
			namesake := s.project.Named(strings.ToLower(path.Base(folder)))
			v.namesakes[namesake] = append(v.namesakes[namesake], file)
		}
		if isModuleBuild(file) {
			v.builds[fold(path.Base(folder))] = append(v.builds[fold(path.Base(folder))], file)
		}
		if receiver := s.receiver(file, owner); receiver != "" {
			v.served[receiver], v.serving[folder] = append(v.served[receiver], file), true
		} else {
			v.owned[owner] = append(v.owned[owner], file)
		}
	}
	return v
}

// receiver is the component that a file such as config/orders-docker.yml is
// named for, where the file lies in a config server or in no component.
func (s *Settings) receiver(file, owner string) string {
	if owner == "" && !strings.Contains(strings.ToLower(path.Dir(file)), "conf") || !isLoadable(file) {
		return ""
	}
	for name := stem(file); ; {
		if receiver := s.exactly(name); receiver != "" && receiver != owner && (owner == "" || s.servesConfig(owner)) {
			return receiver
		}
		i := strings.LastIndexAny(name, "-.")
		if i < 0 {
			return ""
		}
		name = name[:i]
	}
}

// servesConfig reports a config server, by its name or its build.
func (s *Settings) servesConfig(component string) bool {
	for _, root := range s.project.Roots(component) {
		for _, build := range []string{"pom.xml", "build.gradle", "build.gradle.kts"} {
			if traitsOf(s.config(path.Join(root, build))).servesConfig {
				return true
			}
		}
	}
	return strings.Contains(strings.ToLower(component), "config")
}

// under lists the config files in a folder and below, or the one file at a path.
func (v *inventory) under(name string) []string {
	if _, ok := slices.BinarySearch(v.all, name); ok {
		return []string{name}
	}
	start, _ := slices.BinarySearch(v.all, name+"/")
	end, _ := slices.BinarySearch(v.all, name+"0") // '0' follows '/'
	if name == "." {
		return v.all
	}
	return v.all[start:end]
}

// unitOf is the chart that a file is part of, or else the file itself.
func (v *inventory) unitOf(file string) string {
	for folder := range ancestors(file) {
		inTemplates := strings.HasPrefix(file, path.Join(folder, "templates")+"/")
		if v.charts[folder] && (inTemplates || isChartFile(file)) {
			return folder
		}
	}
	return file
}

func isChartFile(file string) bool {
	name := path.Base(file)
	return name == "Chart.yaml" || strings.Contains(name, "values") && isYAML(name)
}

// ancestors yields the folders above a path, nearest first, ending with ".".
func ancestors(name string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for name != "." && name != "/" {
			if name = path.Dir(name); !yield(name) {
				return
			}
		}
	}
}

func isJVMBuild(file string) bool {
	return path.Base(file) == "pom.xml" || strings.HasPrefix(path.Base(file), "build.gradle")
}

// isModuleBuild reports a build file whose dependencies pass to those that use it.
func isModuleBuild(file string) bool { return isJVMBuild(file) || path.Ext(file) == ".csproj" }

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func isYAML(file string) bool {
	return containsAny(strings.ToLower(file), ".yaml", ".yml")
}

func isLoadable(file string) bool {
	return isYAML(file) || slices.Contains([]string{".properties", ".json", ".toml", ".env", ".ini"}, path.Ext(file))
}

// mayDeploy reports whether a file, by its name, may describe a workload.
func mayDeploy(file string) bool {
	name := strings.ToLower(path.Base(file))
	return isYAML(name) || strings.HasSuffix(name, ".tpl") || name == "procfile" || strings.HasPrefix(name, "fly.") ||
		strings.HasSuffix(name, ".json") && containsAny(strings.ToLower(file), "task", "deploy", "k8s", "kube", "patch")
}

// mayConfigure spares the parsing of JSON that is data rather than settings.
func mayConfigure(file string) bool {
	lower := strings.ToLower(file)
	return !strings.HasSuffix(lower, ".json") || catalog.NamesSettings(path.Dir(file)) ||
		containsAny(path.Base(lower), "conf", "setting", "env", "ocelot", "krakend", "gateway", "route", "service", "endpoint", "url", "host", "proxy", "package.", "composer.")
}

// isShareable reports a file that the programs below its folder may all load.
func isShareable(file string) bool {
	name := strings.ToLower(path.Base(file))
	return strings.Contains(name, ".env") || catalog.NamesSettings(name) || strings.HasPrefix(name, "application") ||
		isConfigFolder(path.Dir(file)) && isLoadable(file)
}

var configFolders = []string{"config", "configs", "conf"}

func isConfigFolder(folder string) bool { return slices.Contains(configFolders, path.Base(folder)) }

func hasWord(file string, words ...string) bool {
	return slices.ContainsFunc(catalog.NameWords(path.Base(file)), func(word string) bool { return slices.Contains(words, word) })
}

func isExample(file string) bool {
	return hasWord(file, "example", "sample", "dist") || hasWord(file, "env") && hasWord(file, "template", "tmpl", "tpl")
}

// isInUse reports a file that a program may load when it is deployed.
func isInUse(file string) bool { return mayConfigure(file) && !isExample(file) && !isForTests(file) }

// isForTests reports a file, section or profile that only tests use.
func isForTests(name string) bool { return hasWord(name, "test", "tests", "testing", "e2e", "ci") }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
