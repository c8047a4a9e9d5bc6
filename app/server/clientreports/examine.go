package clientreports

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/plumbgate/plumbgate/app/hook"
	"github.com/plumbgate/plumbgate/app/outbox"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// The bounds on what one report adds to the ledger besides its snapshot.
const (
	maxRefused     = 100
	maxDifferences = 10
)

// ViaServer marks the verdicts that the server's own MCP endpoint gave. No client may use it.
const ViaServer = "remote mcp"

var (
	validVia    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(check|mcp|hook [a-z-]{1,30})$`) })
	validEngine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.+-]{1,40}$`) })
)

func read(data []byte) (report outbox.Report, err error) {
	switch err := canon.Unmarshal(data, &report); {
	case err != nil:
		return report, keys.Refusal(fmt.Sprintf("the report is unreadable: %.200v", err))
	case report.Format != outbox.Format:
		return report, keys.Refusal(fmt.Sprintf("this server reads reports of format %d", outbox.Format))
	case report.Repo == "" || report.Snapshot == nil || report.Time.IsZero() || report.Verdict.Decision.Rank() == 0:
		return report, keys.Refusal("a report needs its repo, time, snapshot and verdict")
	case !validVia().MatchString(report.Via) || !validEngine().MatchString(report.Verdict.Engine):
		return report, keys.Refusal("a report must name its surface and its engine's version")
	}
	return report, nil
}

// examine decides again. The alarm is nil if the client agrees.
func examine(report outbox.Report) (chain.Attestation, *chain.Divergence, error) {
	own, err := decideAgain(report.Snapshot)
	if err != nil {
		return chain.Attestation{}, nil, err
	}
	shown := map[string]bool{}
	for _, fingerprint := range report.Shown {
		shown[fingerprint] = true
	}
	among := func(findings []fact.Finding) []fact.Finding {
		return slices.DeleteFunc(slices.Clone(findings), func(f fact.Finding) bool { return !shown[f.Fingerprint] })
	}
	a := chain.Attestation{
		Snapshot: report.Snapshot, Verdict: own, Via: report.Via, Engine: report.Verdict.Engine, Agreement: chain.Agreed,
		At:     slices.MinFunc([]time.Time{report.Time, time.Now()}, time.Time.Compare).UTC(),
		Answer: decide.Rank(among(report.Verdict.Findings)),
	}
	// A person may be behind check or a commit, and observe mode stops nobody.
	if a.Answer == fact.Refused && own.Mode == fact.Enforce && a.Via != "check" && a.Via != "hook "+hook.PreCommit {
		a.Refused = errorsIn(among(own.Findings))
	}
	found := differences(report.Verdict, own)
	if len(found) == 0 {
		return a, nil, nil
	}
	if a.Agreement = chain.Diverged; a.Engine != own.Engine {
		a.Agreement = chain.OtherEngine
	}
	return a, &chain.Divergence{Cause: a.Agreement, ClientEngine: a.Engine, ServerEngine: own.Engine, Differences: found}, nil
}

// decideAgain allows for a snapshot that Observe could never have made.
func decideAgain(snapshot *fact.Snapshot) (verdict fact.Verdict, err error) {
	defer func() {
		if recover() != nil {
			err = keys.Refusal("the snapshot is malformed, and cannot be decided on")
		}
	}()
	return decide.Decide(snapshot), nil
}

func errorsIn(findings []fact.Finding) (fingerprints []string) {
	for _, f := range findings {
		if f.Severity == fact.Error && len(fingerprints) < maxRefused {
			fingerprints = append(fingerprints, f.Fingerprint)
		}
	}
	return fingerprints
}

// differences compares what two verdicts mean. Their wording may differ between builds.
func differences(client, server fact.Verdict) (found []string) {
	if client.Decision != server.Decision {
		found = append(found, fmt.Sprintf("The client decided %s, and the server %s.", client.Decision, server.Decision))
	}
	if client.Mode != server.Mode || client.Governed != server.Governed {
		found = append(found, "They differ on whether the policy is enforced.")
	}
	found = slices.Concat(found, only("server", server.Findings, client.Findings), only("client", client.Findings, server.Findings))
	if more := len(found) - maxDifferences; more > 0 {
		found = append(found[:maxDifferences], fmt.Sprintf("There are %d more differences.", more))
	}
	return found
}

// only describes the findings that one side has and the other lacks.
func only(side string, findings, others []fact.Finding) (found []string) {
	known := map[string]fact.Severity{}
	for _, f := range others {
		known[f.Fingerprint] = f.Severity
	}
	for _, f := range findings {
		if severity, ok := known[f.Fingerprint]; !ok || severity != f.Severity {
			found = append(found, fmt.Sprintf("Only the %s has %.100s (%.10s) at %.200s:%d.", side, f.RuleID, f.Severity, f.Path, f.Line))
		}
	}
	return found
}
