package scenarios_test

import (
	"fmt"
	"testing"

	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

const acceptance = "plumbgate accept: agreed with the owners"

func TestOnlyAnIndependentApproverAccepts(t *testing.T) {
	onEachForge(t, func(w *world) {
		w.forge.AddTeam(tenant, "architects", bob)
		w.forge.AddTeam(tenant, "architects", alice)
		w.configure(fmt.Sprintf("approvers: [\"@%s/architects\"]\n", tenant))
		bot, _ := w.forge.Bot("helper")
		pull := w.open(w.unmapped())
		w.expect(pull, review)
		w.contains("the summary", pull.Summaries()[0], "plumbgate accept:")
		for _, who := range []string{alice, carol, "stranger", bot} {
			pull.Say(who, acceptance)
			w.expect(pull, review)
		}
		pull.Say(bob, "I would write "+acceptance)
		w.expect(pull, review)

		pull.Say(bob, acceptance)
		w.contains("the title", w.expect(pull, allowed).Title, bob)
		accepted := entries[chain.Acceptance](w)
		equal(w, "acceptances", len(accepted), 1)
		equal(w, "the reason", accepted[0].Body.Reason, "agreed with the owners")

		pull.Push(w.leak())
		w.expect(pull, refused)
		pull.Say(bob, acceptance)
		w.expect(pull, refused)
	})
}

func TestWhoeverPushedCannotAccept(t *testing.T) {
	onEachForge(t, func(w *world) {
		pull := w.open(w.unmapped())
		more := w.appending("README.md", "More.\n")
		more.By = bob
		pull.Push(more)
		w.expect(pull, review)
		pull.Say(bob, acceptance)
		w.expect(pull, review)
		w.contains("the summary", pull.Summaries()[0], "someone else must accept")
	})
}

func TestMergesAndBypassesAreToldApart(t *testing.T) {
	onEachForge(t, func(w *world) {
		passed, forced := w.open(w.appending("a.md", "a\n")), w.open(w.leak())
		w.settle()
		passed.Approve(bob)
		passed.Approve("stranger")
		squashed := passed.Squash(carol)
		w.settle()
		merges := entries[chain.Merge](w)
		equal(w, "merges", len(merges), 1)
		equal(w, "the merge", fmt.Sprint(merges[0].Subject.Commit, merges[0].Subject.Actor, merges[0].Body.Approvers), fmt.Sprint(squashed, carol, []string{bob}))
		equal(w, "bypasses", len(entries[chain.Bypass](w)), 0)

		forced.Merge(dana)
		w.settle()
		direct := w.appending("b.md", "b\n")
		direct.By = dana
		w.shop.Push(mainBranch, direct)
		w.settle()
		bypasses := entries[chain.Bypass](w)
		equal(w, "bypasses", len(bypasses), 2)
		equal(w, "the first's cause", bypasses[0].Body.Cause, "merged although refused")
		equal(w, "who pushed", bypasses[1].Subject.Actor, dana)
	})
}

func TestDefaultBranchesAreSurveyed(t *testing.T) {
	onEachForge(t, func(w *world) {
		w.survey()
		surveys := entries[chain.Survey](w)
		equal(w, "surveys", len(surveys), 1)
		equal(w, "governed", surveys[0].Body.Verdict.Governed, true)
		equal(w, "the check blocks", surveys[0].Body.Check != chain.NotRequired, true)
	})
}

func TestABotsReviewIsAClaim(t *testing.T) {
	onEachForge(t, func(w *world) {
		bot, id := w.forge.Bot("reviewer")
		w.configure(fmt.Sprintf("agents: [{account: %d, capabilities: [security-review]}]\n", id))
		pull := w.open(w.clean())
		w.settle()
		pull.Approve(bot)
		w.settle()
		claims := entries[claimcheck.Claim](w)
		equal(w, "claims", len(claims), 1)
		equal(w, "the claim's head", claims[0].Subject.Commit, pull.Head())
		w.contains("the check of claims", pull.Check(forge.ClaimsCheck).Title, "security-review")
	})
}

func TestAPersonAnswersForAMissingClaim(t *testing.T) {
	onEachForge(t, func(w *world) {
		_, id := w.forge.Bot("reviewer")
		w.configure(fmt.Sprintf("agents: [{account: %d, capabilities: [security-review]}]\nclaims: {require: [{capability: security-review}]}\n", id))
		pull := w.open(w.clean())
		w.settle()
		equal(w, "the claims pass with no review", pull.Check(forge.ClaimsCheck).Conclusion == allowed, false)
		pull.Say(bob, "plumbgate accept claims: I read it myself")
		w.settle()
		equal(w, "the check of claims", pull.Check(forge.ClaimsCheck).Title, "Accepted by bob")
	})
}

func TestAMergeThatShowsLateIsNoBypass(t *testing.T) {
	onEachForge(t, func(w *world) {
		pull := w.open(w.clean())
		w.expect(pull, allowed)
		show := w.forge.LagMerges()
		pull.Squash(bob)
		w.rig.Await("the push to outlast its first wait", func() bool {
			var waited bool
			err := w.rig.DB.QueryRow(w.Context(), `
				SELECT EXISTS (SELECT FROM river_job WHERE kind = 'push' AND args ? 'waiting'
					AND (finalized_at IS NOT NULL OR (metadata->>'snoozes')::int > 1))`).Scan(&waited)
			return err == nil && waited
		})
		show()
		w.settle()
		equal(w, "merges", len(entries[chain.Merge](w)), 1)
		equal(w, "bypasses", len(entries[chain.Bypass](w)), 0)
	})
}

func TestSomeoneWhoJoinsASecondTeamAcceptsItsFindingsToo(t *testing.T) {
	onEachForge(t, func(w *world) {
		w.forge.AddTeam(tenant, "data", carol)
		w.configure(fmt.Sprintf("approvers: [{who: bob, paths: jobs}, {who: \"@%s/data\", paths: reports}]\n", tenant))
		pull := w.open(w.unmapped())
		pull.Push(w.appending("reports/daily.py", "print('daily')\n"))
		w.expect(pull, review)
		pull.Say(bob, acceptance)
		w.expect(pull, review)
		w.forge.AddTeam(tenant, "data", bob)
		pull.Say(bob, acceptance+", and with the data team")
		w.expect(pull, allowed)
	})
}
