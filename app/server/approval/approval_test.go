package approval_test

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/approval"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func start(t *testing.T, config string) *servertest.Rig {
	t.Parallel()
	r := servertest.Prepare(t).Configure(config + "\n")
	r.Start()
	return r
}

// press presses Accept on the pull request's check as it now stands.
func press(r *servertest.Rig, pull *githubsim.Pull, by *githubsim.Account) {
	r.T.Helper()
	run := r.Expect(pull, "action_required")
	pull.Repo.Press(run, by, run.Actions[0].Identifier)
	r.Settle()
}

func wantDenied(r *servertest.Rig, pull *githubsim.Pull, by *githubsim.Account, why string) {
	r.T.Helper()
	press(r, pull, by)
	if summary := r.Expect(pull, "action_required").Summary; !strings.Contains(summary, "Not accepted") || !strings.Contains(summary, why) {
		r.T.Errorf("%s is not told %q:\n%s", by.Login, why, summary)
	}
}

func lastAcceptance(r *servertest.Rig) store.Entry[chain.Acceptance] {
	r.T.Helper()
	all := servertest.Entries[chain.Acceptance](r)
	if len(all) == 0 {
		r.T.Fatal("no acceptance is recorded")
	}
	return all[len(all)-1]
}

func TestAPolicyCanRequireAReason(t *testing.T) {
	r := start(t, "require_reason: true")
	pull := r.Open(r.Unmapped())
	wantDenied(r, pull, r.Bob, "requires a reason")
	page := strings.TrimPrefix(pull.Check("plumbgate").DetailsURL, r.URL)
	r.SignIn(r.Bob).Post(page+"/accept", url.Values{"reason": {"A one-off export"}})
	r.Expect(pull, "success")
	if reason := lastAcceptance(r).Body.Reason; reason != "A one-off export" {
		t.Errorf("the reason is %q", reason)
	}
}

func TestAcceptanceCoversExactlyWhatWasSeen(t *testing.T) {
	r := start(t, "")
	pull := r.Open(r.Unmapped())
	press(r, pull, r.Bob)
	if run := r.Expect(pull, "success"); len(run.Actions) > 0 || !strings.Contains(run.Title, "bob") || len(run.Annotations) != 1 {
		t.Errorf("check = %+v", run)
	}
	verdicts, accepted := servertest.Entries[chain.Verdict](r), lastAcceptance(r)
	if len(verdicts) != 1 || accepted.Subject.Refers != verdicts[0].Seq || accepted.Subject.Actor != "bob" || accepted.Body.Exception ||
		accepted.Body.Findings[0].Fingerprint != verdicts[0].Body.Verdict.Findings[0].Fingerprint {
		t.Errorf("acceptance %+v of verdicts %+v", accepted, verdicts)
	}

	pull.Push(r.Clean())
	r.Expect(pull, "success")
	r.Expect(r.Open(r.Unmapped()), "action_required")

	pull.Push(r.Append("jobs/export.py", "print('something else')\n"))
	r.Expect(pull, "action_required")
	pull.Push(r.Unmapped())
	r.Expect(pull, "success")
	pull.Push(r.Leak())
	r.Expect(pull, "failure")
	pull.Push(r.Clean())

	r.Shop.CreateBranch("release", "main")
	r.Shop.Protect("release", "plumbgate")
	pull.Retarget("release")
	r.Expect(pull, "action_required")
}

func TestStaleButtonAcceptsNothingNew(t *testing.T) {
	r := start(t, "")
	pull := r.Open(r.Unmapped())
	stale := r.Expect(pull, "action_required")
	pull.Push(r.Append("jobs/import.py", "print('import')\n"))
	r.Settle()
	r.Shop.Press(stale, r.Bob, stale.Actions[0].Identifier)
	r.Expect(pull, "action_required")
	if findings := lastAcceptance(r).Body.Findings; len(findings) != 1 || findings[0].Path != "jobs/export.py" {
		t.Errorf("accepted %+v", findings)
	}
}

func TestAcceptanceCarriesIntoTheQueueAndTheRecordOfTheMerge(t *testing.T) {
	r := start(t, "")
	pull := r.Open(r.Unmapped())
	press(r, pull, r.Bob)
	r.Open(r.Clean()).Merge(r.Dana)
	group := pull.Enqueue(r.Alice)
	other := r.Open(r.Append("jobs/import.py", "print('import')\n")).Enqueue(r.Alice)
	r.Settle()
	if a, b := r.Shop.Check(group.SHA, "plumbgate"), r.Shop.Check(other.SHA, "plumbgate"); a.Conclusion != "success" || b.Conclusion != "action_required" {
		t.Fatalf("the groups concluded %q and %q", a.Conclusion, b.Conclusion)
	}
	group.Merge()
	r.Settle()
	merges := servertest.Entries[chain.Merge](r)
	if last := merges[len(merges)-1]; last.Subject.PR != pull.Number || !slices.Equal(last.Body.Acceptors, []string{"bob"}) {
		t.Errorf("merge = %+v", last)
	}
}

func TestNobodyWithAHandInTheChangeAccepts(t *testing.T) {
	r := start(t, "")
	reader, robot := r.GitHub.User("erin"), r.GitHub.Bot("agent")
	r.Shop.Grant(reader, githubsim.Triage)
	r.Shop.Grant(robot, githubsim.Write)
	with := func(edit func(*githubsim.Change)) githubsim.Change {
		change := r.Unmapped()
		edit(&change)
		return change
	}

	plain := r.Open(r.Unmapped())
	wantDenied(r, plain, r.Alice, "opened")
	wantDenied(r, plain, reader, "no write access")
	wantDenied(r, plain, r.GitHub.User("stranger"), "no write access")
	wantDenied(r, plain, robot, "is a bot")

	// The commit names Alice alone, and a force push even removes it.
	plain.Push(githubsim.Change{By: r.Bob, Author: r.Alice, Files: r.Clean().Files})
	plain.ForcePush(r.Unmapped())
	wantDenied(r, plain, r.Bob, "pushed")

	r.Shop.CreateBranch("early", "main")
	r.Shop.Push("early", with(func(c *githubsim.Change) { c.By, c.Author = r.Carol, r.Alice }))
	wantDenied(r, r.Shop.Open(githubsim.Proposal{Change: githubsim.Change{By: r.Alice}, Branch: "early"}), r.Carol, "pushed")

	wantDenied(r, r.Open(with(func(c *githubsim.Change) { c.Author = r.Bob })), r.Bob, "wrote a commit")
	trailer := "Export\n\nco-authored-by: B. <" + r.Bob.Email() + ">\n"
	wantDenied(r, r.Open(with(func(c *githubsim.Change) { c.Message = trailer })), r.Bob, "co-authored")
	wantDenied(r, r.Open(with(func(c *githubsim.Change) { c.By = r.Dana })), r.Dana, "opened")

	delegated := r.Shop.Open(githubsim.Proposal{Change: with(func(c *githubsim.Change) { c.By = robot }), Assignees: []*githubsim.Account{r.Bob}})
	wantDenied(r, delegated, r.Bob, "assignee")
	if all := servertest.Entries[chain.Acceptance](r); len(all) > 0 {
		t.Fatalf("recorded %+v", all)
	}
	press(r, delegated, r.Carol)
	r.Expect(delegated, "success")
}

func TestApproversComeFromTheBaseAndAnAdminIsAnException(t *testing.T) {
	r := start(t, `approvers: ["@acme/architects", "@Frank"]`)
	frank := r.GitHub.User("frank")
	r.Shop.Grant(frank, githubsim.Maintain)
	r.Org.AddTeam("architects", r.Carol)
	for person, exception := range map[*githubsim.Account]bool{r.Carol: false, frank: false, r.Dana: true} {
		pull := r.Open(r.Append(servertest.Config, `approvers: ["@bob"]`+"\n"))
		wantDenied(r, pull, r.Bob, "not among")
		press(r, pull, person)
		r.Expect(pull, "success")
		if got := lastAcceptance(r); got.Subject.Actor != person.Login || got.Body.Exception != exception {
			t.Errorf("%s: %+v", person.Login, got)
		}
	}
	r.GitHub.Inject(githubsim.Fault{Path: "/teams/", Times: -1, Status: http.StatusForbidden, Message: "Resource not accessible by integration"})
	wantDenied(r, r.Open(r.Unmapped()), r.Carol, "not among")
}

func TestPolicyMayAllowSelfApproval(t *testing.T) {
	r := start(t, "self_approval: true")
	pull := r.Open(r.Unmapped())
	press(r, pull, r.Alice)
	if r.Expect(pull, "success"); !lastAcceptance(r).Body.SelfApproved {
		t.Error("it is not recorded as a self-approval")
	}
}

func TestAcceptanceNamesEachLoweredError(t *testing.T) {
	r := start(t, "")
	change := r.Leak()
	change.Files[servertest.Config] = r.Append(servertest.Config, "rules: {AR-CTRL-SENSITIVE-LOG-001: off}\n").Files[servertest.Config]
	pull := r.Open(change)
	press(r, pull, r.Bob)
	r.Expect(pull, "success")
	isLowered := func(f chain.Accepted) bool { return f.Lowered && f.RuleID == "AR-CTRL-SENSITIVE-LOG-001" }
	if findings := lastAcceptance(r).Body.Findings; !slices.ContainsFunc(findings, isLowered) {
		t.Errorf("accepted %+v", findings)
	}
}

func TestConsoleUsesTheSameFunction(t *testing.T) {
	r := start(t, "")
	accept := func(seq int64) error {
		_, err := r.Approval.Accept(r.Context(), approval.Request{
			Tenant: "acme", Verdict: seq, Actor: forge.Account{ID: r.Dana.ID, Login: "dana"}, Via: "console", Reason: "A one-off job.",
		})
		return err
	}
	var pulls []*githubsim.Pull
	for _, change := range []githubsim.Change{r.Unmapped(), r.Leak(), r.Clean(), r.Unmapped()} {
		pulls = append(pulls, r.Open(change))
		r.Settle()
	}
	pulls[3].Close()
	verdicts := servertest.Entries[chain.Verdict](r)
	for seq, why := range map[int64]string{
		verdicts[1].Seq: "refusal cannot", verdicts[2].Seq: "no review", verdicts[3].Seq: "closed", 1: "not the verdict", 999: "not the verdict",
	} {
		if denial, denied := errors.AsType[approval.Denial](accept(seq)); !denied || !strings.Contains(denial.Error(), why) {
			t.Errorf("entry %d: %q, want a denial with %q", seq, denial, why)
		}
	}
	r.Must(errors.Join(accept(verdicts[0].Seq), accept(verdicts[0].Seq)))
	r.Expect(pulls[0], "success")
	if all := servertest.Entries[chain.Acceptance](r); len(all) != 1 || all[0].Body.Reason != "A one-off job." || all[0].Body.Via != "console" {
		t.Errorf("recorded %+v", all)
	}
}

func TestUnreadableConfigLeavesItToAnAdmin(t *testing.T) {
	r := start(t, `approvers: ["@carol"`)
	pull := r.Open(r.Clean())
	wantDenied(r, pull, r.Bob, "not among")
	press(r, pull, r.Dana)
	r.Expect(pull, "success")
}
