package claimcheck_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/servertest"
)

func (r rig) press(run githubsim.CheckRun, by *githubsim.Account) {
	r.Shop.Press(run, by, run.Actions[0].Identifier)
}

func TestARequirementHoldsOnlyForItsNodes(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", requireSecurity)
	r.expect(r.Open(r.Append("services/storefront/src/a.ts", "export const a = 1;\n")).Head(), "success", "No claim is needed")
	r.expect(r.Open(r.Append("services/orders-service/poetry.lock", "# pinned\n")).Head(), "action_required", "orders-service")
}

func TestAnIndependentPersonCanAnswerForOneHead(t *testing.T) {
	t.Parallel()
	r := newRig(t, "security-review", requireSecurity)
	pull := r.open(r.Clean())
	r.review(pull) // sound, but with no token while it is new
	run := r.expect(pull.Head(), "action_required", "SOUND", "needs a person")
	r.press(run, r.Alice)
	run = r.expect(pull.Head(), "action_required", "alice opened this pull request")
	r.press(run, r.bot)
	run = r.expect(pull.Head(), "action_required", "is a bot")
	r.press(run, r.Bob)
	if accepted := r.expect(pull.Head(), "success", "Accepted by bob"); len(accepted.Actions) > 0 {
		t.Error("the button is still there")
	}

	pull.Push(r.nth(1))
	r.Settle()
	r.press(run, r.Carol)
	r.expect(pull.Head(), "action_required")
	if accepted := servertest.Entries[claimcheck.Acceptance](r.Rig); len(accepted) != 1 || accepted[0].Subject.Actor != "bob" {
		t.Errorf("the ledger has %+v", accepted)
	}
}

func TestAMergeGroupAnswersAsItsPullRequest(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", requireSecurity)
	pull := r.open(r.Clean())
	group := pull.Enqueue(r.Bob)
	r.expect(group.SHA, "action_required", "on the pull request")
	group.Dequeue()
	r.press(r.expect(pull.Head(), "action_required"), r.Bob)
	r.expect(pull.Head(), "success")
	r.expect(pull.Enqueue(r.Bob).SHA, "success", "Accepted by bob")
}

func TestPullRequestsThatShareAHeadGetTheWorse(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", checkStyle)
	r.Shop.CreateBranch("release", githubsim.DefaultBranch)
	r.Shop.Protect("release", "plumbgate")
	first := r.open(r.Clean())
	r.review(first)
	r.expect(first.Head(), "success")
	second := r.Shop.Open(githubsim.Proposal{Change: r.nth(1), Base: "release"})
	second.Reset(r.Alice, first.Head())
	r.expect(first.Head(), "action_required")
	second.Close()
	r.expect(first.Head(), "success")
}

func TestAClaimDoesNotFollowItsHeadToAnotherBase(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", checkStyle)
	r.Shop.CreateBranch("release", githubsim.DefaultBranch)
	r.Shop.Protect("release", "plumbgate")
	pull := r.open(r.Clean())
	r.review(pull)
	r.expect(pull.Head(), "success")
	pull.Retarget("release")
	r.expect(pull.Head(), "action_required", "against another base")
	r.review(pull)
	r.expect(pull.Head(), "success")
}

func TestNothingIsStuckWhenSettingsChange(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", requireSecurity)
	waiting := r.open(r.Clean())
	r.expect(waiting.Head(), "action_required")

	r.Configure("agents: [unclosed\n")
	repair := r.Open(r.Append(servertest.Config, ""))
	r.press(r.expect(repair.Head(), "action_required", "policy cannot be read"), r.Dana)
	r.expect(repair.Head(), "success")

	repair.Merge(r.Dana)
	r.expect(waiting.Head(), "success", "No claim is needed")
	r.expect(r.Open(r.nth(1)).Head(), "")
}

func TestObserveModeNeverBlocks(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", requireSecurity+"mode: observe\n")
	r.expect(r.Open(r.Clean()).Head(), "neutral", "needs a sound claim")
}

func TestEvidenceThatCannotBeReadAsksAPerson(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", "")
	pull := r.open(r.Clean())
	r.GitHub.Inject(githubsim.Fault{Method: http.MethodGet, Path: "/pulls/1/comments", Status: http.StatusBadGateway, Times: -1})
	r.review(pull)
	r.Await("the claim", func() bool { return len(servertest.Entries[claimcheck.Claim](r.Rig)) > 0 })
	r.press(r.expect(pull.Head(), "action_required", "UNVERIFIED", "could not be read"), r.Bob)
	r.expect(pull.Head(), "success")
}

func TestAPublicRepositoryIsNotToldWhatAPrivatePolicyRequires(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", "")
	s := r.Split()
	s.Central.Push("main", s.Central.Append(servertest.Config, requireSecurity))
	s.Orders.MakePublic()
	pull := s.Orders.Propose(s.Orders.Append("src/persist.py", servertest.AuditLine))
	r.Settle()
	if run := pull.Check(forge.ClaimsCheck); run.Conclusion != "action_required" || strings.Contains(run.Summary, "orders-service") {
		t.Errorf("%+v", run)
	}
}
