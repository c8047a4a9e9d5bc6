package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// clones are checkouts of an account's repositories, by the names that a central policy gives them.
type clones map[string]*git.Repo

// openClones passes over what a shell's * also finds: plain files, and the central
// repository, whose root is given. The caller must call close.
func (s *Session) openClones(central string, dirs []string) (clones, error) {
	all := clones{}
	for _, dir := range dirs {
		if err := s.addClone(all, central, dir); err != nil {
			all.close()
			return nil, err
		}
	}
	return all, nil
}

func (s *Session) addClone(all clones, central, dir string) error {
	root := filepath.Clean(s.path(dir))
	switch info, err := os.Stat(root); {
	case err != nil:
		return err
	case !info.IsDir(), root == central:
		return nil
	case !holdsAny(root, ".git"):
		return fmt.Errorf("%s is not the root of a clone: it has no .git", dir)
	}
	repo, err := git.Open(s.Context, root)
	if err != nil {
		return err
	}
	name, err := repo.Name()
	if twin := all.named(name); twin != nil && twin.Dir != root {
		err = errors.Join(err, fmt.Errorf("%s and %s are both clones of %s: leave one out", twin.Dir, root, name))
	}
	if err != nil || name == policy.CentralRepo || all.named(name) != nil {
		repo.Close()
		return err
	}
	all[name] = repo
	return nil
}

// named ignores case, as forges do. It is nil for a repository that has no clone.
func (all clones) named(name string) *git.Repo {
	for other, repo := range all {
		if strings.EqualFold(other, name) {
			return repo
		}
	}
	return nil
}

func (all clones) close() {
	for _, repo := range all {
		repo.Close()
	}
}
