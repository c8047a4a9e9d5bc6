package judge_test

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
)

// One file of a case is given any text on each side. There is always a verdict,
// and it is that of two whole analyses.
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
		judgetest.CheckExact(t, cold(), judge.Case{Landing: edit.Landing(t), Date: today})
	})
}
