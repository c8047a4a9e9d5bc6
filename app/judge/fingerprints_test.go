package judge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/lang"
)

// Stored acceptances are keyed on fingerprints, so a finding must keep the one that
// a release gave it. FINGERPRINTS has a line "case rule fingerprint" for each finding
// of the cases under engine 1.0.0, but for unresolved calls. Nothing regenerates it.
func TestFindingsKeepTheirReleasedFingerprints(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(judgetest.Root(t), "testdata", "cases", "FINGERPRINTS"))
	if err != nil {
		t.Fatal(err)
	}
	pinned := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		name, finding, _ := strings.Cut(strings.TrimSpace(line), " ")
		pinned[name] = append(pinned[name], finding)
	}
	for _, c := range judgetest.Own(t) {
		want := pinned[c.Name]
		if delete(pinned, c.Name); len(want) == 0 {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			var got []string
			for _, f := range verdictOf(t, judge.New(lang.InProcess{}), c.Landing(t)).Findings {
				got = append(got, fmt.Sprint(f.RuleID, " ", f.Fingerprint))
			}
			for _, finding := range want {
				if !slices.Contains(got, finding) {
					t.Errorf("no finding is %s; got %v", finding, got)
				}
			}
		})
	}
	for name := range pinned {
		t.Errorf("there is no case %s", name)
	}
}
