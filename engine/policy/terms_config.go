package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// setting is a term that is written under a key of the config.
func setting(p *fact.Policy, key, label string, e effect) term {
	return term{label: label, effect: e, sites: []fact.Site{p.Settings[key], p.Settings[""]}}
}

func (ts terms) addSettings(p *fact.Policy, rules []string) {
	ts.add(setting(p, "mode", "the mode", ranks), string(p.Mode))
	for _, pattern := range slices.Concat(p.Ignore, p.UnderBaseline.NeedNoNode) {
		ts.add(setting(p, "ignore", "the ignored paths", permits), placeOf(fact.Mapping{Path: pattern}))
	}
	ts.add(setting(p, "self_approval", "self-approval", permits), when(p.SelfApproval, "allowed"))
	ts.add(setting(p, "require_reason", "the reason for an acceptance", restricts), when(p.RequireReason, "required"))
	ts.add(setting(p, "deployments", "the deployment repositories", unknown), p.Deployments...)
	// A library that is listed shows calls, and can also explain one that asked for review.
	ts.add(setting(p, "libraries", "the library repositories", unknown), p.Libraries...)
	ts.add(setting(p, "type_imports", "the imports of types alone", permits), when(p.AllowTypeImports, "allowed"))
	// A listed guard is missed when it goes, but can also stand in for one that went.
	ts.add(setting(p, "guards", "the guards", unknown), p.Guards...)
	ts.add(setting(p, "approvers", "the approvers", confines), Handles(p.Approvers)...)
	for _, entry := range p.ScopedApprovers {
		// A new entry takes findings from the plain approvers, and may give them to others.
		ts.add(setting(p, "approvers", "the approvers of "+ScopeOf(entry), unknown), Handles(entry.Who)...)
	}
	for repo, mode := range p.Rollout {
		ts.add(setting(p, "rollout", "the rollout", unknown), repo+" in "+string(mode))
	}
	included, excluded := selector(p.Baseline).split()
	ts.add(setting(p, "baseline", "the baseline's repositories", restricts), included...)
	ts.add(setting(p, "baseline", "the exceptions to the baseline", permits), excluded...)
	for _, id := range rules {
		ts.add(setting(p, "rules", "the severity of "+id, ranks), string(SeverityOf(p, id)))
	}
	for _, row := range p.Clients {
		ts.add(setting(p, "clients", "the client calls", unknown), strings.Join(strings.Fields(fmt.Sprintf("%s(%s) %s %s", row.Call, row.Argument, row.Client, row.Host)), " "))
	}
	for _, w := range p.Waivers {
		place := placeOf(fact.Mapping{Repo: w.Repo, Path: cmp.Or(w.Path, ".")})
		waiver := setting(p, "waivers", "the waiver of "+w.Rule+" for '"+place+"'"+when(w.Node != "", " in "+w.Node), permits)
		waiver.whole, waiver.node = true, w.Node
		ts.add(waiver, "expiry: "+w.Expires+"; reason: "+strings.TrimSuffix(w.Reason, "."))
	}
}

func (ts terms) addMappings(p *fact.Policy) {
	sites := map[string]fact.Site{}
	for _, n := range p.Nodes {
		sites[n.ID] = n.Site
	}
	for _, m := range p.Mapping {
		if m.ByName {
			ts.add(setting(p, "mapping", "the ownership of folders by their names", unknown), "on")
			continue
		}
		code := setting(p, "mapping", "the code of "+nodeLabel(m.Node), unknown)
		code.node, code.sites = m.Node, append(code.sites, sites[m.Node])
		ts.add(code, placeOf(m))
	}
}

func (ts terms) addClaims(p *fact.Policy) {
	for _, a := range p.Claims.Agents {
		agent := setting(p, "agents", "the agent "+a.ID(), permits)
		ts.detail(agent, "the capabilities", permits, a.Capabilities...)
		ts.detail(agent, "the mode", unknown, string(a.SeenAs()))
		agent.whole = true
		ts.add(agent, when(a.Name != "", "name: "+a.Name))
	}
	for capability, phases := range p.Claims.CheckedPhases {
		checked := setting(p, "claims", "the checked phases of "+capability, unknown)
		ts.add(checked, when(len(phases) == 0, "no phase"))
		for _, phase := range phases {
			ts.add(checked, string(phase))
		}
	}
	for _, claim := range p.Claims.Required {
		required := setting(p, "claims", "the nodes that need a claim of "+claim.Capability, restricts)
		ts.add(required, append([]string{when(len(claim.Nodes) == 0, "every node")}, claim.Nodes...)...)
	}
}
