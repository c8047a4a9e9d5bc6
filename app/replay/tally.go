package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// maxShownEvents bounds the replays that went wrong and are kept to be shown.
const maxShownEvents = 20

// A Tally sums up the replay of a whole chain, in constant memory.
type Tally struct {
	chain.Replay

	mu       sync.Mutex
	onKernel int
	earliest []mismatch
}

// A mismatch is a replay that differed or could not run.
type mismatch struct {
	seq int64
	Result
	err error
}

// Inspector returns a [chain.Verifier] Inspect function that replays into t.
func (r *Replayer) Inspector(ctx context.Context, t *Tally) func(*chain.Event) {
	return func(e *chain.Event) {
		if result, err := r.Replay(ctx, e); !errors.Is(err, ErrNoSnapshot) {
			t.add(mismatch{e.Seq, result, err})
		}
	}
}

func (t *Tally) add(d mismatch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if d.Kernel != (chain.Hash{}) {
		t.onKernel++
	}
	switch {
	case d.err != nil:
		t.Failed++
	case len(d.Differences) > 0:
		t.Different++
	default:
		t.Identical++
		return
	}
	t.earliest = append(t.earliest, d)
	slices.SortFunc(t.earliest, func(a, b mismatch) int { return cmp.Compare(a.seq, b.seq) })
	t.earliest = t.earliest[:min(len(t.earliest), maxShownEvents)]
}

// String gives the counts, then the earliest replays that were not identical.
func (t *Tally) String() string {
	if t.Replay == (chain.Replay{}) {
		return "no verdicts to replay"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%d replayed: %d identical", t.Identical+t.Different+t.Failed, t.Identical)
	for _, count := range []struct {
		n    int
		what string
	}{{t.Different, "different"}, {t.Failed, "could not run"}, {t.onKernel, "on a stored kernel"}} {
		if count.n > 0 {
			fmt.Fprintf(&text, ", %d %s", count.n, count.what)
		}
	}
	for _, d := range t.earliest {
		if d.err != nil {
			fmt.Fprintf(&text, "\nseq %d could not run: %v", d.seq, d.err)
		} else {
			fmt.Fprintf(&text, "\nseq %d %s", d.seq, d.Result)
		}
	}
	return text.String()
}
