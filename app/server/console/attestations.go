package console

import (
	"html/template"
	"strconv"
	"time"

	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

const (
	lastAlarms = 10
	countDays  = 30
)

type attestationsPage struct {
	Days int
	// Counts are by answer and by agreement.
	Counts       map[string]int64
	Alarms       []store.Entry[chain.Divergence]
	Attestations []store.Entry[chain.Attestation]
	// Older is the seq before which the next page starts, or zero.
	Older int64
}

func (c *Console) attestations(request *Request) (err error) {
	ctx, data := request.Context(), attestationsPage{Days: countDays}
	if data.Counts, err = c.counts(request); err != nil {
		return err
	}
	query := request.Query()
	query.Limit = lastAlarms
	if data.Alarms, err = store.ListOf[chain.Divergence](ctx, c.Ledger, query); err != nil {
		return err
	}
	query.Limit = pageSize
	query.Before, _ = strconv.ParseInt(request.FormValue("before"), 10, 64) // anything else is the first page
	if data.Attestations, err = store.ListOf[chain.Attestation](ctx, c.Ledger, query); err != nil {
		return err
	}
	if len(data.Attestations) == pageSize {
		data.Older = data.Attestations[pageSize-1].Seq
	}
	return request.Show(views, "attestations", "Attestations", data)
}

func (c *Console) counts(request *Request) (map[string]int64, error) {
	all := map[string]int64{}
	for _, label := range []string{chain.LabelDecision, chain.LabelAgreement} {
		counts, err := c.Ledger.Counts(request.Context(), store.CountQuery{
			Tenant: request.Tenant, Repos: request.Repos(), Type: chain.Attestation{}.Type().Name, Label: label, From: time.Now().AddDate(0, 0, 1-countDays),
		})
		if err != nil {
			return nil, err
		}
		for _, count := range counts {
			all[count.Value] = count.Events
		}
	}
	return all, nil
}

// refusedBefore is the note on a verdict's page.
func (c *Console) refusedBefore(request *Request, event *chain.Event, body chain.Verdict) (template.HTML, error) {
	type row struct {
		fact.Finding
		publish.Refusal
	}
	var rows []row
	refusals := c.Refusals(request.Context(), event, body.Verdict)
	for _, finding := range body.Verdict.Findings {
		if refusal, ok := refusals[finding.Fingerprint]; ok {
			rows = append(rows, row{finding, refusal})
		}
	}
	if len(rows) == 0 {
		return "", nil
	}
	return request.Fragment(views, "refusals", rows)
}
