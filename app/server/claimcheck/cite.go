package claimcheck

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// maxCitations bounds what one claim has us look up and store.
const maxCitations = 200

// sides are the two trees of a pull request's diff.
type sides struct {
	base, head tree.Tree
}

func (h *judgedHead) read(ctx context.Context, base string, use func(sides) error) error {
	return h.repo.Read(ctx, []string{base, h.Head}, func(objects *git.Repo) error {
		from, fromErr := objects.Commit(base)
		to, toErr := objects.Commit(h.Head)
		if err := errors.Join(fromErr, toErr); err != nil {
			return err
		}
		return use(sides{objects.Tree(from), objects.Tree(to)})
	})
}

// has reports whether a tree has a file, and that line of it unless line is zero.
func has(t tree.Tree, path string, line int) (bool, error) {
	if tree.CheckPath(path) != nil {
		return false, nil //nolint:nilerr // no repository has such a path
	}
	entry, err := tree.Stat(t, path)
	if !entry.Exists() || entry.Kind == tree.Dir {
		return false, err
	}
	if line == 0 || entry.Kind == tree.Submodule {
		return true, nil
	}
	lines, err := length(t, entry)
	return line > 0 && line <= lines, err
}

// length gives a file that is too large to count the benefit of the doubt.
func length(t tree.Tree, entry tree.Entry) (int, error) {
	data, err := tree.ReadOne(t, entry)
	if errors.Is(err, tree.ErrTooLarge) {
		return math.MaxInt, nil
	}
	lines := bytes.Count(data, []byte("\n"))
	if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		lines++
	}
	return lines, err
}

// cite looks a place up in the head. One in a file that the change deletes, or
// that is said to be on the old side, is looked up in the base.
func (s sides) cite(c claims.Citation, old bool) (claims.Citation, error) {
	stays, err := has(s.head, c.Path, 0)
	if err != nil {
		return c, err
	}
	side := s.head
	if old || !stays {
		side = s.base
	}
	if c.Exists, err = has(side, c.Path, c.Line); err == nil && old && !c.Exists && stays {
		// The old side of a renamed file goes by its new name.
		existed, err := has(s.base, c.Path, 0)
		c.Exists = !existed
		return c, err
	}
	return c, err
}

// mention looks up a path:line from a review's prose, where a changed file may be
// named by the end of its path. What lies in no folder of the repository is no
// citation at all: it may be a host and port, or a line of some library.
func (s sides) mention(c claims.Citation, changed []string) (_ claims.Citation, cites bool, err error) {
	paths := slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return !strings.HasSuffix("/"+path, "/"+c.Path) })
	if top, _, nested := strings.Cut(c.Path, "/"); nested && tree.CheckPath(c.Path) == nil {
		folder, err := tree.Stat(s.head, top)
		if err != nil {
			return c, false, err
		}
		if folder.Kind == tree.Dir {
			paths = append(paths, c.Path)
		}
	}
	for _, path := range paths {
		if found, err := s.cite(claims.Citation{Path: path, Line: c.Line}, false); found.Exists || err != nil {
			return found, true, err
		}
	}
	return c, len(paths) > 0, nil
}
