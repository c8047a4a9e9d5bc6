package observe

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// isRunByNodes reports shared code, or code that deploys nodes, which needs no node of its own. The nodes
// that run a library repository are elsewhere, so only an edit of a sink there, or of its address, needs a person.
func (o *observation) isRunByNodes(name string) bool {
	if policy.IsLibrary(o.policy, o.Repo) {
		return o.Scope != Change || !o.editsUnreachedSink(name) && !o.edits(name, o.calls.Supplying(o.head.reader, name))
	}
	isShared := o.isReached(name) || o.Scope == Change && o.liesInSharedCode(name)
	return (isShared || o.calls.Deployment.IsAppHost(o.head.reader, name)) && !o.editsUnreachedSink(name)
}

// editsUnreachedSink reports an edit to a function that connects somewhere, and that no node runs.
func (o *observation) editsUnreachedSink(name string) bool {
	return o.edits(name, o.calls.Unreached(o.head.reader, name))
}

func (o *observation) edits(name string, spans []fact.Lines) bool {
	return len(spans) > 0 && slices.ContainsFunc(o.hunks(name), func(h tree.Hunk) bool {
		return slices.ContainsFunc(spans, func(lines fact.Lines) bool { return h.ReplStart < lines.To && lines.From <= h.ReplEnd })
	})
}

// liesInSharedCode reports a file that starts no program, in a library or else a folder of which
// some node runs a part. Frameworks load much of a library without any code naming it.
func (o *observation) liesInSharedCode(name string) bool {
	if o.head.view == nil || path.Dir(name) == "." || startsProgram(inventory.Code(o.head.reader.File(name))) {
		return false
	}
	library := o.libraryOf(name)
	return slices.ContainsFunc(o.files.Nodes(), func(node string) bool {
		if library != "" {
			return len(o.calls.ReachedIn(o.head.reader, node, library)) > 0
		}
		return slices.ContainsFunc(o.calls.ReachedIn(o.head.reader, node, path.Dir(name)), func(other string) bool { return path.Dir(other) == path.Dir(name) })
	})
}

// libraryOf is the nearest folder above a file that is built by itself, or "" if that holds a node's code.
func (o *observation) libraryOf(name string) string {
	for folder := range tree.Upward(path.Dir(name)) {
		if folder == "." || !slices.ContainsFunc(o.head.reader.List(folder), func(e tree.Entry) bool { return inventory.IsBuild(e.Path) || manifest.IsDockerfile(e.Path) }) {
			continue
		}
		if slices.ContainsFunc(o.files.Nodes(), func(node string) bool { return len(tree.Below(o.files.Sources(o.head.reader, node), folder)) > 0 }) {
			break
		}
		return folder
	}
	return ""
}

// startsProgram holds also for a file that cannot be read, which may.
func startsProgram(file *index.File) bool {
	return file == nil || slices.ContainsFunc(file.Scopes, func(s summary.Scope) bool {
		return s.Kind == summary.FunctionScope && strings.EqualFold(s.Name, "main")
	})
}
