package rules

import (
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var unknownAsset = &Rule{
	ID:       "AR-DATA-002",
	Severity: fact.Review,
	Title:    "uses a topic, queue or bucket that is no node, or cannot be resolved",
	Doc: "The rule holds for each kind of which the config's `resources` list any. A table that is no asset asks nothing. " +
		"A name whose known part fits a granted asset is resolved, and a dead-letter or retry companion of a granted asset is silent.\n\n" +
		"It also asks about an access that would break `AR-DATA-001` but is not certain: one that is guessed from a name, or that is to a companion of an asset on which the node has no grant.",
	Fix:           "List the name under `resources` for a data asset that the node is granted, or make the name a constant or a setting in the repository.",
	Architectural: true,
	Run: func(p *Pass) {
		p.reportAccesses(func(use AssetUse) (Violation, bool) {
			switch {
			case use.Granted:
				return Violation{}, false
			case use.Asset != "":
				return likelyUngranted(p, use), use.Guess
			case use.Kind == fact.Table || !p.Policy.Lists(use.Kind):
				return Violation{}, false
			case strings.Contains(use.Name, fact.Hole):
				return unresolvedAsset(use), true
			}
			return undeclaredAsset(use), true
		})
	},
}

func likelyUngranted(p *Pass, use AssetUse) Violation {
	v := ungranted(p, use)
	v.Summary = fmt.Sprintf("%s, which seems to belong to %s, with no grant for %s that.", describeAccess(use), use.Asset, gerund(use.Direction))
	return v
}

func unresolvedAsset(use AssetUse) Violation {
	return Violation{
		Subject:  strings.Join([]string{string(use.Direction), string(use.Kind), use.Name, use.Origin}, " "),
		Summary:  describeAccess(use) + ", whose name cannot be resolved from the repository.",
		Guidance: "Take the name from a constant, or from a setting that a manifest gives a value. If it really is run-time data, a reviewer can accept this finding.",
	}
}

func undeclaredAsset(use AssetUse) Violation {
	kind := use.Kind
	if kind == fact.TopicOrQueue {
		kind = fact.Queue
	}
	resource, id := Quote(fact.Resource{Kind: kind, Name: use.Name}.String()), Quote(use.Name)
	listed := withSnippet("If it belongs to a data asset, add it to the config:", "resources:", "  ASSET: ["+resource+"]")
	node := withSnippet("Otherwise add a node to the architecture:",
		fmt.Sprintf(`{"unique-id": %s, "node-type": "data-asset", "name": %s, "description": "What it holds."}`, id, id))
	return Violation{
		Subject:  strings.Join([]string{string(use.Direction), string(use.Kind), use.Name}, " "),
		Summary:  describeAccess(use) + ", which is no data asset of the architecture.",
		Guidance: listed + "\n\n" + node + "\n\n" + withSnippet("and a relationship:", grantSnippet(use.From, use.Name, use.Direction)...),
	}
}
