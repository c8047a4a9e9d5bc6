package approval_test

import (
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestACommentAcceptsUnderTheRulesOfTheButton(t *testing.T) {
	r := start(t, "require_reason: true")
	pull := r.Open(r.Unmapped())
	r.Expect(pull, "action_required")
	for _, c := range []struct {
		by           *githubsim.Account
		comment, why string
	}{
		{r.Alice, "plumbgate accept: mine is fine", "opened this pull request"},
		{r.GitHub.User("stranger"), "plumbgate accept: looks good", "no write access"},
		{r.GitHub.Bot("helper"), "plumbgate accept: beep", "is a bot"},
		{r.Bob, "plumbgate accept:", "requires a reason"},
	} {
		pull.Say(c.by, c.comment)
		if r.Expect(pull, "action_required"); !strings.Contains(pull.Comments()[0].Body, c.why) {
			t.Errorf("%s is not told %q:\n%s", c.by.Login, c.why, pull.Comments()[0].Body)
		}
	}
	token := "ghp_" + strings.Repeat("a1B2c3D4e5F6g7H8i9", 2)
	pull.Say(r.Bob, "Plumbgate accept: a one-off\x00 job, run with "+token+"\r\n")
	r.Expect(pull, "success")
	if got := lastAcceptance(r); got.Subject.Actor != "bob" || got.Body.Via != "comment" || got.Body.Reason != "a one-off job, run with ****" {
		t.Errorf("subject %+v, body %+v", got.Subject, got.Body)
	}
}

func TestACommentAcceptsOnlyWhatItsWriterCouldSee(t *testing.T) {
	r := start(t, "")
	pull := r.Open(r.Unmapped())
	r.Expect(pull, "action_required")
	r.GitHub.Hold()
	r.GitHub.Advance(-time.Minute)
	pull.Say(r.Bob, "plumbgate accept: before there was a verdict")
	r.GitHub.Advance(time.Minute)
	r.GitHub.Send(r.GitHub.Release()...)
	r.Expect(pull, "action_required")

	remark := pull.Say(r.Carol, "Why is this needed?")
	r.GitHub.Advance(time.Second)
	pull.EditComment(remark.ID, r.Alice, "plumbgate accept: in Carol's name")
	r.Sweep()
	if r.Expect(pull, "action_required"); len(servertest.Entries[chain.Acceptance](r)) > 0 {
		t.Errorf("acceptance = %+v", lastAcceptance(r).Body)
	}
}

func TestACommentOfWhichNoEventTellsIsSweptUp(t *testing.T) {
	r := start(t, "")
	pull := r.Open(r.Unmapped())
	r.Expect(pull, "action_required")
	r.GitHub.Lose(func() { pull.Say(r.Bob, "plumbgate accept: agreed") })
	r.Sweep()
	r.Expect(pull, "success")
}

func TestAPushOfWhichNoEventToldStillCounts(t *testing.T) {
	r := start(t, "")
	pull := r.Open(r.Clean())
	change := r.Unmapped()
	r.GitHub.Lose(func() {
		r.Shop.CreateBranch("draft", "main")
		pull.Reset(r.Bob, r.Shop.Push("draft", change))
	})
	r.Sweep()
	wantDenied(r, pull, r.Bob, "pushed to this pull request")
}
