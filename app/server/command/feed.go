package command

import (
	"fmt"

	"github.com/plumbgate/plumbgate/app/server/feed"
)

type feedCommands struct {
	Resend resendCommand `cmd:"" help:"Have the running server post a chain to PLUMBGATE_FEED_URL again."`
}

type resendCommand struct {
	ledgerFlags `embed:""`

	Tenant string `required:"" help:"The tenant whose chain to send."`
	From   int64  `default:"1" placeholder:"SEQ" help:"The first event to send. Default: the chain's first."`
}

func (c *resendCommand) Run(s *Session) error {
	return c.reading(s, func(l *openLedger) error {
		if err := feed.Resend(l.Context, l.db, l.Ledger, c.Tenant, c.From); err != nil {
			return err
		}
		fmt.Fprintf(l.Out, "The feed goes on from event %d of %s.\n", c.From, c.Tenant)
		return nil
	})
}
