package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// readApprovers reads the plain names, and the entries that are for some findings only.
func (l *loader) readApprovers(setting *document.Value) {
	p := l.policy
	for _, item := range setting.List() {
		if !item.Is(document.Object) {
			p.Approvers = append(p.Approvers, l.names(item, "approvers")...)
			continue
		}
		switch entry, ok := l.readScopedApprovers(item); {
		case !ok:
		case len(entry.Nodes)+len(entry.Rules)+len(entry.Paths) == 0:
			p.Approvers = append(p.Approvers, entry.Who...)
		default:
			p.ScopedApprovers = append(p.ScopedApprovers, entry)
		}
	}
}

// readScopedApprovers puts the policy in doubt for any fault, since the entry's
// findings would otherwise fall to other people.
func (l *loader) readScopedApprovers(item *document.Value) (entry fact.ScopedApprovers, ok bool) {
	for _, member := range item.Members() {
		if !slices.Contains(approverKeys, document.Fold(member.Key)) && !strings.HasPrefix(member.Key, "x-") {
			l.report(configInDoubt, member, "an entry of 'approvers' takes who, nodes, rules and paths, and not '%s'%s", member.Key, suggestion(member.Key, approverKeys))
			return entry, false
		}
	}
	if entry.Who = l.names(item.Find("who"), "who"); len(entry.Who) == 0 {
		l.report(configInDoubt, item, "an entry of 'approvers' needs a 'who', such as [\"@example/security\"]")
		return entry, false
	}
	entry.Nodes = l.names(item.Find("nodes"), "nodes")
	for _, id := range l.names(item.Find("rules"), "rules") {
		entry.Rules = append(entry.Rules, ruleID(id))
	}
	for _, written := range item.Find("paths").List() {
		pattern, ok := l.pattern(written, written.Scalar())
		if !ok {
			l.report(configInDoubt, written, "the entry of 'approvers' for %s has a path that cannot be read", listed(entry.Who))
			return entry, false
		}
		entry.Paths = append(entry.Paths, pattern)
	}
	for _, key := range []string{"nodes", "rules", "paths"} {
		if scope := item.Find(key); scope != nil && len(scope.Scalars()) == 0 {
			l.report(configInDoubt, scope, "the entry of 'approvers' for %s has no %s: list some, or leave the key out", listed(entry.Who), key)
			return entry, false
		}
	}
	return entry, true
}

// names reads a list of names, in which one text may hold several.
func (l *loader) names(setting *document.Value, key string) []string {
	if slices.ContainsFunc(setting.List(), func(item *document.Value) bool { return item.Scalar() == "" }) || setting.Is(document.Null) {
		l.report(configInDoubt, setting, "'%s' must be a list of texts, none of them empty", key)
	}
	return splitEach(setting.Scalars())
}

// checkApproverNodes runs once the architecture is read.
func (l *loader) checkApproverNodes(c *config) {
	for _, item := range c.root.Find("approvers").List() {
		for _, id := range splitEach(item.Find("nodes").Scalars()) {
			l.checkNode(item, id, "approvers")
		}
	}
}

// Approvers returns the people and teams of each scoped entry that matches a finding,
// or nil if none does. The finding may be shown in another file than the one that
// causes it, and an entry's path may name either.
func (x *Index) Approvers(f fact.Finding, cause fact.Site) []string {
	if who := x.approversAmong(x.policy.UnderBaseline.Approvers, f, cause); who != nil {
		return who
	}
	return x.approversAmong(x.policy.ScopedApprovers, f, cause)
}

func (x *Index) approversAmong(entries []fact.ScopedApprovers, f fact.Finding, cause fact.Site) []string {
	var who []string
	for _, entry := range entries {
		hasNode := func(id string) bool { return slices.Contains(x.Wholes(f.NodeID), id) }
		hasRule := func(id string) bool { return id == f.RuleID || id == f.ControlID }
		hasPath := func(pattern string) bool {
			matches := func(repo, file string) bool { return repo == "" && Match(pattern, file) }
			return matches(f.Repo, f.Path) || matches(cause.Repo, cause.Path)
		}
		if allows(entry.Nodes, hasNode) && allows(entry.Rules, hasRule) && allows(entry.Paths, hasPath) {
			who = append(who, entry.Who...)
		}
	}
	return Handles(who)
}

// allows is true of a scope that is absent, or that has a match.
func allows(scope []string, matches func(string) bool) bool {
	return len(scope) == 0 || slices.ContainsFunc(scope, matches)
}

// ApproversOf returns who may accept a finding of a verdict under a policy. With
// none, anyone with write access may.
func ApproversOf(p *fact.Policy, f fact.Finding) []string {
	if len(f.Approvers) > 0 || p == nil {
		return f.Approvers
	}
	return Handles(p.Approvers)
}

// Handles spells people and teams as @login and @org/team, sorted and once each.
func Handles(names []string) []string {
	var handles []string
	for _, name := range names {
		handles = append(handles, "@"+strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "@")))
	}
	return union(handles)
}

// ScopeOf says which findings an entry is for, as in "AR-NET-001 in payments under src/pay".
func ScopeOf(entry fact.ScopedApprovers) string {
	part := func(before string, values []string) string {
		return when(len(values) > 0, before+strings.Join(union(values), ", "))
	}
	return cmp.Or(part("", entry.Rules), "findings") + part(" in ", entry.Nodes) + part(" under ", entry.Paths)
}
