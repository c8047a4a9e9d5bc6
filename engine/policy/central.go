package policy

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// centralConfig returns the account's central repository with its config, or nil
// if there is none or this is it. The error is why that cannot be told.
func (l *loader) centralConfig() (*file, error) {
	if l.home.Name == "" || l.home.IsCentral() {
		return nil, nil
	}
	central, err := l.open(CentralRepo)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return l.configFile(central), nil
}

// readInDoubt reads a repository's own policy where a central one may overrule
// it, and so drops the settings that would let a change through unseen.
func (l *loader) readInDoubt(cause error) {
	l.reportAt(repoUnavailable, fact.Site{Repo: CentralRepo, Path: ConfigPath}, "the account's central policy cannot be opened: %v", cause)
	l.readRepo(l.home)
	p := l.policy
	p.Mode, p.Ignore, p.Approvers, p.ScopedApprovers, p.SelfApproval = fact.Enforce, nil, nil, nil, false
}

// namesRepo looks for a repository wherever a mapping could be, so that a
// misspelt key does not release every repository at once.
func (l *loader) namesRepo(config *document.Value, name string) bool {
	named := slices.Concat(config.Find("deployments").List(), config.Find("libraries").List())
	for _, setting := range config.Members() {
		if key, _ := nearest(setting.Key, configKeys); key == "mapping" {
			for _, entry := range mappingEntries(setting) {
				named = append(named, entry.Children...)
			}
		}
	}
	return slices.ContainsFunc(named, func(v *document.Value) bool {
		_, isRepoKey := nearest(v.Key, []string{"repo", "repository"})
		isListed := v.Key == "" || v.Parent == config // an item of a list, or a lone name in its place
		return (isRepoKey || isListed) && strings.EqualFold(l.repoName(v.Scalar()), name)
	})
}

// readOwn reads the repository's own policy, after the central one whose documents and problems it carries on.
func (l *loader) readOwn(central *fact.Policy) *fact.Policy {
	l.policy = &fact.Policy{Documents: central.Documents, Problems: central.Problems, Sought: central.Sought}
	central.Waivers = slices.DeleteFunc(central.Waivers, func(w fact.Waiver) bool { return w.Repo != "" })
	l.nodes = map[string]int{}
	if l.central == nil { // it stands alone, so its ids clash with none of the central ones
		clear(l.relationships)
	}
	l.readRepo(l.home)
	return l.policy
}

// readOwnOnTop reads the repository's own policy, and keeps only what tightens the central one.
func (l *loader) readOwnOnTop(central *fact.Policy) {
	l.central = NewIndex(central, l.home.Name)
	inherited := len(central.Problems)
	local := l.readOwn(central)
	containDoubt(local, inherited)
	central.Documents, central.Problems, central.Sought = local.Documents, local.Problems, local.Sought
	l.policy = central
	l.tightenSettings(local)
	l.tightenArchitecture(local)
}

// containDoubt keeps a broken local file from putting the central policy in doubt,
// which would turn its refusals into reviews. Changes still ask a person, as they
// do under any control that cannot be read.
func containDoubt(local *fact.Policy, inherited int) {
	for i := inherited; i < len(local.Problems); i++ {
		if problem := &local.Problems[i]; problem.Fatal {
			problem.Fatal = false
			local.Controls = append(local.Controls, fact.Control{ID: "local-policy", Unloadable: problem.Message, Site: problem.Site})
		}
	}
}

// isCentralNode reports a node of the central policy, while the repository's own is read on top of it.
func (l *loader) isCentralNode(id string) bool { return l.central != nil && l.central.Node(id) != nil }

func (l *loader) overruled(site fact.Site, what string) {
	l.reportAt(centralPrevails, site, "%s has no effect: under a central policy, a repository may only add and tighten", what)
}

func (l *loader) tightenSettings(local *fact.Policy) {
	p := l.policy
	// Clients are among them because a row can hide the built-in one for the same call.
	for _, key := range []string{"hosts", "resources", "guards", "type_imports", "clients", "ignore", "waivers", "approvers", "self_approval", "require_reason", "deployments", "libraries", "baseline", "rollout", "agents", "claims"} {
		if site, set := local.Settings[key]; set {
			l.overruled(site, "'"+key+"'")
		}
	}
	if site, set := local.Settings["mode"]; set && local.Mode == fact.Enforce {
		p.Mode, p.Settings["mode"] = fact.Enforce, site
	} else if set && p.Mode == fact.Enforce {
		l.overruled(site, "the mode observe")
	}
	for _, id := range sortedKeys(local.Rules) {
		if strictness(local.Rules[id]) < strictness(SeverityOf(p, id)) {
			l.overruled(local.Settings["rules"], "lowering "+id+" to "+string(local.Rules[id]))
			continue
		}
		p.Rules, p.Settings["rules"] = withEntry(p.Rules, id, local.Rules[id]), local.Settings["rules"]
	}
}

// tightenArchitecture takes local controls and flows, and local nodes as parts
// of the central node that owns their code. Parts inherit that node's controls
// and relationships, and have no address, so they can reach nothing new.
func (l *loader) tightenArchitecture(local *fact.Policy) {
	p := l.policy
	parts := l.adoptParts(local)
	for _, node := range local.Nodes {
		if own := l.central.Node(node.ID); own != nil {
			own.Controls = append(own.Controls, node.Controls...)
		}
	}
	for _, node := range local.Nodes {
		if parts[node.ID] {
			node.Hosts, node.Interfaces, node.Resources = nil, nil, nil
			p.Nodes = append(p.Nodes, node)
		}
	}
	for _, r := range local.Relationships {
		l.tightenRelationship(r, parts)
	}
	p.Flows = append(p.Flows, local.Flows...)
	p.Controls = append(p.Controls, local.Controls...)
}

func (l *loader) tightenRelationship(r fact.Relationship, parts map[string]bool) {
	same := slices.IndexFunc(l.policy.Relationships, func(c fact.Relationship) bool { return c.Kind == r.Kind && c.From == r.From && c.To == r.To })
	switch {
	case same >= 0:
		l.policy.Relationships[same].Controls = slices.Concat(l.policy.Relationships[same].Controls, r.Controls)
	case parts[r.From] && parts[r.To] && r.Kind == fact.Connects:
		l.policy.Relationships = append(l.policy.Relationships, r)
	default:
		l.overruled(r.Site, "the relationship '"+r.ID+"' from "+r.From+" to "+r.To)
	}
}

// adoptParts keeps the local mappings that divide one central node's code.
func (l *loader) adoptParts(local *fact.Policy) map[string]bool {
	parts := map[string]bool{}
	owners := map[string]string{}
	for _, m := range local.Mapping {
		owner := l.soleOwner(fixedPart(m.Path))
		declared, known := l.nodes[m.Node]
		isNewNode := known && !l.isCentralNode(m.Node)
		hasOtherOwner := parts[m.Node] && owners[m.Node] != owner
		inOneNode := owner != "" && m.Repo == "" && !hasOtherOwner
		switch {
		case owner == m.Node:
			continue
		case !isNewNode || !inOneNode:
			l.overruled(cmp.Or(l.mappingSites[m], fact.Site{Path: ConfigPath}), "mapping '"+placeOf(m)+"' to "+m.Node)
			continue
		case !parts[m.Node]:
			l.policy.Relationships = append(l.policy.Relationships, fact.Relationship{
				ID: owner + "/parts", Kind: fact.ComposedOf, From: owner, To: m.Node, Site: local.Nodes[declared].Site,
			})
		}
		parts[m.Node], owners[m.Node] = true, owner
		l.policy.Mapping = append(l.policy.Mapping, m)
	}
	return parts
}

// soleOwner is the central node that owns everything at a path, if one does.
func (l *loader) soleOwner(path string) string {
	owner := l.central.Owner(path, "")
	for node, mappings := range l.central.byNode {
		for _, m := range mappings {
			fixed := fixedPart(m.Path)
			overlaps := within(fixed, path) || isGlob(m.Path) && within(path, fixed)
			if node != owner && overlaps {
				return ""
			}
		}
	}
	return owner
}
