package judge_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/tree"
)

var (
	clones   = flag.String("clones", "", "a `folder` of real repositories")
	policies = flag.String("policies", "", "a `folder` with a policy for each, as plumbgate-score writes them")
	commits  = flag.Int("commits", 10, "how many of each one's last commits to judge")
)

// eachProduct runs a test on the last commit of each real repository that has a policy.
func eachProduct(t *testing.T, test func(t *testing.T, checkout *judge.Checkout, name string)) {
	governed, _ := os.ReadDir(*policies)
	if len(governed) == 0 {
		t.Skip("make test-production runs this, on real repositories")
	}
	for _, repo := range governed {
		t.Run(repo.Name(), func(t *testing.T) {
			checkout, err := judge.OpenCheckout(t.Context(), filepath.Join(*clones, repo.Name()), fact.Commits{Base: "HEAD", Head: "HEAD"})
			if err != nil {
				t.Fatal(err)
			}
			defer checkout.Close()
			test(t, checkout, repo.Name())
		})
	}
}

// One index follows each repository's history, and each verdict is held to two analyses from nothing.
func TestCommitsOfRealRepositoriesAreJudgedExactly(t *testing.T) {
	eachProduct(t, func(t *testing.T, checkout *judge.Checkout, name string) {
		index := t.TempDir()
		for back := *commits - 1; back >= 0; back-- {
			c, err := checkout.Past(fmt.Sprint("HEAD~", back))
			if err != nil {
				t.Fatal(err)
			}
			c.Policy, c.Date = tree.Folder(filepath.Join(*policies, name)), today
			if !judgetest.CheckExact(t, judge.Indexed(lang.InProcess{}, index), c) {
				t.Logf("the commit is %s", c.Commits.Head)
			}
		}
	})
}
