package decide

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
)

// A grader makes findings of violations.
type grader struct {
	snapshot *fact.Snapshot
	index    *policy.Index
	// permits reports whether the change's own policy would accept a violation.
	permits func(rules.Violation) bool
}

// grade returns the finding for a violation, shown at a site.
func (g grader) grade(v rules.Violation, at fact.Site) fact.Finding {
	f := newFinding(v, g.quoted(at))
	governing := g.snapshot.Base.Policy
	inDoubt := rules.Fatal(governing) != nil && !g.snapshot.Standing
	// A broken policy is not trusted to silence the report that it is broken.
	if !inDoubt || v.Rule != rules.InputID {
		f.Severity, f.Waiver = severityUnder(governing, v, at, g.snapshot.Date)
	}
	switch {
	case f.Severity != fact.Error:
	case inDoubt:
		f.Severity = fact.Review
	case g.permits(v):
		f.Severity, f.Lowered = fact.Review, true
		f.Summary += " The policy edit in this change would permit it, so it is lowered to review."
		f.FixGuidance = "Have an approver review the policy edit. A change cannot authorise itself."
	default:
		f.SuggestedWaiver = suggestWaiver(f, g.snapshot)
	}
	if f.Severity == fact.Review {
		f.Approvers = g.index.Approvers(f, v.Site)
	}
	return f
}

// quoted shows a finding on a whole file at that file's first line.
func (g grader) quoted(at fact.Site) fact.Site {
	openings := g.snapshot.Head.Openings
	i, found := slices.BinarySearchFunc(openings, at.Path, func(s fact.Site, path string) int { return cmp.Compare(s.Path, path) })
	if at.Line > 0 || at.Repo != "" || !found {
		return at
	}
	return openings[i]
}

// severityUnder applies a policy's rules key and waivers.
func severityUnder(p *fact.Policy, v rules.Violation, at fact.Site, date string) (fact.Severity, *fact.Waiver) {
	severity := cmp.Or(p.Rules[v.Rule], v.Severity)
	if v.Unsure && severity == fact.Error {
		severity = fact.Review
	}
	if severity.Rank() > fact.Warning.Rank() {
		if waiver := waiverFor(p, v, at, date); waiver != nil {
			return fact.Warning, waiver
		}
	}
	return severity, nil
}

func newFinding(v rules.Violation, at fact.Site) fact.Finding {
	trace := append([]fact.Step{}, v.Trace...)
	isOrigin := func(s fact.Site) bool { return s.Repo == v.Site.Repo && s.Path == v.Site.Path && s.Line == v.Site.Line }
	if !isOrigin(at) && v.Site.Line > 0 && !slices.ContainsFunc(trace, func(s fact.Step) bool { return isOrigin(s.Site) }) {
		trace = slices.Insert(trace, 0, fact.Step{Site: v.Site, Note: "the call"})
	}
	return fact.Finding{
		RuleID: v.Rule, Severity: v.Severity, ControlID: v.Control, Clauses: v.Clauses,
		NodeID: v.Node, RelationshipID: v.Relationship, Target: v.Target,
		Repo: at.Repo, Path: at.Path, Line: max(at.Line, 1), EndLine: at.EndLine,
		Summary: v.Summary, EvidenceExcerpt: at.Excerpt, FixGuidance: v.Guidance, Trace: trace,
	}
}
