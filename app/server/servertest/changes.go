package servertest

import "github.com/plumbgate/plumbgate/app/dev/githubsim"

// Files of the sample shop.
const (
	Persist = "services/orders-service/src/persist.py"
	Config  = ".plumbgate/config.yaml"
)

// The lines of the reference example.
const (
	AuditLine = `    audit.record({"trade_id": trade.id, "actor": user.id})` + "\n"
	LeakLine  = `    logger.info(f"tax_id={trade.tax_id}")` + "\n"
)

// Append is Alice's change that adds text to the end of a file as the Shop first had it.
func (r *Rig) Append(path, text string) githubsim.Change {
	return githubsim.Change{By: r.Alice, Files: githubsim.Files{path: r.ShopFiles()[path] + text}}
}

// Clean is a change that is allowed.
func (r *Rig) Clean() githubsim.Change { return r.Append(Persist, AuditLine) }

// Leak is a change that is refused.
func (r *Rig) Leak() githubsim.Change { return r.Append(Persist, LeakLine) }

// Unmapped is a change that asks for review: source that belongs to no node.
func (r *Rig) Unmapped() githubsim.Change { return r.Append("jobs/export.py", "print('export')\n") }

// Open proposes a change to the Shop's default branch.
func (r *Rig) Open(change githubsim.Change) *githubsim.Pull {
	return r.Shop.Open(githubsim.Proposal{Change: change})
}

// Configure has Dana push these lines onto the end of the Shop's config. Before
// a server has started, nobody hears of it.
func (r *Rig) Configure(lines string) *Rig {
	change := r.Append(Config, lines)
	change.By = r.Dana
	r.Shop.Push(githubsim.DefaultBranch, change)
	return r
}

// Accept has Bob press the button on a pull request's check, which then passes.
func (r *Rig) Accept(pull *githubsim.Pull) {
	r.T.Helper()
	run := r.Expect(pull, "action_required")
	pull.Repo.Press(run, r.Bob, run.Actions[0].Identifier)
	r.Expect(pull, "success")
}
