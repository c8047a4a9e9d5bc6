// Package observe writes down all that a decision on a change depends on.
//
// It has one definition:
//
//	facts(tree) = all that the engine finds in one whole tree, under the base's policy
//	check       = Decide(facts(base), facts(head), the changed lines)
//	check --all = the same, with an empty base
//
// Package index makes that cheap. The base's view is usually stored already, the
// head's recomputes only the answers that read something changed, and the snapshot
// takes only the answers that differ, since the rest would subtract.
//
// So when a change edits ORDERS_URL in compose.yml, no source file has changed, yet
// the endpoints of the node that reads it differ. Both versions of the call that
// moved go into the snapshot, and the node's other calls do not.
package observe
