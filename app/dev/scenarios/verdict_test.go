package scenarios_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/mishap"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/app/server"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/explain"
	"github.com/plumbgate/plumbgate/explain/explaintest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestARefusalIsShownOnceAndThenFixed(t *testing.T) {
	onEachForge(t, func(w *world) {
		routine := w.open(w.clean())
		w.expect(routine, allowed)
		equal(w, "comments on a routine change", len(routine.Summaries())+len(routine.Threads()), 0)

		// Each first write is carried out, and reported as failed.
		for _, path := range []string{"/reviews", "/issues/", "/discussions", "/notes"} {
			w.forge.Inject(mishap.Fault{Method: http.MethodPost, Path: path, Status: http.StatusBadGateway, Done: true})
		}
		pull := w.open(w.leak())
		w.expect(pull, refused)
		pull.Push(w.appending("README.md", "More.\n"))
		w.expect(pull, refused)
		equal(w, "summaries", len(pull.Summaries()), 1)
		equal(w, "threads", len(pull.Threads()), 1)
		equal(w, "the thread's line", pull.Threads()[0].Line, strings.Count(w.leak().Files[servertest.Persist], "\n"))
		w.contains("the thread", pull.Threads()[0].Body, "AR-CTRL-SENSITIVE-LOG-001")

		pull.Push(w.clean())
		w.expect(pull, allowed)
		equal(w, "summaries", len(pull.Summaries()), 1)
		w.contains("the thread", pull.Threads()[0].Body, "Fixed")
	})
}

func TestWhatIsObservedOrUngovernedPasses(t *testing.T) {
	onEachForge(t, func(w *world) {
		pull := w.open(w.leak())
		w.expect(pull, refused)
		w.configure("mode: observe\n")
		w.contains("the title", w.expect(pull, allowed).Title, "observe")

		bare := w.createRepo("bare", githost.Files{"README.md": "Nothing here.\n"})
		w.contains("the title", w.expect(bare.Open(anyforge.Proposal{Change: w.leak()}), allowed).Title, "no architecture")
	})
}

func TestAPassOnALaxBranchDoesNotCarryOver(t *testing.T) {
	onEachForge(t, func(w *world) {
		w.shop.CreateBranch("lax", false)
		w.shop.Push("lax", w.appending(servertest.Config, "mode: observe\n"))
		w.shop.CreateBranch("work", false)
		pull := w.shop.Open(anyforge.Proposal{Change: w.leak(), Branch: "work", Base: "lax"})
		w.settle()
		equal(w, "a pass under the required name", w.shop.HasPassed(pull.Head()), false)
		w.contains("the advisory check", pull.Check("plumbgate (advisory)").Title, "observe")
		pull.Retarget(mainBranch)
		w.expect(pull, refused)
	})
}

func TestAForkIsJudged(t *testing.T) {
	onEachForge(t, func(w *world) {
		pull := w.shop.Open(anyforge.Proposal{Change: w.leak(), Fork: true})
		w.settle()
		equal(w, "the check", pull.Check(anyforge.CheckName).Conclusion, refused)
		equal(w, "threads", len(pull.Threads()), 1)
	})
}

func TestAQueueIsJudgedOnItsOwnCommits(t *testing.T) {
	onEachForge(t, func(w *world) {
		first, bad, behind := w.open(w.appending("a.md", "a\n")), w.open(w.leak()), w.open(w.appending("b.md", "b\n"))
		w.settle()
		ahead := first.Enqueue(bob)
		var unheard anyforge.Group
		w.forge.Lose(func() { unheard = bad.Enqueue(bob) })
		w.sweep()
		carrying := behind.Enqueue(bob)
		w.settle()
		equal(w, "the clean entry is blocked", ahead.Blocked(), false)
		equal(w, "the leak is blocked", unheard.Blocked(), true)
		equal(w, "the entry that holds the leak is blocked", carrying.Blocked(), true)

		ahead.Merge()
		w.settle()
		equal(w, "merges", len(entries[chain.Merge](w)), 1)
		equal(w, "bypasses", len(entries[chain.Bypass](w)), 0)
	})
}

func TestTheSweepFindsWhatWasNeverSent(t *testing.T) {
	onEachForge(t, func(w *world) {
		merged := w.open(w.appending("a.md", "a\n"))
		w.expect(merged, allowed)
		var pull anyforge.Pull
		w.forge.Lose(func() {
			pull = w.open(w.leak())
			merged.Merge(bob)
		})
		w.sweep()
		w.expect(pull, refused)
		equal(w, "merges", len(entries[chain.Merge](w)), 1)
		equal(w, "bypasses", len(entries[chain.Bypass](w)), 0)
	})
}

func TestARenamedRepositoryKeepsItsVerdicts(t *testing.T) {
	onEachForge(t, func(w *world) {
		pull := w.open(w.clean())
		w.expect(pull, allowed)
		w.forge.Lose(func() { w.shop.Rename("store") })
		pull.Push(w.leak())
		w.expect(pull, refused)
		verdicts := entries[chain.Verdict](w)
		equal(w, "the name in the ledger", verdicts[len(verdicts)-1].Subject.Repo, tenant+"/store")
	})
}

func TestTheCentralPolicyGoverns(t *testing.T) {
	onEachForge(t, func(w *world) {
		// On GitLab the service is in a subgroup, and the policy names it by its path.
		orders := map[string]string{"GitHub": "orders-service", "GitLab": "retail/orders-service"}[w.forge.Name()]
		parts := judgetest.Split(w.rig.ShopFiles())
		config := strings.Replace(parts[policy.CentralRepo][servertest.Config], "repo: orders-service", "repo: "+orders, 1)
		parts[policy.CentralRepo][servertest.Config] = config
		w.createRepo(judgetest.Deploy, parts[judgetest.Deploy])
		central, service := w.createRepo("", parts[policy.CentralRepo]), w.createRepo(orders, parts["orders-service"])
		w.sweep()

		const persist = "src/persist.py"
		leak := anyforge.Change{By: alice, Files: githost.Files{persist: parts["orders-service"][persist] + servertest.LeakLine}}
		pull := service.Open(anyforge.Proposal{Change: leak})
		w.expect(pull, refused)

		observing := central.Open(anyforge.Proposal{Change: anyforge.Change{By: alice, Files: githost.Files{servertest.Config: config + "mode: observe\n"}}})
		w.expect(observing, review)
		observing.Merge(dana)
		w.expect(pull, allowed)
	})
}

func TestAModelsProseJoinsTheSummary(t *testing.T) {
	model := explaintest.New(t)
	onEachForge(t, func(w *world) {
		pull := w.open(w.leak())
		w.expect(pull, refused)
		w.contains("the summary", pull.Summaries()[0], "About AR-CTRL-SENSITIVE-LOG-001.")
	}, func(s *server.Server) { s.Explainer = explain.New(model.Client(), explain.Models{"": "test-model"}) })
}

func TestAnErasureReachesOurComments(t *testing.T) {
	onEachForge(t, func(w *world) {
		const secret = "reckless_name"
		pull := w.open(w.appending(servertest.Persist, "    logger.info("+secret+"(trade.tax_id))\n"))
		w.expect(pull, refused)
		posted := func() string { return fmt.Sprint(pull.Summaries(), pull.Threads()) }
		equal(w, "quotations before", strings.Count(posted(), secret), 2)

		event, err := w.rig.Ledger.Get(w.Context(), tenant, entries[chain.Verdict](w)[0].Seq)
		w.rig.Must(err)
		for digest, excerpt := range event.Excerpts() {
			if strings.Contains(string(excerpt.Text), secret) {
				_, err := w.rig.Ledger.Erase(w.Context(), tenant, digest, event.About(dana), "A secret")
				w.rig.Must(err)
			}
		}
		w.sweep()
		w.expect(pull, refused)
		equal(w, "quotations after", strings.Count(posted(), secret), 0)
		equal(w, "findings that are still shown", strings.Count(posted(), "erased excerpt"), 2)
	})
}
