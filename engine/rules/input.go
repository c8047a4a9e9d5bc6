package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// InputID is the rule for what cannot be judged.
const InputID = "AR-INPUT-001"

var input = &Rule{
	ID:       InputID,
	Severity: fact.Review,
	Title:    "cannot be judged in full",
	Doc: "Doubt asks a person. The rule trips for a file that cannot be read, such as source in an unsupported language, a file past a limit, a symlink out of the tree or a submodule; " +
		"for a change to a node with a control whose config cannot be loaded; and for any change to code while the base branch's policy is broken.\n\n" +
		"A broken policy refuses nothing: every error is a review until it is mended, so the repair can always be merged.",
	Fix:   "Have a person review the file, or list it under `ignore` if it is no part of the system.",
	Scope: Change,
	Run: func(p *Pass) {
		reportUnread(p)
		reportBrokenPolicy(p)
		reportUnloadableControls(p)
	},
}

func reportUnread(p *Pass) {
	for _, file := range p.Snapshot.Unread {
		if file.Repo != "" {
			reportUnopened(p, file)
			continue
		}
		site := fact.Site{Path: file.Path}
		p.Report(Violation{
			Node: p.NodeAt(site), Subject: file.Path, Shape: file.Blob, Site: site,
			Summary: fmt.Sprintf("This file cannot be judged: %s.", strings.TrimSuffix(file.Cause, ".")),
		})
	}
}

func reportUnopened(p *Pass, repo fact.Unread) {
	site, shape := wholeChange(p)
	p.Report(Violation{
		Subject: "repository " + repo.Repo, Shape: shape, Site: cmp.Or(site, p.Snapshot.Base.Policy.Settings["deployments"], p.Snapshot.Base.Policy.Settings["libraries"]),
		Summary:  fmt.Sprintf("The change cannot be judged in full without the repository %s: %s.", repo.Repo, repo.Cause),
		Guidance: "On your machine, run `plumbgate pull`. For a pull request, install the App on that repository.",
	})
}

// wholeChange places a finding about all of a change's code, and ties it to that code.
func wholeChange(p *Pass) (first fact.Site, shape string) {
	var content []string
	for _, t := range p.touched(fact.Source, fact.Script, fact.Manifest) {
		first.Path, content = cmp.Or(first.Path, t.path), append(content, t.shape())
	}
	return first, strings.Join(content, "\x00")
}

func reportBrokenPolicy(p *Pass) {
	problem := Fatal(p.Snapshot.Base.Policy)
	if problem == nil {
		return
	}
	site, shape := wholeChange(p)
	if site.Path == "" {
		return
	}
	p.Report(Violation{
		Subject: "policy", Shape: shape, Site: site,
		Trace:    []fact.Step{{Site: problem.Site, Note: "the policy is broken here"}},
		Summary:  fmt.Sprintf("The change cannot be judged, because %s is broken on the base branch: %s", problem.Site.Path, problem.Message),
		Guidance: "Mend the policy on the base branch; `plumbgate validate` lists its problems. Until then a person must review each change.",
	})
}

func reportUnloadableControls(p *Pass) {
	for _, t := range p.touched(fact.Source, fact.Script, fact.Manifest) {
		reported := map[string]bool{}
		for _, control := range p.controlsOf(t.node) {
			if control.Unloadable == "" || t.node == "" || reported[control.ID] {
				continue
			}
			reported[control.ID] = true
			p.Report(Violation{
				Node: t.node, Subject: "control " + control.ID, Shape: t.shape(), Site: fact.Site{Path: t.path},
				Trace:    []fact.Step{{Site: control.Site, Note: "declares the control " + control.ID}},
				Summary:  fmt.Sprintf("The control %s of %s cannot be checked: %s.", control.ID, t.node, strings.TrimSuffix(control.Unloadable, ".")),
				Guidance: "Make the control's config readable from the repository: map its URL under `references` in the config, or pin it with `plumbgate pull`.",
			})
		}
	}
}
