package decide

import (
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
)

// A violationKey is a violation in terms that do not depend on the policy. All the ways
// in which one call can be wrong have one key, so that declaring a relationship
// with the wrong protocol permits nothing.
type violationKey struct {
	path          string
	line          int
	shape         string
	rule, subject string
}

func keyOf(v rules.Violation) violationKey {
	t := violationKey{path: v.Site.Path, line: v.Site.Line, shape: v.Shape}
	if v.Target == "" {
		t.rule, t.subject = v.Rule, v.Subject
	}
	return t
}

// permitted returns a test of whether a violation would be no error under the
// policy that the change itself proposes. Deleting or breaking the policy
// permits nothing.
func permitted(s *fact.Snapshot) func(rules.Violation) bool {
	proposed := s.HeadPolicy()
	if !s.TouchesPolicy() || rules.Withdrawn(s) || rules.Fatal(proposed) != nil {
		return func(rules.Violation) bool { return false }
	}
	refused := sync.OnceValue(func() map[violationKey]bool { return refusedUnder(proposed, s) })
	return func(v rules.Violation) bool { return !refused()[keyOf(v)] }
}

func refusedUnder(proposed *fact.Policy, s *fact.Snapshot) map[violationKey]bool {
	before, after := policy.NewIndex(s.Base.Policy, s.Repo), policy.NewIndex(proposed, s.Repo)
	pass := &rules.Pass{Snapshot: s, Side: &s.Head, Policy: after}
	d, refused := newDiff(s.Changes), map[violationKey]bool{}
	for _, v := range append(pass.Run(rules.Code), pass.Run(rules.Change)...) {
		severity, _ := severityUnder(proposed, v, d.locate(v), s.Date)
		if severity == fact.Error && !newlyIgnored(v.Site.Path, before, after) {
			refused[keyOf(v)] = true
		}
	}
	return refused
}

func newlyIgnored(path string, before, after *policy.Index) bool {
	_, was := before.Ignored(path)
	_, is := after.Ignored(path)
	return is && !was
}
