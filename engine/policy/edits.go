package policy

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// An edit is a document whose content differs between two policies.
type edit struct {
	fact.Document
	// before is the base's digest, and Digest the head's. Either may be empty.
	before string
	// named marks a document that the head still refers to.
	named bool
	// moved marks content that the other side has under another name.
	moved bool
}

type edits []edit

func (e edit) site() fact.Site { return fact.Site{Repo: e.Repo, Path: e.Path, Line: 1} }

func editedDocuments(base, head *fact.Policy) edits {
	byPath := map[string]*edit{}
	for _, d := range base.Documents {
		byPath[d.Repo+":"+d.Path] = &edit{Document: fact.Document{Repo: d.Repo, Path: d.Path, Kind: d.Kind}, before: d.Digest}
	}
	for _, d := range head.Documents {
		key := d.Repo + ":" + d.Path
		byPath[key] = &edit{Document: d, named: true, before: cmp.Or(byPath[key], &edit{}).before}
	}
	var changed edits
	gone, come := map[string]bool{}, map[string]bool{}
	for _, key := range sortedKeys(byPath) {
		if e := byPath[key]; e.before != e.Digest {
			changed = append(changed, *e)
			gone[e.before], come[e.Digest] = gone[e.before] || e.Digest == "", come[e.Digest] || e.before == ""
		}
	}
	for i, e := range changed {
		movedHere, movedAway := e.before == "" && gone[e.Digest], e.Digest == "" && come[e.before]
		changed[i].moved = movedHere || movedAway
	}
	slices.SortStableFunc(changed, func(a, b edit) int { return a.rank() - b.rank() })
	return changed
}

// rank orders edits by how sure it is that the file itself was touched: one that
// only came into the policy or left it may have been there all along.
func (e edit) rank() int {
	switch {
	case e.named && e.before != "":
		return 0
	case e.Kind == fact.ConfigDocument:
		return 1
	case e.Kind == fact.ArchitectureDocument:
		return 2
	}
	return 3
}

// pick chooses, of the places where a term may be written, one that was edited.
func (es edits) pick(sides ...*term) fact.Site {
	var sites []fact.Site
	for _, t := range sides {
		if t != nil {
			sites = append(sites, t.sites...)
		}
	}
	if len(es) == 0 {
		return cmp.Or(sites...)
	}
	for _, site := range sites {
		if slices.ContainsFunc(es, func(e edit) bool { return e.Repo == site.Repo && e.Path == site.Path && e.rank() == es[0].rank() }) {
			return site
		}
	}
	return es[0].site()
}

// unexplained reports the edits that no difference accounts for: to metadata, to a
// schema or pattern, or to keys that only other tools read. All that a config
// can say is a term, so its edits count only if its faults differ.
func (es edits) unexplained(known []Difference, configFaultsDiffer bool) []Difference {
	explained := map[string]bool{}
	for _, d := range known {
		explained[siteName(d.Site)] = true
	}
	var differences []Difference
	for _, e := range es {
		name := siteName(e.site())
		binding := e.Kind == fact.SchemaDocument || e.Kind == fact.PatternDocument
		isIncidental := len(known) > 0 && e.isIncidental()
		isExplained := isIncidental || explained[name] && !binding
		isAllTerms := e.Kind == fact.ConfigDocument && !configFaultsDiffer
		if e.moved || isExplained || isAllTerms {
			continue
		}
		differences = append(differences, Difference{
			Subject: name, Summary: e.describe(name, binding), Before: e.before, After: e.Digest,
			Loosens: binding && e.before != "", Site: e.site(),
		})
	}
	return differences
}

// isIncidental reports whether an edit is only the means of another difference,
// as the files of a control come and go with it.
func (e edit) isIncidental() bool {
	comesOrGoes := e.before == "" || !e.named
	return e.Kind == fact.PinsDocument || e.Kind != fact.PatternDocument && comesOrGoes
}

func (e edit) describe(name string, binding bool) string {
	what := "the " + string(e.Kind) + " " + name
	switch {
	case e.before == "":
		return "Makes " + what + " part of the policy."
	case e.Digest == "":
		return "Takes " + what + " out of the policy."
	case e.Kind == fact.ConfigDocument:
		return "Changes a part of " + what + " that has no effect; plumbgate validate says why."
	case binding:
		return "Changes what " + what + " requires."
	}
	return "Changes " + what + " in ways that alter no rule on code, such as its names or metadata."
}
