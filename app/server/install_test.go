package server_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestInstallingEvaluatesWhatIsAlreadyOpen(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Settings.Accounts = []string{"acme", " Globex"}
	r.Start()
	globex := r.GitHub.Org("globex")
	first, second := r.NewRepo(globex, "first", r.ShopFiles()), r.NewRepo(globex, "second", r.ShopFiles())
	early, late := first.Open(githubsim.Proposal{Change: r.Leak()}), second.Open(githubsim.Proposal{Change: r.Clean()})

	installation := r.GitHub.Install(globex, first)
	wantIn(t, r.Expect(early, "failure").DetailsURL, "/verdicts/globex/")
	installation.Add(second)
	r.Expect(late, "success")
	if n := len(servertest.Entries[chain.Verdict](r)); n > 0 {
		t.Errorf("another tenant's chain has %d verdicts", n)
	}
}

func TestOnlyAllowedAccountsAreServed(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	stranger := r.GitHub.Org("stranger")
	repo := r.NewRepo(stranger, "shop", r.ShopFiles())
	installation := r.GitHub.Install(stranger)
	pull := repo.Open(githubsim.Proposal{Change: r.Leak()})
	r.Sweep()
	used := slices.ContainsFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return c.Installation == installation.ID })
	tenants, err := r.Ledger.Tenants(r.Context())
	if used || err != nil || slices.Contains(tenants, "stranger") || len(repo.Checks(pull.Head())) > 0 {
		t.Errorf("token used: %v; tenants: %v, %v", used, tenants, err)
	}
}

func TestSuspensionStopsWorkAndItsEndCatchesUp(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.Hold()
	pull := r.Open(r.Leak())
	late := r.GitHub.Release()
	r.Installation.Suspend()
	r.GitHub.Send(late...)
	if r.Sweep(); len(r.Shop.Checks(pull.Head())) > 0 {
		t.Fatal("a suspended installation got a check")
	}
	r.Installation.Unsuspend()
	r.Expect(pull, "failure")

	r.Installation.Uninstall()
	r.Settle()
	r.GitHub.ResetCalls()
	r.Sweep()
	if slices.ContainsFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return c.Status >= http.StatusBadRequest }) {
		t.Errorf("a removed installation is still swept: %+v", r.GitHub.Calls())
	}
	var actions []string
	for _, entry := range servertest.Entries[chain.Installation](r) {
		actions = append(actions, entry.Body.Action)
	}
	if want := []string{"suspend", "unsuspend", "deleted"}; !slices.Equal(actions, want) {
		t.Errorf("recorded %v, want %v", actions, want)
	}
}

func TestWorkOnADeletedRepositoryIsDropped(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.Hold()
	r.Open(r.Leak())
	late := r.GitHub.Release()
	r.Shop.Delete()
	r.Settle()
	r.GitHub.Send(late...)
	r.Await("the job to be dropped", func() bool {
		var waiting bool
		r.Must(r.DB.QueryRow(r.Context(), `SELECT EXISTS (SELECT FROM river_job WHERE finalized_at IS NULL)`).Scan(&waiting))
		return !waiting
	})
}

func TestRenameIsFollowedEvenByALateEvent(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.Hold()
	pull := r.Open(r.Leak())
	late := r.GitHub.Release()
	r.Shop.Rename("store")
	r.Settle()
	r.GitHub.Send(late...)
	r.Expect(pull, "failure")
	only(t, pull.Comments())
	if subject := only(t, servertest.Entries[chain.Verdict](r)).Subject; subject.Repo != "acme/store" || subject.RepoID != r.Shop.ID {
		t.Errorf("subject = %+v", subject)
	}
	repos, err := r.Inventory.Repos(r.Context(), r.Installation.ID)
	r.Must(err)
	if name := only(t, repos).FullName; name != "acme/store" {
		t.Errorf("it is known as %s", name)
	}
}

func TestTransferMovesVerdictsToTheNewOwnersChain(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Settings.Accounts = []string{"acme", "globex"}
	r.Start()
	globex := r.GitHub.Org("globex")
	r.GitHub.Install(globex)
	pull := r.Open(r.Unmapped())
	before := r.Expect(pull, "action_required")
	r.Shop.Transfer(globex)
	after := r.Expect(pull, "action_required")
	wantIn(t, before.DetailsURL, "/verdicts/acme/")
	wantIn(t, after.DetailsURL, "/verdicts/globex/")
	only(t, pull.Comments())
}

func TestSweepFindsWhatNoEventBrought(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	merged, pushed := r.Open(r.Append("README.md", "More.\n")), r.Open(r.Clean())
	r.Settle()
	r.GitHub.SetChaos(githubsim.Chaos{Lose: 1})
	opened := r.Open(r.Unmapped())
	pushed.Push(r.Leak())
	r.GitHub.SetChaos(githubsim.Chaos{})
	r.Sweep()
	r.Expect(opened, "action_required")
	r.Expect(pushed, "failure")

	r.GitHub.SetChaos(githubsim.Chaos{Lose: 1})
	commit := merged.Merge(r.Bob)
	r.Must(r.Sweeper.Start(r.Context()))
	r.Await("the merge to be recorded", func() bool { return len(servertest.Entries[chain.Merge](r)) > 0 })
	if subject := only(t, servertest.Entries[chain.Merge](r)).Subject; subject.Commit != commit || subject.Actor != "bob" {
		t.Errorf("subject = %+v", subject)
	}
}

func TestFailedDeliveryIsAskedForAgainOnce(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Unmapped())
	run := r.Expect(pull, "action_required")
	// No look at the repository could show that a button was pressed.
	r.GitHub.SetChaos(githubsim.Chaos{Drop: 1})
	r.Shop.Press(run, r.Bob, run.Actions[0].Identifier)
	r.GitHub.SetChaos(githubsim.Chaos{})
	r.Sweep()
	_, err := pull.AwaitCheck(r.Context(), "plumbgate", "success")
	r.Must(err)
	r.Sweep()
	only(t, slices.DeleteFunc(r.GitHub.Deliveries(), func(d githubsim.Delivery) bool { return !d.Redelivery }))
}
