package judgetest

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// CheckExact holds a judge to the engine's definition: its verdict must be the one
// decided from all the facts of both trees, each analysed from nothing.
func CheckExact(t testing.TB, j *judge.Judge, c judge.Case) bool {
	t.Helper()
	result, err := j.Judge(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	defined := *result.Snapshot
	if defined.Base.Policy == nil {
		return true
	}
	defined.Base, defined.Head = wholeSide(t, c, c.Base, defined.Base), wholeSide(t, c, c.Head, defined.Head)
	diff := gocmp.Diff(Summaries(decide.Decide(&defined)), Summaries(result.Verdict))
	if diff != "" {
		t.Errorf("the verdict is not that of two whole analyses (-whole +indexed):\n%s", diff)
	}
	return diff == ""
}

// wholeSide replaces a side's facts by all those of its tree. Handlers stay, since
// only a change has any: package guards tests those against all of a tree's.
func wholeSide(t testing.TB, c judge.Case, files tree.Tree, compared fact.Side) fact.Side {
	t.Helper()
	changes := c.Changes
	c.Scope, c.Policy, c.Landing = observe.Standing, cmp.Or(c.Policy, c.Base), &tree.Landing{Base: tree.Empty, Head: files, Changes: changes}
	snapshot, err := judge.New(lang.InProcess{}).Observe(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	whole := snapshot.Head
	whole.Policy, whole.Handlers, whole.Openings, whole.Searched = compared.Policy, compared.Handlers, compared.Openings, nil
	for _, node := range snapshot.Base.Policy.Nodes {
		whole.Searched = append(whole.Searched, node.ID)
	}
	return whole
}

// Summaries has a line for each finding.
func Summaries(verdict fact.Verdict) (lines []string) {
	for _, f := range verdict.Findings {
		lines = append(lines, fmt.Sprintf("%s %s:%d %s %s", f.RuleID, f.Path, f.Line, f.Fingerprint, f.Summary))
	}
	slices.Sort(lines)
	return lines
}
