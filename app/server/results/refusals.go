package results

import (
	"context"

	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// How many findings are looked up, and how many attestations for each.
const (
	maxLookups    = 50
	firstRefusals = 10
)

// Refusals gives, by fingerprint, when an agent was stopped over a verdict's
// findings before that verdict. It is only a note, so a failure holds up no check.
func (r *Store) Refusals(ctx context.Context, event *chain.Event, verdict fact.Verdict) map[string]publish.Refusal {
	refusals := map[string]publish.Refusal{}
	findings := publish.Objections(verdict)
	for _, f := range findings[:min(len(findings), maxLookups)] {
		reports, err := store.ListOf[chain.Attestation](ctx, r.Ledger, store.Query{
			Tenant: event.Tenant, Repos: []int64{event.Subject.RepoID},
			Labels: []chain.Label{{Name: chain.LabelRefused, Value: f.Fingerprint}}, Oldest: true, Limit: firstRefusals,
		})
		if err != nil {
			r.Log.Warn("cannot read agents' refusals", "tenant", event.Tenant, "error", err)
			break
		}
		for _, report := range reports {
			if a := report.Body; a.At.Before(event.Time) {
				refusals[f.Fingerprint] = publish.Refusal{Actor: report.Subject.Actor, Via: a.Via, At: a.At, Seq: report.Seq}
				break
			}
		}
	}
	return refusals
}
