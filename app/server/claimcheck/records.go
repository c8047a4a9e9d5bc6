package claimcheck

import (
	"context"
	"maps"
	"sync"

	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Records are what the ledger says of each tenant's agents.
type Records struct {
	ledger  *store.Ledger
	tenants sync.Map // a *tenantRecord for each tenant
}

// A tenantRecord is what one chain says of its agents. A chain only grows, so a replica
// reads each event once.
type tenantRecord struct {
	mu     sync.Mutex
	read   int64
	agents map[string]agentRecord
}

// An agentRecord is what the chain says of one agent. Its slices are only appended to, so a copy stays valid.
type agentRecord struct {
	name    string
	history []claims.Attestation
	claims  []mark
}

// A mark is as much of a claim as the console counts.
type mark struct {
	repo       int64
	capability string
	outcome    claims.Outcome
}

// agents returns a tenant's agents by id, as of the ledger's end.
func (r *Records) agents(ctx context.Context, tenant string) (map[string]agentRecord, error) {
	stored, _ := r.tenants.LoadOrStore(tenant, &tenantRecord{agents: map[string]agentRecord{}})
	b := stored.(*tenantRecord)
	b.mu.Lock()
	defer b.mu.Unlock()
	news := store.Query{Tenant: tenant, Types: chain.Types(Claim{}, Incident{}), After: b.read, Oldest: true}
	for event, err := range r.ledger.All(ctx, news) {
		if err == nil {
			err = b.enter(event)
		}
		if err != nil {
			return nil, err
		}
		b.read = event.Seq
	}
	return maps.Clone(b.agents), nil
}

func (b *tenantRecord) enter(event *chain.Event) error {
	if event.Is(Incident{}) {
		incident, err := chain.Decode[Incident](event)
		b.attest(incident.Flags...)
		return err
	}
	claim, err := chain.Decode[Claim](event)
	if err != nil {
		return err
	}
	o := claim.Obligation
	c := b.agents[o.Agent]
	c.name, c.claims = claim.Name, append(c.claims, mark{event.Subject.RepoID, o.Capability, claim.Verdict.Outcome})
	b.agents[o.Agent] = c
	if a, counts := (claims.Claim{Snapshot: claims.Snapshot{At: claim.At, Obligation: o}, Result: claim.Verdict}).Attestation(); counts {
		b.attest(a)
	}
	return nil
}

func (b *tenantRecord) attest(attestations ...claims.Attestation) {
	for _, a := range attestations {
		c := b.agents[a.Obligation.Agent]
		c.history = append(c.history, a)
		b.agents[a.Obligation.Agent] = c
	}
}
