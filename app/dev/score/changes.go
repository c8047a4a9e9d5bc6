package score

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Change is a seeded edit of a system's pinned commit, with the verdict that it should get.
type Change struct {
	Name   string
	Edits  []lineEdit
	Expect fact.Decision
	Rule   string
	// ForbiddenInLogs makes a control on the root.
	ForbiddenInLogs []string `json:"forbidden_in_logs"`
}

// A lineEdit counts lines from 1 in the file as it was before the change.
type lineEdit struct {
	Path, Insert, Create string
	AfterLine            int   `json:"after_line"`
	DeleteLines          []int `json:"delete_lines"`
}

// An Outcome is the verdict that a change got.
type Outcome struct {
	Change
	Verdict fact.Verdict
}

// IsRight reports the expected decision, by the expected rule.
func (o Outcome) IsRight() bool {
	hasRule := slices.ContainsFunc(o.Verdict.Findings, func(f fact.Finding) bool { return f.RuleID == o.Rule })
	return o.Verdict.Decision == o.Expect && (o.Rule == "" || hasRule)
}

// Seed judges the changes in a file, with the system's labelled edges declared.
func (s System) Seed(ctx context.Context, j *judge.Judge, clone, file string) (outcomes []Outcome, err error) {
	var changes []Change
	if err := readJSON(file, &changes); err != nil {
		return nil, err
	}
	checkout, err := s.open(ctx, clone)
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	for _, change := range changes {
		verdict, err := change.judge(ctx, j, checkout, s.Declared().Tree())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", change.Name, err)
		}
		outcomes = append(outcomes, Outcome{change, verdict})
	}
	return outcomes, nil
}

func (c Change) judge(ctx context.Context, j *judge.Judge, checkout *judge.Checkout, policy tree.Tree) (fact.Verdict, error) {
	head, err := c.appliedTo(checkout.Files)
	if err != nil {
		return fact.Verdict{}, err
	}
	proposed, err := checkout.Propose(head)
	if err == nil {
		proposed.Policy, err = c.controlled(policy)
	}
	if err != nil {
		return fact.Verdict{}, err
	}
	result, err := j.Judge(ctx, proposed)
	return result.Verdict, err
}

func (c Change) appliedTo(base tree.Tree) (tree.Tree, error) {
	// Each file's lines follow an empty one, so that they count from 1.
	files := map[string][]string{}
	for _, edit := range c.Edits {
		if edit.Create != "" {
			files[edit.Path] = []string{edit.Create}
			continue
		}
		if files[edit.Path] == nil {
			text, err := readFile(base, edit.Path)
			if err != nil {
				return nil, err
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
	return head, nil
}

// controlled is a drafted policy with the change's control on its root.
func (c Change) controlled(policy tree.Tree) (tree.Tree, error) {
	const architecture = "docs/architecture.calm.json"
	type object = map[string]any
	if c.ForbiddenInLogs == nil {
		return policy, nil
	}
	var document object
	text, err := readFile(policy, architecture)
	if err := cmp.Or(err, json.Unmarshal(text, &document)); err != nil {
		return nil, err
	}
	requirement := object{"requirement-url": "plumbgate:control", "config": object{"forbidden_in_logs": c.ForbiddenInLogs}}
	document["controls"] = object{"logs": object{"description": "Not logged.", "requirements": []object{requirement}}}
	text, err = json.Marshal(document)
	files := tree.Over(policy)
	files.Write(architecture, text)
	return files, err
}

func readFile(files tree.Tree, name string) ([]byte, error) {
	entry, err := tree.Stat(files, name)
	if err != nil {
		return nil, err
	}
	return tree.ReadOne(files, entry)
}
