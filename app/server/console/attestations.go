package console

import (
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// attestationDays is the period over which reported verdicts are counted.
const attestationDays = 30

type attestationsPage struct {
	listing
	Days int
	// Counts are by answer and by agreement.
	Counts map[string]int64
	Alarms []store.Entry[chain.Divergence]
	Rows   []store.Entry[chain.Attestation]
}

// attestations lists the verdicts that clients reported.
func (c *console) attestations(r *request) error {
	q, err := r.filtered(chain.Types(chain.Attestation{})...)
	if err != nil {
		return err
	}
	page := attestationsPage{Days: attestationDays}
	if page.listing, err = r.list(q, nil); err != nil {
		return err
	}
	if page.Rows, err = store.EntriesOf[chain.Attestation](page.Events); err != nil {
		return err
	}
	if page.Counts, err = c.countAttestations(r); err != nil {
		return err
	}
	alarms := r.query()
	alarms.Limit = latestAlarms
	if page.Alarms, err = store.ListOf[chain.Divergence](r.Context(), c.Ledger, alarms); err != nil {
		return err
	}
	repos, err := r.repoFilter()
	if err != nil {
		return err
	}
	page.Filters = []filter{repos, choices("decision", "Answer", decisions...), sorting(ledgerOrders...)}
	return r.show("attestations", "Reported verdicts", page)
}

func (c *console) countAttestations(r *request) (map[string]int64, error) {
	q := store.CountQuery{Tenant: r.Tenant, Repos: r.Repos(), Type: chain.Attestation{}.Type().Name, From: c.today().AddDate(0, 0, 1-attestationDays)}
	all := map[string]int64{}
	for _, q.Label = range []string{chain.LabelDecision, chain.LabelAgreement} {
		counts, err := c.Ledger.Counts(r.Context(), q)
		if err != nil {
			return nil, err
		}
		for _, count := range counts {
			all[count.Value] = count.Events
		}
	}
	return all, nil
}
