package cli

import (
	"errors"
	"fmt"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// draftCentral writes one policy for some clones into the repository that holds the
// working directory, or into that directory if none does.
func (s *Session) draftCentral(dirs []string) error {
	root, err := git.Root(s.Dir)
	if errors.Is(err, git.ErrNoRepository) {
		root = s.Dir
	} else if err != nil {
		return err
	}
	if holdsAny(root, policy.ConfigPath, adopt.ArchitecturePath) {
		return fmt.Errorf("%s has a policy already, so nothing was written", root)
	}
	all, err := s.openClones(root, dirs)
	if err != nil {
		return err
	}
	defer all.close()
	if len(all) == 0 {
		return errors.New("--central needs the clones to draft from: run `plumbgate init --central DIR...` in the central repository")
	}
	repos := map[string]tree.Tree{}
	for name, repo := range all {
		repos[name] = repo.WorkTree()
	}
	draft, err := adopt.DraftCentral(s.Context, observe.New(lang.InProcess{}, ""), repos)
	if err != nil {
		return err
	}
	if err := s.writeDraft(root, draft); err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "Repositories governed: %d.\n", len(repos)-len(draft.Account.Ungoverned))
	s.list("Read for their deployments", draft.Account.Deployments)
	s.list("Read as libraries", draft.Account.Libraries)
	s.list("Left out, since they hold no program, library or deployment", draft.Account.Ungoverned)
	s.describeDraft(draft)
	fmt.Fprintf(s.Out, "\nCorrect the draft, and try it on their history with `plumbgate backtest`. Then push it to the account's repository %s, or on GitLab plumbgate-policy.\n", policy.CentralRepo)
	return nil
}
