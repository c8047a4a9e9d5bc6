package judge_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A seededChange is written in a real repository's own idiom, with the verdict that it should get.
type seededChange struct {
	Name            string
	Edits           []lineEdit
	Expect          fact.Decision
	Rule            string
	ForbiddenInLogs []string `json:"forbidden_in_logs"`
}

// A lineEdit counts lines from 1 in the file as it was before the change.
type lineEdit struct {
	Path, Insert, Create string
	AfterLine            int   `json:"after_line"`
	DeleteLines          []int `json:"delete_lines"`
}

func TestSeededChangesToRealRepositories(t *testing.T) {
	eachProduct(t, func(t *testing.T, checkout *judge.Checkout, name string) {
		var changes []seededChange
		product, _, _ := strings.Cut(name, "-")
		readJSON(t, filepath.Join(judgetest.Root(t), "..", "shared", "production", "edits", product+".json"), &changes)
		j := judge.Indexed(lang.InProcess{}, t.TempDir())
		for _, change := range changes {
			t.Run(change.Name, func(t *testing.T) {
				c, err := checkout.Propose(change.appliedTo(t, checkout.Files))
				if err != nil {
					t.Fatal(err)
				}
				c.Policy, c.Date = change.policy(t, filepath.Join(*policies, name)), today
				result, err := j.Judge(t.Context(), c)
				if err != nil {
					t.Fatal(err)
				}
				verdict := result.Verdict
				hasRule := slices.ContainsFunc(verdict.Findings, func(f fact.Finding) bool { return f.RuleID == change.Rule })
				if verdict.Decision != change.Expect || change.Rule != "" && !hasRule {
					t.Errorf("want %s %s, got %s: %s", change.Expect, change.Rule, verdict.Decision, strings.Join(judgetest.Summaries(verdict), "\n"))
				}
			})
		}
	})
}

func (c seededChange) appliedTo(t *testing.T, base tree.Tree) tree.Tree {
	// Each file's lines follow an empty one, so that they count from 1.
	files := map[string][]string{}
	for _, edit := range c.Edits {
		if edit.Create != "" {
			files[edit.Path] = []string{edit.Create}
			continue
		}
		if files[edit.Path] == nil {
			entry, err := tree.Stat(base, edit.Path)
			if err != nil {
				t.Fatal(err)
			}
			text, err := tree.ReadOne(base, entry)
			if err != nil {
				t.Fatal(err)
			}
			files[edit.Path] = append([]string{""}, tree.Lines(text)...)
		}
		if edit.DeleteLines != nil {
			clear(files[edit.Path][edit.DeleteLines[0] : edit.DeleteLines[1]+1])
		}
	}
	for _, edit := range c.Edits {
		files[edit.Path][edit.AfterLine] += edit.Insert
	}
	head := tree.Over(base)
	for name, lines := range files {
		head.Write(name, []byte(strings.Join(lines, "")))
	}
	return head
}

// policy is the one in a folder, with the change's control on its root.
func (c seededChange) policy(t *testing.T, dir string) tree.Tree {
	const architecture = "docs/architecture.calm.json"
	type object = map[string]any
	files := tree.Over(tree.Folder(dir))
	if c.ForbiddenInLogs == nil {
		return files
	}
	var document object
	readJSON(t, filepath.Join(dir, architecture), &document)
	requirement := object{"requirement-url": "plumbgate:control", "config": object{"forbidden_in_logs": c.ForbiddenInLogs}}
	document["controls"] = object{"logs": object{"description": "Not logged.", "requirements": []object{requirement}}}
	text, err := json.Marshal(document)
	if err != nil {
		t.Fatal(err)
	}
	files.Write(architecture, text)
	return files
}

func readJSON(t *testing.T, file string, into any) {
	t.Helper()
	text, err := os.ReadFile(file)
	if os.IsNotExist(err) {
		t.Skipf("%s is absent", file)
	}
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, into); err != nil {
		t.Fatal(err)
	}
}
