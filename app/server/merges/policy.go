package merges

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// recordPolicy records the policy that a move put in force, with the people of its landing.
func (r *Recorder) recordPolicy(ctx context.Context, m move, l landing) error {
	body := chain.PolicyChange{Branch: m.Branch, Author: l.merge.Author, Approvers: l.merge.Approvers, Acceptors: l.merge.Acceptors}
	if !isAbsent(m.Before) {
		body.Before = m.Before
	}
	body.Policy = m.Snapshot.HeadPolicy()
	body.Documents = slices.Clone(cmp.Or(body.Policy, &fact.Policy{}).Documents)
	for _, f := range m.Verdict.Findings {
		if f.RuleID == "AR-POLICY-001" {
			body.Changes = append(body.Changes, f.Summary)
		}
	}
	for _, d := range m.lent {
		if !slices.ContainsFunc(body.Documents, func(own fact.Document) bool { return own.Repo == "" && own.Path == d.Path }) {
			body.Documents = append(body.Documents, d)
			body.Changes = append(body.Changes, fmt.Sprintf("Changes %s, which is part of another repository's policy.", d.Path))
		}
	}
	_, err := r.Ledger.Append(ctx, chain.Draft{Tenant: m.repo.Tenant(), Once: m.once(), Subject: l.subject, Body: body})
	return err
}
