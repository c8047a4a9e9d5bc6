package observe

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/resolve"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A side is one of the two trees, read as it is needed.
type side struct {
	*observation
	tree     tree.Tree
	resolver func() *resolve.Resolver
	listings
	peeking sync.Once
	peeked  *side
	files   sync.Map // path -> *file
	folders sync.Map // path -> tree.Entry
}

func newSide(o *observation, files tree.Tree) *side {
	s := &side{observation: o, tree: files}
	s.resolver = sync.OnceValue(func() *resolve.Resolver { return resolve.New(s, o.catalog) })
	s.all, s.byOwner = sync.OnceValue(s.listAll), sync.OnceValue(s.groupByOwner)
	return s
}

// peek is the side as imports see it. Nearly every edit has some, so they do not
// wait for git to look at a whole working tree.
func (s *side) peek() *side {
	s.peeking.Do(func() {
		if s.peeked = s; tree.Peek(s.tree) != s.tree {
			s.peeked = newSide(s.observation, tree.Peek(s.tree))
		}
	})
	return s.peeked
}

// file returns the file at a path, which may be absent.
func (s *side) file(name string) *file {
	if known, ok := s.files.Load(name); ok {
		return known.(*file)
	}
	files, inside := s.tree, name
	if repo, rest := mounted(name); repo != "" {
		if other, err := s.outside.open(repo); err == nil {
			files, inside = other, rest
		}
	}
	var entry tree.Entry
	if tree.CheckPath(inside) == nil {
		var err error
		entry, err = tree.Stat(files, inside)
		s.failure.set(err)
	}
	return s.fileIn(files, name, entry)
}

// fileAt is file, where the entry is already known.
func (s *side) fileAt(name string, entry tree.Entry) *file { return s.fileIn(s.tree, name, entry) }

func (s *side) fileIn(files tree.Tree, name string, entry tree.Entry) *file {
	known, ok := s.files.Load(name)
	if !ok {
		f := &file{side: s, path: name, tree: files, entry: entry}
		f.role, f.language = classify(name)
		if entry.Kind == tree.Symlink {
			f.follow()
		}
		known, _ = s.files.LoadOrStore(name, f)
	}
	return known.(*file)
}

// resolve returns the entry that a path names through any symlinks.
func (s *side) resolve(name string) tree.Entry {
	if dir := tree.Parent(name); dir != "" {
		folder := s.folder(dir)
		if folder.Kind != tree.Dir {
			return tree.Entry{}
		}
		name = strings.TrimPrefix(folder.Path+name[len(dir):], "/")
	}
	entry, err := tree.Stat(s.tree, name)
	if entry.Kind == tree.Symlink {
		entry, _, err = tree.Resolve(s.tree, name)
	}
	if !errors.Is(err, tree.ErrEscapes) {
		s.failure.set(err)
	}
	return entry
}

// folder is resolve, remembered: imports are looked for in the same few folders.
func (s *side) folder(dir string) tree.Entry {
	known, ok := s.folders.Load(dir)
	if !ok {
		known, _ = s.folders.LoadOrStore(dir, s.resolve(dir))
	}
	return known.(tree.Entry)
}

func (s *side) listAll() []tree.Entry {
	entries, err := tree.Files(s.tree)
	s.failure.set(err)
	return entries
}

// walk returns the files under a folder, as [tree.Walk] does.
func (s *side) walk(dir string, enter func(dir string) bool) []tree.Entry {
	entries, err := tree.Walk(s.tree, enter, dir)
	s.failure.set(err)
	return entries
}

// under returns the files that a mapping's root stands for: itself, or all below it.
func (s *side) under(root string) []tree.Entry {
	entry, err := tree.Stat(s.tree, root)
	s.failure.set(err)
	if entry.Kind == tree.File {
		return []tree.Entry{entry}
	}
	return s.walk(root, s.mayHoldCode)
}

// mayHoldCode is false for a folder of vendored libraries, which may be most of a tree.
func (s *side) mayHoldCode(dir string) bool {
	if name := path.Base(dir); name != "node_modules" && name != "vendor" && name != ".venv" && name != "venv" {
		return true
	}
	mapsInto := func(m fact.Mapping) bool { return strings.Contains(m.Path, path.Base(dir)) }
	return !s.exempt(dir+"/any/any") || slices.ContainsFunc(s.policy.Mapping, mapsInto)
}
