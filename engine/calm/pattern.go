package calm

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

// Where a pattern lists its nodes and relationships, and how it fixes an id.
const (
	patternNodes         = "properties/nodes/prefixItems"
	patternRelationships = "properties/relationships/prefixItems"
	patternOptions       = "relationship-type/properties/options/prefixItems"
	fixedID              = "properties/unique-id/const"
	fixedInterfaceID     = "properties/interfaces/prefixItems/*/" + fixedID
)

// inPattern ends the names of the rules on patterns.
const inPattern = "-in-pattern"

// inAnyBranch are the paths to something in an entry, or in one of its alternatives.
func inAnyBranch(entry, rest string) []string {
	return []string{entry + rest, entry + "oneOf/*/" + rest, entry + "anyOf/*/" + rest}
}

// declared are the paths to the ids that a pattern gives the members of a list,
// in a fixed place or, under "items", in any.
func declared(list string) []string {
	return slices.Concat(inAnyBranch(list+"/*/", fixedID), inAnyBranch(anyPlace(list)+"/", fixedID))
}

func anyPlace(list string) string { return strings.TrimSuffix(list, "prefixItems") + "items" }

func (v *Validator) lintPattern(root *document.Value) {
	const kinds, ends = "**/relationship-type/", "**/relationship-type/const/connects/*"
	l, nodes := linter{v, root, inPattern}, idsAt(root, declared(patternNodes)...)
	if properties := root.Get("properties"); properties != nil {
		l.hasLists("pattern-has-nodes-relationships", properties)
	}
	l.noBlanks("pattern-has-no-empty-properties")
	l.placeholders("pattern-has-no-placeholder-properties-")
	for _, kind := range root.Select("**/type") {
		if strings.Contains(kind.Text, "boolean") {
			l.warnf("avoid-boolean-properties", kind, "is boolean; an enum leaves room to grow")
		}
	}
	l.exist("connects-relationship-references-existing-nodes", "node", nodes, "**/connects/source/node", "**/connects/destination/node")
	l.exist("relationship-references-existing-nodes", "node", nodes, kinds+"*/*/actor", kinds+"*/*/container", kinds+"*/*")
	l.exist("group-relationship-references-existing-nodes", "node", nodes, kinds+"**/nodes/*")
	l.exist("group-relationship-with-const-nodes-references-existing-nodes", "node", nodes, kinds+"**/nodes/const/*")
	l.exist("referenced-interfaces-defined", "interface", idsAt(root, "**/interfaces/prefixItems/*/"+fixedID), ends+"/interfaces/*")
	offered := interfacesInPattern(root)
	for _, end := range root.Select(ends) {
		l.onNode(end, end.Get("interfaces").Items(), offered[end.Get("node").Scalar()])
	}
	l.referenced("pattern-nodes-must-be-referenced", patternNodes+"/*/"+fixedID, "**/relationship-type")
	l.uniqueIDs(slices.Concat(declared(patternNodes), declared(patternRelationships), []string{patternNodes + "/*/" + fixedInterfaceID})...)
	l.options()
}

// interfacesInPattern knows an entry by its first id, and pools its alternatives.
func interfacesInPattern(root *document.Value) map[string]ids {
	offered := map[string]ids{}
	for _, path := range inAnyBranch(anyPlace(patternNodes)+"/", "") {
		for _, entry := range root.Select(strings.TrimSuffix(path, "/")) {
			offered[entry.Get("properties").Get("unique-id").Get("const").Scalar()] = idsAt(entry, fixedInterfaceID)
		}
	}
	for _, entry := range root.Select(patternNodes + "/*") {
		var names []*document.Value
		for _, path := range inAnyBranch("", fixedID) {
			names = append(names, entry.Select(path)...)
		}
		if len(names) > 0 && offered[names[0].Text] == nil {
			offered[names[0].Text] = idsAt(entry, inAnyBranch("", fixedInterfaceID)...)
		}
	}
	return offered
}

func (l linter) options() {
	for _, options := range l.root.Select("**/" + patternOptions) {
		if len(options.Children) > 1 {
			l.errorf("pattern-option-relationship-must-have-max-one-item", options, "must have one item at most")
		}
		for _, option := range options.Children {
			if (option.Get("oneOf") == nil) == (option.Get("anyOf") == nil) {
				l.errorf("pattern-option-relationship-must-only-have-oneof-or-anyof-items", option, "must have either oneOf or anyOf")
			}
		}
		l.optional(options, "nodes", patternNodes)
		l.optional(options, "relationships", patternRelationships)
	}
}

// optional reports a choice that names what the pattern demands anyway.
func (l linter) optional(options *document.Value, list, entries string) {
	paths := declared(entries)
	always, sometimes := idsAt(l.root, paths[0]), idsAt(l.root, paths[1:]...)
	for _, name := range options.Select("**/" + list + "/const/*") {
		if id := name.Canonical(); always[id] && !sometimes[id] {
			l.errorf(list+"-referenced-in-pattern-decision-must-be-in-oneof-or-anyof-block", name, "names %s, which the pattern does not make optional", id)
		}
	}
}

// chosen narrows a pattern to the alternatives that an architecture picked: the
// first entry of each of its options relationships.
func chosen(pattern, architecture *document.Value) map[*document.Value][]*document.Value {
	decisions := &document.Value{Kind: document.Array}
	options := architecture.Select("relationships/*/relationship-type/options")
	if len(options) == 0 {
		return nil
	}
	for _, list := range options {
		decisions.Children = append(decisions.Children, list.Items()[:min(len(list.Items()), 1)]...)
	}
	narrowed := map[*document.Value][]*document.Value{}
	narrow := func(path, by string, picked ids) {
		for _, prefix := range pattern.Select(path) {
			narrowed[prefix] = pickedEntries(prefix, by, picked)
		}
	}
	narrow(patternNodes, fixedID, idsAt(decisions, "*/nodes/*"))
	narrow(patternRelationships, fixedID, idsAt(decisions, "*/relationships/*"))
	narrow(patternRelationships+"/**/"+patternOptions, "properties/description/const", idsAt(decisions, "*/description"))
	return narrowed
}

func pickedEntries(prefix *document.Value, by string, picked ids) []*document.Value {
	var entries []*document.Value
	for _, entry := range prefix.Items() {
		branches := entry.Find("oneOf", "anyOf")
		if branches == nil {
			entries = append(entries, entry)
		}
		for _, branch := range branches.Items() {
			if slices.ContainsFunc(branch.Select(by), func(name *document.Value) bool { return picked[name.Canonical()] }) {
				entries = append(entries, branch)
			}
		}
	}
	return entries
}
