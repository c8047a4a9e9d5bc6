package console

import (
	"math"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// mayReportIncident is false while no change with a claim on it has been merged.
// Where there are more claims than it reads, some surely have.
func (r *request) mayReportIncident() (bool, error) {
	if !r.Admin || len(r.Faults) > 0 {
		return r.Admin, nil
	}
	made, err := r.console.Ledger.List(r.Context(), r.query(chain.Types(claimcheck.Claim{})...))
	if err != nil || len(made) == pageSize {
		return true, err
	}
	view, err := r.rollup()
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(made, func(claim *chain.Event) bool {
		change := view.Change(rollup.KeyOf(claim))
		return change != nil && change.Landing != 0
	}), nil
}

func (c *console) reportIncident(r *request) (outcome, error) {
	pull := r.count("pull")
	if pull == 0 || pull > math.MaxInt32 {
		_ = r.refuse("pull", "Give the %s's number.", r.Site().PullNoun)
	}
	if r.Field("repo") == "" {
		_ = r.refuse("repo", "Give the repository's name.")
	}
	if r.Field("confirm") == "" {
		_ = r.refuse("confirm", "Confirm that you know it cannot be taken back.")
	}
	incident := claimcheck.IncidentReport{
		Tenant: r.Tenant, Repo: r.text("repo"), Pull: int32(pull), Reference: r.text("reference"),
		Capability: r.text("capability"), Severity: claims.Severity(r.text("severity")),
		Summary: c.Scrubber.Text(r.text("summary")), By: r.Viewer.Account.Login, At: c.Now(),
	}
	if err := r.faulty(); err != nil {
		return outcome{}, err
	}
	receipt, err := incident.Record(r.Context(), c.Keys)
	switch {
	case err != nil:
		return outcome{}, r.refuseFor(err)
	case receipt.Repeated:
		return withNotice(r.Path("trust"), info, "That incident was reported already.", "It is event "+number(receipt.Seq)+". Nothing more was recorded, and it counts once.")
	}
	return withNotice(r.Path("trust"), good, "The incident is recorded.", "One reference counts once against an agent, at the highest severity that it is given.")
}
