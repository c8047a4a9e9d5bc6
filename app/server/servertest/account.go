package servertest

import (
	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// A Part is one repository of the split shop.
type Part struct {
	*githubsim.Repo
	// Files are those that it began with.
	Files githubsim.Files
	rig   *Rig
}

// A Split is the sample shop as many repositories under a central policy.
type Split struct {
	Central, Deploy, Orders Part
	// Parts holds all of them, by name.
	Parts map[string]Part
}

// Split adds the repositories of the split shop to the Org.
func (r *Rig) Split() Split {
	parts := map[string]Part{}
	for name, files := range judgetest.Split(r.ShopFiles()) {
		parts[name] = Part{r.NewRepo(r.Org, name, files), files, r}
	}
	return Split{parts[policy.CentralRepo], parts[judgetest.Deploy], parts["orders-service"], parts}
}

// Append is Alice's change that adds text to the end of a file as the part first had it.
func (p Part) Append(path, text string) githubsim.Change {
	return githubsim.Change{By: p.rig.Alice, Files: githubsim.Files{path: p.Files[path] + text}}
}

// Propose opens a pull request into the default branch.
func (p Part) Propose(change githubsim.Change) *githubsim.Pull {
	return p.Open(githubsim.Proposal{Change: change})
}
