// Package judgetest loads the change cases in testdata/cases, whose README gives their format.
package judgetest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Case is a change and the verdict that it must get.
type Case struct {
	Name string
	// Base is the whole base tree, and Change what the head writes or deletes.
	Base, Change gittest.Files

	decision string
	expected []expectation
}

type expectation struct {
	rule, path string
	// line is zero for any.
	line     int
	optional bool
}

// Root returns the root of this repository.
func Root(t testing.TB) string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the working directory")
	return ""
}

// Own returns the project's own cases.
func Own(t testing.TB) []Case { return Load(t, filepath.Join(Root(t), "testdata", "cases")) }

// Load returns the cases in a folder and below it. It skips the test if there is no such folder.
func Load(t testing.TB, dir string) []Case {
	t.Helper()
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("no cases to run: %v", err)
	}
	policy := gittest.Read(t, filepath.Join(dir, "policy"))
	var cases []Case
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".txtar" {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		archive := txtar.Parse(gluedMarker.ReplaceAll(text, []byte("$1\n$2")))
		if err == nil {
			cases = append(cases, parse(strings.TrimSuffix(name, ".txtar"), archive, policy))
		}
		return err
	})
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases in %s: %v", dir, err)
	}
	return cases
}

// gluedMarker is a file's marker that follows a file with no final newline.
var gluedMarker = regexp.MustCompile(`(\S)(-- (?:base|head)/\S+ --\n)`)

var want = regexp.MustCompile(`(?:#|//|--|/\*|;) *want ([\w|-]+)`)

func parse(name string, archive *txtar.Archive, policy gittest.Files) Case {
	c := Case{Name: name, Base: maps.Clone(policy), Change: gittest.Files{}}
	for line := range strings.Lines(string(archive.Comment)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case "decision":
			c.decision = value
		case "finding", "may":
			rule, path, _ := strings.Cut(value, " ")
			c.expected = append(c.expected, expectation{rule: rule, path: path, optional: key == "may"})
		}
	}
	for _, file := range archive.Files {
		text := strings.ReplaceAll(string(file.Data), "␀", "\x00")
		switch side, path, _ := strings.Cut(file.Name, "/"); side {
		case "base":
			c.Base[path] = text
		case "delete":
			c.Change[path] = gittest.Deleted
		case "head":
			c.Change[path] = text
			for i, line := range strings.Split(text, "\n") {
				for _, match := range want.FindAllStringSubmatch(line, -1) {
					c.expected = append(c.expected, expectation{rule: match[1], path: path, line: i + 1})
				}
			}
		}
	}
	return c
}

// Landing returns the case as trees in memory.
func (c Case) Landing(t testing.TB) *tree.Landing {
	t.Helper()
	base := tree.Of(c.Base)
	head := tree.Over(base)
	for name, text := range c.Change {
		if text == gittest.Deleted {
			head.Remove(name)
		} else {
			head.Write(name, []byte(text))
		}
	}
	landing, err := tree.At(base, head, head.Edited())
	if err != nil {
		t.Fatal(err)
	}
	return landing
}

// Check fails the test unless a verdict is the expected one.
func (c Case) Check(t testing.TB, verdict fact.Verdict) {
	t.Helper()
	if !either(c.decision, string(verdict.Decision)) {
		t.Errorf("the decision is %s, want %s", verdict.Decision, c.decision)
	}
	findings := slices.DeleteFunc(slices.Clone(verdict.Findings), func(f fact.Finding) bool { return f.Severity == fact.Warning })
	for _, e := range c.expected {
		if !e.optional && !slices.ContainsFunc(findings, e.matches) {
			t.Errorf("missing: %s at %s:%d", e.rule, e.path, e.line)
		}
	}
	for _, f := range findings {
		if !slices.ContainsFunc(c.expected, func(e expectation) bool { return e.matches(f) }) {
			t.Errorf("unexpected: %s at %s:%d: %s", f.RuleID, f.Path, f.Line, f.Summary)
		}
	}
}

func (e expectation) matches(f fact.Finding) bool {
	return either(e.rule, f.RuleID) && either(e.path, f.Path) && (e.line == 0 || e.line == f.Line)
}

func either(choices, got string) bool {
	pattern := strings.NewReplacer(`\|`, "|", `\*`, ".*").Replace(regexp.QuoteMeta(choices))
	return regexp.MustCompile("^(?:" + pattern + ")$").MatchString(got)
}
