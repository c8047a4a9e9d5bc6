package policy

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// cleanPath makes one of the ways in which people write a path or glob: with
// backslashes, a leading ./ or /, or a trailing slash. The root is ".".
func cleanPath(written string) string {
	slashed := strings.ReplaceAll(strings.TrimSpace(written), `\`, "/")
	return path.Clean(strings.TrimLeft(slashed, "/"))
}

// cleanPattern also drops a final /**, which a folder implies.
func cleanPattern(written string) string {
	pattern := cleanPath(written)
	pattern = strings.TrimSuffix(strings.TrimSuffix(pattern, "/**/*"), "/**")
	if pattern == "**" || pattern == "**/*" {
		return "."
	}
	return pattern
}

func leavesRepo(cleaned string) bool { return cleaned == ".." || strings.HasPrefix(cleaned, "../") }

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

// Match reports whether a folder, file or glob of the policy covers a file.
func Match(pattern, file string) bool {
	_, ok := matchRoot(pattern, file)
	return ok
}

// matchRoot returns the file, or the outermost folder above it, that the pattern
// names. It tries the pattern literally first, for folders such as app/[id].
func matchRoot(pattern, file string) (string, bool) {
	if within(file, pattern) {
		return pattern, true
	}
	if !isGlob(pattern) || strings.Contains(pattern, "{") && branches(pattern) > maxBranches {
		return "", false
	}
	for end := range len(file) + 1 {
		if (end == len(file) || file[end] == '/') && doublestar.MatchUnvalidated(pattern, file[:end]) {
			return file[:end], true
		}
	}
	return "", false
}

// maxBranches bounds the ways through a glob's braces, each of which is tried in turn.
const maxBranches = 1000

// branches counts those ways, or more where braces nest.
func branches(pattern string) int {
	total := 1
	for _, choices := range strings.Split(pattern, "{")[1:] {
		total = min(total*max(2, 1+strings.Count(choices, ",")), maxBranches+1)
	}
	return total
}

// within reports whether file is the folder, or lies below it.
func within(file, folder string) bool {
	rest, ok := strings.CutPrefix(file, folder)
	return folder == "." || ok && (rest == "" || rest[0] == '/')
}

// fixedPart is the longest leading path of a pattern that has no wildcard.
func fixedPart(pattern string) string {
	if wildcard := strings.IndexAny(pattern, "*?[{"); wildcard >= 0 {
		return path.Dir(pattern[:wildcard] + "*")
	}
	return pattern
}
