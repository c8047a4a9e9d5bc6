package replay

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/app/replay/rerun"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// recorded returns body as it reads back from a ledger, written by a build with
// this kernel, and with these excerpts since erased.
func recorded(t testing.TB, body chain.Body, kernel []byte, erased ...string) *chain.Event {
	t.Helper()
	pending, err := chain.NewSigner().Prepare(chain.Draft{Tenant: "acme", Body: body})
	must(t, err)
	if kernel != nil {
		pending.Kernel = chain.Sum(kernel)
	}
	for digest, excerpt := range pending.Excerpts {
		if len(erased) > 0 && string(excerpt.Text) == erased[0] {
			pending.Excerpts[digest] = chain.Excerpt{ErasedBy: 3}
		}
	}
	pending.Place(2, time.Now())
	record, err := pending.Seal(chain.Hash{})
	must(t, err)
	event, err := record.Open()
	must(t, err)
	must(t, (&chain.Attacher{Attachments: &pending.Attachments}).Attach(event))
	return event
}

func holding(kernel []byte) *Replayer {
	return New(func(context.Context, chain.Hash) ([]byte, error) { return kernel, nil })
}

func wantIdentical(t *testing.T, r *Replayer, event *chain.Event) Result {
	t.Helper()
	result, err := r.Replay(t.Context(), event)
	if err != nil || len(result.Differences) > 0 {
		t.Errorf("the replay %s: %v", result, err)
	}
	return result
}

// A claim is the body that an agent's claim is recorded with.
type claim struct {
	Snapshot *claims.Snapshot `json:"snapshot"`
	Result   claims.Result    `json:"verdict"`
}

func (claim) Type() chain.Type { return chain.Type{Kind: chain.KindVerdict, Name: rerun.Claim} }

func emptyClaim() claim {
	snapshot := &claims.Snapshot{
		Format: claims.Format, At: time.Date(2027, 3, 1, 9, 0, 0, 5, time.UTC), Ending: claims.Done,
		Policy: claims.PolicyFor("security-review", fact.Claims{}),
	}
	return claim{snapshot, claims.Judge(snapshot)}
}

// soundClaim makes amends for an incident, so that every member of a result is set.
func soundClaim() claim {
	snapshot := emptyClaim().Snapshot
	snapshot.Mode = fact.Protocol
	snapshot.Trust = claims.Trust{Score: 8123, Observations: 12, Quality: map[claims.Dimension]claims.Points{claims.Thoroughness: 0}}
	snapshot.Evidence = claims.Evidence{
		Approves: true, Citations: []claims.Citation{{Path: "a.go", Line: 3, Exists: true}}, Activity: claims.Activity{Pages: 2}, Token: claims.TokenValid,
	}
	return claim{snapshot, claims.Judge(snapshot)}
}

func TestIdenticalReplays(t *testing.T) {
	wantIdentical(t, holding(nil), recorded(t, replaytest.Refusal(), nil))
	wantIdentical(t, holding(nil), recorded(t, replaytest.Refusal(), nil, replaytest.Excerpt))
	wantIdentical(t, holding(nil), recorded(t, emptyClaim(), nil))
}

func TestTheExactDifferenceIsReported(t *testing.T) {
	doctored := replaytest.Refusal()
	extra := fact.Finding{RuleID: "AR-NET-001"}
	doctored.Verdict.Findings = append([]fact.Finding{extra}, doctored.Verdict.Findings...)
	doctored.Verdict.Decision = fact.Allowed

	result, err := holding(nil).Replay(t.Context(), recorded(t, doctored, nil))
	must(t, err)

	added, err := canon.Marshal(extra, nil)
	must(t, err)
	want := []Difference{{"verdict.decision", `"allowed"`, `"refused"`}, {"verdict.findings[0]", string(added), ""}}
	if diff := cmp.Diff(want, result.Differences); diff != "" || !strings.Contains(result.String(), "had no kernel") {
		t.Errorf("%s\n%s", diff, result)
	}
}

func TestADeepReplayChecksTheSnapshot(t *testing.T) {
	event := recorded(t, replaytest.Refusal(), nil, replaytest.Excerpt)
	for host, want := range map[string][]Difference{
		"billing": nil,
		"stock":   {{"snapshot.head.endpoints[0].host", `"billing"`, `"stock"`}},
	} {
		result, err := holding(nil).Deep(t.Context(), event, func(context.Context, *fact.Snapshot) (*fact.Snapshot, error) {
			observed := replaytest.Refusal().Snapshot
			observed.Head.Endpoints[0].Host = host
			return observed, nil
		})
		must(t, err)
		if diff := cmp.Diff(want, result.Differences); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOnlyDecisionsReplay(t *testing.T) {
	for _, body := range []chain.Body{chain.Export{}, chain.Verdict{}} {
		if _, err := holding(nil).Replay(t.Context(), recorded(t, body, nil)); !errors.Is(err, ErrNoSnapshot) {
			t.Errorf("%T: %v", body, err)
		}
	}
}

// FuzzDecide gives the engine snapshots that it never made, as a client's report or a stranger's bundle can.
func FuzzDecide(f *testing.F) {
	for isClaim, snapshot := range map[bool]any{false: replaytest.Refusal().Snapshot, true: soundClaim().Snapshot} {
		data, err := canon.Marshal(snapshot, nil)
		must(f, err)
		f.Add(isClaim, data)
	}
	f.Fuzz(func(t *testing.T, isClaim bool, snapshot []byte) {
		eventType := chain.Verdict{}.Type().Name
		if isClaim {
			eventType = rerun.Claim
		}
		first, err := rerun.Decide(eventType, snapshot)
		if err != nil {
			return
		}
		second, _ := rerun.Decide(eventType, snapshot)
		if differences, err := compare("verdict", first, second); err != nil || differences != nil {
			t.Errorf("two runs differ: %v, %v", differences, err)
		}
	})
}
