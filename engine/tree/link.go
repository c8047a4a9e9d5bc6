package tree

import (
	"errors"
	"path"
	"strings"
)

// ErrEscapes marks a symlink that leads out of its tree, or in a circle.
var ErrEscapes = errors.New("it is a symlink that leads out of the repository")

// MaxLinks is Linux's limit on symlinks in one path.
const MaxLinks = 40

// Resolve follows every symlink on a path. It returns the entry that the path
// names, and the links that it went through. An entry that does not exist still
// has the path at which a write would land.
func Resolve(t Tree, name string) (at Entry, links []string, err error) {
	for rest := strings.Split(name, "/"); len(rest) > 0; {
		next, err := statInside(t, path.Join(at.Path, rest[0]))
		if err != nil {
			return Entry{}, links, err
		}
		if rest = rest[1:]; next.Kind != Symlink {
			at = next
			continue
		}
		target, err := ReadOne(t, next)
		if err != nil {
			return Entry{}, links, err
		}
		if links = append(links, next.Path); len(links) > MaxLinks || path.IsAbs(string(target)) {
			return Entry{}, links, ErrEscapes
		}
		rest = append(strings.Split(string(target), "/"), rest...)
	}
	return at, links, nil
}

func statInside(t Tree, name string) (Entry, error) {
	switch name {
	case "..":
		return Entry{}, ErrEscapes
	case "", ".":
		return Entry{Kind: Dir}, nil
	}
	entry, err := Stat(t, name)
	entry.Path = name
	return entry, err
}
