package replay

import (
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

const maxShownDifferences = 20

// A Result is the outcome of one replay.
type Result struct {
	// Kernel is the stored kernel that ran. It is zero if this build's own code did.
	Kernel chain.Hash
	// Unpinned is set if the build that decided had no kernel. This build's code
	// then stood in, and a difference may come from an upgrade.
	Unpinned bool
	// Differences is empty if the replay is identical.
	Differences []Difference
}

// Event returns the access event that records this result.
func (r Result) Event() chain.Replay {
	if len(r.Differences) > 0 {
		return chain.Replay{Different: 1}
	}
	return chain.Replay{Identical: 1}
}

// String says "is identical", or lists the differences on lines of their own.
func (r Result) String() string {
	if len(r.Differences) == 0 {
		return "is identical"
	}
	lines := []string{"differs:"}
	if r.Unpinned {
		lines[0] = "differs (the build that decided it had no kernel, so this build's rules stood in):"
	}
	for i, difference := range r.Differences {
		if i == maxShownDifferences {
			lines = append(lines, fmt.Sprintf("and %d more", len(r.Differences)-i))
			break
		}
		lines = append(lines, difference.String())
	}
	return strings.Join(lines, "\n  ")
}
