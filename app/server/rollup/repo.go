package rollup

import (
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A Repo is the history of what governed a repository's default branch.
type Repo struct {
	ID int64
	// Name is the last that it was seen under.
	Name, Branch string
	// Regimes are in order. Each lasts until the next.
	Regimes []Regime

	isSurveyed bool
}

// A Regime is what governed a branch from one event on.
type Regime struct {
	Since time.Time
	Seq   int64
	// Policy is nil while there was none.
	Policy *Policy
	// Check is empty until a survey has looked.
	Check chain.Requirement
	// Unwatched marks a time in which the server had no access.
	Unwatched bool
	// Published says that a recorded change of policy began it.
	Published bool
}

// Current is the latest regime. It has no Seq if there is none.
func (r *Repo) Current() Regime {
	if len(r.Regimes) == 0 {
		return Regime{}
	}
	return r.Regimes[len(r.Regimes)-1]
}

// begin starts a regime at an event, unless it is the same as the current one.
func (r *Repo) begin(event *chain.Event, next Regime) {
	now := r.Current()
	isSame := next.Policy == now.Policy && next.Check == now.Check && next.Unwatched == now.Unwatched
	if isSame && now.Seq != 0 {
		return
	}
	next.Since, next.Seq, next.Published = event.Time, event.Seq, event.Is(chain.PolicyChange{})
	r.Regimes = append(slices.Clip(r.Regimes), next)
}

// judged takes the policy from verdicts until the first survey. After that it is not
// needed, and one that was slow could tell of a policy that has since been replaced.
func (r *Repo) judged(verdict *chain.Event, branch string, policy *Policy) {
	if !r.isSurveyed && r.follows(branch) {
		r.begin(verdict, Regime{Policy: policy})
	}
}

// follows takes the first branch that it hears of for the default one, until a survey says.
func (r *Repo) follows(branch string) bool {
	if r.Branch == "" {
		r.Branch = branch
	}
	return r.Branch == branch
}

// apply takes a survey or a change of policy.
func (r *Repo) apply(event *chain.Event, policy *Policy) error {
	if event.Is(chain.Survey{}) {
		survey, err := chain.Decode[chain.Survey](event)
		r.surveyed(event, survey, policy)
		return err
	}
	change, err := chain.Decode[chain.PolicyChange](event)
	// An event of release 1.0 holds no policy, and leaves it to the survey that follows.
	isKnown := policy != nil || len(change.Documents) == 0
	if isKnown && r.follows(change.Branch) {
		r.begin(event, Regime{Policy: policy, Check: r.Current().Check})
	}
	return err
}

// longestSurvey is more than a survey may take.
const longestSurvey = 10 * time.Minute

func (r *Repo) surveyed(event *chain.Event, survey chain.Survey, policy *Policy) {
	if !r.isSurveyed && !r.follows(survey.Branch) {
		r.Regimes = nil
	}
	r.Branch, r.isSurveyed = survey.Branch, true
	if now, count := r.Current(), len(r.Regimes); now.Published && count > 1 {
		// The policy may have changed while the survey ran.
		if r.Regimes[count-2].Policy == policy && event.Time.Sub(now.Since) < longestSurvey {
			policy = now.Policy
		}
	}
	r.begin(event, Regime{Policy: policy, Check: survey.Check})
}

// noteAccess reports whether a change in the server's access concerns the repository.
func (r *Repo) noteAccess(event *chain.Event, access chain.Installation) bool {
	isWholeAccount := len(access.Repos) == 0 || access.Action == "suspend" || access.Action == "unsuspend"
	next := r.Current()
	if next.Seq == 0 || !isWholeAccount && !slices.Contains(access.Repos, r.Name) {
		return false
	}
	switch access.Action {
	case "suspend", "deleted", "removed", "archived":
		next.Unwatched = true
	case "unsuspend", "created", "added":
		next.Unwatched = false
	}
	r.begin(event, next)
	return true
}

// During returns the regimes that held in a period, the first cut to its start.
func (r *Repo) During(p Period) (held []Regime) {
	for i, regime := range r.Regimes {
		endedBefore := i+1 < len(r.Regimes) && !r.Regimes[i+1].Since.After(p.From)
		beganAfter := !p.To.IsZero() && !regime.Since.Before(p.To)
		if endedBefore || beganAfter {
			continue
		}
		if regime.Since.Before(p.From) {
			regime.Since = p.From
		}
		held = append(held, regime)
	}
	return held
}

// A Period includes From, and not To. With no To, it has no end.
type Period struct{ From, To time.Time }

// Overlaps reports whether any moment from first to last, both included, is in the period.
func (p Period) Overlaps(first, last time.Time) bool {
	return (p.To.IsZero() || first.Before(p.To)) && !last.Before(p.From)
}

// Has reports whether a moment is in the period.
func (p Period) Has(moment time.Time) bool { return p.Overlaps(moment, moment) }

// Until cuts off the part of the period that is after a moment.
func (p Period) Until(moment time.Time) Period {
	if moment.Before(p.To) {
		p.To = moment
	}
	return p
}
