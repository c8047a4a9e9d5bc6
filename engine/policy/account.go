package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// Mounted lists the repositories that are read beside the one under judgement, for their deployments or their code.
func Mounted(p *fact.Policy) []string { return union(p.Deployments, p.Libraries) }

// IsLibrary reports whether a policy lists a repository under its libraries.
func IsLibrary(p *fact.Policy, repo string) bool {
	return slices.ContainsFunc(p.Libraries, func(library string) bool { return strings.EqualFold(library, repo) })
}

// NamedRepos lists, in lower case, the repositories that a central policy governs by name.
func NamedRepos(p *fact.Policy) []string {
	names := Mounted(p)
	for _, m := range p.Mapping {
		names = append(names, m.Repo)
	}
	for i := range names {
		names[i] = strings.ToLower(names[i])
	}
	return without(union(names), []string{""})
}

// Governs returns a test of whether any version of a central policy governs a
// repository. One that is in doubt may govern all.
func Governs(versions ...*fact.Policy) func(repo string) bool {
	var selectors []selector
	for _, p := range versions {
		switch {
		case p == nil:
		case slices.ContainsFunc(p.Problems, isFatal):
			selectors = append(selectors, selector{"*"})
		default:
			selectors = append(selectors, NamedRepos(p), p.Baseline)
		}
	}
	return func(repo string) bool {
		return slices.ContainsFunc(selectors, func(s selector) bool { return s.picks(repo) })
	}
}

// Effective returns what a policy means for one repository, without where each part
// is written or what concerns only others, so that two can be compared. It is
// empty if none governs the repository.
func Effective(src Source) (fact.Policy, error) {
	p, err := Load(src)
	if p == nil {
		return fact.Policy{}, err
	}
	p = fact.Side{Policy: p}.MapSites(func(fact.Site) fact.Site { return fact.Site{} }).Policy
	p.Documents, p.Sought, p.Settings, p.Rollout, p.Baseline = nil, nil, nil, nil, nil
	p.Mapping = slices.DeleteFunc(p.Mapping, func(m fact.Mapping) bool { return !strings.EqualFold(m.Repo, src.Name) })
	// An empty list must equal an absent one.
	p.Waivers = append([]fact.Waiver{}, p.Waivers...)
	return *p, nil
}

// Sources names the other repositories that a verdict on a snapshot can tell
// of. A central one that only turned out not to govern is not among them.
func Sources(s *fact.Snapshot) []string {
	var names []string
	for _, input := range s.Inputs {
		if input.Repo != CentralRepo {
			names = append(names, input.Repo)
		}
	}
	for _, p := range []*fact.Policy{s.Base.Policy, s.Head.Policy} {
		for _, d := range cmp.Or(p, &fact.Policy{}).Documents {
			names = append(names, d.Repo)
		}
	}
	return slices.DeleteFunc(union(names), func(name string) bool { return name == "" })
}
