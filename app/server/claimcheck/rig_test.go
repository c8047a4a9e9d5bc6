package claimcheck_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func TestMain(m *testing.M) { servertest.Main(m) }

// A rig is a shop with one observed bot, and the keys "reviewer" and "merger".
type rig struct {
	*servertest.Rig
	bot *githubsim.Account
}

const requireSecurity = "claims: {require: [{capability: security-review, nodes: [orders-service]}]}\n"

func newRig(t *testing.T, botCan, settings string) rig {
	r := rig{Rig: servertest.Prepare(t)}
	r.bot = r.GitHub.Bot("review")
	r.Configure(fmt.Sprintf(`agents:
  - {account: %d, capabilities: [%s]}
  - {key: reviewer, capabilities: [security-review]}
  - {key: merger, capabilities: [merge-executor]}
%s`, r.bot.ID, botCan, settings))
	r.Start()
	r.Settle()
	return r
}

// open proposes a change and waits for its verdict.
func (r rig) open(change githubsim.Change) *githubsim.Pull {
	pull := r.Open(change)
	r.Settle()
	return pull
}

// nth is an allowed change to the orders service that conflicts with no other.
func (r rig) nth(n int) githubsim.Change {
	return r.Append(fmt.Sprintf("services/orders-service/src/limit%d.py", n), fmt.Sprintf("LIMIT = %d\n", n))
}

// review has the bot approve, with a comment on a real line.
func (r rig) review(pull *githubsim.Pull) githubsim.Review {
	return pull.Review(githubsim.Review{By: r.bot, State: "APPROVED"}, githubsim.ReviewComment{Path: servertest.Persist, Line: 1, Comment: githubsim.Comment{Body: "Fine."}})
}

// expect settles, and holds the check on a commit to a conclusion and some words.
func (r rig) expect(head, conclusion string, says ...string) githubsim.CheckRun {
	r.T.Helper()
	r.Settle()
	run := r.Shop.Check(head, forge.ClaimsCheck)
	if run.Conclusion != conclusion {
		r.T.Fatalf("the check concluded %q, want %q: %s\n%s", run.Conclusion, conclusion, run.Title, run.Summary)
	}
	r.reads(run.Title+"\n"+run.Summary, says...)
	return run
}

func (r rig) reads(text string, says ...string) {
	r.T.Helper()
	for _, words := range says {
		if !strings.Contains(text, words) {
			r.T.Errorf("%q is not in:\n%s", words, text)
		}
	}
}

func (r rig) claims() []store.Entry[claimcheck.Claim] {
	r.Settle()
	return servertest.Entries[claimcheck.Claim](r.Rig)
}

// outline is a result in short, as "FLAGGED pvp-": a letter for each check.
func outline(result claims.Result) string {
	text := string(result.Outcome) + " "
	for _, check := range result.Checks {
		text += map[claims.Status]string{claims.Pass: "p", claims.Violation: "v", claims.NotApplicable: "-"}[check.Status]
	}
	return strings.TrimSpace(text)
}

type args map[string]any

// A job is a protocol agent's work on one head.
type job struct {
	rig
	agent *servertest.Agent
	pull  int
	head  string
	begun struct {
		Pages   int
		Verdict string
	}
	token, diff string
}

func (r rig) job(agent *servertest.Agent, pull *githubsim.Pull) *job {
	return &job{rig: r, agent: agent, pull: pull.Number, head: pull.Head()}
}

func (j *job) call(tool string, more args, out any) error {
	all := args{"pull": j.pull, "head": j.head}
	maps.Copy(all, more)
	return j.agent.Call(tool, all, out)
}

func (j *job) begin() *job {
	j.T.Helper()
	j.Must(j.call("begin_review", nil, &j.begun))
	return j
}

func (j *job) fetch(page int) {
	j.T.Helper()
	var got struct{ Diff, Token string }
	j.Must(j.call("get_diff_page", args{"page": page}, &got))
	j.token, j.diff = got.Token, j.diff+got.Diff
}

// study begins, and fetches the whole diff.
func (j *job) study() *job {
	j.T.Helper()
	for page := range j.begin().begun.Pages {
		j.fetch(page + 1)
	}
	return j
}

// ends calls a tool that ends the work, and holds its result to an outline.
func (j *job) ends(tool string, more args, want string) {
	j.T.Helper()
	var result claims.Result
	err := j.call(tool, more, &result)
	if got := outline(result); err != nil || got != want {
		j.T.Errorf("%s: got %q, want %q: %+v, %v", tool, got, want, result, err)
	}
}

// approve submits an honest approval, but for what more says.
func (j *job) approve(more args, want string) {
	j.T.Helper()
	all := args{"decision": "approve", "token": j.token, "verdict": j.begun.Verdict}
	maps.Copy(all, more)
	j.ends("submit_review", all, want)
}

func (j *job) refused(tool string, more args, says string) {
	j.T.Helper()
	if err := j.call(tool, more, &struct{}{}); err == nil || !strings.Contains(err.Error(), says) {
		j.T.Errorf("%s %v: got %v, want %q", tool, more, err, says)
	}
}
