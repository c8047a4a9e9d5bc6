package rules

import (
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

var unmapped = &Rule{
	ID:       "AR-MAP-001",
	Severity: fact.Review,
	Title:    "touches source that belongs to no node",
	Doc: "Source is code in a programming language. Where it belongs to no node, no relationship can be checked for it, so a person is asked. " +
		"Shared code that a node reaches is judged as that node's. It asks nothing, and nor does the rest of its library or folder, " +
		"unless the edit is to a program's entry point, or to a function that connects somewhere and that no node runs. " +
		"Build files, manifests, scripts, documents, tests and ignored paths need no node, and deleting a file asks nothing.",
	Fix:           "Map the folder to a node in the config, or list it under `ignore`.",
	Scope:         Change,
	Architectural: true,
	Run: func(p *Pass) {
		if len(p.Snapshot.Base.Policy.Nodes) == 0 && Fatal(p.Snapshot.Base.Policy) != nil {
			return // no file could have a node, which AR-INPUT-001 says once
		}
		for _, change := range p.Snapshot.Changes {
			if !needsNode(p.Snapshot.Base.Policy, change) || len(p.ownersOf(change.Path)) > 0 {
				continue
			}
			if policy.IsLibrary(p.Snapshot.Base.Policy, p.Snapshot.Repo) {
				p.Report(Violation{
					Subject: change.Path, Shape: change.HeadBlob, Site: fact.Site{Path: change.Path},
					Summary:  "This edits a function of a library that connects somewhere, and the nodes that run it are in other repositories.",
					Guidance: "Have an approver confirm that each node which calls it may reach that destination.",
				})
				continue
			}
			folder := path.Dir(change.Path)
			if folder == "." {
				folder = change.Path
			}
			p.Report(Violation{
				Subject: change.Path, Shape: change.HeadBlob, Site: fact.Site{Path: change.Path},
				Summary: "This source file belongs to no node, so its calls cannot be judged.",
				Guidance: withSnippet("Map it to its node in the config, or list it under ignore if it is no part of the system:",
					"mapping:", "  - {path: "+Quote(folder)+", node: NODE}"),
			})
		}
	},
}

func needsNode(p *fact.Policy, change fact.Change) bool {
	isSource := change.Role == fact.Source && !change.Deleted()
	isExempt := slices.ContainsFunc(p.UnderBaseline.NeedNoNode, func(pattern string) bool { return policy.Match(pattern, change.Path) })
	return isSource && !change.Reached && !isExempt
}
