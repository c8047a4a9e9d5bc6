package judge_test

import (
	"path"
	"path/filepath"
	"testing"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

const today = "2027-01-02"

func TestCases(t *testing.T) { runCases(t, judgetest.Own(t)) }

func TestDataCases(t *testing.T) {
	runCases(t, judgetest.Load(t, filepath.Join(judgetest.Root(t), "testdata", "data")))
}

func TestIdioms(t *testing.T) { runCases(t, judgetest.Idioms(t)) }

func TestSharedCases(t *testing.T) {
	for _, folder := range []string{"cases", "field-cases/binding", "field-cases/reports", "field-cases/data"} {
		t.Run(path.Base(folder), func(t *testing.T) {
			runCases(t, judgetest.Load(t, filepath.Join(judgetest.Root(t), "..", "shared", folder)))
		})
	}
}

func runCases(t *testing.T, cases []judgetest.Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.Check(t, verdictOf(t, cold(), c.Landing(t)))
			judgetest.CheckExact(t, cold(), judge.Case{Landing: c.Landing(t), Date: today})
		})
	}
}

func verdictOf(t testing.TB, j *judge.Judge, landing *tree.Landing) fact.Verdict {
	t.Helper()
	result, err := j.Judge(t.Context(), judge.Case{Landing: landing, Date: today})
	if err != nil {
		t.Fatal(err)
	}
	return result.Verdict
}
