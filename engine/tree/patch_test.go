package tree_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/engine/tree"
)

const header = "diff --git a/src/f.py b/src/f.py\n--- a/src/f.py\n+++ b/src/f.py\n"

func TestPatchesAsPeopleHandThemIn(t *testing.T) {
	const hunk = "@@ -1,2 +1,3 @@\n one\n+added\n two\n"
	start := files{"src/f.py": "one\ntwo\n"}
	edited := files{"src/f.py": "one\nadded\ntwo\n"}
	for name, c := range map[string]struct {
		patch string
		want  files
	}{
		"git":                      {header + hunk, edited},
		"crlf":                     {strings.ReplaceAll(header+hunk, "\n", "\r\n"), edited},
		"byte order mark":          {"\xef\xbb\xbf" + header + hunk, edited},
		"trailing spaces":          {"--- a/src/f.py \n+++ b/src/f.py  \n@@ -1,2 +1,3 @@ \n one \n+added\n two \n", edited},
		"spaces after a new name":  {"--- /dev/null\n+++ b/n.py \r\r\n@@ -0,0 +1 @@\n+x\n", files{"src/f.py": "one\ntwo\n", "n.py": "x\n"}},
		"no last newline":          {strings.TrimSuffix(header+hunk, "\n"), edited},
		"no git line":              {"--- a/src/f.py\n+++ b/src/f.py\n" + hunk, edited},
		"plain names":              {"--- src/f.py\t2026-01-01\n+++ src/f.py\t2026-01-02\n" + hunk, edited},
		"no prefix":                {"diff --git src/f.py src/f.py\n--- src/f.py\n+++ src/f.py\n" + hunk, edited},
		"wrong position":           {header + strings.Replace(hunk, "-1,2 +1,3", "-40,2 +40,3", 1), edited},
		"no context":               {header + "@@ -1,0 +2 @@\n+added\n", edited},
		"empty":                    {"\n", start},
		"new file":                 {"--- /dev/null\n+++ b/n.py\n@@ -0,0 +1 @@\n+x\n", files{"src/f.py": "one\ntwo\n", "n.py": "x\n"}},
		"deletion":                 {"--- a/src/f.py\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-one\n-two\n", files{}},
		"rename":                   {"diff --git a/src/f.py b/g.py\nsimilarity index 100%\nrename from src/f.py\nrename to g.py\n", files{"g.py": "one\ntwo\n"}},
		"quoted, with no git line": {"--- /dev/null\n+++ \"b/caf\\303\\251.py\"\n@@ -0,0 +1 @@\n+x\n", files{"src/f.py": "one\ntwo\n", "café.py": "x\n"}},
		"mailed":                   {"From 1 Mon\nSubject: x\n\n- a point\n---\n f | 1 +\n\n" + header + hunk + "-- \n2.39.5\n\nFrom 2 Mon\n+1\n", edited},
		"a copy of what is also edited": {
			header + hunk + "diff --git a/src/f.py b/g.py\ncopy from src/f.py\ncopy to g.py\n",
			files{"src/f.py": "one\nadded\ntwo\n", "g.py": "one\ntwo\n"},
		},
		"binary to plain diff": {
			"Binary files a/n.py and b/n.py differ\n--- a/src/f.py\n+++ b/src/f.py\n" + hunk,
			files{"src/f.py": "one\nadded\ntwo\n", "n.py": "error: the patch calls it binary and leaves its content out"},
		},
		"hidden as binary": {
			"diff --git a/src/f.py b/src/f.py\nindex 1111111..2222222 100644\nBinary files a/src/f.py and b/src/f.py differ\n",
			files{"src/f.py": "error: the patch calls it binary and leaves its content out"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			patched, err := apply(start, c.patch)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, contents(t, patched)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPatchesThatWouldHideAChangeAreRefused(t *testing.T) {
	for text, want := range (files{
		strings.Repeat("\n", 8_000_001):                        "longer than the limit",
		`{"diff": true}`:                                       "names no file",
		"\x1b[1mdiff --git a/f b/f\x1b[m\n\x1b[32m+x\x1b[m\n":  "names no file",
		"@@ -1 +1 @@\n-a\n+b\n":                                "malformed",
		header + "@@ -1 +1,2 @@\n one\n+counted\n+uncounted\n": "line 7 is a change that no hunk",
		header + "@@ -1 +1,2 @@\n one\n+counted\n-two\n":       "line 7 is a change that no hunk",
		header + "@@\n one\n+x\n":                              "line 4 is a hunk's header without",
		header + "@@ ... @@\n-one\n":                           "line 4 is a hunk's header without",
		header + "+x\n":                                        "line 4 is a change that no hunk",
		"--- /dev/null\n+++ b/" + strings.Repeat("a/", 4000) + "a\n@@ -0,0 +1 @@\n+x\n": "not a path inside",
		"--- /dev/null\n+++ b/../outside\n@@ -0,0 +1 @@\n+x\n":                          "not a path inside",
		header + "@@ -1 +1 @@\n-other\n+text\n":                                         "matches nothing",
		"--- a/absent.py\n+++ b/absent.py\n@@ -1 +1 @@\n-one\n+two\n":                   "does not exist",
		header + "@@ -1,2 +1,3 @@\n one\n+x\n two\ndiff --cc f\n@@@ -1 @@@\n":           "merge",
	}) {
		if _, err := apply(files{"src/f.py": "one\ntwo\n"}, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.200q: got %v, want %q", text, err, want)
		}
	}
}

func apply(start files, text string) (tree.Tree, error) {
	patch, err := tree.ParsePatch([]byte(text))
	if err != nil {
		return nil, err
	}
	return patch.Apply(tree.Of(start))
}

func TestAnOutsizeFileDoesNotStopAPatch(t *testing.T) {
	patched, err := apply(files{"src/f.py": strings.Repeat("a", tree.MaxBlob+1)}, header+"@@ -1 +1 @@\n-a\n+b\n")
	if err != nil || !strings.Contains(contents(t, patched)["src/f.py"], "larger than the limit") {
		t.Errorf("got %v, want the file withheld", err)
	}
}

func TestAnEndlessSearchIsCutShort(t *testing.T) {
	line := strings.Repeat("a", 500) + "\n"
	hunk := "@@ -1,5001 +1,5000 @@\n" + strings.Repeat(" "+line, 5000) + "-b\n"
	if _, err := apply(files{"src/f.py": strings.Repeat(line, 30_000)}, header+hunk); !strings.Contains(fmt.Sprint(err), "more than the limit") {
		t.Errorf("got %v", err)
	}
}

// Whatever is accepted stays in the repository, and loses no line that a hunk adds.
func FuzzPatch(f *testing.F) {
	f.Add(header + "@@ -1,2 +1,3 @@\n one\n+added\n two\n")
	f.Add("diff --git a/src/f.py b/g.py\nrename from src/f.py\nrename to g.py\n")
	f.Add("--- /dev/null\n+++ b/n.py\n@@ -0,0 +1 @@\n+added\n\\ No newline at end of file\n")
	f.Add("diff --git a/n b/n\nnew file mode 100644\nGIT binary patch\nliteral 2\nJcmYdf0000m0AT<C\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		patched, err := apply(files{"src/f.py": "one\ntwo\n"}, text)
		if err != nil {
			return
		}
		var all strings.Builder
		for name, content := range contents(t, patched) {
			if all.WriteString(content); tree.CheckPath(name) != nil {
				t.Errorf("it writes %q", name)
			}
		}
		_, hunks, _ := strings.Cut(text, "\n@@ ")
		mayBeUndone := slices.ContainsFunc([]string{"\ndiff ", "\n--", "\nBinary ", "\nFrom ", "\ncommit "}, func(start string) bool { return strings.Contains(hunks, start) })
		if strings.Contains(hunks, "\n+added\n") && strings.HasPrefix(text, header) && !mayBeUndone && !strings.Contains(all.String(), "added") {
			t.Error("a line is lost")
		}
	})
}

func FuzzDiffThenPatch(f *testing.F) {
	f.Add("one\ntwo\n", "one\nadded\ntwo")
	f.Add("-- a/x\n- \n", "++ b/x\n@@ -1 +1 @@\nFrom me\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		// A patch keeps no carriage returns, which no rule reads.
		before, after = strings.ReplaceAll(before, "\r", ""), strings.ReplaceAll(after, "\r", "")
		if !utf8.ValidString(before) || !utf8.ValidString(after) {
			return // the library that writes the diff needs text
		}
		diff := udiff.Unified("a/f", "b/f", before, after)
		patched, err := apply(files{"f": before}, diff)
		if err != nil {
			t.Fatalf("%v:\n%s", err, diff)
		}
		if got := contents(t, patched)["f"]; got != after {
			t.Errorf("got %q from:\n%s", got, diff)
		}
	})
}
