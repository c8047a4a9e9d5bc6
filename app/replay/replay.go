// Package replay runs recorded decisions again and compares the outcomes.
//
// An event can be replayed if its kind is verdict and its body has the members
// "snapshot" and "verdict". It runs on the kernel that decided it, so an upgrade
// cannot change the past. Callers record a replay as an access event.
package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/plumbgate/plumbgate/app/replay/kernel"
	"github.com/plumbgate/plumbgate/app/replay/rerun"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// ErrNoSnapshot means that the event records no decision, or came from a list.
var ErrNoSnapshot = errors.New("the event has no snapshot to replay")

// A Replayer replays events. It is safe for concurrent use. Keep one, as it
// takes seconds to compile a stored kernel.
type Replayer struct {
	own    chain.Hash
	stored kernels
}

// New returns a replayer that gets stored kernels from load.
func New(load func(ctx context.Context, digest chain.Hash) ([]byte, error)) *Replayer {
	return &Replayer{own: chain.Sum(kernel.Built()), stored: kernels{load: load, sandboxes: map[chain.Hash]*sandbox{}}}
}

// A decision is the part of a body that replay reads, as it was stored: an older
// kernel may need members that today's types no longer have.
type decision struct {
	Snapshot json.RawMessage `json:"snapshot"`
	Verdict  json.RawMessage `json:"verdict"`
}

func decisionOf(e *chain.Event) (d decision, err error) {
	if e.Kind != chain.KindVerdict {
		return d, ErrNoSnapshot
	}
	data, err := e.Data()
	if err == nil {
		err = json.Unmarshal(data, &d)
	}
	if err == nil && (d.Snapshot == nil || string(d.Snapshot) == "null") {
		err = ErrNoSnapshot
	}
	return d, err
}

// Replay decides again on the event's snapshot. It reads nothing else: not the
// repository, nor today's policy.
func (r *Replayer) Replay(ctx context.Context, e *chain.Event) (Result, error) {
	recorded, err := decisionOf(e)
	if err != nil {
		return Result{}, err
	}
	return r.replay(ctx, e, recorded)
}

func (r *Replayer) replay(ctx context.Context, e *chain.Event, recorded decision) (result Result, err error) {
	result.Unpinned = e.Kernel == chain.Hash{}
	var verdict []byte
	if result.Unpinned || e.Kernel == r.own {
		verdict, err = rerun.Decide(e.Type, recorded.Snapshot)
	} else {
		result.Kernel = e.Kernel
		verdict, err = r.stored.decide(ctx, e, recorded.Snapshot)
	}
	if err != nil {
		return result, err
	}
	result.Differences, err = compare("verdict", recorded.Verdict, verdict)
	return result, err
}

// An Observer fetches the commits that a snapshot names and observes them again,
// for the snapshot's date and with the masking that it had.
type Observer func(ctx context.Context, recorded *fact.Snapshot) (*fact.Snapshot, error)

// Deep replays the event, and also checks that its snapshot is what the commits
// show. Only today's Observe is at hand, so after an upgrade the snapshot may
// differ where the engine now sees more.
func (r *Replayer) Deep(ctx context.Context, e *chain.Event, observe Observer) (Result, error) {
	recorded, err := decisionOf(e)
	if err != nil {
		return Result{}, err
	}
	result, err := r.replay(ctx, e, recorded)
	if err != nil {
		return result, err
	}
	var snapshot fact.Snapshot
	if err := canon.Unmarshal(recorded.Snapshot, &snapshot); err != nil {
		return result, err
	}
	observed, err := observe(ctx, &snapshot)
	if err != nil {
		return result, fmt.Errorf("observing the commits again: %w", err)
	}
	again, err := canon.Marshal(observed, nil)
	if err != nil {
		return result, err
	}
	differences, err := compare("snapshot", recorded.Snapshot, again)
	result.Differences = append(result.Differences, differences...)
	return result, err
}
