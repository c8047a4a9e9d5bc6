package claimcheck

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

const maxReference = 100

// An IncidentReport is an admin's word that a merged pull request caused an incident.
type IncidentReport struct {
	Tenant string
	// Repo is a name, with or without its owner.
	Repo string
	Pull int32
	// Reference is the incident's name elsewhere, such as a ticket's. One reference,
	// in either case, costs an agent once, however many pull requests it is laid to.
	Reference string
	// Capability may be empty, for all the work that vouched for the change.
	Capability string
	Severity   claims.Severity
	// Summary has been masked by the caller.
	Summary string
	By      string
	At      time.Time
}

// Record flags each agent that vouched for the head that was merged. If the
// report itself is at fault, the error is a [keys.Refusal].
func (r IncidentReport) Record(ctx context.Context, keyStore *keys.Store) (store.Receipt, error) {
	reference := strings.TrimSpace(r.Reference)
	if reference == "" || len(reference) > maxReference {
		return store.Receipt{}, keys.RefuseField("reference", "an incident needs a reference of at most %d bytes", maxReference)
	}
	if len(r.Summary) > maxText {
		return store.Receipt{}, keys.RefuseField("summary", "an incident's summary has at most %d bytes", maxText)
	}
	repo, err := keyStore.Find(ctx, &keys.Key{Tenant: r.Tenant}, r.Repo)
	if _, unknown := errors.AsType[keys.Refusal](err); unknown {
		return store.Receipt{}, keys.RefuseField("repo", "the server sees no repository of %s named %q", r.Tenant, r.Repo)
	} else if err != nil {
		return store.Receipt{}, err
	}
	subject, made, err := r.merged(ctx, keyStore.Ledger, repo)
	if err != nil {
		return store.Receipt{}, err
	}
	body := Incident{Summary: fact.Excerpt(r.Summary), Incident: claims.Incident{
		ID: reference, Repo: repoKey(repo), Pull: int(r.Pull), Capability: r.Capability, Severity: r.Severity, At: r.At.UTC(),
	}}
	if body.Flags, err = body.Incident.Attestations(made, subject.Commit); err != nil {
		return store.Receipt{}, keys.RefuseField("severity", "%v", err)
	} else if len(body.Flags) == 0 {
		return store.Receipt{}, keys.RefuseField("pull", "no agent vouched in that way for the head that was merged, so the incident would count against none")
	}
	once := fmt.Sprintf("%d/%d/%s/%s/%s", repo, r.Pull, r.Severity, r.Capability, strings.ToLower(reference))
	return keyStore.Ledger.Append(ctx, chain.Draft{Tenant: r.Tenant, Once: once, Subject: subject, Body: body})
}

// merged finds the head that was merged, as the subject of the report, and the claims on it.
func (r IncidentReport) merged(ctx context.Context, ledger *store.Ledger, repo int64) (subject chain.Subject, made []claims.Claim, err error) {
	q := store.Query{Tenant: r.Tenant, Repos: []int64{repo}, PR: int(r.Pull), Types: chain.Types(chain.Merge{}, chain.Bypass{})}
	merges, err := ledger.List(ctx, q)
	if err != nil {
		return subject, nil, err
	} else if r.Pull <= 0 || len(merges) == 0 {
		return subject, nil, keys.RefuseField("pull", "the ledger has no merge of pull request %d in that repository", r.Pull)
	}
	merge, err := chain.MergeOf(merges[0])
	if err != nil {
		return subject, nil, err
	}
	subject = merges[0].About(r.By)
	subject.Commit, q.Commit = merge.Head, merge.Head
	entries, err := claimsOn(ctx, ledger, q)
	for _, e := range entries {
		made = append(made, e.Body.judged())
	}
	return subject, made, err
}
