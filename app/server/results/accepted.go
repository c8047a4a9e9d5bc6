package results

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// addAcceptances says who accepted each finding on this pull request, for this
// branch. The checkpoint moves on to the last acceptance, so that its loss would show too.
func (r *Store) addAcceptances(ctx context.Context, report *publish.Report, s Standing, snapshot *fact.Snapshot) error {
	report.Accepted = map[string]string{}
	acceptances, err := earlier[chain.Acceptance](ctx, r, s)
	for _, acceptance := range slices.Backward(acceptances) {
		if acceptance.Body.BaseRef != s.BaseRef {
			continue
		}
		_, seen, err := r.Verdict(ctx, s.Tenant, acceptance.Subject.Refers)
		if err != nil {
			return err
		}
		for _, f := range Unchanged(seen, chain.Verdict{Snapshot: snapshot, Verdict: report.Verdict}) {
			named := slices.ContainsFunc(acceptance.Body.Findings, func(a chain.Accepted) bool { return a.Fingerprint == f.Fingerprint })
			if named && report.Accepted[f.Fingerprint] == "" {
				report.Accepted[f.Fingerprint] = acceptance.Subject.Actor
			}
		}
		if acceptance.Seq > report.Record.Seq {
			report.Record.Checkpoint = r.Ledger.Checkpoint(s.Tenant, acceptance.Seq, acceptance.Hash)
		}
	}
	return err
}

// Unchanged returns the findings of one verdict that still ask for review in a later
// one, as they were. A fingerprint names a call by its host, so a call that has
// gained a scheme or a port has changed all the same.
func Unchanged(seen, now chain.Verdict) []fact.Finding {
	standing := map[string]fact.Finding{}
	for _, f := range now.Verdict.Findings {
		standing[f.Fingerprint] = f
	}
	return slices.DeleteFunc(publish.Objections(seen.Verdict), func(was fact.Finding) bool {
		is := standing[was.Fingerprint]
		if is.Severity != fact.Review || is.NeedsOthersThan(was.Approvers) {
			return true
		}
		accepted := transports(seen.Snapshot, was)
		return slices.ContainsFunc(transports(now.Snapshot, is), func(t string) bool { return !slices.Contains(accepted, t) })
	})
}

// transports lists the scheme and port of each call that a finding is about.
func transports(snapshot *fact.Snapshot, f fact.Finding) (found []string) {
	for _, call := range snapshot.Head.Endpoints {
		if isAbout(f, call) {
			found = append(found, fmt.Sprintf("%s:%d", call.Scheme, cmp.Or(call.Port, webPorts[call.Scheme])))
		}
	}
	return found
}

var webPorts = map[string]int{"http": 80, "ws": 80, "https": 443, "wss": 443}

// isAbout knows a finding that is shown at a call, or at a place that the call's
// address was followed through.
func isAbout(f fact.Finding, call fact.Endpoint) bool {
	shownAt := func(site fact.Site) bool { return site.Repo == f.Repo && site.Path == f.Path && site.Line == f.Line }
	isCall := func(step fact.Step) bool {
		return step.Repo == call.Repo && step.Path == call.Path && step.Line == call.Line
	}
	return shownAt(call.Site) || slices.ContainsFunc(f.Trace, isCall) ||
		slices.ContainsFunc(call.Trace, func(step fact.Step) bool { return shownAt(step.Site) })
}
