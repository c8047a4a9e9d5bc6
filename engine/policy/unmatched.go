package policy

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// RepoPatterns lists each name and glob by which a policy refers to repositories, once.
func RepoPatterns(p *fact.Policy) []fact.RepoPattern {
	if p == nil {
		return nil
	}
	var all []fact.RepoPattern
	add := func(setting string, patterns ...string) {
		for _, pattern := range patterns {
			if pattern != "" {
				all = append(all, fact.RepoPattern{Setting: setting, Pattern: strings.ToLower(pattern)})
			}
		}
	}
	for _, m := range p.Mapping {
		add("mapping", m.Repo)
	}
	add("deployments", p.Deployments...)
	add("libraries", p.Libraries...)
	add("baseline", p.Baseline...)
	add("rollout", sortedKeys(p.Rollout)...)
	for _, w := range p.Waivers {
		add("waivers", strings.Split(w.Repo, patternSeparator)...)
	}
	slices.SortFunc(all, func(a, b fact.RepoPattern) int {
		return cmp.Or(cmp.Compare(a.Setting, b.Setting), cmp.Compare(a.Pattern, b.Pattern))
	})
	return slices.Compact(all)
}

// patternSeparator joins the patterns of a waiver's Repo. No pattern has a space.
const patternSeparator = ", "

// NameIn returns the name that a pattern includes or excludes. It is false for a glob.
func NameIn(p fact.RepoPattern) (name string, ok bool) {
	name = strings.TrimPrefix(p.Pattern, "!")
	return name, !isGlob(name)
}

// Unmatched returns the patterns that match none of some repositories.
func Unmatched(patterns []fact.RepoPattern, repos []string) []fact.RepoPattern {
	return slices.DeleteFunc(slices.Clone(patterns), func(p fact.RepoPattern) bool {
		return slices.ContainsFunc(repos, func(repo string) bool { return matchRepo(strings.TrimPrefix(p.Pattern, "!"), repo) })
	})
}

// checkRepos reports the names and globs that are known to match nothing, without a
// list of the account: one that the last pull did not find, and a mode or a waiver
// for repositories that the policy does not govern.
func (l *loader) checkRepos() {
	p := l.policy
	if p.Settings[""].Repo != "" || p.Settings["baseline"].Repo != "" {
		return // they are the central repository's to mend
	}
	governed := append(NamedRepos(p), l.home.Name, CentralRepo)
	isCentral := l.home.IsCentral() || len(NamedRepos(p))+len(p.Baseline) > 0
	for _, named := range RepoPatterns(p) {
		name, isName := NameIn(named)
		site := p.Settings[named.Setting]
		mayBePicked := !isName || named.Setting == "baseline" || selector(p.Baseline).picks(name)
		mayBeInBaseline := len(p.Baseline) > 0 && mayBePicked
		switch {
		case isName && l.isAbsent(name):
			l.reportAt(repoUnmatched, site, "'%s' has '%s', and the account has no such repository", named.Setting, named.Pattern)
		case isCentral && !mayBeInBaseline && len(Unmatched([]fact.RepoPattern{named}, governed)) > 0:
			l.reportAt(repoUnmatched, site, "'%s' has '%s', which matches no repository that the policy governs%s", named.Setting, named.Pattern, suggestion(name, governed))
		}
	}
	if len(p.Baseline) > 0 && !slices.ContainsFunc(l.architectures, func(a *architecture) bool { return slices.ContainsFunc(a.controls, Constrains) }) {
		l.reportAt(controlInert, p.Settings["baseline"], "'baseline' enforces nothing, since no control on the architecture's root constrains code")
	}
}

func (l *loader) isAbsent(repo string) bool {
	if l.home.Open == nil || strings.EqualFold(repo, l.home.Name) {
		return false
	}
	_, err := l.home.Open(repo)
	return errors.Is(err, fs.ErrNotExist)
}
