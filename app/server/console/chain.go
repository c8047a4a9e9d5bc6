package console

import (
	"fmt"
	"io"

	"github.com/plumbgate/plumbgate/app/server/integrity"
	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// How many of the latest alarms and self-checks the chain's page shows.
const (
	latestAlarms     = 10
	latestSelfChecks = 3
)

type chainPage struct {
	Length     int64
	Health     integrity.Health
	Keys       []chain.PublicKey
	SelfChecks []*chain.Event
	Alarms     report.Table
}

func (c *console) chain(r *request) error {
	always := report.Request{Tenant: r.Tenant, Period: rollup.Period{To: c.today().AddDate(0, 0, 1)}, View: report.Views()[0]}
	evidence, err := c.reports.Preview(r.Context(), always)
	if err != nil {
		return err
	}
	page := chainPage{Length: evidence.Through, Health: evidence.Health}
	if page.Alarms, err = evidence.Table(r.Context(), report.Alarms(), latestAlarms); err != nil {
		return err
	}
	ring, err := c.Ledger.Keys(r.Context())
	if err != nil {
		return err
	}
	page.Keys = ring.Active()
	page.SelfChecks, err = c.Ledger.List(r.Context(), store.Query{
		Tenant: chain.Platform, Types: chain.Types(chain.SelfCheck{}), Limit: latestSelfChecks, Damaged: r.raiseAlarm,
	})
	if err != nil {
		return err
	}
	if page.IsAskedFor() {
		r.refreshSoon()
	}
	return r.show("chain", "Chain", page)
}

// IsAskedFor reports whether a verification that someone asked for is running.
func (p chainPage) IsAskedFor() bool { return p.Health.Running && p.Health.Actor != "" }

func (c *console) verify(r *request) (outcome, error) {
	return outcome{Path: r.Path("chain")}, c.Integrity.Verify(r.Context(), r.Tenant, r.Viewer.Account.Login, r.Field("replay") != "")
}

func (c *console) bundle(r *request) error {
	return r.download(r.Tenant+".jsonl", "application/jsonl", func(w io.Writer) error {
		return c.Ledger.Export(r.Context(), w, []string{r.Tenant}, r.Viewer.Account.Login)
	})
}

func (c *console) publicKey(r *request) error {
	return r.downloadText("ledger.pub", fmt.Sprintln(c.Ledger.PublicKey()))
}

// checkpoint is that of the last verification to pass, so it vouches for nothing unchecked.
func (c *console) checkpoint(r *request) error {
	health, err := c.Integrity.Health(r.Context(), r.Tenant)
	if err != nil {
		return err
	} else if health.Checkpoint == "" {
		return errNotFound
	}
	return r.downloadText("checkpoint.txt", health.Checkpoint)
}
