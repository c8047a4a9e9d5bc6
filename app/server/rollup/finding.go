package rollup

import (
	"regexp"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/rules"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// An Outcome is what became of a finding.
type Outcome string

// The outcomes. The first three reached the branch with no fix, acceptance or waiver.
const (
	MergedByBypass      Outcome = "bypassed"
	MergedInObserveMode Outcome = "merged in observe mode"
	// MergedAnyway is for a change that landed on another, passing verdict.
	MergedAnyway Outcome = "merged"
	Unresolved   Outcome = "open"
	// Abandoned is for an unresolved finding whose change was closed.
	Abandoned Outcome = "closed"
	Waived    Outcome = "waived"
	Accepted  Outcome = "accepted"
	// Lifted is for one that went because the policy or the base changed.
	Lifted Outcome = "lifted"
	Warned Outcome = "warning"
	Fixed  Outcome = "fixed"
)

// Outcomes lists them from worst to best.
func Outcomes() []Outcome {
	return []Outcome{MergedByBypass, MergedInObserveMode, MergedAnyway, Unresolved, Abandoned, Waived, Accepted, Lifted, Warned, Fixed}
}

// Worse returns the worse of two outcomes. The empty one is better than any.
func Worse(a, b Outcome) Outcome {
	if a == "" || b != "" && slices.Index(Outcomes(), b) < slices.Index(Outcomes(), a) {
		return b
	}
	return a
}

// Escaped reports whether the finding reached the branch with no fix, acceptance or waiver.
func (o Outcome) Escaped() bool {
	return o == MergedByBypass || o == MergedInObserveMode || o == MergedAnyway
}

// A Finding is one violation in one change, however many verdicts had it. It is
// worded and placed as in the last of them.
type Finding struct {
	Rule, Node, Path, Summary string
	// Control is the one that the rule applied, if that is not the rule itself.
	Control  string
	Line     int
	Severity fact.Severity
	Clauses  []fact.Clause
	// Last is the seq of the last verdict that had it.
	Last int64
	// Raised and LastSeen are the times of the first such verdict and of the last.
	Raised, LastSeen time.Time
	resolution

	// fingerprints has each that it has had, the latest last.
	fingerprints []string
	approvers    []string
	isWaived     bool
}

// A resolution is an outcome, with the event and the person that brought it about.
type resolution struct {
	Outcome    Outcome
	ResolvedIn int64
	By         string
}

// OutcomeOf is one of its findings' outcome, which for an unresolved one depends on the change.
func (c *Change) OutcomeOf(f *Finding) Outcome {
	if f.Outcome == Unresolved && c.State == Closed {
		return Abandoned
	}
	return f.Outcome
}

// Finding returns the one that some verdict had under a fingerprint, or nil.
func (c *Change) Finding(fingerprint string) *Finding {
	for i := range c.Findings {
		if slices.Contains(c.Findings[i].fingerprints, fingerprint) {
			return &c.Findings[i]
		}
	}
	return nil
}

// Trips reports whether the finding is of a rule or of a control.
func (f *Finding) Trips(id string) bool { return f.Rule == id || f.Control == id }

// namedControl finds the control behind a finding of engine 1, which has it only in its summary.
var namedControl = regexp.MustCompile(`which the control (.+) forbids\.`)

func controlOf(f fact.Finding) string {
	if f.ControlID == "" && f.RuleID == logRule {
		if named := namedControl.FindStringSubmatch(f.Summary); named != nil {
			return named[1]
		}
	}
	return f.ControlID
}

// matchKeys are the keys by which a verdict's finding is matched with one that the change
// had before, the most exact first. A fingerprint follows the shape of the code, so
// a reworded line has a new one. To call that a fix would hide a leak.
var matchKeys = []func(fingerprint, rule, node, path, summary string) [3]string{
	func(fingerprint, _, _, _, _ string) [3]string { return [3]string{fingerprint} },
	func(_, rule, _, path, summary string) [3]string { return [3]string{rule, path, summary} },
	func(_, rule, node, _, summary string) [3]string { return [3]string{rule, node, summary} },
	func(_, rule, _, path, _ string) [3]string { return [3]string{rule, path} },
}

// match gives, for each of a verdict's findings, its place among the change's, or -1 if it is new.
func (c *Change) match(found []fact.Finding) (places []int) {
	places = slices.Repeat([]int{-1}, len(found))
	taken := make([]bool, len(c.Findings))
	for _, keyOf := range matchKeys {
		candidates := map[[3]string][]int{}
		for at, f := range c.Findings {
			if !taken[at] {
				key := keyOf(f.fingerprint(), f.Rule, f.Node, f.Path, f.Summary)
				candidates[key] = append(candidates[key], at)
			}
		}
		for i, f := range found {
			key := keyOf(f.Fingerprint, f.RuleID, f.NodeID, f.Path, f.Summary)
			if like := candidates[key]; places[i] < 0 && len(like) > 0 {
				places[i], taken[like[0]], candidates[key] = like[0], true, like[1:]
			}
		}
	}
	return places
}

func (f *Finding) fingerprint() string { return f.fingerprints[len(f.fingerprints)-1] }

// track brings the change's findings up to a new verdict.
func (c *Change) track(verdict *chain.Event, found []fact.Finding, policy *Policy) {
	if len(found)+len(c.Findings) == 0 {
		return
	}
	unreadable := map[string]bool{}
	for i, at := range c.match(found) {
		if at < 0 {
			at, c.Findings = len(c.Findings), append(c.Findings, Finding{Raised: verdict.Time})
		}
		c.Findings[at].see(verdict, found[i])
		c.grade(&c.Findings[at], verdict)
		if found[i].RuleID == rules.InputID {
			unreadable[found[i].Path] = true
		}
	}
	for i := range c.Findings {
		f := &c.Findings[i]
		isGone := f.Last != verdict.Seq && f.Outcome != Fixed && f.Outcome != Lifted
		switch {
		case !isGone, unreadable[f.Path]: // a file that could not be read shows no fix
		case verdict.Subject.Commit == c.head, c.wasDropped(f, policy):
			f.resolution = resolution{Outcome: Lifted, ResolvedIn: verdict.Seq}
		default:
			f.resolution = resolution{Outcome: Fixed, ResolvedIn: verdict.Seq}
		}
	}
}

// wasDropped reports whether a policy no longer looks for a finding that the one before it did.
func (c *Change) wasDropped(f *Finding, policy *Policy) bool {
	before := c.judgements[len(c.judgements)-1].policy
	if before == nil || before == policy {
		return false
	}
	return slices.ContainsFunc(before.Controls, func(control Control) bool {
		return f.Trips(control.ID) && policy.Control(control.ID).Severity == fact.Off
	})
}

func (f *Finding) see(verdict *chain.Event, found fact.Finding) {
	f.Rule, f.Node, f.Path, f.Summary = intern(found.RuleID), intern(found.NodeID), intern(found.Path), intern(found.Summary)
	f.Line, f.Severity, f.Clauses, f.isWaived = found.Line, found.Severity, found.Clauses, found.Waiver != nil
	f.Control, f.Last, f.LastSeen = intern(controlOf(found)), verdict.Seq, verdict.Time
	f.approvers = found.Approvers
	if len(f.fingerprints) == 0 || f.fingerprint() != found.Fingerprint {
		f.fingerprints = append(slices.Clip(f.fingerprints), found.Fingerprint)
	}
}

// grade sets the outcome of a finding that stands.
func (c *Change) grade(f *Finding, event *chain.Event) {
	acceptance, isAccepted := c.accepted[acceptedKey{c.Branch, f.fingerprint()}]
	switch {
	case f.Severity == fact.Review && isAccepted && !(fact.Finding{Approvers: f.approvers}).NeedsOthersThan(acceptance.approvers):
		f.resolution = acceptance.resolution
	case f.Severity != fact.Warning:
		f.resolution = resolution{Outcome: Unresolved}
	case f.isWaived:
		f.resolution = resolution{Outcome: Waived, ResolvedIn: event.Seq}
	default:
		f.resolution = resolution{Outcome: Warned, ResolvedIn: event.Seq}
	}
}
