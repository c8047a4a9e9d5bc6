package command

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/redact"
	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// eventFlags name one event.
type eventFlags struct {
	ledgerFlags `embed:""`

	Tenant string `required:"" help:"The event's tenant."`
	Seq    int64  `required:"" help:"The event's place in that tenant's chain."`
}

type showCommand struct {
	eventFlags `embed:""`
}

func (c *showCommand) Run(s *Session) error {
	return c.reading(s, func(l *openLedger) error {
		event, err := l.Get(l.Context, c.Tenant, c.Seq)
		if err != nil {
			return l.report(err)
		}
		shown := struct {
			chain.Header
			Hash     chain.Hash            `json:"hash"`
			Data     json.RawMessage       `json:"data"`
			Excerpts map[chain.Hash]string `json:"excerpts,omitempty"`
		}{Header: event.Header, Hash: event.Hash, Excerpts: map[chain.Hash]string{}}
		if shown.Data, err = event.Data(); err != nil {
			return err
		}
		for digest, excerpt := range event.Excerpts() {
			if excerpt.ErasedBy == 0 {
				shown.Excerpts[digest] = canon.Escape(string(excerpt.Text))
			}
		}
		out := json.NewEncoder(l.Out)
		out.SetEscapeHTML(false)
		out.SetIndent("", "  ")
		return out.Encode(shown)
	})
}

type eraseCommand struct {
	eventFlags `embed:""`

	Excerpt chain.Hash `required:"" placeholder:"DIGEST" help:"The excerpt's digest, from \"ledger show\"."`
	Reason  string     `required:"" help:"Why. This is kept for good, so do not quote the excerpt."`
}

func (c *eraseCommand) Run(s *Session) error {
	return c.signing(s, func(l *openLedger) error {
		event, err := l.Get(l.Context, c.Tenant, c.Seq)
		if err != nil {
			return err
		}
		if _, found := event.Excerpts()[c.Excerpt]; !found {
			return fmt.Errorf("event %d has no excerpt %s", c.Seq, c.Excerpt.Short())
		}
		receipt, err := l.Erase(l.Context, c.Tenant, c.Excerpt, event.About(operator()), c.Reason)
		if err != nil {
			return err
		}
		fmt.Fprintf(l.Out, "Erased from every event of %s, and recorded as seq %d.\n", c.Tenant, receipt.Seq)
		fmt.Fprintln(l.Out, "The server now replaces its comments and check summaries that quoted it, and records any that it cannot.")
		fmt.Fprintf(l.Out, "It cannot reach:\n  - %s\n", strings.Join(redact.OutOfReach(), "\n  - "))
		return redact.Request(l.Context, l.db, c.Tenant, receipt.Seq)
	})
}

type rebuildCommand struct {
	ledgerFlags `embed:""`

	Tenant string `help:"Only for this tenant."`
}

func (c *rebuildCommand) Run(s *Session) error {
	return c.signing(s, func(l *openLedger) error {
		return l.eachChain(c.Tenant, func(tenant string) error {
			done, err := l.Rebuild(l.Context, tenant, operator())
			if err == nil {
				fmt.Fprintf(l.Out, "%s: rebuilt; rows left out because they do not verify: %d\n", tenant, done.Skipped)
			}
			return err
		})
	})
}
