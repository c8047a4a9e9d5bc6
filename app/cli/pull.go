package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

type pullCommand struct {
	NoCentral bool `help:"Confirm that the account has no central policy. A forge answers alike for one that you cannot read."`
}

// A puller does all that it can, and keeps the failures for the end.
type puller struct {
	*Session
	account  *git.Account
	tried    map[string]error
	failures []error
}

func (c *pullCommand) Run(s *Session) error {
	root, err := git.Root(s.Dir)
	if err != nil {
		return err
	}
	repo, err := git.Open(s.Context, root)
	if err != nil {
		return err
	}
	defer repo.Close()
	p := &puller{Session: s, tried: map[string]error{}}
	if p.account, err = repo.FindAccount(); err != nil {
		return err
	}
	source := observe.Source(repo.WorkTree(), "", nil)
	if p.account != nil {
		defer p.account.Close()
		if c.NoCentral {
			p.failures = append(p.failures, p.account.ConfirmNoCentral())
		}
		source = observe.Source(repo.WorkTree(), p.account.Repo, p.open)
	}
	return errors.Join(append([]error{p.pull(source, root)}, p.failures...)...)
}

func (p *puller) pull(source policy.Source, root string) error {
	loaded, err := policy.Load(source)
	if err != nil {
		return err
	}
	mayHideCentral := p.account != nil && errors.Is(p.tried[policy.CentralRepo], fs.ErrNotExist) && p.account.MayHideCentral()
	switch {
	case loaded == nil && mayHideCentral:
		return git.ErrCentralUnseen
	case mayHideCentral:
		fmt.Fprintln(p.Out, "Your git credentials see no central policy, so this repository is judged by its own.")
	case loaded == nil:
		fmt.Fprintln(p.Out, "No policy governs this repository.")
		return nil
	}
	for _, name := range policy.Mounted(loaded) {
		if p.account == nil {
			return fmt.Errorf("the repository %s cannot be found without a remote named origin", name)
		}
		if _, _, err := p.open(name); errors.Is(err, fs.ErrNotExist) {
			p.failures = append(p.failures, fmt.Errorf("the account has no repository %s", name))
		}
	}
	if source.IsCentral() {
		p.lookUp(policy.RepoPatterns(loaded))
	}
	pull, err := policy.Pin(source, func(address string) ([]byte, error) { return fetch(p.Context, address) })
	if err != nil {
		return err
	}
	p.list(pull.Outcomes)
	return writeAll(root, pull.Files)
}

// lookUp finds out which of a central policy's names the account lacks, so that validate can say so too.
func (p *puller) lookUp(patterns []fact.RepoPattern) {
	var names []string
	for _, named := range patterns {
		if name, ok := policy.NameIn(named); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	errs := make([]error, len(names))
	var lookUps errgroup.Group
	lookUps.SetLimit(parallelLookUps)
	for i, name := range names {
		lookUps.Go(func() error { errs[i] = p.account.LookUp(name); return nil })
	}
	_ = lookUps.Wait() // each error is in errs
	for i, err := range errs {
		if name := render.Visible(names[i]); errors.Is(err, fs.ErrNotExist) {
			fmt.Fprintf(p.Out, "The policy names %s, and your credentials see no such repository.\n", name)
		} else if err != nil {
			p.failures = append(p.failures, fmt.Errorf("cannot look up %s: %w", name, err))
		}
	}
}

// parallelLookUps stays below the 10 connections that an SSH server lets start at once by default.
const parallelLookUps = 8

// open refreshes a repository the first time that it is asked for.
func (p *puller) open(name string) (tree.Tree, string, error) {
	if err, tried := p.tried[name]; tried && err != nil {
		return nil, "", err
	} else if tried {
		return p.account.Open(name)
	}
	files, commit, err := p.account.Pull(name)
	if p.tried[name] = err; err == nil {
		fmt.Fprintf(p.Out, "Pulled %s at %s.\n", render.Visible(name), commit)
	} else if !errors.Is(err, fs.ErrNotExist) {
		p.failures = append(p.failures, fmt.Errorf("cannot pull %s: %w", render.Visible(name), err))
	}
	return files, commit, err
}

func (p *puller) list(outcomes []policy.Outcome) {
	for _, o := range outcomes {
		switch address := render.Visible(o.URL); {
		case o.Err != nil:
			p.failures = append(p.failures, fmt.Errorf("cannot pin %s: %s", address, render.Visible(o.Err.Error())))
		case o.Changed:
			fmt.Fprintf(p.Out, "Pinned %s as %s. Commit it.\n", address, o.Path)
		default:
			fmt.Fprintf(p.Out, "Unchanged: %s\n", address)
		}
	}
	if len(outcomes) == 0 {
		fmt.Fprintln(p.Out, "The policy names no remote document to pin.")
	}
}

// writeAll cannot be led out of the repository by a symlink.
func writeAll(dir string, files map[string][]byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		local := filepath.FromSlash(name)
		if err := root.Remove(local); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if files[name] == nil {
			continue
		}
		if err := errors.Join(root.MkdirAll(filepath.Dir(local), 0o755), root.WriteFile(local, files[name], 0o644)); err != nil {
			return err
		}
	}
	return nil
}
