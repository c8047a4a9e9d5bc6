package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/calm/schema"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A documentLoader holds the documents that validate reads from disk, and finds those that
// they refer to. It never fetches.
type documentLoader struct {
	*Session
	// mapped is the URL map.
	mapped map[string]string
	// patternDir is where the official CLI starts a relative reference.
	patternDir string
	// repoDir holds the config, if any, by which inRepo resolves a URL.
	repoDir string
	inRepo  func(url string) (*document.Value, string, error)
	roots   map[string]*document.Value
	names   map[*document.Value]string
}

func newDocumentLoader(s *Session, fileDir, patternDir string) *documentLoader {
	repoDir, files := policyRoot(fileDir), tree.Empty
	if holdsAny(repoDir, configFolders...) {
		files = tree.Folder(repoDir)
	}
	return &documentLoader{
		Session: s, patternDir: patternDir, repoDir: repoDir, inRepo: policy.Resolver(observe.Source(files, "", nil)),
		mapped: map[string]string{}, roots: map[string]*document.Value{}, names: map[*document.Value]string{},
	}
}

func (s *documentLoader) read(name string) (*document.Value, error) {
	if root := s.roots[s.path(name)]; root != nil {
		return root, nil
	}
	data, err := s.readInput(name, document.MaxBytes)
	if err != nil {
		return nil, err
	}
	root, fault := document.Parse(name, data)
	if fault != nil {
		return nil, fmt.Errorf("%s, %w", s.shown(name), fault)
	}
	s.roots[s.path(name)], s.names[root] = root, s.shown(name)
	return root, nil
}

// shown is a name as the user would write it.
func (s *documentLoader) shown(name string) string {
	if relative, err := filepath.Rel(s.Dir, name); err == nil && filepath.IsLocal(relative) {
		name = relative
	}
	return filepath.ToSlash(name)
}

func (s *documentLoader) readMap(name string) error {
	if name == "" {
		return nil
	}
	root, err := s.read(name)
	if err == nil && !root.Is(document.Object) {
		err = errors.New("it must be an object from URL to path")
	}
	if err != nil {
		return fmt.Errorf("--url-map: %w", err)
	}
	for _, entry := range root.Members() {
		s.mapped[entry.Key] = beside(filepath.Dir(s.path(name)), entry.Scalar())
	}
	return nil
}

func beside(dir, written string) string {
	name := filepath.FromSlash(strings.ReplaceAll(strings.TrimPrefix(written, "file://"), `\`, "/"))
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// load tries the URL map, then paths, then the $id of a document at hand, then
// the config of the repository that the file is in.
func (s *documentLoader) load(ref string, at *document.Value) (*document.Value, error) {
	url := schema.Absolute(ref, at)
	for _, key := range []string{ref, url} {
		if name, ok := s.mapped[key]; ok {
			return s.read(name)
		}
	}
	if isPath(ref) {
		for _, dir := range []string{filepath.Dir(s.path(s.names[at.Root()])), s.patternDir, s.Dir, s.repoDir} {
			if root, err := s.read(beside(dir, ref)); !errors.Is(err, fs.ErrNotExist) {
				return root, err
			}
		}
	}
	if root := s.withID(url); root != nil {
		return root, nil
	}
	root, name, err := s.inRepo(url)
	isRemote := !isPath(url) && strings.Contains(url, "://")
	if err != nil && isRemote && !holdsAny(s.repoDir, configFolders...) {
		return nil, fmt.Errorf("nothing is fetched, so map %s to a file with --url-map", url)
	} else if err == nil {
		s.names[root] = s.shown(beside(s.repoDir, name))
	}
	return root, err
}

func isPath(ref string) bool {
	return strings.HasPrefix(ref, "file://") || !strings.Contains(ref, ":") || filepath.IsAbs(ref)
}

func (s *documentLoader) withID(url string) *document.Value {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(s.roots)), slices.Sorted(maps.Values(s.mapped))) {
		if root, err := s.read(name); err == nil && root.Get("$id").Scalar() == url {
			return root
		}
	}
	return nil
}
