package command

import (
	"fmt"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/engine/claims"
)

type incidentCommand struct {
	ledgerFlags `embed:""`

	Tenant     string `required:"" help:"The account's tenant: its login when the App was installed."`
	Repo       string `required:"" help:"The repository."`
	Pull       int32  `required:"" help:"The number of the merged pull request."`
	Severity   string `required:"" enum:"low,medium,high,critical" help:"One of ${enum}."`
	Capability string `help:"The work that missed the fault. By default, all that vouched for the change."`
	Reference  string `arg:"" help:"The incident's name elsewhere, such as a ticket's."`
}

func (c *incidentCommand) Run(s *Session) error {
	return c.signing(s, func(l *openLedger) error {
		receipt, err := claimcheck.IncidentReport{
			Tenant: strings.ToLower(c.Tenant), Repo: c.Repo, Pull: c.Pull, Reference: c.Reference, Capability: c.Capability,
			Severity: claims.Severity(strings.ToUpper(c.Severity)), By: operator(), At: time.Now(),
		}.Record(l.Context, l.keyStore())
		if receipt.Repeated {
			fmt.Fprintf(l.Out, "The incident was recorded already, as seq %d.\n", receipt.Seq)
		} else if err == nil {
			fmt.Fprintf(l.Out, "The incident is recorded as seq %d.\n", receipt.Seq)
		}
		return err
	})
}
