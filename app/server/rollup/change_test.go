package rollup

import (
	"slices"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A history plays events on one change.
type history struct {
	Change
	seq int64
}

func (h *history) next(head string) *chain.Event {
	h.seq++
	return &chain.Event{Header: chain.Header{Seq: h.seq, Subject: chain.Subject{Commit: head, Actor: "bob"}}}
}

var strict = &Policy{Controls: []Control{{ID: "no-pii", Severity: fact.Error}}}

func (h *history) push(head string, findings ...fact.Finding) { h.under(strict, head, findings...) }

func (h *history) under(policy *Policy, head string, findings ...fact.Finding) {
	h.judge(h.next(head), chain.Verdict{BaseRef: "main", Verdict: fact.Verdict{Findings: findings}}, policy)
}

func (h *history) acceptFor(branch, fingerprint string) {
	h.accept(h.next(""), chain.Acceptance{BaseRef: branch, Findings: []chain.Accepted{{Fingerprint: fingerprint}}})
}

func (h *history) bypass() {
	event := h.next("")
	event.Type = chain.Bypass{}.Type().Name
	h.land(event, chain.Merge{Branch: "main"})
}

func leak(fingerprint, path, field string) fact.Finding {
	summary := "Field '" + field + "' is written to a log, which the control no-pii forbids."
	return fact.Finding{RuleID: logRule, Severity: fact.Error, NodeID: "orders", Path: path, Summary: summary, Fingerprint: fingerprint}
}

func call(fingerprint string) fact.Finding {
	return fact.Finding{RuleID: "AR-NET-001", Severity: fact.Review, Path: "a.py", Fingerprint: fingerprint}
}

func TestWhatBecomesOfAFinding(t *testing.T) {
	first, second := leak("1", "a.py", "tax_id"), leak("2", "a.py", "ssn")
	unreadable := fact.Finding{RuleID: "AR-INPUT-001", Severity: fact.Review, Path: "a.py", Fingerprint: "u"}
	for name, c := range map[string]struct {
		play func(h *history)
		want []Outcome
	}{
		"removed":                 {func(h *history) { h.push("a", first); h.push("b") }, []Outcome{Fixed}},
		"reworded, and bypassed":  {func(h *history) { h.push("a", first); h.push("b", leak("3", "a.py", "tax_id")); h.bypass() }, []Outcome{MergedByBypass}},
		"reworded and moved":      {func(h *history) { h.push("a", first); h.push("b", leak("3", "b.py", "tax_id")) }, []Outcome{Unresolved}},
		"another field in place":  {func(h *history) { h.push("a", first); h.push("b", second) }, []Outcome{Unresolved}},
		"one of two removed":      {func(h *history) { h.push("a", first, second); h.push("b", leak("3", "a.py", "ssn")) }, []Outcome{Fixed, Unresolved}},
		"removed and put back":    {func(h *history) { h.push("a", first); h.push("b"); h.push("c", first); h.bypass() }, []Outcome{MergedByBypass}},
		"gone on the same head":   {func(h *history) { h.push("a", first); h.push("a") }, []Outcome{Lifted}},
		"its control is dropped":  {func(h *history) { h.push("a", first); h.under(&Policy{}, "b") }, []Outcome{Lifted}},
		"its file cannot be read": {func(h *history) { h.push("a", first); h.push("b", unreadable) }, []Outcome{Unresolved, Unresolved}},
		"accepted, then a push":   {func(h *history) { h.push("a", call("1")); h.acceptFor("main", "1"); h.push("b", call("1")) }, []Outcome{Accepted}},
		"accepted, then reworded": {func(h *history) { h.push("a", call("1")); h.acceptFor("main", "1"); h.push("b", call("2")) }, []Outcome{Unresolved}},
		"accepted for another":    {func(h *history) { h.push("a", call("1")); h.acceptFor("next", "1") }, []Outcome{Unresolved}},
	} {
		var h history
		c.play(&h)
		var got []Outcome
		for _, f := range h.Findings {
			got = append(got, f.Outcome)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
