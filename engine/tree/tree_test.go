package tree_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/plumbgate/plumbgate/engine/tree"
)

type files = map[string]string

func contents(t testing.TB, tr tree.Tree) files {
	t.Helper()
	entries, err := tree.Walk(tr, nil, "")
	if err != nil {
		t.Fatal(err)
	}
	flat, err := tree.Files(tr)
	if diff := cmp.Diff(entries, flat, cmpopts.EquateEmpty()); diff != "" || err != nil {
		t.Errorf("a walk and the flat list differ: %v\n%s", err, diff)
	}
	found := files{}
	for _, entry := range entries {
		data, err := tree.ReadOne(tr, entry)
		if found[entry.Path] = string(data); err != nil {
			found[entry.Path] = "error: " + err.Error()
		}
	}
	return found
}

func TestOverlaySwapsFilesAndFolders(t *testing.T) {
	for _, removeFirst := range []bool{true, false} {
		overlay := tree.Over(tree.Of(files{"a": "file", "b/c": "nested", "kept": "same"}))
		steps := []func(){
			func() { overlay.Remove("a"); overlay.Remove("b/c") },
			func() { overlay.Write("a/x", []byte("nested")); overlay.Write("b", []byte("file")) },
		}
		if !removeFirst {
			steps[0], steps[1] = steps[1], steps[0]
		}
		steps[0]()
		steps[1]()
		if diff := cmp.Diff(files{"a/x": "nested", "b": "file", "kept": "same"}, contents(t, overlay)); diff != "" {
			t.Errorf("removing first is %v: %s", removeFirst, diff)
		}
	}
}

func TestResolveFollowsLinksInsideTheTreeOnly(t *testing.T) {
	overlay := tree.Over(tree.Of(files{"lib/real.py": "x"}))
	for link, target := range (files{"svc/file": "../lib/real.py", "svc/dir": "../lib", "svc/up": "../../etc", "svc/abs": "/etc", "svc/loop": "loop", "svc/dangling": "gone"}) {
		overlay.Link(link, []byte(target))
	}
	for name, want := range (files{
		"svc/file": "lib/real.py", "svc/dir/real.py": "lib/real.py", "svc/dangling": "svc/gone", "svc/dir/new.py": "lib/new.py",
		"svc/up": "escapes", "svc/abs/passwd": "escapes", "svc/loop": "escapes", "svc/dir/../../x": "escapes",
	}) {
		entry, _, err := tree.Resolve(overlay, name)
		if errors.Is(err, tree.ErrEscapes) {
			entry.Path = "escapes"
		}
		if entry.Path != want {
			t.Errorf("%s resolves to %q (%v), want %q", name, entry.Path, err, want)
		}
	}
}

func TestTextUndoesByteOrderMarks(t *testing.T) {
	for data, want := range (files{"\xef\xbb\xbfhi": "hi", "\xff\xfeh\x00i\x00": "hi", "\xfe\xff\x00h\x00i": "hi", "\xf0raw\xff": "\xf0raw\xff", "": ""}) {
		if got := string(tree.Text([]byte(data))); got != want {
			t.Errorf("Text(%q) = %q, want %q", data, got, want)
		}
	}
}

func TestFollowTracksLinesThroughHunks(t *testing.T) {
	before, after := tree.Lines([]byte("a\nb\nc\nd\n")), tree.Lines([]byte("new\nnew\na\nc\nD\n"))
	var got []int
	for line := 1; line <= 4; line++ {
		got = append(got, tree.Follow(tree.Hunks(before, after), line))
	}
	if diff := cmp.Diff([]int{3, 3, 4, 5}, got); diff != "" {
		t.Error(diff)
	}
}
