// Package decide turns a snapshot into a verdict.
//
// [Decide] is a pure function: no I/O, clock, map order or cgo. It also builds
// as WebAssembly, the form in which the ledger keeps each engine for replay.
package decide

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
)

// Decide judges a change under the base's policy. It runs the rules on both
// sides, keeps what the head adds, then grades, waives, lowers and ranks.
func Decide(s *fact.Snapshot) fact.Verdict {
	verdict := fact.Verdict{Decision: fact.Allowed, Findings: []fact.Finding{}, Mode: fact.Enforce, Skipped: s.Skipped, Inputs: s.Inputs, Engine: fact.Engine}
	if s.Base.Policy == nil {
		return verdict
	}
	verdict.Governed = true
	verdict.Mode = cmp.Or(s.Base.Policy.Mode, fact.Enforce)
	verdict.Findings = findings(s)
	verdict.Decision = Rank(verdict.Findings)
	return verdict
}

// Rank returns the decision that a set of findings amounts to.
func Rank(findings []fact.Finding) fact.Decision {
	decision := fact.Allowed
	for _, finding := range findings {
		switch finding.Severity {
		case fact.Error:
			return fact.Refused
		case fact.Review:
			decision = fact.ReviewRequired
		}
	}
	return decision
}

func findings(s *fact.Snapshot) []fact.Finding {
	index := policy.NewIndex(s.Base.Policy, s.Repo)
	base := &rules.Pass{Snapshot: s, Side: &s.Base, Policy: index}
	head := &rules.Pass{Snapshot: s, Side: &s.Head, Policy: index}
	diff := newDiff(s.Changes)
	introduced := func(scope rules.Scope) []rules.Violation {
		if s.Standing {
			return head.Run(scope)
		}
		return subtract(head.Run(scope), base.Run(scope), diff)
	}
	problems := introduced(rules.Documents)
	violations := slices.Concat(introduced(rules.Code), head.Run(rules.Change), problems)
	slices.SortStableFunc(violations, byPlace)

	g := grader{snapshot: s, index: index, permits: func(rules.Violation) bool { return false }}
	if len(problems) == 0 {
		g.permits = permitted(s)
	}
	return report(violations, diff, g)
}

// report makes the findings. Those that would read the same, as when one edited
// setting redirects many calls, are shown once.
func report(violations []rules.Violation, d diff, g grader) []fact.Finding {
	type reading struct {
		rule, node, path, summary string
		severity                  fact.Severity
		line                      int
	}
	all, shown, prints := []fact.Finding{}, map[reading]bool{}, fingerprinter{}
	for _, v := range violations {
		f := g.grade(v, d.locate(v))
		if r := (reading{f.RuleID, f.NodeID, f.Path, f.Summary, f.Severity, f.Line}); f.Severity != fact.Off && !shown[r] {
			shown[r], f.Fingerprint = true, prints.next(v)
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, byRank)
	return all
}

// byPlace is an order that does not depend on the order of the facts.
func byPlace(a, b rules.Violation) int {
	return cmp.Or(
		cmp.Compare(a.Site.Repo, b.Site.Repo), cmp.Compare(a.Site.Path, b.Site.Path), cmp.Compare(a.Site.Line, b.Site.Line),
		cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Node, b.Node), cmp.Compare(a.Target, b.Target),
		cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Shape, b.Shape))
}

// byRank puts what matters most first, and the rest in reading order.
func byRank(a, b fact.Finding) int {
	return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
}
