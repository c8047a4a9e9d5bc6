package console

import (
	"io"

	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

type chainPage struct {
	Length int64
	// Verification is nil until someone has asked for one.
	Verification *verification
	Keys         []chain.PublicKey
	SelfChecks   []*chain.Event
	Alarms       shownSection
	// Fault is why the rest of the page cannot be shown.
	Fault string
}

// chain still offers Verify on a chain that is too broken to list.
func (c *Console) chain(r *Request) (err error) {
	var page chainPage
	if page.Length, err = c.Ledger.Length(r.Context(), r.Tenant); err != nil {
		return err
	}
	if page.Verification, err = c.lastVerification(r.Context(), r.Tenant); err != nil {
		return err
	}
	if page.Verification != nil && page.Verification.State == running {
		r.w.Header().Set("Refresh", "2")
	}
	if err := c.guards(r, &page); isFault(err) {
		page.Fault = problemOf(err).Detail
	} else if err != nil {
		return err
	}
	return r.Show(views, "chain", "Chain", page)
}

func (c *Console) guards(r *Request, page *chainPage) error {
	ring, err := c.Ledger.Keys(r.Context())
	if err != nil {
		return err
	}
	page.Keys = ring.Active()
	page.SelfChecks, err = c.Ledger.List(r.Context(), store.Query{Tenant: chain.Platform, Types: chain.Types(chain.SelfCheck{}), Limit: 5})
	if err != nil {
		return err
	}
	page.Alarms, err = readSection(r, report.Alarms(c.Ledger), report.Scope{Tenant: r.Tenant}, previewLines)
	page.Alarms.More = r.Path("events") + "?kind=platform"
	return err
}

func (c *Console) bundle(r *Request) error {
	return r.download(r.Tenant+".jsonl", "application/jsonl", func(w io.Writer) error {
		return c.Ledger.Export(r.Context(), w, []string{r.Tenant}, r.Viewer.Account.Login)
	})
}
