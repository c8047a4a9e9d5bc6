package judgetest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// Idioms returns the cases in testdata/idioms, whose README gives their format.
func Idioms(t testing.TB) (cases []Case) {
	t.Helper()
	dir := filepath.Join(Root(t), "testdata", "idioms")
	policy := gittest.Read(t, filepath.Join(dir, "policy"))
	archives, _ := filepath.Glob(filepath.Join(dir, "*.txtar"))
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for entries := archive.Files; len(entries) > 0; {
			end := 1
			for end < len(entries) && !strings.HasPrefix(entries[end].Name, "case ") {
				end++
			}
			c := parseIdiom(strings.Fields(entries[0].Name)[1:], entries[1:end], policy)
			c.Name = strings.TrimSuffix(filepath.Base(name), ".txtar") + "/" + c.Name
			cases, entries = append(cases, c), entries[end:]
		}
	}
	if len(cases) == 0 {
		t.Fatalf("no cases in %s", dir)
	}
	return cases
}

// parseIdiom reads one case. Its heading is a name, and perhaps a decision and a rule.
func parseIdiom(heading []string, files []txtar.File, policy gittest.Files) Case {
	c := Case{Name: heading[0], Base: maps.Clone(policy), Change: gittest.Files{}, decision: string(fact.Allowed)}
	for _, file := range files {
		switch side, path, _ := strings.Cut(file.Name, "/"); side {
		case "base":
			c.Base[path] = string(file.Data)
		case "edit":
			c.Base[path], c.Change[path] = sideOf(string(file.Data), "-", "+"), sideOf(string(file.Data), "+", "-")
		default:
			c.Change[file.Name] = string(file.Data)
		}
	}
	if len(heading) > 1 {
		c.decision = heading[1]
		c.expected = []expectation{{rule: heading[2], path: strings.Join(slices.Sorted(maps.Keys(c.Change)), "|")}}
	}
	return c
}

// sideOf returns the lines of an edit that one side has.
func sideOf(edit, own, other string) string {
	var text strings.Builder
	for line := range strings.Lines(edit) {
		if !strings.HasPrefix(line, other) {
			text.WriteString(strings.TrimPrefix(line, own))
		}
	}
	return text.String()
}
