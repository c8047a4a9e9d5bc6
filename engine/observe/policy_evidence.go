package observe

import (
	"cmp"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/mask"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// quotePolicies gives excerpts to the places in the policy that findings can
// point at: its problems, and what the change edits. The rest stay bare, so that
// most snapshots of a repository share one stored policy.
func (o *observation) quotePolicies() {
	s := o.snapshot
	if o.Policy != nil || s.Base.Policy == nil || !s.Standing && !s.TouchesPolicy() {
		return
	}
	cited := map[fact.Site]bool{}
	for _, problem := range cmp.Or(s.HeadPolicy(), &fact.Policy{}).Problems {
		cited[problem.Site] = !problem.Warning
	}
	if s.Standing {
		s.Base.Policy = o.head.quoted(s.Base.Policy, cited)
		return
	}
	for _, difference := range policy.Diff(s.Base.Policy, s.Head.Policy) {
		cited[difference.Site] = true
	}
	s.Base.Policy, s.Head.Policy = o.base.quoted(s.Base.Policy, cited), o.head.quoted(s.Head.Policy, cited)
}

func (s *side) quoted(p *fact.Policy, cited map[fact.Site]bool) *fact.Policy {
	return fact.Side{Policy: p}.MapSites(func(site fact.Site) fact.Site {
		if cited[site] {
			return mask.Policy(site, s.text)
		}
		return site
	}).Policy
}
