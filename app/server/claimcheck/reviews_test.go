package claimcheck_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/servertest"
)

const checkStyle = "claims: {checked_phases: {style-review: [BOOTSTRAP]}, require: [{capability: style-review, nodes: [orders-service]}]}\n"

func TestWhatAnObservedReviewAmountsTo(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", checkStyle)
	change := r.Clean()
	change.Files["services/orders-service/src/new.py"] = "A = 1\n"
	pull := r.open(change)
	on := func(path string, line int, side string) []githubsim.ReviewComment {
		return []githubsim.ReviewComment{{Path: path, Line: line, Side: side}}
	}
	for i, c := range []struct {
		state, body string
		inline      []githubsim.ReviewComment
		want        string
	}{
		{"APPROVED", "", on(servertest.Persist, 1, ""), "SOUND ppp-"},
		{"APPROVED", "", on(servertest.Persist, 2, "LEFT"), "SOUND ppp-"},
		{"APPROVED", "LGTM", nil, "FLAGGED -vp-"},
		{"APPROVED", "Reviewed 2 out of 2 changed files.", nil, "SOUND -pp-"},
		{"APPROVED", "", on("services/orders-service/src/new.py", 2, ""), "FLAGGED vpp-"},
		{"COMMENTED", "", on("ghost.py", 1, ""), "FLAGGED vp--"},
		{"COMMENTED", "See " + servertest.Persist + ":9999.", nil, "FLAGGED vp--"},
		{"COMMENTED", "See services/ghost.py:1. Reviewed 1 file.", nil, "FLAGGED vp--"},
		{"COMMENTED", "Reviewed 1 file: `src/new.py:1` dials db.internal:5432, as net/http/client.go:12 does.", nil, "SOUND pp--"},
		{"CHANGES_REQUESTED", "", on(servertest.Persist, 1, ""), "SOUND pp--"},
		{"COMMENTED", "Thanks!", nil, "UNVERIFIED ----"},
		{"COMMENTED", "I was unable to review this pull request.", nil, "DECLINED"},
	} {
		review := pull.Review(githubsim.Review{By: r.bot, State: c.state, Body: c.body}, c.inline...)
		made := r.claims()
		if len(made) != i+1 {
			t.Fatalf("%+v: %d claims after %d reviews", c, len(made), i+1)
		}
		if got := outline(made[i].Body.Verdict); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
		met := strings.HasPrefix(c.want, "SOUND") && c.state != "CHANGES_REQUESTED"
		r.expect(pull.Head(), map[bool]string{true: "success", false: "action_required"}[met], strings.Fields(c.want)[0])
		pull.Dismiss(review, r.Dana)
	}
	r.Expect(pull, "success")

	// Twelve claims on one obligation are one observation, and the flag stands.
	next := r.open(r.nth(1))
	r.review(next)
	r.expect(next.Head(), "success", "Its trust was 0.36")
}

func TestAReviewIsOneClaimHoweverItArrives(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review, architecture-review", "")
	r.Start()
	r.GitHub.Hold()
	pull := r.Open(r.Clean())
	r.review(pull)
	pull.Approve(r.Bob)
	events := r.GitHub.Release()
	slices.Reverse(events)
	r.GitHub.Send(events...)
	r.GitHub.Send(events...)
	run := r.expect(pull.Head(), "success", "Claims: 2 sound")
	r.Shop.Rerun(run, r.Alice)
	pull.Approve(r.Carol)
	if made := r.claims(); len(made) != 2 {
		t.Errorf("one review in two capabilities made %d claims", len(made))
	}
}

func TestOnlyARefusalThatCameFirstCountsAgainstAnApproval(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", checkStyle)
	late := r.open(r.Leak())
	r.review(late)
	r.expect(late.Head(), "action_required", "FLAGGED", "already refused")
	r.Expect(late, "failure")

	r.GitHub.Hold()
	early := r.Open(r.Append(servertest.Persist, "\n"+servertest.LeakLine))
	r.review(early)
	time.Sleep(time.Second) // GitHub's times are whole seconds
	r.GitHub.Send(r.GitHub.Release()...)
	r.expect(early.Head(), "success", "SOUND")
	r.Expect(early, "failure")
}

func TestAPushOrADismissalVoidsAClaim(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", checkStyle)
	pull := r.open(r.Clean())
	pull.RequestReview(r.bot)
	r.expect(pull.Head(), "action_required", "needs a sound claim of style-review", "was requested")
	r.review(pull)
	old := pull.Head()
	r.expect(old, "success")

	pull.Push(r.nth(1))
	pull.Review(githubsim.Review{By: r.bot, State: "APPROVED", CommitSHA: old})
	r.expect(pull.Head(), "action_required")
	review := r.review(pull)
	r.expect(pull.Head(), "success")
	pull.Dismiss(review, r.Dana)
	r.expect(pull.Head(), "action_required", "dismissed")
	if made := r.claims(); len(made) != 2 {
		t.Errorf("a review of the old head was judged: %d claims", len(made))
	}
}

func TestARemarkLeavesABotsDecisionStanding(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", checkStyle)
	pull := r.open(r.Clean())
	r.review(pull)
	pull.Review(githubsim.Review{By: r.bot, Body: "Thanks!"})
	r.expect(pull.Head(), "success", "It approves")
	pull.Review(githubsim.Review{By: r.bot, State: "CHANGES_REQUESTED", Body: "Reviewed 1 file."})
	pull.Review(githubsim.Review{By: r.bot, Body: "Reviewed 1 file."})
	r.expect(pull.Head(), "action_required", "It asks for changes")
}

func TestSilence(t *testing.T) {
	t.Parallel()
	r := rig{Rig: servertest.New(t)}
	r.bot = r.GitHub.Bot("review")
	agents := r.Append(servertest.Config, fmt.Sprintf("agents: [{account: %d, capabilities: [style-review]}]\n", r.bot.ID))
	r.Shop.CreateBranch("lax", githubsim.DefaultBranch)
	r.Shop.Push("lax", agents)
	for name, pull := range map[string]*githubsim.Pull{
		"with no agents":                r.Open(r.Clean()),
		"a change that names its own":   r.Open(agents),
		"against an unprotected branch": r.Shop.Open(githubsim.Proposal{Change: r.nth(1), Base: "lax"}),
	} {
		r.review(pull)
		if made := r.claims(); len(made) > 0 || pull.Check(forge.ClaimsCheck).Status != "" {
			t.Errorf("%s: %d claims, and the check is %q", name, len(made), pull.Check(forge.ClaimsCheck).Title)
		}
	}
}
