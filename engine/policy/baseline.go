package policy

import (
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A baseline binds the repositories that the central mapping lacks by the controls
// on the central architecture's root.
//
// A repository with no architecture of its own becomes one node under those
// controls, and may only tighten them, like any governed one. A repository that
// has one keeps its policy, since a baseline must never switch rules off. It
// gains the controls, and loses the settings that could get round them.

func (l *loader) readBaseline(setting *document.Value) selector {
	baseline, ok := l.readSelector(setting)
	if !ok {
		l.report(configInDoubt, setting, "'baseline' must list %s", selectorHint)
	}
	return baseline
}

// mayBeInBaseline looks under a misspelt key too, and takes a list that cannot be
// read for one that has every repository.
func (l *loader) mayBeInBaseline(config *document.Value) bool {
	return slices.ContainsFunc(config.Members(), func(setting *document.Value) bool {
		if key, _ := nearest(setting.Key, configKeys); key != "baseline" {
			return false
		}
		baseline, ok := l.readSelector(setting)
		return !ok || baseline.picks(l.home.Name)
	})
}

func (l *loader) readUnderBaseline(central *repo) {
	l.readRepo(central)
	baseline := l.baselineOf(central)
	if !l.hasArchitecture(l.home) {
		l.readOwnOnTop(baseline)
		return
	}
	inherited := len(baseline.Problems)
	own := l.readOwn(baseline)
	isBroken := slices.ContainsFunc(own.Problems[inherited:], isFatal)
	if isBroken { // half of a policy is not trusted to refuse, and the baseline still is
		own.Controls = nil
	}
	if isBroken || len(own.Nodes) == 0 {
		containDoubt(own, inherited)
		baseline.Documents, baseline.Problems, baseline.Sought = own.Documents, own.Problems, own.Sought
		baseline.Controls, l.policy = slices.Concat(baseline.Controls, own.Controls), baseline
		return
	}
	l.addBaseline(baseline)
}

func isFatal(problem fact.Problem) bool { return problem.Fatal }

func (l *loader) hasArchitecture(r *repo) bool {
	if f := l.configFile(r); f != nil && f.root.Find("governance") != nil {
		return true
	}
	return slices.ContainsFunc(l.walk(r), isDiscoverable)
}

// baselineOf narrows the central policy, which has just been read, to what binds a
// repository that it does not map.
func (l *loader) baselineOf(central *repo) *fact.Policy {
	p := l.policy
	if p.Controls == nil { // several architectures keep their root controls apart
		for _, a := range l.architectures {
			if a.file.repo == central && !a.nested {
				p.Controls = append(p.Controls, a.controls...)
			}
		}
	}
	for _, c := range heldControls(p) {
		l.otherControls = append(l.otherControls, c.ID)
	}
	node := path.Base(l.home.Name)
	p.Nodes = []fact.Node{{ID: node, Type: "service", Site: p.Settings["baseline"]}}
	p.Mapping = []fact.Mapping{{Repo: l.home.Name, Path: ".", Node: node}}
	p.Relationships, p.Flows, p.Deployments, p.Libraries = nil, nil, nil, nil
	p.Baseline, p.Rollout = nil, nil // they are about the other repositories
	p.UnderBaseline = fact.UnderBaseline{ControlsOnly: true}
	return p
}

// rulesOf lists the ids under which a breach of some controls is reported.
func rulesOf(controls []fact.Control) (ids []string) {
	for _, c := range controls {
		ids = append(ids, c.ID)
		if len(c.ForbiddenInLogs) > 0 {
			ids = append(ids, logRule)
		}
	}
	return union(ids)
}

// addBaseline adds the baseline to the repository's own policy, which has just been read.
func (l *loader) addBaseline(baseline *fact.Policy) {
	own := l.policy
	own.Settings = withEntry(own.Settings, "baseline", baseline.Settings["baseline"])
	controls := slices.Clone(baseline.Controls)
	if baseline.Mode == fact.Observe {
		if own.Mode == fact.Enforce {
			lowerToWarnings(controls)
		}
		own.Controls = append(own.Controls, controls...)
		return
	}
	if own.Mode == fact.Observe {
		onlyWarn(own)
	}
	own.Controls = append(own.Controls, controls...)
	own.UnderBaseline.Rules = rulesOf(controls)
	for _, id := range own.UnderBaseline.Rules {
		l.takeRule(id, baseline)
	}
	own.UnderBaseline.Approvers = approversOfRules(baseline, own.UnderBaseline.Rules)
	// What cannot be read could hold anything.
	if strictness(SeverityOf(own, inputRule)) < strictness(SeverityOf(baseline, inputRule)) {
		own.Rules = withEntry(own.Rules, inputRule, SeverityOf(baseline, inputRule))
	}
	own.UnderBaseline.NeedNoNode, own.Ignore = own.Ignore, nil
}

// approversOfRules says who may accept the findings of each of some rules, by the central policy.
func approversOfRules(baseline *fact.Policy, ids []string) (entries []fact.ScopedApprovers) {
	x := NewIndex(baseline, "")
	for _, id := range ids {
		f := fact.Finding{RuleID: id}
		f.Approvers = x.Approvers(f, fact.Site{})
		if who := ApproversOf(baseline, f); who != nil {
			entries = append(entries, fact.ScopedApprovers{Who: who, Rules: []string{id}})
		}
	}
	return entries
}

// takeRule has the central policy, and not the repository's own, say how severe a rule is and where it is waived.
func (l *loader) takeRule(id string, baseline *fact.Policy) {
	own := l.policy
	if severity, set := own.Rules[id]; set && strictness(severity) < strictness(SeverityOf(baseline, id)) {
		l.overruled(own.Settings["rules"], "lowering "+id+" to "+string(severity))
		delete(own.Rules, id)
	}
	// The log rule also reports the repository's own controls, which the central policy does not lower.
	logsOwn := id == logRule && slices.ContainsFunc(heldControls(own), func(c heldControl) bool { return c.Site.Repo == "" && len(c.ForbiddenInLogs) > 0 })
	_, isRaised := own.Rules[id]
	if severity, set := baseline.Rules[id]; set && !isRaised && !logsOwn {
		own.Rules = withEntry(own.Rules, id, severity)
	}
	waives := func(w fact.Waiver) bool { return w.Rule == id }
	if slices.ContainsFunc(own.Waivers, waives) {
		l.overruled(own.Settings["waivers"], "waiving "+id)
	}
	own.Waivers = slices.DeleteFunc(own.Waivers, waives)
	for _, w := range baseline.Waivers {
		if waives(w) {
			own.Waivers = append(own.Waivers, w)
		}
	}
}

// onlyWarn enforces a policy that was observed, with none of its own findings able to block.
func onlyWarn(p *fact.Policy) {
	p.Mode = fact.Enforce
	for _, id := range union(RuleIDs, sortedKeys(p.Rules)) {
		switch {
		case SeverityOf(p, id) == fact.Off:
		case id == logRule || !slices.Contains(RuleIDs, id):
			delete(p.Rules, id) // each control's own severity then holds
		default:
			p.Rules = withEntry(p.Rules, id, fact.Warning)
		}
	}
	lowerToWarnings(p.Controls)
	for _, n := range p.Nodes {
		lowerToWarnings(n.Controls)
	}
	for _, r := range p.Relationships {
		lowerToWarnings(r.Controls)
	}
	for _, f := range p.Flows {
		lowerToWarnings(f.Controls)
	}
}

func lowerToWarnings(controls []fact.Control) {
	for i := range controls {
		if controls[i].Severity != fact.Off {
			controls[i].Severity = fact.Warning
		}
	}
}

// withEntry sets a key of a map that may be nil.
func withEntry[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}
