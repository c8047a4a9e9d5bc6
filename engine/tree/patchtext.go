package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// parseFiles reads a patch with go-gitdiff. That passes over much that it does
// not understand, and a dropped line would be a silent pass, so everything that
// looks like a change must be accounted for.
func parseFiles(text []byte) ([]*gitdiff.File, error) {
	t := tidier{lines: Lines(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))}
	if err := t.tidy(); err != nil {
		return nil, err
	}
	files, _, err := gitdiff.Parse(strings.NewReader(strings.Join(t.lines, "")))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := cmp.Or(CheckPath(cmp.Or(file.OldName, file.NewName)), CheckPath(cmp.Or(file.NewName, file.OldName))); err != nil {
			return nil, err
		}
		t.hunks -= len(file.TextFragments)
	}
	if t.hunks != 0 {
		return nil, errors.New("a hunk does not follow the names of its file, or another hunk")
	}
	return files, nil
}

// A tidier rewrites the headers that go-gitdiff would misread without an error:
// it keeps "b/" where there is no "diff --git" line, and drops the first folder
// where there is no prefix.
type tidier struct {
	lines []string
	hunks int
	// inDiff is false in a commit's message, where a line may start with anything.
	inDiff bool
	// inGitHeader holds from "diff --git" to the first hunk, and unprefixed if
	// the names there lack a/ and b/.
	inGitHeader, unprefixed bool
}

func (t *tidier) tidy() error {
	if n := len(t.lines); n > 0 && !strings.HasSuffix(t.lines[n-1], "\n") {
		t.lines[n-1] += "\n"
	}
	for rest := t.lines; len(rest) > 0; {
		length, err := t.next(rest)
		if err != nil {
			return fmt.Errorf("line %d %w", len(t.lines)-len(rest)+1, err)
		}
		rest = rest[length:]
	}
	return nil
}

// next takes the header, hunk or other line at the start of rest, and returns its length.
func (t *tidier) next(rest []string) (length int, err error) {
	line := headerLine(rest[0])
	switch rest[0] = line; {
	case strings.HasPrefix(line, "diff --cc "), strings.HasPrefix(line, "@@@ "):
		return 0, errors.New("is from the combined diff of a merge")
	case strings.HasPrefix(line, "diff --git "):
		rest[0], t.unprefixed = prefixedGitHeader(line)
		t.inDiff, t.inGitHeader = true, true
	case strings.HasPrefix(line, "--- ") && len(rest) > 1 && strings.HasPrefix(rest[1], "+++ "):
		rest[0], rest[1] = t.names(line[len("--- "):], headerLine(rest[1][len("+++ "):]))
		t.inDiff = true
		return 2, nil
	case strings.HasPrefix(line, "Binary files ") && !t.inGitHeader:
		rest[0] = binaryHeader(line) + line
	case strings.HasPrefix(line, "From "), strings.HasPrefix(line, "commit "), line == "--\n" && isSignature(rest[1:]):
		t.inDiff, t.inGitHeader = false, false
	case strings.HasPrefix(line, "@@ -"), strings.HasPrefix(line, "@@") && t.inDiff:
		t.hunks++
		t.inDiff, t.inGitHeader = true, false
		return hunkLength(rest)
	case t.inDiff && (line[0] == '+' || line[0] == '-'):
		return 0, errors.New("is a change that no hunk's header counts")
	}
	return 1, nil
}

// headerLine drops the spaces that would join a file's name. Git ends a name
// that has its own with a tab.
func headerLine(line string) string { return strings.TrimRight(line, " \r\n") + "\n" }

// isSignature tells the signature of a mailed patch from the removal of a line "- ".
func isSignature(rest []string) bool {
	return len(rest) > 0 && !strings.ContainsAny(rest[0][:1], " +-@")
}

// hunkLength is the number of lines that a hunk's header counts, and itself.
func hunkLength(lines []string) (int, error) {
	header := strings.SplitN(lines[0], " ", 4)
	if len(header) < 4 || !strings.HasPrefix(header[1], "-") {
		return 0, errors.New("is a hunk's header without its line numbers, such as @@ -10,3 +10,4 @@")
	}
	length := 1
	for old, now := rangeSize(header[1]), rangeSize(header[2]); length < len(lines) && (old > 0 || now > 0); length++ {
		switch lines[length][0] {
		case '-':
			old--
		case '+':
			now--
		case '\\':
		default:
			old, now = old-1, now-1
		}
	}
	return length, nil
}

func rangeSize(span string) int {
	_, size, _ := strings.Cut(span, ",")
	n, _ := strconv.Atoi(cmp.Or(size, "1")) // the library refuses what is no number
	return n
}

// prefixedGitHeader gives prefixes to a header that names the same path twice.
func prefixedGitHeader(line string) (string, bool) {
	names := strings.TrimSuffix(strings.TrimPrefix(line, "diff --git "), "\n")
	if half := len(names) / 2; half > 0 && names[:half] == names[half+1:] {
		return "diff --git " + withPrefix("a/", names[:half]) + " " + withPrefix("b/", names[:half]) + "\n", true
	}
	return line, false
}

// binaryHeader is git's header for a file that plain diff calls binary.
func binaryHeader(line string) string {
	oldName, newName, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(line, "Binary files "), " differ\n"), " and ")
	_, name := withoutPrefixes(oldName, newName)
	return "diff --git a/" + name + " b/" + name + "\n"
}

// names writes the two lines that name a file, with prefixes only under git's header.
func (t *tidier) names(oldName, newName string) (oldLine, newLine string) {
	if !t.inGitHeader {
		oldName, newName = withoutPrefixes(oldName, newName)
	} else if t.unprefixed {
		oldName, newName = withPrefix("a/", oldName), withPrefix("b/", newName)
	}
	return "--- " + oldName, "+++ " + newName
}

func isNoFile(name string) bool { return strings.HasPrefix(name, "/dev/null") }

func withPrefix(prefix, name string) string {
	if isNoFile(name) {
		return name
	}
	if rest, quoted := strings.CutPrefix(name, `"`); quoted {
		return `"` + prefix + rest
	}
	return prefix + name
}

func cutPrefix(prefix, name string) (string, bool) {
	if rest, quoted := strings.CutPrefix(name, `"`+prefix); quoted {
		return `"` + rest, true
	}
	rest, found := strings.CutPrefix(name, prefix)
	return rest, found || isNoFile(name)
}

func withoutPrefixes(oldName, newName string) (string, string) {
	oldRest, hasOld := cutPrefix("a/", oldName)
	newRest, hasNew := cutPrefix("b/", newName)
	if !hasOld || !hasNew {
		oldRest, _ = cutPrefix("./", oldName)
		newRest, _ = cutPrefix("./", newName)
	}
	return oldRest, newRest
}
