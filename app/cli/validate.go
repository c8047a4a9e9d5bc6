package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

type validateCommand struct {
	File    string `arg:"" optional:"" help:"An architecture or a timeline. By default, the repository's whole policy."`
	Pattern string `placeholder:"FILE" help:"The pattern that it must meet. With no other file, the pattern is checked alone."`
	URLMap  string `name:"url-map" placeholder:"FILE" help:"A JSON object from URL to path, relative to that file."`
	Format  string `enum:"text,json" default:"text" help:"One of: ${enum}."`
}

// configFolders mark the root of a policy.
var configFolders = []string{".plumbgate", ".archrails"}

func (c *validateCommand) Run(s *Session) error {
	problems, err := c.problems(s)
	if err != nil {
		return err
	}
	report := render.NewValidation(problems)
	if c.Format == "json" {
		err = report.JSON(s.Out)
	} else {
		err = report.Text(s.Out)
	}
	if err == nil && !report.Valid {
		return exitRefused
	}
	return err
}

func (c *validateCommand) problems(s *Session) ([]fact.Problem, error) {
	folder := filepath.Dir(s.path(c.File))
	isConfig := slices.Contains(configFolders, filepath.Base(folder)) && slices.Contains([]string{"config.yaml", "config.yml"}, filepath.Base(c.File))
	switch {
	case isConfig:
		return validatePolicy(s, filepath.Dir(folder))
	case c.File != "" || c.Pattern != "":
		return c.validateFiles(s)
	case c.URLMap != "":
		return nil, errors.New("--url-map needs a FILE; a repository's policy maps URLs under 'references' in its config")
	}
	return validatePolicy(s, policyRoot(s.Dir))
}

// policyRoot is the nearest folder with a config or a repository, or else dir.
func policyRoot(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		if holdsAny(at, configFolders...) || holdsAny(at, ".git") {
			return at
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}

func holdsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

func validatePolicy(s *Session, root string) ([]fact.Problem, error) {
	source := observe.Source(tree.Folder(root), "", nil)
	if holdsAny(root, ".git") {
		repo, err := git.Open(s.Context, root)
		if err != nil {
			return nil, err
		}
		defer repo.Close()
		account, err := repo.PulledAccount()
		if err != nil {
			return nil, err
		}
		if source = observe.Source(repo.WorkTree(), "", nil); account != nil {
			defer account.Close()
			source = observe.Source(repo.WorkTree(), account.Repo, account.Open)
		}
	}
	validated, err := policy.Validate(source)
	if err != nil {
		return nil, err
	}
	if validated == nil {
		return nil, fmt.Errorf("%s has neither %s nor a *.calm.json: name a file, or start with `plumbgate init`", root, policy.ConfigPath)
	}
	return validated.Problems, nil
}

func (c *validateCommand) validateFiles(s *Session) ([]fact.Problem, error) {
	loader := newDocumentLoader(s, filepath.Dir(s.path(cmp.Or(c.File, c.Pattern))), filepath.Dir(s.path(cmp.Or(c.Pattern, c.File))))
	if err := loader.readMap(c.URLMap); err != nil {
		return nil, err
	}
	var roots [2]*document.Value
	for i, name := range []string{c.File, c.Pattern} {
		if name == "" {
			continue
		}
		var err error
		roots[i], err = loader.read(name)
		if fault, ok := errors.AsType[*document.Error](err); ok {
			return []fact.Problem{{Rule: "document-unreadable", Message: fault.Cause, Site: fact.Site{Path: name, Line: fault.Line}}}, nil
		} else if err != nil {
			return nil, err
		}
	}
	v := calm.NewValidator(loader.load)
	if c.File == "" {
		v.Pattern(roots[1])
	} else {
		v.Document(roots[0], roots[1])
	}
	var problems []fact.Problem
	for _, p := range v.Problems {
		site := fact.Site{Path: loader.names[p.At.Root()], Line: p.At.Line}
		problems = append(problems, fact.Problem{Rule: p.Rule, Message: p.Message, Warning: p.Warning, Site: site})
	}
	return problems, nil
}

// located is a problem on one line, after its place.
func located(p fact.Problem) string {
	return render.Visible(fmt.Sprintf("%s:%d: %s", p.Site.Path, p.Site.Line, p.Message))
}
