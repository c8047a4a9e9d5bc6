package observe

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/parallel"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// PolicyElsewhere is why a changed policy file is skipped when the request
// brings its own policy.
const PolicyElsewhere = "the policy is taken from elsewhere"

const routine = "not source or settings"

// A change is a path to judge.
type change struct {
	fact.Change
	// fault is why its head cannot be judged in full, or "".
	fault string
}

// selectChanges sorts the changed paths into those to judge and those to skip.
func (o *observation) selectChanges() {
	changed := o.Changes
	if o.Scope == Standing {
		changed = o.everyFile()
	}
	for _, c := range changed {
		o.admit(c)
	}
	slices.SortStableFunc(o.changes, func(a, b change) int { return strings.Compare(a.Path, b.Path) })
}

func (o *observation) everyFile() (all []tree.Change) {
	if o.policy == nil {
		return nil
	}
	entries, err := tree.Files(o.Head)
	o.fail(err)
	files := parallel.Map(entries, func(entry tree.Entry) *inventory.Path { return o.files.Of(entry.Path) })
	for i, entry := range entries {
		if files[i].IsJudged() && !o.isPolicy(entry.Path) {
			all = append(all, tree.Change{Path: entry.Path, Head: entry})
		}
	}
	return all
}

func (o *observation) admit(c tree.Change) {
	_, isCode := lang.Of(c.Path)
	// Naming source as a part of the policy does not exempt it.
	switch isPolicy := o.isPolicy(c.Path) && (!isCode || manifest.Reads(c.Path)); {
	case isPolicy && o.Policy != nil:
		o.skip(c.Path, PolicyElsewhere)
	case isPolicy:
		o.judge(c, fact.PolicyFile)
	case o.policy == nil:
	case !o.files.Of(c.Path).IsJudged() && !o.isReached(c.Path):
		o.skip(c.Path, o.files.Of(c.Path).Ignored)
	case c.Head.Kind == tree.Submodule:
		o.admitSubmodule(c.Head)
	default:
		o.admitFile(c)
	}
}

// isReached reports a file of which some node runs a part, and that is not its own judged code.
func (o *observation) isReached(name string) bool {
	return o.head.view != nil && len(o.calls.Reaching(o.head.reader, name)) > 0
}

func (o *observation) admitSubmodule(entry tree.Entry) {
	holdsRoot := func(m fact.Mapping) bool { return strings.HasPrefix(m.Path, entry.Path+"/") }
	if o.files.Owner(entry.Path) == "" && !slices.ContainsFunc(o.policy.Mapping, holdsRoot) {
		o.skip(entry.Path, "a submodule that belongs to no node")
		return
	}
	o.snapshot.Unread = append(o.snapshot.Unread, fact.Unread{Path: entry.Path, Blob: entry.ID, Cause: "it is a submodule, whose code is in another repository"})
}

func (o *observation) admitFile(c tree.Change) {
	target, err := o.head.follow(c.Head)
	if target.Kind == tree.Dir {
		o.admitLinkedFolder(c.Path, target)
		return
	}
	role, latest := o.files.Of(c.Path).Role, o.head
	if !c.Head.Exists() {
		latest = o.base
	}
	if role == "" && inventory.MayHaveShebang(c.Path) {
		role = o.files.Role(latest.reader, c.Path)
	}
	if role == "" && !errors.Is(err, tree.ErrEscapes) {
		o.skip(c.Path, routine)
		return
	}
	o.judge(c, role)
}

// admitLinkedFolder judges the files behind a symlink as if they stood in its place.
func (o *observation) admitLinkedFolder(link string, folder tree.Entry) {
	entries, err := tree.Walk(o.Head, nil, folder.Path)
	o.fail(err)
	for _, entry := range entries {
		name := path.Join(link, strings.TrimPrefix(entry.Path, folder.Path))
		if file := o.files.Of(name); file.IsJudged() && file.Role != "" {
			before, _ := o.base.reader.Resolve(name)
			o.judge(tree.Change{Path: name, Base: before, Head: entry}, file.Role)
		}
	}
}

// judge adds a path to the changes, unless it only looked changed until it was read.
func (o *observation) judge(c tree.Change, role fact.Role) {
	before, _ := o.base.follow(c.Base)
	after, escapes := o.head.follow(c.Head)
	judged := change{Change: fact.Change{Path: c.Path, Role: role, BaseBlob: o.base.id(before), HeadBlob: o.head.id(after)}}
	if judged.BaseBlob == judged.HeadBlob && before.Kind == after.Kind && before.Path == after.Path {
		return
	}
	switch {
	case role == fact.PolicyFile:
	case escapes != nil:
		judged.fault = escapes.Error()
	case role == fact.Source && after.Path != c.Path && !o.head.isIndexed(after.Path):
		judged.fault = "it links to a file that is not named as source, whose later edits would not be judged"
	case role == fact.Source && after.Kind == tree.Symlink:
		judged.fault = "it links to a file that is not in the repository"
	case after.Exists() && !o.isUnreadData(c.Path):
		judged.fault = o.files.Fault(o.head.reader, c.Path)
	}
	o.changes = append(o.changes, judged)
}

// isUnreadData reports a file of data that no control looks into. Should a program
// load it, any fault in it shows among that program's calls.
func (o *observation) isUnreadData(name string) bool {
	return manifest.IsData(name) && o.controls.findersOf(name).constraints.IsEmpty()
}

func (o *observation) skip(name, reason string) {
	o.snapshot.Skipped = append(o.snapshot.Skipped, fact.Skipped{Path: name, Reason: reason})
}
