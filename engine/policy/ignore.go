package policy

import (
	"path"
	"slices"
	"strings"
)

// The reasons for which a file is not judged.
const (
	documentation = "documentation"
	test          = "test"
	lockfile      = "lockfile"
	vendored      = "vendored code"
	minified      = "minified code"
	buildFile     = "build or CI file"
)

// Ignored says why a file is exempt from judgement, if it is.
func (x *Index) Ignored(file string) (reason string, ignored bool) {
	if x.IsPolicy(file) {
		return "", false
	}
	for _, pattern := range x.policy.Ignore {
		if Match(pattern, file) {
			return "ignored by the config: " + pattern, true
		}
	}
	owner := x.bestMatch(file, "")
	if owner.root == file && !isGlob(owner.Path) {
		return "", false
	}
	// Nobody chose a folder that is owned by its name: tests/orders is still tests.
	if owner.ByName {
		if above := builtinReason(path.Join(path.Dir(owner.root), path.Base(file)), "", false); above != "" {
			return above, true
		}
	}
	if owner.root == file {
		owner.root = fixedPart(owner.Path)
	}
	reason = builtinReason(file, owner.root, owner.Node != "")
	return reason, reason != ""
}

// builtinReason looks only at the part of the path below root, the folder at
// which the file's node is mapped: a node that lives in docs/ is still code.
func builtinReason(file, root string, owned bool) string {
	name := path.Base(file)
	folders := strings.Split(strings.TrimPrefix(file, root+"/"), "/")
	folders = folders[:len(folders)-1]
	if reason := nameReason(name); reason != "" {
		return reason
	}
	switch {
	case hasAnySuffix(name, ".min.js", ".min.mjs", ".min.css", "-min.js") && (!owned || slices.ContainsFunc(folders, holdsBundles)):
		return minified
	case name == "mix.exs", !owned && isBuildCode(name, folders):
		return buildFile
	}
	// Whatever a JVM project keeps under src/main ships, whatever it is called.
	shipped := strings.Contains("/"+root+"/", "/src/main/")
	for i := range folders {
		isSrcMain := i > 0 && folders[i-1] == "src" && folders[i] == "main"
		shipped = shipped || isSrcMain
		reason := folderReason(folders, i, name, owned)
		isInstalled := reason == vendored && folders[i] != "vendor"
		if reason != "" && (!shipped || isInstalled) {
			return reason
		}
	}
	if !shipped && isTestName(name, folders) || strings.HasSuffix(name, "_test.go") {
		return test
	}
	return ""
}

func nameReason(name string) string {
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb", "packages.lock.json",
		"go.sum", "go.work.sum", ".terraform.lock.hcl", "Package.resolved":
		return lockfile
	case "mvnw", "mvnw.cmd", "gradlew", "gradlew.bat", "MavenWrapperDownloader.java":
		return vendored
	case "LICENSE", "NOTICE", "README", "CHANGELOG", "AUTHORS", "COPYING":
		return documentation
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".lock", ".lockfile":
		return lockfile
	case ".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc":
		return documentation
	}
	return ""
}

// isBuildCode recognises the build and CI files that are written in a programming
// language. In a node they are judged, where they cost nothing; outside, they need no node.
func isBuildCode(name string, folders []string) bool {
	const (
		files = " rakefile setup.py noxfile.py conanfile.py magefile.go build.rs package.swift settings.gradle.kts "
		tools = " babel commitlint cypress dangerfile esbuild eslint gruntfile gulpfile jest karma lint-staged playwright postcss prettier" +
			" release rollup stylelint tailwind tsup vite vitest webpack "
	)
	name = strings.ToLower(name)
	tool, _, _ := strings.Cut(name, ".")
	if hasAnySuffix(name, ".js", ".cjs", ".mjs", ".ts", ".mts") {
		isToolConfig := strings.Contains(name, ".conf") || strings.HasSuffix(tool, "file") || tool == "webpack"
		if isHidden := tool == ""; isHidden || isToolConfig && strings.Contains(tools, " "+tool+" ") {
			return true
		}
	}
	return strings.Contains(files, " "+name+" ") ||
		len(folders) > 0 && slices.Contains([]string{".github", ".gitlab", ".circleci", ".buildkite", ".mvn", "buildSrc", "build-logic"}, folders[0])
}

// folderReason judges folders[i]. Words such as docs and vendor are also names
// of features, so inside a node they count only where projects keep such things.
func folderReason(folders []string, i int, name string, owned bool) string {
	folder, parent := folders[i], ""
	if i > 0 {
		parent = folders[i-1]
	}
	atTop := i == 0 || !owned && !slices.ContainsFunc(folders[:i], holdsCode)
	switch lower := strings.ToLower(folder); lower {
	case "node_modules", "bower_components", "site-packages", ".venv", ".yarn", "third_party", "third-party":
		return when(atTop || !strings.HasPrefix(lower, "third"), vendored)
	case "vendor", "vendors", "venv":
		isUsual := atTop && lower != "vendors"
		return when(isUsual || holdsAssets(parent) || holdsPackages(folders[i+1:]), vendored)
	case "lib":
		return when(parent == "wwwroot", vendored)
	case "docs", "doc", "documentation":
		return when(atTop, documentation)
	case "test", "tests", "__tests__", "__test__", "__e2e__", "__mocks__", "__fixtures__", "testdata":
		return when(!isRoute(folders[:i], name), test)
	case "spec", "e2e", "cypress", "benches":
		return when(atTop && (lower != "spec" || hasAnySuffix(name, ".rb", ".js", ".ts", ".php")), test)
	}
	return when(isTestProject(folder, parent), test)
}

func holdsCode(folder string) bool {
	return slices.Contains([]string{"src", "app", "lib", "internal", "pkg"}, folder)
}

func holdsAssets(folder string) bool {
	return slices.Contains([]string{"static", "public", "assets", "wwwroot", "js"}, folder)
}

func holdsBundles(folder string) bool {
	return holdsAssets(folder) || slices.Contains([]string{"dist", "build", "lib", "libs", "scripts", "plugins", "webapp", "vendor"}, strings.ToLower(folder))
}

// holdsPackages recognises the layouts of go mod vendor and Bundler.
func holdsPackages(below []string) bool {
	return len(below) > 0 && (strings.Contains(below[0], ".") || below[0] == "bundle")
}

// isRoute recognises file-based routing, where app/api/test/route.ts is served.
func isRoute(above []string, name string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	return hasAnySuffix(name, ".ts", ".tsx", ".js", ".jsx") &&
		(stem == "route" || stem == "page" || strings.HasSuffix(strings.Join(above, "/"), "pages/api"))
}

// isTestProject recognises Orders.UnitTests and Gradle's src/integrationTest.
func isTestProject(folder, parent string) bool {
	if parent == "src" && (strings.HasSuffix(folder, "Test") || folder == "testFixtures") {
		return true
	}
	return strings.Contains(folder, ".") && hasAnySuffix(folder, "Tests", ".Test", ".tests") ||
		slices.Contains([]string{"unit-tests", "unit_tests", "integration-tests", "integration_tests", "e2e-tests"}, folder)
}

func isTestName(name string, folders []string) bool {
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	switch ext {
	case ".py":
		return strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test") || stem == "conftest" || stem == "tests"
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return hasAnySuffix(stem, ".test", ".spec", ".e2e-spec", ".cy", ".stories")
	case ".rb":
		return hasAnySuffix(stem, "_spec", "_test") && !slices.Contains(folders, "app")
	case ".php":
		return strings.HasSuffix(stem, "Test") && !slices.ContainsFunc(folders, holdsCode)
	case ".java", ".kt", ".scala", ".groovy":
		return hasAnySuffix(stem, "Test", "Tests")
	case ".cs", ".fs", ".vb":
		return strings.HasSuffix(stem, "Tests")
	case ".rs":
		return stem == "tests" || hasAnySuffix(stem, "_test", "_tests")
	}
	return false
}
