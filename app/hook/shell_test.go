package hook

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestShellCommandsAreReadAsTheShellReadsThem(t *testing.T) {
	const patch = "*** Begin Patch\n*** Add File: f.py\n+x = g(1)\n*** End Patch\n"
	// Each command gives the files that it would write.
	for command, want := range map[string]string{
		"apply_patch <<'EOF'\n§EOF":                                "f.py",
		"cd 'a b' && cd c; apply_patch <<EOF\n§EOF":                "a b/c/f.py",
		"set -e\ncd a\napply_patch '§'":                            "a/f.py",
		"(cd a && make) && apply_patch \"§\"":                      "f.py",
		"cat <<'EOF' | apply_patch\n§EOF":                          "f.py",
		"apply_patch \"$(cat <<'EOF'\n§EOF\n)\"":                   "f.py",
		"bash -lc 'cd a && apply_patch <<EOF\n§EOF'":               "a/f.py",
		"apply_patch <<A\n§A\ncd /b && apply_patch <<B\n§B":        "f.py /b/f.py",
		"echo 'run apply_patch with' && cat >notes.md <<EOF\n§EOF": "",
		"apply_patch '§":                                           "",
	} {
		var r request
		if err := r.readPatches(patchesIn(strings.ReplaceAll(command, "§", patch))); err != nil {
			t.Errorf("%q: %v", command, err)
		}
		var paths []string
		for _, e := range r.edits {
			paths = append(paths, filepath.ToSlash(e.path))
		}
		if got := strings.Join(paths, " "); got != want {
			t.Errorf("%q writes %q, want %q", command, got, want)
		}
	}
}

func TestDeepCommandIsSurvived(t *testing.T) {
	for _, depth := range []int{maxBrackets, 50 * maxBrackets} {
		if got := patchesIn(strings.Repeat("( ", depth) + beginPatch); len(got) > 1 {
			t.Errorf("got %d patches", len(got))
		}
	}
}
