package git

import (
	"path/filepath"
	"strings"

	"github.com/plumbgate/plumbgate/engine/policy"
)

// Name is what a central policy calls the repository, as far as can be told with no
// network: the path of the remote "origin" below its account, or else its folder's name.
func (r *Repo) Name() (string, error) {
	owners, err := r.owners()
	name := filepath.Base(r.Dir)
	if len(owners) > 0 {
		owner := owners[0]
		if owner.isFolder() { // any of the folders above could be the account
			owner, err = r.Account()
		}
		name = owner.Repo
	}
	if strings.EqualFold(name, groupPolicy) {
		return policy.CentralRepo, err
	}
	return name, err
}

func (a *Account) isFolder() bool { return filepath.IsAbs(strings.TrimPrefix(a.prefix, "file://")) }
