package approval_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
)

const ordersCode = "services/orders-service/src/"

func TestAnAdminWhoIsAnApproverAcceptsOnlyTheirOwn(t *testing.T) {
	r := start(t, "approvers: [{who: bob, rules: AR-NET-001}, {who: dana, paths: jobs}]")
	pull := r.Shop.Open(githubsim.Proposal{Change: r.Unmapped(), Draft: true})
	pull.Push(r.Append(ordersCode+"call.py", judgetest.UnknownCall))
	press(r, pull, r.Dana)
	if accepted := lastAcceptance(r).Body; len(accepted.Findings) != 1 || accepted.Findings[0].RuleID != "AR-MAP-001" || accepted.Exception {
		t.Errorf("accepted %+v", accepted)
	}
	wantDenied(r, pull, r.Dana, "other approvers")
	asked := pull.Asked()
	pull.MarkReady()
	if r.Settle(); asked != nil || !slices.Equal(pull.Asked(), []string{"bob"}) {
		t.Errorf("asked %v of the draft, and then %v", asked, pull.Asked())
	}
	page := strings.TrimPrefix(pull.Check("plumbgate").DetailsURL, r.URL)
	for _, person := range []*githubsim.Account{r.Carol, r.Bob} {
		r.Expect(pull, "action_required")
		r.SignIn(person).Post(page+"/accept", url.Values{"reason": {"Agreed"}})
	}
	r.Expect(pull, "success")
}

func TestAnAcceptanceDoesNotFollowCodeIntoAnotherTeamsPath(t *testing.T) {
	r := start(t, "approvers: [{who: carol, paths: '**/pay'}]")
	pull := r.Open(r.Append(ordersCode+"call.py", judgetest.UnknownCall))
	press(r, pull, r.Bob)
	r.Expect(pull, "success")
	moved := r.Append(ordersCode+"pay/call.py", judgetest.UnknownCall)
	moved.Delete = []string{ordersCode + "call.py"}
	pull.Push(moved)
	wantDenied(r, pull, r.Bob, "not among")
	r.SignIn(r.Carol).Post(strings.TrimPrefix(pull.Check("plumbgate").DetailsURL, r.URL)+"/accept", url.Values{"reason": {"Agreed"}})
	r.Expect(pull, "success")
}
