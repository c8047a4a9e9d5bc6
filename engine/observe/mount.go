package observe

import (
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// mounts are other repositories, by their folders in [inventory.Mount].
type mounts map[string]tree.Tree

// mounts opens the repositories that hold deployments or libraries, and notes those that cannot be.
func (o *outside) mounts(p *fact.Policy, own string) mounts {
	all := mounts{}
	for _, repo := range policy.Mounted(p) {
		if strings.EqualFold(repo, own) {
			continue
		}
		switch files, err := o.open(repo); {
		case err == nil:
			all[inventory.MountName(repo)] = files
		case policy.IsLibrary(p, repo):
			o.unavailable[repo] = fmt.Errorf("it holds a library, and cannot be opened: %w", err)
		default:
			o.unavailable[repo] = fmt.Errorf("it holds deployments, and cannot be opened: %w", err)
		}
	}
	return all
}

// over returns a tree with the mounts in it.
func (m mounts) over(files tree.Tree) tree.Tree { return tree.Mount(files, inventory.Mount, m) }
