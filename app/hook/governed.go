package hook

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// gitPatience is how long git may take to say whether there is a policy. The
// question comes up after a failure, which may be that git hangs.
const gitPatience = 3 * time.Second

// Governed reports whether a policy governs the repository that holds dir. Where
// git cannot say, a policy on disk is taken for one, and so is an installed hook.
func Governed(ctx context.Context, dir string) bool {
	root, err := git.Root(dir)
	if err != nil {
		return false
	}
	type result struct {
		governing *fact.Policy
		err       error
	}
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	asked := make(chan result, 1)
	go func() {
		governing, err := policyOfBase(ctx, root)
		asked <- result{governing, err}
	}()
	select {
	case r := <-asked:
		if r.err == nil {
			return r.governing != nil
		}
	case <-ctx.Done():
	}
	if carriesHook(root) {
		return true
	}
	onDisk, err := policy.Load(observe.Source(tree.Folder(root), "", nil))
	return onDisk != nil || err != nil
}

func policyOfBase(ctx context.Context, root string) (*fact.Policy, error) {
	checkout, err := judge.OpenCheckout(ctx, root, fact.Commits{})
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	return checkout.Policy()
}

// carriesHook reports whether a repository's own settings run this hook.
func carriesHook(root string) bool {
	return slices.ContainsFunc(Hosts, func(host *Host) bool {
		return slices.ContainsFunc(host.entries(), func(e entry) bool {
			if !e.listed {
				return false
			}
			settings, _ := os.ReadFile(filepath.Join(root, e.file))
			return bytes.Contains(settings, []byte(hookCommand))
		})
	})
}

// unlessUngoverned returns an answer only if a policy governs one of the folders.
func unlessUngoverned(ctx context.Context, dirs []string, a answer) answer {
	if slices.ContainsFunc(dirs, func(dir string) bool { return Governed(ctx, dir) }) {
		return a
	}
	return answer{}
}
