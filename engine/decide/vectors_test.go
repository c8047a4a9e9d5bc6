package decide_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/rules"
)

var update = flag.Bool("update", false, "refresh the vectors' wording and digests, and give new findings their fingerprints")

const folder = "../../testdata/vectors"

type vector struct {
	name     string
	snapshot *fact.Snapshot
	// Snapshot is kept as written, so that a refresh leaves it alone.
	Snapshot json.RawMessage `json:"snapshot"`
	Verdict  fact.Verdict    `json:"verdict"`
}

func readVectors(t *testing.T) []vector {
	t.Helper()
	paths, _ := filepath.Glob(folder + "/*.json")
	if len(paths) < 200 {
		t.Fatalf("only %d vectors", len(paths))
	}
	vectors := make([]vector, len(paths))
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		vectors[i].name = strings.TrimSuffix(filepath.Base(path), ".json")
		decodeStrictly(t, path, data, &vectors[i])
		decodeStrictly(t, path, vectors[i].Snapshot, &vectors[i].snapshot)
	}
	return vectors
}

func decodeStrictly(t *testing.T, path string, data []byte, into any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}

// derived are the parts of a verdict that a refresh may rewrite. The rest is
// decided by a vector's author, and only an edit of the file changes it.
var derived = cmp.Options{
	cmpopts.IgnoreFields(fact.Verdict{}, "Engine", "Skipped"),
	cmpopts.IgnoreFields(fact.Finding{}, "ControlID", "EndLine", "Summary", "EvidenceExcerpt", "FixGuidance", "Fingerprint", "Trace", "SuggestedWaiver"),
}

func TestVectors(t *testing.T) {
	for _, v := range readVectors(t) {
		t.Run(v.name, func(t *testing.T) {
			got := decide.Decide(v.snapshot)
			if diff := cmp.Diff(v.Verdict, got, derived); diff != "" {
				t.Fatalf("(-want +got)\n%s", diff)
			}
			if lost := lostFingerprints(v.Verdict, got); len(lost) > 0 {
				t.Fatalf("stored acceptances are keyed on fingerprints, and these changed: %v", lost)
			}
			if *update {
				v.write(t, got)
			} else if diff := cmp.Diff(v.Verdict, got); diff != "" {
				t.Errorf("the wording differs; `make refresh` accepts it (-want +got)\n%s", diff)
			}
		})
	}
}

// lostFingerprints returns those of the expected verdict that the actual one lacks.
// A new vector has none yet.
func lostFingerprints(want, got fact.Verdict) []string {
	return slices.DeleteFunc(fingerprints(want), func(f string) bool { return f == "" || slices.Contains(fingerprints(got), f) })
}

func (v vector) write(t *testing.T, verdict fact.Verdict) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(verdict); err != nil {
		t.Fatal(err)
	}
	lines := strings.ReplaceAll(strings.TrimSpace(text.String()), `{"rule_id"`, "\n  "+`{"rule_id"`)
	if err := os.WriteFile(filepath.Join(folder, v.name+".json"), fmt.Appendf(nil, `{"snapshot":%s,"verdict":%s}`+"\n", v.Snapshot, lines), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestEveryRuleHasAVector(t *testing.T) {
	tripped := map[string]bool{}
	for _, v := range readVectors(t) {
		for _, f := range v.Verdict.Findings {
			if tripped[f.RuleID] = true; rules.Lookup(f.RuleID) == nil {
				tripped[rules.ConstraintID] = true
			}
		}
	}
	for _, rule := range rules.All() {
		if !tripped[rule.ID] {
			t.Errorf("no vector trips %s", rule.ID)
		}
	}
}

// DIGESTS names an engine version, and the digest of each vector under it. Once
// that version is released a vector can be added, but changed or removed only
// together with fact.Engine.
func TestAChangeOfMeaningChangesTheVersion(t *testing.T) {
	const file = folder + "/DIGESTS"
	data, _ := os.ReadFile(file)
	recorded := slices.Collect(strings.Lines(string(data)))
	current := []string{fact.Engine + " unreleased\n"}
	for _, v := range readVectors(t) {
		text, _ := json.Marshal(v)
		current = append(current, fmt.Sprintf("%.8x %s\n", sha256.Sum256(text), v.name))
	}
	if len(recorded) > 0 && recorded[0] == fact.Engine+" released\n" {
		current[0] = recorded[0]
		for _, line := range recorded {
			if !slices.Contains(current, line) {
				t.Fatalf("engine %s is released, so it needs a new version to change the vector %s", fact.Engine, line)
			}
		}
	}
	if *update {
		if err := os.WriteFile(file, []byte(strings.Join(current, "")), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if !slices.Equal(recorded, current) {
		t.Error("DIGESTS is out of date; run `make refresh`")
	}
}
