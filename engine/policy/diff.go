package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Difference is one change in what a policy means.
type Difference struct {
	// Subject is what changed, by ids. It is unique among the differences.
	Subject string
	// Summary is a sentence in plain words, with before and after.
	Summary string
	// Before and After are the two states; one is empty if absent.
	Before, After string
	// Loosens is set when the change could let through something that was stopped.
	Loosens bool
	// Node and Relationship are the ids that it bears on, if any.
	Node, Relationship string
	// Site is in the head, or in the base for what was removed.
	Site fact.Site
}

// Diff lists what a change does to the meaning of a policy, what loosens first.
// Either may be nil. Layout, order and spelling count for nothing.
func Diff(base, head *fact.Policy) []Difference {
	base, head = cmp.Or(base, &fact.Policy{}), cmp.Or(head, &fact.Policy{})
	edits := editedDocuments(base, head)
	if isEmpty(base) || isEmpty(head) {
		return wholesale(base, head, edits)
	}
	rules := union(sortedKeys(base.Rules), sortedKeys(head.Rules))
	before, after := termsOf(base, rules), termsOf(head, rules)
	differences := compareAll(before, after, edits)
	differences = append(differences, edits.unexplained(differences, !sameConfigProblems(base, head))...)
	slices.SortStableFunc(differences, func(a, b Difference) int { return a.rank() - b.rank() })
	return differences
}

func (d Difference) rank() int {
	if d.Loosens {
		return 0
	}
	return 1
}

// isEmpty reports a policy that enforces nothing. A baseline needs no node.
func isEmpty(p *fact.Policy) bool {
	return len(p.Nodes) == 0 && (len(p.Baseline) == 0 || len(p.Controls) == 0)
}

// wholesale describes a change to or from a policy that enforces nothing.
func wholesale(base, head *fact.Policy, edits edits) []Difference {
	if len(edits) == 0 {
		return nil
	}
	d := Difference{Subject: "the policy", Before: describePolicy(base), After: describePolicy(head), Loosens: !isEmpty(base), Site: edits[0].site()}
	switch {
	case len(head.Documents) == 0:
		d.Summary = "Deletes the policy, or moves it to where it is not found: nothing would be enforced."
	case isEmpty(head):
		d.Summary = "Leaves the policy without a readable architecture: nothing would be enforced."
	default:
		d.Summary = "Puts in force a policy of " + d.After + "."
	}
	return []Difference{d}
}

func describePolicy(p *fact.Policy) string {
	var digests []string
	for _, d := range p.Documents {
		digests = append(digests, d.Digest)
	}
	if len(digests) == 0 {
		return ""
	}
	digest := digestOf([]byte(strings.Join(union(digests), " ")))
	return fmt.Sprintf("%d nodes and %d relationships (%.12s)", len(p.Nodes), len(p.Relationships), digest)
}

// compareAll tells once of a change to a control that several nodes share.
func compareAll(before, after terms, edits edits) []Difference {
	var differences []Difference
	first, holders := map[string]int{}, map[int][]string{}
	for _, label := range union(sortedKeys(before), sortedKeys(after)) {
		old, now := before[label], after[label]
		t := cmp.Or(now, old)
		d, differs := compare(old, now)
		goesWithParent := t.parent != "" && (before[t.parent] == nil || after[t.parent] == nil)
		if !differs || goesWithParent {
			continue
		}
		d.Site = edits.pick(now, old)
		change := strings.ReplaceAll(d.Summary+d.Before+d.After, t.holder, "")
		if _, told := first[change]; !told {
			first[change], differences = len(differences), append(differences, d)
		}
		holders[first[change]] = append(holders[first[change]], t.holder)
	}
	for i := range differences {
		if all := holders[i]; len(all) > 1 {
			differences[i].Summary = strings.Replace(differences[i].Summary, all[0], listed(all), 1)
		}
	}
	return differences
}

func compare(old, now *term) (Difference, bool) {
	t := cmp.Or(now, old)
	was, is := cmp.Or(old, &term{}).values, cmp.Or(now, &term{}).values
	added, dropped := without(is, was), without(was, is)
	d := Difference{Subject: t.label, Before: strings.Join(was, ", "), After: strings.Join(is, ", "), Node: t.node, Relationship: t.relationship}
	switch {
	case t.whole && old == nil:
		d.After = t.label + when(t.contents() != "", ", with "+t.contents())
		d.Summary, d.Loosens = "Adds "+d.After+".", t.effect != restricts
	case t.whole && now == nil:
		d.Before = t.label + when(t.contents() != "", ", with "+t.contents())
		d.Summary, d.Loosens = "Removes "+d.Before+".", t.effect != permits
	case len(added)+len(dropped) == 0:
		return d, false
	default:
		d.Summary, d.Loosens = describeChange(t, was, is), loosens(t.effect, was, is)
	}
	return d, true
}

func loosens(e effect, was, is []string) bool {
	switch e {
	case permits:
		return len(without(is, was)) > 0
	case restricts:
		return len(without(was, is)) > 0
	case confines:
		return len(was) > 0 && (len(is) == 0 || len(without(is, was)) > 0)
	case orders:
		return slices.ContainsFunc(was, func(old string) bool {
			return !slices.ContainsFunc(is, func(now string) bool { return keepsOrder(old, now) })
		})
	case ranks:
		return strictest(is) < strictest(was) || len(is) > 1
	default:
		return true
	}
}

// keepsOrder reports whether a list still has each item of an old one, in the same order.
func keepsOrder(old, now string) bool {
	items := strings.Split(old, orderSign)
	kept := slices.DeleteFunc(strings.Split(now, orderSign), func(item string) bool { return !slices.Contains(items, item) })
	return slices.Equal(items, kept)
}

func strictest(levels []string) int {
	highest := -1
	for _, level := range levels {
		highest = max(highest, strictness(level))
	}
	return highest
}

func describeChange(t *term, was, is []string) string {
	empty := cmp.Or(when(t.effect == confines, "any"), "none")
	before, after := cmp.Or(listed(was), empty), cmp.Or(listed(is), empty)
	added, dropped := listed(without(is, was)), listed(without(was, is))
	isSingle, isSwap := len(was) <= 1 && len(is) <= 1, added != "" && dropped != ""
	switch {
	case t.effect == ranks && strictest(is) < strictest(was):
		return fmt.Sprintf("Lowers %s from %s to %s.", t.label, before, after)
	case isSingle || isSwap:
		return fmt.Sprintf("Changes %s from %s to %s.", t.label, before, after)
	case added != "":
		return fmt.Sprintf("Adds %s to %s (before: %s; after: %s).", added, t.label, before, after)
	}
	return fmt.Sprintf("Drops %s from %s (before: %s; after: %s).", dropped, t.label, before, after)
}

func sameConfigProblems(base, head *fact.Policy) bool {
	subjects := func(p *fact.Policy) []string {
		var all []string
		for _, problem := range p.Problems {
			all = append(all, when(problem.Area == fact.InConfig, problem.Subject))
		}
		return union(all, []string{""})
	}
	return slices.Equal(subjects(base), subjects(head))
}
