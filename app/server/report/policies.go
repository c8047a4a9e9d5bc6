package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// policies also has those that no change in the period brought: one that was there
// at its start or at installation, and one that changed in a central repository.
func (r *Report) policies(ctx context.Context, emit emitter) error {
	err := eachOf(ctx, r, r.query(), func(line Line, change store.Entry[chain.PolicyChange]) error {
		c := change.Body
		line.Subject, line.Detail = fmt.Sprintf("Changed on %s at %.7s", c.Branch, change.Subject.Commit), strings.Join(c.Changes, " ")
		line.People = people(by("written", c.Author), by("approved", c.Approvers...), by("accepted", c.Acceptors...), by("released", change.Subject.Actor))
		if line.Outcome = "approved"; len(c.Approvers)+len(c.Acceptors) == 0 {
			line.Outcome = "not approved"
		}
		return emit(line)
	})
	if err != nil {
		return err
	}
	return r.policiesInForce(emit)
}

func (r *Report) policiesInForce(emit emitter) error {
	previous, byName := map[*rollup.Repo]*rollup.Policy{}, map[string]*rollup.Repo{}
	for _, repo := range r.Rollup.Repos() {
		_, name, _ := strings.Cut(repo.Name, "/")
		byName[strings.ToLower(name)] = repo
	}
	return r.eachPolicy(func(repo *rollup.Repo, regime rollup.Regime) error {
		heading, documents := documentsSince(previous[repo], regime.Policy)
		previous[repo] = regime.Policy
		detail := fmt.Sprintf("Mode: %s. %s: %s.", regime.Policy.Mode, heading, named(documents))
		line := regimeLine(repo, regime, "Came into force on "+repo.Branch+", with no change recorded there", detail, "in force")
		switch {
		case regime.Since.Equal(r.From):
			line.Subject = "In force on " + repo.Branch + " when the period began"
		case regime.Published:
			return nil
		case regime.Seq == repo.Regimes[0].Seq:
			line.Subject = "In force on " + repo.Branch + " when the server first saw it"
		default:
			if source, seq := causeOf(documents, regime, byName); source != nil {
				line.Subject = "Came into force on " + repo.Branch + ", by a change in " + source.Name
				line.Events = append(line.Events, seq)
			}
		}
		return emit(line)
	})
}

// causeOf finds the recorded change of policy, in another repository such as the central one,
// that brought all of some documents to a regime. The repository is nil if there is none.
func causeOf(documents []fact.Document, regime rollup.Regime, byName map[string]*rollup.Repo) (*rollup.Repo, int64) {
	if len(documents) == 0 {
		return nil, 0
	}
	home := documents[0].Repo
	source := byName[strings.ToLower(home)]
	if source == nil {
		return nil, 0
	}
	for _, published := range slices.Backward(source.Regimes) {
		if !published.Published || published.Policy == nil || published.Seq > regime.Seq {
			continue
		}
		isFromElsewhere := func(d fact.Document) bool {
			own := fact.Document{Path: d.Path, Kind: d.Kind, Digest: d.Digest}
			return d.Repo != home || !slices.Contains(published.Policy.Documents, own)
		}
		if !slices.ContainsFunc(documents, isFromElsewhere) {
			return source, published.Seq
		}
	}
	return nil, 0
}

// documentsSince lists a policy's or, given the one before it, only those that differ.
func documentsSince(before, policy *rollup.Policy) (heading string, documents []fact.Document) {
	if before == nil {
		return "Documents", policy.Documents
	}
	return "Documents that changed", slices.DeleteFunc(slices.Clone(policy.Documents), func(d fact.Document) bool { return slices.Contains(before.Documents, d) })
}

func named(documents []fact.Document) string {
	var names []string
	for _, d := range documents {
		names = append(names, fmt.Sprintf("%s (%.7s)", strings.Join(present([]string{d.Repo, d.Path}), ":"), cmp.Or(d.Digest, "absent")))
	}
	return cmp.Or(listed(names, ", "), "none")
}
