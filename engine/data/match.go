package data

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// accepts reports whether a call meets the row's conditions on its language and its arguments.
func (r *row) accepts(f *link.File, call *summary.Call) bool {
	if r.languages != nil && !slices.Contains(r.languages, f.Language) || len(call.Args) < r.args {
		return false
	}
	if r.when == nil {
		return true
	}
	return len(call.Args) > 0 && containsAny(spell.Fold(call.Args[0].LiteralText()+f.Name(call.Args[0])), r.when...)
}

// isFor reports whether a callee, by the name that it is bound to in a file, is of one of the row's libraries.
func (r *row) isFor(f *link.File, callee []string) bool {
	return !r.loose && r.hasLibraryOf(f, callee) && !r.isOnResult(f, callee)
}

// isOnResult reports a method of what a read or a write returned. That is data, which
// may well have a get or an update of its own.
func (r *row) isOnResult(f *link.File, callee []string) bool {
	isStore := r.kind.asset() == fact.Table || r.kind.asset() == fact.Bucket
	if r.chains || r.libraries == nil || !isStore {
		return false
	}
	for i := 1; i < len(callee)-1; i++ {
		isOperation := func(other *row) bool {
			return other.kind == r.kind && other.libraries != nil && other.hasLibraryOf(f, callee[:i+1])
		}
		if slices.ContainsFunc(rowsOf(callee[i]), isOperation) {
			return true
		}
	}
	return false
}

// hasLibraryOf goes by the file's imports alone for a callee that is unknown.
func (r *row) hasLibraryOf(f *link.File, callee []string) bool {
	owner := ""
	if !isUnknown(callee) {
		owner = spell.Fold(strings.Join(callee[:len(callee)-1], ""))
	}
	has := func(word string) bool {
		if module, isImport := strings.CutPrefix(word, "import:"); isImport {
			return slices.ContainsFunc(f.Imports, func(i summary.Import) bool { return strings.Contains(spell.Fold(i.Module+i.Name), module) })
		}
		return strings.Contains(owner, word)
	}
	return r.libraries == nil || slices.ContainsFunc(r.libraries, func(words string) bool {
		for word := range strings.SplitSeq(words, "+") {
			if !has(word) {
				return false
			}
		}
		return true
	})
}

// isSuggestedBy reports whether the project's own name for a receiver suggests one of the row's libraries.
func (r *row) isSuggestedBy(receiver string) bool {
	return slices.ContainsFunc(spell.Words(receiver), func(word string) bool {
		return slices.Contains(r.hints, word) || slices.Contains(r.libraries, word)
	})
}

// passesHandle reports whether a callee is a method of one of the row's handles.
func (r *row) passesHandle(callee []string) bool {
	for handle := range r.of {
		isHandle := func(name string) bool { return strings.HasSuffix(spell.Fold(name), strings.TrimPrefix(handle, "get")) }
		if slices.ContainsFunc(callee[:max(len(callee)-1, 0)], isHandle) {
			return true
		}
	}
	return false
}
