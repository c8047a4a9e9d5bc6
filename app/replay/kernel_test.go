package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/plumbgate/plumbgate/app/replay/kernel/compile"
	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

var todaysKernel = sync.OnceValues(func() ([]byte, error) { return compile.Kernel(context.Background()) })

// stored returns a replayer that takes this source's kernel for another build's.
func stored(t testing.TB) (*Replayer, []byte) {
	code, err := todaysKernel()
	must(t, err)
	replayer := holding(code)
	replayer.own = chain.Hash{}
	return replayer, code
}

func readVectors(t testing.TB) map[string]chain.Verdict {
	paths, _ := filepath.Glob("../../testdata/vectors/*.json")
	if len(paths) == 0 {
		t.Fatal("there are no vectors")
	}
	vectors := map[string]chain.Verdict{}
	for _, path := range paths {
		var vector chain.Verdict
		text, err := os.ReadFile(path)
		must(t, err)
		must(t, json.Unmarshal(text, &vector))
		vectors[filepath.Base(path)] = vector
	}
	return vectors
}

func TestTheVectorsPinNativeAndStoredCodeAlike(t *testing.T) {
	t.Parallel()
	replayer, code := stored(t)
	bodies := map[string]chain.Body{"a claim": emptyClaim(), "a sound claim": soundClaim(), "odd bytes": oddBytes()}
	for name, vector := range readVectors(t) {
		bodies[name] = vector
	}
	for name, body := range bodies {
		t.Run(name, func(t *testing.T) {
			native, onKernel := wantIdentical(t, replayer, recorded(t, body, nil)), wantIdentical(t, replayer, recorded(t, body, code))
			if native.Kernel != (chain.Hash{}) || onKernel.Kernel != chain.Sum(code) {
				t.Errorf("ran on %s and %s", native.Kernel, onKernel.Kernel)
			}
		})
	}
}

func oddBytes() chain.Verdict {
	snapshot := replaytest.Refusal().Snapshot
	call := &snapshot.Head.Endpoints[0]
	call.Path, call.Excerpt, call.Line = "orders/caf\xe9␛.py", "get(\"\x00\xff\")", 1<<60
	snapshot.Changes[0].Path = call.Path
	return chain.Verdict{Snapshot: snapshot, Verdict: decide.Decide(snapshot)}
}

// lenientKernel is a build in which an undeclared call only asks for review.
func lenientKernel(t *testing.T) []byte {
	rule, err := filepath.Abs("../../engine/rules/relationship.go")
	must(t, err)
	source, err := os.ReadFile(rule)
	must(t, err)
	edited, overlay := filepath.Join(t.TempDir(), "rule.go"), filepath.Join(t.TempDir(), "overlay.json")
	replace, err := json.Marshal(map[string]map[string]string{"Replace": {rule: edited}})
	must(t, err)
	must(t, os.WriteFile(edited, bytes.ReplaceAll(source, []byte("fact.Error"), []byte("fact.Review")), 0o600))
	must(t, os.WriteFile(overlay, replace, 0o600))
	code, err := compile.Kernel(t.Context(), "-overlay", overlay)
	must(t, err)
	return code
}

func TestAnUpgradeDoesNotChangeThePast(t *testing.T) {
	t.Parallel()
	old := lenientKernel(t)
	replayer, past := holding(old), replaytest.Refusal()
	snapshot, err := canon.Marshal(past.Snapshot, nil)
	must(t, err)
	decided, err := replayer.stored.decide(t.Context(), recorded(t, past, old), snapshot)
	must(t, err)
	past.Verdict = fact.Verdict{}
	must(t, canon.Unmarshal(decided, &past.Verdict))
	if past.Verdict.Decision != fact.ReviewRequired {
		t.Fatalf("the old build decided %s", past.Verdict.Decision)
	}

	wantIdentical(t, replayer, recorded(t, past, old))
	wantIdentical(t, replayer, recorded(t, past, old, replaytest.Excerpt))

	today, err := replayer.Replay(t.Context(), recorded(t, past, nil))
	must(t, err)
	if len(today.Differences) == 0 {
		t.Error("today's rules give the old verdict, so the kernel proved nothing")
	}
}

func BenchmarkReplay(b *testing.B) {
	replayer, code := stored(b)
	for name, kernel := range map[string][]byte{"native": nil, "stored kernel": code} {
		event := recorded(b, replaytest.Refusal(), kernel)
		_, err := replayer.Replay(b.Context(), event)
		must(b, err)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := replayer.Replay(b.Context(), event)
				must(b, err)
			}
		})
	}
}
