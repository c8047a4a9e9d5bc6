package infra

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// Accesses returns what event sources and IAM let each node's workloads do. It leaves
// out a dead-letter queue that is no asset, which is nobody's data but its source's.
func (in *Infrastructure) Accesses(x *policy.Index) []fact.Access {
	isPlumbing := map[string]bool{}
	for _, a := range in.Assets {
		isPlumbing[a.Name] = a.DeadLetters && len(x.MatchAsset(a.Kind, a.Name).Owners) == 0
	}
	type identity struct {
		node, name string
		kind       fact.AssetKind
		direction  fact.Direction
		site       fact.Site
	}
	var accesses []fact.Access
	seen := map[identity]bool{}
	for _, workload := range in.Workloads {
		node, sure := workload.Node(x)
		for _, access := range workload.Accesses {
			// A statement that all of a node's functions share is one access.
			id := identity{node, access.Name, access.Kind, access.Direction, access.Site}
			if node != "" && !isPlumbing[access.Name] && !seen[id] {
				access.Caller, access.Guessed, seen[id] = workload.party(x, node), !sure, true
				accesses = append(accesses, access)
			}
		}
	}
	return accesses
}

func (workload *Workload) party(x *policy.Index, node string) fact.Party {
	if workload.Code != "" && x.Owner(workload.Code, "") == node {
		return fact.Party{Path: workload.Code}
	}
	return fact.Party{Names: []string{node}}
}

// Node returns the node that a workload belongs to, if any: the one that owns its
// code or, failing that, that its name or image matches, or that owns its archive.
// It is not sure where the name only has the node's among other words.
func (workload *Workload) Node(x *policy.Index) (node string, sure bool) {
	owner := func(file string) string {
		if file == "" {
			return ""
		}
		return x.Owner(file, "")
	}
	if node := owner(workload.Code); node != "" && !x.IsGrouping(node) {
		return node, true
	}
	likely := ""
	for _, name := range workload.Names {
		node, sure := nodeNamed(x, name)
		if sure {
			return node, true
		}
		if likely == "" {
			likely = node
		}
	}
	if node := owner(workload.Archive); node != "" && !x.IsGrouping(node) {
		return node, true
	}
	if node := owner(workload.Code); node != "" {
		return node, true
	}
	return likely, false
}

// nodeNamed matches a workload's name with a node's, but for a prefix such as a
// project's and for words that any workload may have: shop-notifier-prod, or
// NotifierFunction. A name that has the words of two nodes is not sure of either.
func nodeNamed(x *policy.Index, name string) (node string, sure bool) {
	runsCode := func(id string) bool { return !x.IsAsset(id) && !x.IsDatabase(id) && !x.IsGrouping(id) }
	if nodes := x.NodesAt(name, 0); len(nodes) == 1 && runsCode(nodes[0]) {
		return nodes[0], true
	}
	words, longest, matches := distinctiveWords(name), "", []string{}
	for _, candidate := range x.Policy().Nodes {
		own := distinctiveWords(candidate.ID)
		if own == " " || !runsCode(candidate.ID) || len(x.Roots(candidate.ID)) == 0 || !strings.Contains(words, own) {
			continue
		}
		if matches = append(matches, own); len(own) > len(longest) {
			node, longest = candidate.ID, own
		}
	}
	matches = slices.DeleteFunc(matches, func(own string) bool { return own != longest && strings.Contains(longest, own) })
	return node, len(matches) == 1 && strings.HasSuffix(words, longest)
}

// distinctiveWords are a name's words, with a space around each, but for those that say
// what kind of thing it is or where it is deployed.
func distinctiveWords(name string) string {
	const common = " function fn func lambda handler task service svc app dev development test qa uat stage staging stg prod prd production live "
	words := slices.DeleteFunc(spell.Words(name), func(word string) bool { return spell.Among(common, word) })
	return strings.Join(slices.Concat([]string{""}, words, []string{""}), " ")
}
