package gitlab_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/server/forge"
)

func TestEachWayOfMergingNamesItsCommit(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	for _, merge := range []func(*gitlabsim.MergeRequest, *gitlabsim.User) string{
		(*gitlabsim.MergeRequest).Merge, (*gitlabsim.MergeRequest).Squash, (*gitlabsim.MergeRequest).FastForward,
	} {
		mr := w.open()
		tip := merge(mr, w.bob)
		pull := must(w.repo.Pull(t.Context(), mr.IID))
		expect(w, "the merge commit", pull.MergeCommit, tip)
		expect(w, "who merged", pull.MergedBy.Login, "bob")
		expect(w, "the commit's merge request", must(w.repo.PullsWith(t.Context(), tip))[0].Number, mr.IID)
	}
	before := w.project.Tip("main")
	w.project.Amend("main", w.edit("b.py", "b\n"))
	moves := must(w.repo.Moves(t.Context(), "main", func(m forge.Move) bool { return m.After == before }))
	expect(w, "moves", len(moves), 1)
	expect(w, "the move", moves[0].BranchMoved, forge.BranchMoved{Branch: "main", Before: before, After: w.project.Tip("main"), Forced: true})
}

func TestOnlyABranchThatDevelopersCannotWriteIsGuarded(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	w.project.Configure(func(s *gitlabsim.Settings) {
		s.Protected = map[string]gitlabsim.Role{"release/1.0": gitlabsim.Maintainer, "feature/x": gitlabsim.Developer}
	})
	for branch, guarded := range map[string]bool{"main": true, "release/1.0": true, "feature/x": false, "scratch": false} {
		w.project.CreateBranch(branch, "main")
		expect(w, branch, must(w.repo.Branch(t.Context(), branch)), forge.Branch{Tip: w.project.Tip("main"), Guarded: guarded})
	}
	_, err := w.repo.Branch(t.Context(), "gone")
	expect(w, "a missing branch is not found", errors.Is(err, forge.ErrNotFound), true)
}

func TestAMovedProjectIsStillWrittenTo(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	mr := w.open()
	w.project.Move(w.sim.Group("acme/outlet"), "store")
	w.post(checkOn(mr, forge.Success))
	expect(w, "the new name", must(w.repo.Pull(t.Context(), mr.IID)).Repository.FullName, "acme/outlet/store")

	w.sim.Group("bank").Grant(w.bot, gitlabsim.Maintainer)
	w.project.Move(w.sim.Group("bank"), "store")
	_, err := w.repo.Pull(t.Context(), mr.IID)
	expect(w, "gone once it is another tenant's", errors.Is(err, forge.ErrNotFound), true)
}

func TestRolesAreComparedByAtLeast(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	bob := forge.Account{ID: w.bob.ID, Login: "bob"}
	for role, want := range map[gitlabsim.Role]forge.Permission{
		gitlabsim.NoAccess: forge.NoPermission, gitlabsim.Planner: forge.NoPermission, 25: forge.Read,
		gitlabsim.Developer: forge.Write, gitlabsim.Maintainer: forge.Admin, gitlabsim.Owner: forge.Admin,
	} {
		w.group.Grant(w.bob, role)
		got, who, err := w.repo.Permission(t.Context(), bob)
		expect(w, "permission", must(got, err), want)
		expect(w, "a bot", who.Bot, false)
	}
	helper := w.sim.Bot("helper")
	w.project.Grant(helper, gitlabsim.Developer)
	_, who, err := w.repo.Permission(t.Context(), forge.Account{ID: helper.ID, Login: "helper"})
	expect(w, "a service account is a bot", must(who, err).Bot, true)

	w.sim.Group("acme/architects").Grant(w.bob, gitlabsim.Guest)
	expect(w, "a member", must(w.repo.InTeam(t.Context(), "acme/architects", bob)), true)
	expect(w, "a member only of the parent", must(w.repo.InTeam(t.Context(), "acme/architects", forge.Account{ID: w.alice.ID})), false)
}

func TestWhoSeesWhat(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	public := w.group.CreateProject(w.alice, "site", githost.Files{"a": "a"})
	public.Configure(func(s *gitlabsim.Settings) { s.Public = true })
	installation := must(w.forge.Installations(t.Context()))[0]
	user := w.forge.User(w.sim.Token(w.bob, time.Hour, "read_api"))
	access := func() forge.Access {
		return must(user.Access(t.Context(), must(user.Account(t.Context())), installation))
	}

	expect(w, "a stranger's projects", len(access().Repos), 0)
	w.project.Grant(w.bob, gitlabsim.Guest)
	expect(w, "a guest's projects", len(access().Repos), 0)
	w.project.Grant(w.bob, gitlabsim.Owner)
	if got := access(); got.Owner || !slices.Equal(got.Repos, []int64{forge.IDRange + w.project.ID}) {
		t.Errorf("a project's owner has %+v", got)
	}
	w.group.Grant(w.bob, gitlabsim.Owner)
	expect(w, "the group's owner", access().Owner, true)

	w.sim.Advance(2 * time.Hour)
	_, err := user.Account(t.Context())
	expect(w, "signed out", errors.Is(err, forge.ErrUnauthorized), true)
}

func TestSetUpCanBeRunAgainAtEveryTier(t *testing.T) {
	for name, options := range map[string]gitlabsim.Options{"free": free, "hosted free": {Hosted: true}, "premium": premium, "ultimate": ultimate} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, options, gitlabsim.NoCI)
			w.setUp()
			expect(w, "hooks", len(w.project.Hooks()), 1)
			expect(w, "the secret, where GitLab cannot sign", w.project.Hooks()[0].Token, secret)

			w.group.Grant(w.bot, gitlabsim.Owner)
			lax := w.group.CreateProject(w.alice, "lax", githost.Files{"a": "a"})
			projects := w.setUp()
			expect(w, "the new project's hooks", len(lax.Hooks()), 1)
			expect(w, "the shop can block", projects["acme/retail/shop"].Required, true)
			expect(w, "the new project can block", projects["acme/lax"].Required, false)
			gaps := strings.Join(projects["acme/lax"].Gaps, "\n")
			for text, want := range map[string]bool{
				"Pipelines must succeed": true, "can push to main": true, "webhook": false, "Status checks must succeed": options == ultimate,
			} {
				expect(w, text, strings.Contains(gaps, text), want)
			}
		})
	}
}
