package observe

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// PolicyElsewhere is why a changed policy file is skipped when the request
// brings its own policy.
const PolicyElsewhere = "the policy is taken from elsewhere"

const routine = "not source or settings"

// A change is one path on both sides. One of the files may be absent.
type change struct{ base, head *file }

func (c change) sides() [2]*file { return [2]*file{c.base, c.head} }

// latest is the head's file, or the base's if the change deletes it.
func (c change) latest() *file {
	if c.head.exists() {
		return c.head
	}
	return c.base
}

// selectChanges sorts the changed paths into those to judge and those to skip,
// and reads the former.
func (o *observation) selectChanges() {
	changed := o.Changes
	if o.Scope == Standing {
		changed = o.everyFile()
	}
	var candidates []change
	for _, c := range changed {
		candidates = append(candidates, o.admit(c)...)
	}
	o.judge(candidates)
}

func (o *observation) everyFile() []tree.Change {
	var all []tree.Change
	for _, entry := range o.head.all() {
		if _, ignored := o.index.Ignored(entry.Path); !ignored && !o.isPolicy(entry.Path) {
			all = append(all, tree.Change{Path: entry.Path, Head: entry})
		}
	}
	return all
}

// admit returns what there is to read for one changed path.
func (o *observation) admit(changed tree.Change) []change {
	c := change{o.base.fileAt(changed.Path, changed.Base), o.head.fileAt(changed.Path, changed.Head)}
	reason, ignored := o.index.Ignored(changed.Path)
	// Naming source as a part of the policy does not exempt it.
	switch isPolicy := o.isPolicy(changed.Path) && !c.head.isCode(); {
	case isPolicy && o.Policy != nil:
		o.skip(changed.Path, PolicyElsewhere)
	case isPolicy:
		c.base.role, c.head.role = fact.PolicyFile, fact.PolicyFile
		return []change{c}
	case o.policy == nil:
	case ignored:
		o.skip(changed.Path, reason)
	case changed.Head.Kind == tree.Submodule:
		o.admitSubmodule(c.head)
	case c.head.entry.Kind == tree.Dir:
		return o.linkedFolder(c.head)
	case c.head.role != "" || c.head.fault != nil || mayHaveShebang(changed.Path):
		return []change{c}
	default:
		o.skip(changed.Path, routine)
	}
	return nil
}

func (o *observation) admitSubmodule(f *file) {
	holdsRoot := func(m fact.Mapping) bool { return strings.HasPrefix(m.Path, f.path+"/") }
	if f.node() == "" && !slices.ContainsFunc(o.policy.Mapping, holdsRoot) {
		o.skip(f.path, "a submodule that belongs to no node")
		return
	}
	o.cannotJudge(f, errors.New("it is a submodule, whose code is in another repository"))
}

// linkedFolder judges the files behind a symlink as if they stood in its place.
func (o *observation) linkedFolder(link *file) []change {
	var behind []change
	for _, entry := range o.head.walk(link.entry.Path, nil) {
		name := path.Join(link.path, strings.TrimPrefix(entry.Path, link.entry.Path))
		if _, ignored := o.index.Ignored(name); ignored {
			continue
		}
		if head := o.head.fileAt(name, entry); head.role != "" {
			behind = append(behind, change{o.base.fileAt(name, o.base.resolve(name)), head})
		}
	}
	return behind
}

// judge reads candidates, and adds those that rules read to the changes.
func (o *observation) judge(candidates []change) {
	go o.prepareGates(languagesOf(candidates)) // while git reads
	inBatches(len(candidates), func(from, to int) {
		var before, after []*file
		for _, c := range candidates[from:to] {
			before, after = append(before, c.base), append(after, c.head)
		}
		o.load(append(before, after...)...)
		for _, c := range candidates[from:to] {
			o.narrow(c)
		}
	})
	for _, c := range candidates {
		switch {
		case c.unchanged():
		case c.latest().role == "" && !errors.Is(c.head.fault, tree.ErrEscapes):
			o.skip(c.head.path, routine)
		default:
			o.changes = append(o.changes, c)
		}
	}
	slices.SortStableFunc(o.changes, func(a, b change) int { return strings.Compare(a.head.path, b.head.path) })
}

func languagesOf(changes []change) map[string]bool {
	languages := map[string]bool{}
	for _, c := range changes {
		if c.head.isCode() {
			languages[c.head.language.Name] = true
		}
	}
	return languages
}

func (o *observation) prepareGates(languages map[string]bool) {
	for language := range languages {
		if o.catalog != nil {
			o.catalog.Prepare(language)
		}
	}
}

// unchanged recognises a file that only looked changed until it was read.
func (c change) unchanged() bool {
	base, head := c.base.entry, c.head.entry
	base.ID, head.ID = c.base.id(), c.head.id()
	return base.Same(head) && base.Path == head.Path || len(c.head.text) > 0 && bytes.Equal(c.base.text, c.head.text)
}

func (o *observation) skip(name, reason string) {
	o.snapshot.Skipped = append(o.snapshot.Skipped, fact.Skipped{Path: name, Reason: reason})
}

func (o *observation) cannotJudge(f *file, cause error) {
	o.snapshot.Unread = append(o.snapshot.Unread, fact.Unread{Path: f.path, Blob: f.id(), Cause: cause.Error()})
}
