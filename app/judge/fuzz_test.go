package judge_test

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
)

// One file of a case is given any text on each side. There is always a verdict,
// and the shortcuts lose no refusal that this file alone shows.
func FuzzEdit(f *testing.F) {
	type target struct {
		rest gittest.Files
		name string
	}
	var targets []target
	for i, c := range judgetest.Own(f) {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Change)), func(name string) bool { return c.Change[name] == gittest.Deleted })
		if len(names) == 0 {
			continue
		}
		// TestCases runs them all, so a plain run of the tests takes few.
		if name := names[0]; i%20 == 0 || flag.Lookup("test.fuzz").Value.String() != "" {
			f.Add(uint(len(targets)), c.Base[name], c.Change[name])
		}
		targets = append(targets, target{headOf(c), names[0]})
	}
	f.Fuzz(func(t *testing.T, which uint, base, head string) {
		target := targets[which%uint(len(targets))]
		edit := judgetest.Case{Base: maps.Clone(target.rest), Change: gittest.Files{target.name: head}}
		edit.Base[target.name] = base
		want, got := verdictOf(t, cold(), edit.Landing(t), observe.Exhaustive), verdictOf(t, cold(), edit.Landing(t), observe.Engaged)
		refusesAlone := func(f fact.Finding) bool {
			return f.Severity == fact.Error && !slices.ContainsFunc(f.Trace, func(step fact.Step) bool { return step.Path != target.name })
		}
		if slices.ContainsFunc(want.Findings, refusesAlone) && got.Decision == fact.Allowed {
			t.Errorf("%s (-without +with shortcuts):\n%s", target.name, cmp.Diff(summaries(want), summaries(got)))
		}
	})
}
