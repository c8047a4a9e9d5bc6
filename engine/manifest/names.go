package manifest

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// Reads reports, by its name alone, whether a file may deploy, build or
// configure a program. Lockfiles and the settings of CI and of developers'
// tools do not.
func Reads(file string) bool {
	return syntaxOf(file) != nil && !isTooling(file)
}

func syntaxOf(file string) syntax {
	name := baseName(file)
	if parse := syntaxByName(name); parse != nil {
		return parse
	}
	switch path.Ext(name) {
	case ".yaml", ".yml":
		return (*reader).yaml
	case ".json", ".jsonc":
		return (*reader).json
	case ".toml":
		return (*reader).toml
	case ".properties":
		return (*reader).properties
	case ".ini", ".cfg", ".cnf", ".conf", ".nginx", ".vhost", ".hocon":
		return (*reader).conf
	case ".csproj", ".fsproj", ".vbproj", ".props":
		return (*reader).msbuild
	case ".gradle":
		return (*reader).gradle
	case ".gemspec":
		return (*reader).gemfile
	case ".prisma":
		return (*reader).prisma
	case ".proto":
		return (*reader).proto
	case ".service", ".container", ".hcl", ".nomad", ".bicep", ".jsonnet", ".libsonnet", ".cue", ".nix":
		return func(*reader, string) error { return nil } // only their text is searched
	}
	switch stem := strings.TrimSuffix(name, path.Ext(name)); {
	case name == "env" && hasTemplateSuffix(file):
		return (*reader).dotenv
	case isOtherKind(name) || !MayBeGiven(name) || isLeftOver(name):
	case hasAnySuffix(stem, ".conf", ".cfg"): // nginx.conf.prod
		return (*reader).conf
	case strings.HasSuffix(stem, ".env"):
		return (*reader).dotenv
	}
	return syntaxByFolder(file, name)
}

func syntaxByName(name string) syntax {
	switch {
	case name == "go.mod":
		return (*reader).goMod
	case name == "pom.xml":
		return (*reader).pom
	case name == "gemfile":
		return (*reader).gemfile
	case name == "pipfile":
		return (*reader).toml
	case name == "build.gradle.kts":
		return (*reader).gradle
	case name == "procfile":
		return (*reader).procfile
	case isCaddyfile(name):
		return (*reader).caddy
	case name == ".htaccess":
		return (*reader).apache
	case isLoggingXML(name):
		return (*reader).loggingXML
	case isXMLSettings(name):
		return (*reader).xmlSettings
	case isRequirements(name):
		return (*reader).requirements
	case IsDockerfile(name):
		return (*reader).dockerfile
	case isDotenv(name):
		return (*reader).dotenv
	}
	return nil
}

func syntaxByFolder(file, name string) syntax {
	folder := path.Base(path.Dir(file))
	switch {
	case strings.HasSuffix(file, ".tpl") && strings.Contains(file, "templates/"):
		return (*reader).partials
	case folder == "requirements" && path.Ext(name) == ".txt":
		return (*reader).requirements
	case path.Ext(name) == "" && (folder == "sites-available" || folder == "sites-enabled" || name == "nginx" && hasTemplateSuffix(file)):
		return (*reader).conf
	}
	return nil
}

// baseName is a file's name in lower case, without a suffix such as .template.
func baseName(file string) string {
	name := strings.ToLower(path.Base(file))
	if hasTemplateSuffix(name) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// RenderedName is the name of the file that is made from a template or an example, and "" for any other file.
func RenderedName(file string) string {
	if !hasTemplateSuffix(file) {
		return ""
	}
	return spell.Stem(file)
}

func hasTemplateSuffix(file string) bool {
	switch path.Ext(file) {
	case ".template", ".tmpl", ".tpl", ".j2", ".erb", ".envsubst", ".dist", ".example", ".sample", ".gotmpl",
		".jinja", ".jinja2", ".hbs", ".handlebars", ".mustache", ".ejs", ".eex", ".liquid", ".njk", ".twig", ".tftpl", ".ctmpl":
		return true
	}
	return false
}

func isCaddyfile(name string) bool {
	return name == "caddyfile" || hasAnySuffix(name, ".caddyfile", ".caddy") ||
		hasAnyPrefix(name, "caddyfile.", "caddyfile-", "caddyfile_") && !isOtherKind(name) && !isLeftOver(name)
}

// isLeftOver reports a copy that an editor or a merge leaves behind.
func isLeftOver(name string) bool {
	return hasAnySuffix(name, ".bak", ".orig", ".old", ".rej", ".swp", "~")
}

func isCompose(name string) bool {
	return isYAML(name) && (strings.HasPrefix(name, "compose.") || strings.Contains(name, "docker-compose"))
}

func isValuesFile(name string) bool { return isYAML(name) && strings.Contains(name, "values") }

func isYAML(name string) bool { return hasAnySuffix(name, ".yaml", ".yml") }

// IsDockerfile goes by the name of a file.
func IsDockerfile(file string) bool {
	name := strings.ToLower(path.Base(file))
	return name == "dockerfile" || name == "containerfile" || strings.HasSuffix(name, ".dockerfile") ||
		hasAnyPrefix(name, "dockerfile.", "dockerfile-", "dockerfile_", "containerfile.") && !isOtherKind(name)
}

func isDotenv(name string) bool {
	return name == ".envrc" || name == ".flaskenv" || strings.HasSuffix(name, ".env") ||
		hasAnyPrefix(name, ".env.", ".env-", ".env_") && !isOtherKind(name)
}

// isOtherKind tells dockerfile.go and .env.d.ts from Dockerfile.dev and .env.local.
func isOtherKind(name string) bool {
	return hasAnySuffix(name, ".go", ".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx", ".py", ".rb", ".rs", ".php", ".java",
		".kt", ".cs", ".c", ".cpp", ".sh", ".md", ".json", ".yaml", ".yml", ".dockerignore")
}

func isRequirements(name string) bool {
	return strings.Contains(name, "requirements") && hasAnySuffix(name, ".txt", ".in")
}

func isXMLSettings(name string) bool {
	return name == "persistence.xml" || name == "hibernate.cfg.xml" || name == "packages.config" || name == "server.xml" ||
		hasAnySuffix(name, "context.xml", "-ds.xml", "datasource.xml") || hasAnyPrefix(name, "applicationcontext", "spring-") && path.Ext(name) == ".xml" ||
		hasAnyPrefix(name, "web.", "app.") && strings.HasSuffix(name, ".config")
}

// isWellKnown reports whether a tool or framework gives the name a meaning.
func isWellKnown(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	stem, _, _ = strings.Cut(stem, "-")
	switch stem {
	case "application", "bootstrap", "appsettings", "ocelot", "kustomization", "values", "database", "envoy", "nginx":
		return true
	}
	return isCompose(name) || isBuildFile(name) || syntaxByName(name) != nil || path.Ext(name) == ".csproj"
}

func isTooling(file string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(toolingFolders, folder) {
			return true
		}
	}
	name := baseName(file)
	return hasAnySuffix(name, toolingSuffixes...) || hasAnyPrefix(name, toolingPrefixes...) ||
		strings.HasPrefix(name, ".") && !isDotenv(name) && name != ".htaccess"
}

var (
	toolingFolders = []string{
		".github", ".gitlab", ".circleci", ".buildkite", ".azure-pipelines", ".devcontainer", ".vscode", ".idea",
		".mvn", ".husky", ".yarn", ".changeset", "node_modules", "locales", "i18n",
	}
	toolingSuffixes = []string{
		"-lock.json", "-lock.yaml", ".lock.json", "-shrinkwrap.json", ".schema.json", ".min.json", ".calm.json",
		".postman_collection.json", ".postman_environment.json", "-wrapper.properties", ".deps.json",
	}
	toolingPrefixes = []string{
		"tsconfig", "jsconfig", "tslint.", "eslint", "renovate.", "azure-pipelines", "bitbucket-pipelines.", "cloudbuild",
		"buildspec", "appveyor.", "codecov.", "mkdocs.", "swagger.", "openapi.", "biome.", "sonar-project.",
		"messages.properties", "messages_",
	}
)

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// isNamedAsSettings tells config.yaml and conf/app.json from a file of data.
func isNamedAsSettings(file string) bool {
	return !hasAnySuffix(baseName(file), ".json", ".yaml", ".yml") ||
		spell.HasWord(" config configs conf configuration settings env ", path.Base(path.Dir(file))+"/"+path.Base(file))
}

// IsData reports JSON that nothing in its path shows to be settings, a deployment or
// a build file. Such a file can be large, and is read only if something loads it.
func IsData(file string) bool {
	lower := strings.ToLower(file)
	mayConfigure := func(word string) bool { return strings.Contains(lower, word) }
	return strings.HasSuffix(lower, ".json") && !slices.ContainsFunc(strings.Fields(configuringWords), mayConfigure)
}

const configuringWords = "conf cfg setting option propert env ocelot krakend gateway route service endpoint url host proxy package. composer." +
	" task deploy k8s kube patch template stack serverless"
