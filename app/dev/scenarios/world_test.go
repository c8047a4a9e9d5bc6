// Package scenarios_test plays one suite against a real server on each forge, so
// that neither drifts from the other. What only one forge has is in gitlab_test.go,
// and for GitHub beside each feature.
package scenarios_test

import (
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/server"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func TestMain(m *testing.M) { servertest.Main(m) }

const (
	tenant = "acme"
	// Alice, Bob and Carol may write to each repository. Dana owns the account.
	alice, bob, carol, dana = "alice", "bob", "carol", "dana"

	allowed, review, refused = "success", "action_required", "failure"
	mainBranch               = githost.DefaultBranch
)

// A world is a server, and a forge with the sample shop on it.
type world struct {
	*testing.T
	rig   *servertest.Rig
	forge anyforge.Forge
	shop  anyforge.Repo
}

// onEachForge plays a scenario on GitHub, and on GitLab with merged results pipelines.
func onEachForge(t *testing.T, scenario func(*world), configure ...func(*server.Server)) {
	t.Parallel()
	t.Run("github", func(t *testing.T) {
		t.Parallel()
		rig := servertest.Prepare(t)
		scenario(start(t, rig, useGitHub(rig), configure...))
	})
	t.Run("gitlab", func(t *testing.T) { scenario(onGitLab(t, gitlabsim.Premium, gitlabsim.MergedResults, configure...)) })
}

// onGitLab starts a server that has no GitHub App.
func onGitLab(t *testing.T, tier gitlabsim.Tier, ci gitlabsim.CI, configure ...func(*server.Server)) *world {
	t.Parallel()
	rig := servertest.Prepare(t)
	rig.Settings.AppID, rig.Settings.AppKeyFile, rig.Settings.WebhookSecret = 0, "", ""
	return start(t, rig, addGitLab(rig, tier, ci), configure...)
}

// useGitHub takes over the rig's GitHub, without the shop that it made.
func useGitHub(rig *servertest.Rig) *anyforge.GitHub {
	rig.Shop.Delete()
	hub := anyforge.NewGitHub(rig.GitHub, tenant)
	hub.Installations[tenant] = rig.Installation
	return hub
}

func addGitLab(rig *servertest.Rig, tier gitlabsim.Tier, ci gitlabsim.CI) *anyforge.GitLab {
	lab := anyforge.NewGitLab(gitlabsim.New(rig.T, gitlabsim.Options{Tier: tier}), tenant)
	lab.CI, lab.StatusChecks = []gitlabsim.CI{ci}, tier == gitlabsim.Ultimate
	rig.Settings.GitLab = settings.GitLab{
		URL: lab.URL(), Groups: []string{tenant}, Token: settings.Secret(lab.Token), WebhookSecret: settings.Secret(lab.WebhookSecret),
		ClientID: lab.ClientID, ClientSecret: settings.Secret(lab.ClientSecret),
	}
	return lab
}

func start(t *testing.T, rig *servertest.Rig, forge anyforge.Forge, configure ...func(*server.Server)) *world {
	w := &world{T: t, rig: rig, forge: forge}
	forge.AddOwner(tenant, dana)
	w.shop = w.createRepo("shop", rig.ShopFiles())
	forge.Route(rig.Start(configure...).URL)
	w.settle()
	return w
}

func (w *world) createRepo(name string, files githost.Files) anyforge.Repo {
	return w.forge.CreateRepo(tenant, name, files, alice, bob, carol)
}

// settle also waits for the work that the server's own posts bring about.
func (w *world) settle() {
	w.Helper()
	for delivered := -1; delivered != len(w.forge.Deliveries()); w.forge.Quiesce() {
		delivered = len(w.forge.Deliveries())
		w.rig.Settle()
	}
}

func (w *world) sweep() {
	w.rig.Sweep()
	w.settle()
}

// survey finds every repository, and lets the day pass over which first surveys are spread.
func (w *world) survey() {
	w.sweep()
	w.rig.Advance(24 * time.Hour)
	w.sweep()
}

// appending is Alice's change that adds text to the end of a file as the shop first had it.
func (w *world) appending(path, text string) anyforge.Change {
	return anyforge.Change{By: alice, Files: githost.Files{path: w.rig.ShopFiles()[path] + text}}
}

func (w *world) clean() anyforge.Change { return w.appending(servertest.Persist, servertest.AuditLine) }
func (w *world) leak() anyforge.Change  { return w.appending(servertest.Persist, servertest.LeakLine) }

// unmapped asks for review: it is source that belongs to no node.
func (w *world) unmapped() anyforge.Change { return w.appending("jobs/export.py", "print('export')\n") }

func (w *world) open(c anyforge.Change) anyforge.Pull {
	return w.shop.Open(anyforge.Proposal{Change: c})
}

// configure has Dana push lines onto the end of the shop's config.
func (w *world) configure(lines string) {
	change := w.appending(servertest.Config, lines)
	change.By = dana
	w.shop.Push(mainBranch, change)
	w.settle()
}

// expect settles, and ends the test unless the check has this conclusion and blocks accordingly.
func (w *world) expect(pull anyforge.Pull, conclusion string) anyforge.Check {
	w.Helper()
	w.settle()
	check := pull.Check(anyforge.CheckName)
	if got := strings.Replace(check.Conclusion, "neutral", allowed, 1); got != conclusion || pull.Blocked() != (conclusion != allowed) {
		w.Fatalf("the check of %d is %q (%s), blocking: %t; want %q", pull.Number(), got, check.Title, pull.Blocked(), conclusion)
	}
	return check
}

// entries returns the tenant's events of one type, oldest first.
func entries[B chain.Body](w *world) (found []store.Entry[B]) {
	w.Helper()
	for entry, err := range store.AllOf[B](w.Context(), w.rig.Ledger, store.Query{Tenant: tenant, Oldest: true}) {
		w.rig.Must(err)
		found = append(found, entry)
	}
	return found
}

func (w *world) contains(what, text, part string) {
	w.Helper()
	if !strings.Contains(text, part) {
		w.Errorf("%s lacks %q:\n%s", what, part, text)
	}
}

func equal[T comparable](w *world, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}
