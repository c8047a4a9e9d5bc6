package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// isCentralDraft reports a repository's own policy that is for other repositories.
func isCentralDraft(draft *fact.Policy, repo string) bool {
	mapsHere := func(m fact.Mapping) bool { return m.Repo == "" && !m.ByName || strings.EqualFold(m.Repo, repo) }
	isOwn := draft.Settings[""].Repo == "" && draft.Settings["baseline"].Repo == ""
	mapsOthers := slices.ContainsFunc(draft.Mapping, func(m fact.Mapping) bool { return m.Repo != "" }) && !slices.ContainsFunc(draft.Mapping, mapsHere)
	namesOthers := repo == policy.CentralRepo && len(policy.NamedRepos(draft)) > 0
	governsOthers := mapsOthers || namesOthers || len(draft.Baseline) > 0
	return isOwn && governsOthers
}

// governedRepos finds the repositories that a central policy governs: among some clones, or else at the remote.
type governedRepos struct {
	*Session
	clones clones
	// account is nil if the central repository has no remote.
	account *git.Account
	// depth is how many commits of each are fetched.
	depth  uint
	opened map[string]governed
}

type governed struct {
	repo *git.Repo
	work *judge.Workspace
	err  error
}

// replayGoverned replays each repository that the draft governs, or the policy in force does.
func (c *backtestCommand) replayGoverned(s *Session, checkout *judge.Checkout, draft tree.Tree, drafted *fact.Policy, result *backtest) (err error) {
	e := &governedRepos{Session: s, depth: c.Commits + 1, opened: map[string]governed{}}
	if e.account, err = checkout.Repo.FindAccount(); err != nil {
		return err
	}
	dirs := c.Clones
	if e.account != nil {
		defer e.account.Close()
	} else if dirs == nil {
		dirs = clonesBeside(checkout.Repo.Dir)
	}
	if e.clones, err = s.openClones(checkout.Repo.Dir, dirs); err != nil {
		return err
	}
	defer e.clones.close()
	current := checkout.Repo.Tree(checkout.Tip())
	inForce, err := policy.Load(observe.Source(current, policy.CentralRepo, e.with(current)))
	if err != nil {
		return err
	}
	names := e.toReplay(c.Clones != nil, drafted, inForce)
	if len(drafted.Baseline) > 0 && len(e.clones) == 0 {
		fmt.Fprintln(s.Err, "The account cannot be listed from here. To replay the repositories that the baseline's globs pick, name their clones.")
	}
	judging := s.judge()
	for _, name := range names {
		g := e.open(name)
		if errors.Is(g.err, fs.ErrNotExist) {
			result.Missing = append(result.Missing, name)
			continue
		} else if g.err != nil {
			return fmt.Errorf("%s: %w", name, g.err)
		}
		own := g.repo.Tree(g.work.Tip())
		under := func(central tree.Tree) func(*judge.Case) {
			return func(c *judge.Case) { c.Repo, c.Policy, c.Elsewhere = name, own, e.with(central) }
		}
		r := replayer{Session: s, judge: judging, repo: g.repo, work: g.work, name: name, current: under(current), draft: under(draft)}
		if err := r.replay(c.Commits, result); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if len(result.Repos) == 0 {
		return errors.New("found no history of a repository that the draft governs: name their clones, as in `plumbgate backtest ../orders ../billing`")
	}
	return nil
}

// clonesBeside lists the clones in the folder that holds one.
func clonesBeside(root string) (dirs []string) {
	found, _ := fs.Glob(os.DirFS(filepath.Dir(root)), "*/.git") // the pattern is valid
	for _, marker := range found {
		dirs = append(dirs, filepath.Join(filepath.Dir(root), path.Dir(marker)))
	}
	return dirs
}

// toReplay names the governed repositories among the clones and, unless only those are wanted, the rest that are known by name.
func (e *governedRepos) toReplay(onlyClones bool, drafted, inForce *fact.Policy) []string {
	names := slices.Collect(maps.Keys(e.clones))
	for _, named := range slices.Concat(policy.RepoPatterns(drafted), policy.RepoPatterns(inForce)) {
		if name, isName := policy.NameIn(named); isName && !onlyClones && e.clones.named(name) == nil {
			names = append(names, name)
		}
	}
	governs := policy.Governs(drafted, inForce)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !governs(name) || name == policy.CentralRepo })
}

// open returns a repository at its default branch.
func (e *governedRepos) open(name string) governed {
	g, known := e.opened[strings.ToLower(name)]
	if known {
		return g
	}
	var tip git.Commit
	switch g.repo = e.clones.named(name); {
	case g.repo != nil:
		tip, g.err = g.repo.DefaultBranch()
	case e.account != nil:
		fmt.Fprintf(e.Err, "Fetching %s.\n", render.Visible(name))
		g.repo, tip, g.err = e.account.PullHistory(name, e.depth)
	default:
		g.err = fs.ErrNotExist
	}
	if g.err == nil && tip.ID == "" {
		g.err = fs.ErrNotExist // it has no commit yet
	}
	if g.err == nil {
		g.work, g.err = judge.At(g.repo, fact.Commits{Base: tip.ID, Head: tip.ID, MergeBase: tip.ID})
	}
	e.opened[strings.ToLower(name)] = g
	return g
}

// with opens the account as it would be with these files in the central repository.
func (e *governedRepos) with(central tree.Tree) observe.Opener {
	return func(name string) (tree.Tree, string, error) {
		if strings.EqualFold(name, policy.CentralRepo) {
			return central, "", nil
		}
		g := e.open(name)
		if g.err != nil {
			return nil, "", g.err
		}
		return g.work.Files, g.work.Tip().ID, nil
	}
}
