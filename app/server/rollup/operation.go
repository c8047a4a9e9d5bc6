package rollup

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A Status says what a control did to a change that broke it, at some time in some repository.
type Status string

// Only the first stops such a change.
const (
	Enforcing   Status = "enforcing"
	Observing   Status = "observe mode"
	Warning     Status = "warning only"
	NotRequired Status = "check not required"
	Inert       Status = "nothing to enforce"
	Off         Status = "off"
	Unwatched   Status = "no access"
	// Unrecorded is the status before the ledger's first word on a repository.
	Unrecorded Status = "no record"
)

// StatusOf is a control's under the regime.
func (r Regime) StatusOf(id string) Status {
	switch control := r.Policy.Control(id); {
	case r.Unwatched:
		return Unwatched
	case control.Inert:
		return Inert
	case control.Severity == fact.Off:
		return Off
	case control.Severity == fact.Warning:
		return Warning
	case r.Policy.Mode == fact.Observe:
		return Observing
	case r.Check == chain.NotRequired:
		return NotRequired
	}
	return Enforcing
}

// A Span is a time in which a control's status stayed the same.
type Span struct {
	Period
	Status Status
	// Seq is that of the event which shows the status. It is zero for [Unrecorded].
	Seq int64
}

// A Tally counts changes by what a control made of them.
type Tally struct {
	Evaluated, Tripped int
	// Outcomes counts those that tripped, each by the worst of its findings.
	Outcomes map[Outcome]int
	// Unjudged counts those that landed with no verdict.
	Unjudged int
}

// Of counts the changes with any of some outcomes.
func (t Tally) Of(outcomes ...Outcome) (count int) {
	for _, outcome := range outcomes {
		count += t.Outcomes[outcome]
	}
	return count
}

// Besides counts the changes that tripped with none of some outcomes.
func (t Tally) Besides(outcomes ...Outcome) int { return t.Tripped - t.Of(outcomes...) }

func (t *Tally) trip(outcome Outcome, changes int) {
	if t.Outcomes == nil {
		t.Outcomes = map[Outcome]int{}
	}
	t.Tripped += changes
	t.Outcomes[outcome] += changes
}

// A Coverage is how a control operated in one repository.
type Coverage struct {
	Repo *Repo
	// Spans cover the period, in order.
	Spans []Span
	Tally
}

// An Operation is how a control operated over a period, wherever a policy had it.
type Operation struct {
	Control
	Repos []*Coverage
	Tally
}

// A Continuity answers whether a control operated all through a period.
type Continuity string

// The answers, from worst to best.
const (
	Never       Continuity = "never enforcing"
	Interrupted Continuity = "interrupted"
	// Joined is for one that has enforced ever since it began to, within the period.
	Joined     Continuity = "began in the period"
	Throughout Continuity = "enforcing throughout"
)

// Continuities lists them from worst to best.
func Continuities() []Continuity { return []Continuity{Never, Interrupted, Joined, Throughout} }

// Continuity is the control's in the repository.
func (c *Coverage) Continuity() Continuity {
	switch first := slices.IndexFunc(c.Spans, func(s Span) bool { return s.Status == Enforcing }); {
	case first < 0:
		return Never
	case first < len(c.Spans)-1:
		return Interrupted
	case first > 0:
		return Joined
	}
	return Throughout
}

// Continuity is interrupted if the control enforced in some repositories and never in others.
func (o *Operation) Continuity() Continuity {
	switch never := o.Count(Never); {
	case never == len(o.Repos):
		return Never
	case never+o.Count(Interrupted) > 0:
		return Interrupted
	case o.Count(Joined) > 0:
		return Joined
	}
	return Throughout
}

// Count counts the repositories with one continuity.
func (o *Operation) Count(continuity Continuity) (repos int) {
	for _, coverage := range o.Repos {
		if coverage.Continuity() == continuity {
			repos++
		}
	}
	return repos
}

// Operations has one for each control that some default branch had in a period, which must
// not reach into the future. The architecture's own come first, then the built-in rules.
func (v *View) Operations(p Period) []*Operation {
	operations, byRepo := map[string]*Operation{}, map[int64]map[string]*Coverage{}
	for _, repo := range v.Repos() {
		regimes := repo.During(p)
		byRepo[repo.ID] = map[string]*Coverage{}
		for _, control := range controlsOf(regimes) {
			if operations[control.ID] == nil {
				operations[control.ID] = &Operation{Control: control}
			}
			coverage, operation := &Coverage{Repo: repo, Spans: spans(control.ID, regimes, p)}, operations[control.ID]
			byRepo[repo.ID][control.ID], operation.Repos = coverage, append(operation.Repos, coverage)
		}
	}
	v.tally(p, byRepo)
	for _, operation := range operations {
		operation.sum()
	}
	return slices.SortedFunc(maps.Values(operations), func(a, b *Operation) int {
		return cmp.Or(cmp.Compare(a.Origin(), b.Origin()), cmp.Compare(a.ID, b.ID))
	})
}

// controlsOf lists each control of some regimes once, as the latest has it.
func controlsOf(regimes []Regime) (controls []Control) {
	seen := map[string]bool{}
	for _, regime := range slices.Backward(regimes) {
		for _, control := range cmp.Or(regime.Policy, &Policy{}).Controls {
			if !seen[control.ID] {
				seen[control.ID], controls = true, append(controls, control)
			}
		}
	}
	return controls
}

func spans(id string, regimes []Regime, p Period) (all []Span) {
	begin := func(at time.Time, status Status, seq int64) {
		if last := len(all) - 1; last < 0 || all[last].Status != status {
			if last >= 0 {
				all[last].To = at
			}
			all = append(all, Span{Period{at, p.To}, status, seq})
		}
	}
	if regimes[0].Since.After(p.From) {
		begin(p.From, Unrecorded, 0)
	}
	for _, regime := range regimes {
		begin(regime.Since, regime.StatusOf(id), regime.Seq)
	}
	return all
}

// tally counts each change that was judged in a period once for each control that judged it.
func (v *View) tally(p Period, byRepo map[int64]map[string]*Coverage) {
	// Nearly all changes are judged under one policy. A policy is one repository's, so
	// counting them by policy saves visiting each control for each change.
	type bulk struct {
		repo    int64
		changes int
	}
	evaluated, unjudged := map[*Policy]bulk{}, map[int64]int{}
	for change := range v.ChangesIn(p) {
		if change.isUnjudged && p.Has(change.Updated) {
			unjudged[change.RepoID]++
		}
		if len(change.Findings) > 0 {
			change.tallyTrips(p, byRepo[change.RepoID])
		}
		if len(change.judgements) != 1 {
			change.tallyEvaluations(p, byRepo[change.RepoID])
		} else if j := &change.judgements[0]; j.policy != nil && p.Overlaps(j.first, j.last) {
			evaluated[j.policy] = bulk{change.RepoID, evaluated[j.policy].changes + 1}
		}
	}
	for policy, in := range evaluated {
		for id, coverage := range byRepo[in.repo] {
			if policy.evaluates(id) {
				coverage.Evaluated += in.changes
			}
		}
	}
	for repo, changes := range unjudged {
		for _, coverage := range byRepo[repo] {
			coverage.Unjudged += changes
		}
	}
}

func (p *Policy) evaluates(id string) bool { return p.Control(id).Severity != fact.Off }

// wasEvaluated reports whether a control judged the change in a period.
func (c *Change) wasEvaluated(id string, p Period) bool {
	return slices.ContainsFunc(c.judgements, func(j judgement) bool { return p.Overlaps(j.first, j.last) && j.policy.evaluates(id) })
}

func (c *Change) tallyEvaluations(p Period, coverages map[string]*Coverage) {
	for id, coverage := range coverages {
		if c.wasEvaluated(id, p) {
			coverage.Evaluated++
		}
	}
}

// tallyTrips counts the change once for each control that it tripped, by the worst of those findings.
func (c *Change) tallyTrips(p Period, coverages map[string]*Coverage) {
	worst := map[string]Outcome{}
	for i := range c.Findings {
		if f := &c.Findings[i]; p.Overlaps(f.Raised, f.LastSeen) {
			worst[f.Rule], worst[f.Control] = Worse(worst[f.Rule], c.OutcomeOf(f)), Worse(worst[f.Control], c.OutcomeOf(f))
		}
	}
	for id, outcome := range worst {
		if coverage := coverages[id]; coverage != nil && c.wasEvaluated(id, p) {
			coverage.trip(outcome, 1)
		}
	}
}

func (o *Operation) sum() {
	for _, coverage := range o.Repos {
		o.Evaluated += coverage.Evaluated
		o.Unjudged += coverage.Unjudged
		for outcome, changes := range coverage.Outcomes {
			o.trip(outcome, changes)
		}
	}
}
