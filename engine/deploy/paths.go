package deploy

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/spell"
)

func isChartFile(file string) bool {
	name := path.Base(file)
	return name == "Chart.yaml" || strings.Contains(name, "values") && isYAML(name)
}

// ancestors yields the folders above a path, nearest first, ending with ".".
func ancestors(name string) iter.Seq[string] {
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
	return !strings.HasSuffix(lower, ".json") || guess.NamesSettings(path.Dir(file)) ||
		containsAny(path.Base(lower), "conf", "setting", "env", "ocelot", "krakend", "gateway", "route", "service", "endpoint", "url", "host", "proxy", "package.", "composer.")
}

// isShareable reports a file that the programs below its folder may all load.
func isShareable(file string) bool {
	name := strings.ToLower(path.Base(file))
	return strings.Contains(name, ".env") || guess.NamesSettings(name) || strings.HasPrefix(name, "application") ||
		isConfigFolder(path.Dir(file)) && isLoadable(file)
}

var configFolders = []string{"config", "configs", "conf"}

func isConfigFolder(folder string) bool { return slices.Contains(configFolders, path.Base(folder)) }

func hasWord(file string, words ...string) bool {
	return slices.ContainsFunc(spell.Words(path.Base(file)), func(word string) bool { return slices.Contains(words, word) })
}

func isExample(file string) bool {
	return hasWord(file, "example", "sample", "dist") || hasWord(file, "env") && hasWord(file, "template", "tmpl", "tpl")
}

// isInUse reports a file that a program may load when it is deployed.
func isInUse(file string) bool { return mayConfigure(file) && !isExample(file) && !isForTests(file) }

// isForTests reports a file, section or profile that only tests use.
func isForTests(name string) bool { return hasWord(name, "test", "tests", "testing", "e2e", "ci") }

// isProfileFile reports one such as application-local.yml, which only some deployments load.
func isProfileFile(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, "application-") || strings.HasPrefix(name, "bootstrap-")
}
