package replay

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// maxSandboxes bounds the compiled kernels that are kept, at tens of MB each.
const maxSandboxes = 4

// kernels runs stored kernels, and keeps the last few compiled.
type kernels struct {
	load func(context.Context, chain.Hash) ([]byte, error)

	mu        sync.Mutex
	sandboxes map[chain.Hash]*sandbox
}

func (k *kernels) decide(ctx context.Context, e *chain.Event, snapshot []byte) (verdict []byte, err error) {
	box, err := k.sandbox(ctx, e.Kernel)
	if err == nil {
		verdict, err = box.decide(ctx, e.Type, snapshot)
	}
	if err != nil {
		return nil, fmt.Errorf("kernel %s: %w", e.Kernel.Short(), err)
	}
	return verdict, nil
}

func (k *kernels) sandbox(ctx context.Context, digest chain.Hash) (*sandbox, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if box := k.sandboxes[digest]; box != nil {
		return box, nil
	}
	code, err := k.load(ctx, digest)
	if err != nil {
		return nil, err
	}
	if chain.Sum(code) != digest {
		return nil, errors.New("the stored code does not match its digest")
	}
	box, err := newSandbox(ctx, code)
	if err != nil {
		return nil, err
	}
	// Those still running finish undisturbed, and are then collected.
	if len(k.sandboxes) == maxSandboxes {
		clear(k.sandboxes)
	}
	k.sandboxes[digest] = box
	return box, nil
}
