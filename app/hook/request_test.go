package hook

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/hook/hooktest"
	"github.com/plumbgate/plumbgate/engine/tree"
)

func TestCodexPatchesApplyAsCodexAppliesThem(t *testing.T) {
	const old = "def a():\n    x = 1\ndef b():\n    x = 1\n"
	for hunks, want := range map[string]string{
		"@@\n-    x = 1\n+    x = 2\n":                  "def a():\n    x = 2\ndef b():\n    x = 1\n",
		"@@ def b():\n-    x = 1\n+    x = 2\n":         "def a():\n    x = 1\ndef b():\n    x = 2\n",
		"-    x = 1\n+    x = 2\n*** End of File\n":     "def a():\n    x = 1\ndef b():\n    x = 2\n",
		"@@\n-x = 1\n+    y\n@@\n-  x = 1  \n+    z\n":  "def a():\n    y\ndef b():\n    z\n",
		"@@ def a():\n+last\n":                          old + "last\n",
		"@@\n def a():\n+    # *** End Patch\n":         "def a():\n    # *** End Patch\n    x = 1\ndef b():\n    x = 1\n",
		"@@\n def b():\n-    x = 1\n+    y\n\n@@\n":     "def a():\n    x = 1\ndef b():\n    y\n",
		"@@\n-def\u00a0a():\n+def c():\n":               "def c():" + old[len("def a():"):],
		"@@ def c():\n-    x = 1\n":                     "the line that a hunk names after @@ is not there",
		"@@\n def b():\n-    x = 1\n@@\n-def a():\n+\n": "the lines that a hunk replaces are not there",
	} {
		edits, err := parseCodexPatch("apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: f.py\n" + hunks + "*** End Patch\nEOF")
		if err != nil || len(edits) != 1 {
			t.Fatalf("%q: %v", hunks, err)
		}
		got, err := edits[0].rewrite(old)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", hunks, got, want)
		}
	}
}

func TestCodexPrefersTheLineWithTheSameIndentation(t *testing.T) {
	got, err := hunks{{before: []string{"x"}, after: []string{"y"}}}.apply("  x\nx \n")
	if got != "  x\ny\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAReplacementCannotOutgrowTheLimit(t *testing.T) {
	text := strings.Repeat("a", 1<<20)
	if _, err := (replacement{OldString: "a", NewString: text, All: true}).apply(text); !errors.Is(err, tree.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAnEndlessPathIsRefused(t *testing.T) {
	long := strings.Repeat("a/", tree.MaxPath)
	for _, text := range []string{hooktest.Write("claude", "/", long, ""), hooktest.Write("claude", long, "a", "")} {
		if _, err := readRequest(strings.NewReader(text), "/"); !errors.Is(err, errLongPath) {
			t.Errorf("got %v", err)
		}
	}
}

// Whatever a host sends, it has a root, and each of its edits does exactly one thing.
func FuzzRequest(f *testing.F) {
	dir := f.TempDir()
	for _, host := range Hosts {
		f.Add(hooktest.Write(host.Name, dir, "a.py", "x\n"))
	}
	f.Add(hooktest.Patch(dir, "*** Update File: a\n*** Move to: b\n@@ x\n-x\n+y\n*** End of File\n*** Delete File: c\n"))
	f.Add(`{"toolName": "edit", "toolArgs": {"path": "a", "insert_line": 1, "new_str": "y"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		req, err := readRequest(strings.NewReader(text), dir)
		if len(req.roots) == 0 || !filepath.IsAbs(req.roots[0]) || err != nil && req.edits != nil {
			t.Fatalf("got %+v, %v", req, err)
		}
		for _, e := range req.edits {
			if (e.rewrite == nil) != (e.deletes || e.opaque) {
				t.Errorf("got %+v", e)
			} else if e.rewrite != nil {
				_, _ = e.rewrite("x\ny\n") // it may refuse, and must not panic
			}
		}
	})
}

// A patch that fits leaves every line that it adds in the file.
func FuzzCodexPatch(f *testing.F) {
	f.Add("a\nb\nc\n", "@@ a\n-b\n+x\n c\n*** End of File\n@@\n+y\n")
	f.Fuzz(func(t *testing.T, old, body string) {
		edits, err := parseCodexPatch(beginPatch + "\n" + updateFile + "f\n" + body + "\n" + endPatch)
		if err != nil || len(edits) != 1 {
			return
		}
		got, err := edits[0].rewrite(old)
		for line := range strings.Lines(body) {
			if added, ok := strings.CutPrefix(line, "+"); ok && err == nil && !strings.Contains(got, strings.TrimSpace(added)) {
				t.Errorf("%q is not in %q", added, got)
			}
		}
	})
}
