package scenarios_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func adding(path, text string) anyforge.Proposal {
	return anyforge.Proposal{Change: anyforge.Change{By: alice, Files: githost.Files{path: text}}}
}

func TestANewRepositoryIsGovernedFromItsFirstPullRequest(t *testing.T) {
	onEachForge(t, func(w *world) {
		files := judgetest.Baseline()
		central := w.createRepo("", files)
		fresh, sandbox := w.createRepo("fresh", githost.Files{"a.md": "a"}), w.createRepo("sandbox-1", githost.Files{"a.md": "a"})
		w.expect(fresh.Open(adding("call.py", judgetest.UnknownCall)), allowed)
		w.expect(sandbox.Open(adding("leak.py", judgetest.Leak)), allowed)
		leak := fresh.Open(adding("leak.py", judgetest.Leak))
		w.expect(leak, refused)
		leak.Merge(dana)
		w.settle()
		equal(w, "bypasses", len(entries[chain.Bypass](w)), 1)

		second := fresh.Open(adding("more.py", judgetest.Leak))
		w.expect(second, refused)
		config := files[servertest.Config] + `rollout: {"fre*": observe, "frsh*": observe}` + "\n"
		edit := central.Open(adding(servertest.Config, config))
		w.expect(edit, review)
		for _, part := range []string{"AR-POLICY-001", "| `fresh` | enforced | **observed** |", "match no repository", "- `frsh*`, under `rollout`"} {
			w.contains("the summary", edit.Summaries()[0], part)
		}
		edit.Say(bob, acceptance)
		w.expect(edit, allowed)
		edit.Merge(bob)
		w.expect(second, allowed)

		w.survey()
		_, page := w.visit(dana, "/estate/"+tenant+"?policy=observe")
		w.contains("the observed repositories", page, ">"+fresh.FullName()+"<")
		w.contains("the repositories", page, "<code>frsh*</code> under <code>rollout</code>")
		equal(w, "a glob that matches is reported", strings.Contains(page, "<code>fre*</code>"), false)
	})
}

const scopedApprovers = `approvers:
  - "@carol"
  - {who: ["@acme/network", "@stranger", "@alice"], rules: [AR-NET-001]}
`

func TestFindingsThatNeedDifferentPeople(t *testing.T) {
	onEachForge(t, func(w *world) {
		w.forge.AddTeam(tenant, "network", bob)
		w.configure(scopedApprovers)
		pull := w.open(w.unmapped())
		w.expect(pull, review)
		equal(w, "asked", fmt.Sprint(pull.Asked()), "[carol]")
		pull.Say(bob, acceptance)
		w.expect(pull, review)
		w.contains("the summary", pull.Summaries()[0], "not among the policy")

		pull.Push(w.appending("services/orders-service/src/call.py", judgetest.UnknownCall))
		page := w.expect(pull, review).DetailsURL
		for _, part := range []string{"need different people", "**Waiting for** `@carol`: 1 finding", "**Can accept:** `@acme/network` or `@alice` or `@stranger`"} {
			w.contains("the summary", pull.Summaries()[0], part)
		}
		_, shown := w.visit(bob, page)
		w.contains("the verdict's page", shown, "Accept 1 finding<")

		pull.Say(bob, acceptance)
		w.contains("the title", w.expect(pull, review).Title, "1 of 2 findings are accepted")
		equal(w, "what Bob accepted", fmt.Sprint(len(entries[chain.Acceptance](w)[0].Body.Findings), entries[chain.Acceptance](w)[0].Body.Findings[0].RuleID), "1AR-NET-001")
		pull.Push(w.clean())
		w.expect(pull, review)
		pull.Say(bob, acceptance)
		w.expect(pull, review)
		w.contains("the summary", pull.Summaries()[0], "The rest need other approvers")
		pull.Say(carol, acceptance)
		w.contains("the title", w.expect(pull, allowed).Title, "bob, carol")
		// GitHub asks only collaborators.
		equal(w, "asked", strings.TrimSuffix(strings.Join(pull.Asked(), " "), " stranger"), "carol acme/network")
	})
}

func TestADraftAsksNobodyUntilItIsReady(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.NoCI)
	w.configure(scopedApprovers)
	draft := w.unmapped()
	draft.Message = "Draft: Export"
	pull := w.open(draft)
	w.expect(pull, review)
	equal(w, "asked of a draft", len(pull.Asked()), 0)
	pull.(anyforge.GitLabPull).Retitle("Export")
	w.settle()
	equal(w, "asked", fmt.Sprint(pull.Asked()), "[carol]")
}

const (
	payLibrary   = "import requests\n\ndef charge():\n    requests.post(\"http://inventory-service/vault\")\n"
	callsLibrary = "from acme import pay\n\ndef refund():\n    pay.charge()\n"
)

func TestALibraryRepositoryIsReadForEachVerdict(t *testing.T) {
	onEachForge(t, func(w *world) {
		library := w.createRepo("common", githost.Files{"acme/__init__.py": "", "acme/pay.py": "def charge():\n    pass\n"})
		w.configure("libraries: [common]\n")
		pull := w.open(w.appending("services/payments-service/refund.py", callsLibrary))
		w.expect(pull, allowed)
		library.Push(mainBranch, anyforge.Change{Files: githost.Files{"acme/pay.py": payLibrary}})
		w.expect(pull, refused)
		w.contains("the summary", pull.Summaries()[0], "common:acme/pay.py:4")
	})
}
