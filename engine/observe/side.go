package observe

import (
	"errors"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A side is one of the two trees.
type side struct {
	*observation
	tree tree.Tree
	// view is nil where there is no policy, or the change has nothing to analyse.
	view   *index.View
	reader *index.Reader
}

func (s *side) see(view *index.View) { s.view, s.reader = view, view.Reader() }

func (s *side) err() error {
	if s.view == nil {
		return nil
	}
	return s.view.Err()
}

// follow returns what a symlink stands for. The error is for one that leaves the tree.
func (s *side) follow(entry tree.Entry) (tree.Entry, error) {
	if entry.Kind != tree.Symlink {
		return entry, nil
	}
	target, _, err := tree.Resolve(s.tree, entry.Path)
	switch {
	case errors.Is(err, tree.ErrEscapes):
		return entry, err
	case target.Exists():
		return target, nil
	}
	s.fail(err)
	return entry, nil
}

// isIndexed reports whether the view holds a file's content.
func (s *side) isIndexed(name string) bool {
	return s.view != nil && s.schema.Treatment(name) != index.Listed
}

// id is that of an entry's blob. Content that git does not hold is hashed for it.
func (s *side) id(entry tree.Entry) string {
	switch {
	case entry.ID != "" || !entry.Exists():
		return entry.ID
	case s.isIndexed(entry.Path):
		return s.view.Entry(entry.Path).ID
	}
	return tree.BlobID(s.read(entry))
}

func (s *side) read(entry tree.Entry) []byte {
	blobs, err := s.tree.Read(entry)
	if s.fail(err); err != nil {
		return nil
	}
	return blobs[0].Data
}

// text returns a file's, to quote from.
func (s *side) text(name string) []byte {
	if s.isIndexed(name) {
		return s.reader.Text(name)
	}
	if entry, _, _ := tree.Resolve(s.tree, name); entry.Kind == tree.File {
		return tree.Text(s.read(entry))
	}
	return nil
}
