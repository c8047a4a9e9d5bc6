package approval

import (
	"context"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// A membership tells whether one person is among some approvers. It asks the forge once about each team.
type membership struct {
	people forge.People
	actor  forge.Account
	policy *fact.Policy
	teams  map[string]bool
}

// mayAccept reports whether the person is an approver of a finding. With none named, any writer is one.
func (m *membership) mayAccept(ctx context.Context, f fact.Finding) (bool, error) {
	approvers := policy.ApproversOf(m.policy, f)
	for _, approver := range approvers {
		if is, err := m.is(ctx, strings.TrimPrefix(approver, "@")); is || err != nil {
			return is, err
		}
	}
	// A config that cannot be read may well have named some.
	unreadable := slices.ContainsFunc(m.policy.Problems, func(p fact.Problem) bool { return p.Fatal && p.Area == fact.InConfig })
	return len(approvers) == 0 && !unreadable, nil
}

// is reads "login" and "org/team".
func (m *membership) is(ctx context.Context, name string) (member bool, err error) {
	if !strings.Contains(name, "/") {
		return m.actor.Is(name), nil
	}
	member, known := m.teams[name]
	if !known {
		member, err = m.people.InTeam(ctx, name, m.actor)
		m.teams[name] = member
	}
	return member, err
}

// share returns those of a candidate's findings of which someone is an approver.
func (p *candidate) share(ctx context.Context, actor forge.Account) (theirs []fact.Finding, err error) {
	m := membership{people: p.repo.Forge, actor: actor, policy: &p.policy, teams: map[string]bool{}}
	for _, f := range p.findings {
		if may, err := m.mayAccept(ctx, f); err != nil {
			return nil, err
		} else if may {
			theirs = append(theirs, f)
		}
	}
	return theirs, nil
}

// waiting returns those of some findings that nobody has accepted yet.
func (p *candidate) waiting(findings []fact.Finding) []fact.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f fact.Finding) bool { return p.accepted[f.Fingerprint] != "" })
}
