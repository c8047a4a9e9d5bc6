package judge_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
)

// someIdioms bring the facts on data, modules, leaks and guards to the properties. The seed chooses them.
func someIdioms(t *testing.T) (cases []judgetest.Case) {
	const every = 16
	for i, c := range judgetest.Idioms(t) {
		if (uint64(i)+*seed)%every == 0 {
			cases = append(cases, c)
		}
	}
	return cases
}

// The facts on data are all that its rules read. So a policy whose snapshots have
// none gets the verdicts that it got without those rules.
func TestAPolicyWithNoAssetAndNoNewKeyHasNoFactsOnData(t *testing.T) {
	t.Parallel()
	for _, c := range someIdioms(t) {
		c.Base["clinic.calm.json"] = `{"nodes": [{"unique-id": "app", "node-type": "service", "name": "App", "description": "All of it."}], "relationships": []}`
		c.Base[".plumbgate/config.yaml"] = "version: 1\ngovernance: {file: clinic.calm.json}\nmapping: [{path: ., node: app}]\n"
		result, err := cold().Judge(t.Context(), judge.Case{Landing: c.Landing(t), Date: today})
		if err != nil {
			t.Fatal(err)
		}
		head := result.Snapshot.Head
		if result.Snapshot.Base.Policy == nil {
			t.Fatalf("%s has no policy", c.Name)
		}
		counts := []int{len(head.Accesses), len(head.Sent), len(head.Stored), len(head.Misconfigured), len(head.Imports)}
		if diff := cmp.Diff(make([]int, len(counts)), counts); diff != "" {
			t.Errorf("%s has accesses, sent or stored fields, misconfigured resources or imports:\n%s", c.Name, diff)
		}
	}
}
