package githubsim

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v62/github"
)

func TestAppJWT(t *testing.T) {
	w := newWorld(t)
	status := func(issuer any, life time.Duration) int {
		signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
			Issuer: fmt.Sprintf("%v", issuer), IssuedAt: jwt.NewNumericDate(time.Now().Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(time.Now().Add(life)),
		}).SignedString(appKey())
		check(t, err)
		return w.call(bearer(signed).client(), "GET /app", nil).status
	}
	equal(t, "nine minutes", status(w.App().ID, 9*time.Minute), 200)
	equal(t, "eleven minutes", status(w.App().ID, 11*time.Minute), 401)
	equal(t, "expired", status(w.App().ID, -time.Second), 401)
	equal(t, "another App", status(7, time.Minute), 401)
	equal(t, "an installation token", w.call(w.token(nil).client(), "GET /app", nil).status, 401)
}

func TestInstallationTokens(t *testing.T) {
	w := newWorld(t)
	w.CreateRepo(w.Org("rival"), "secret", nil)
	token, mint := w.token(nil).client(), fmt.Sprintf("POST /app/installations/%d/access_tokens", w.in.ID)
	equal(t, "another account's repository", w.call(token, "GET /repos/rival/secret", nil).status, 404)

	narrow := w.call(w.token(object{"permissions": object{"contents": "read"}}).client(), "GET /repos/acme/shop/pulls", nil)
	equal(t, "missing permission", narrow.status, 403)
	equal(t, "accepted permissions", narrow.header.Get("X-Accepted-GitHub-Permissions"), "pull_requests=read")
	equal(t, "more than was granted", w.call(w.asApp, mint, object{"permissions": object{"contents": "write"}}).status, 422)

	w.in.Suspend()
	equal(t, "suspended use", w.call(token, "GET /repos/acme/shop", nil).status, 403)
	equal(t, "suspended mint", w.call(w.asApp, mint, nil).status, 403)
	w.in.Unsuspend()
	equal(t, "unsuspended", w.call(token, "GET /repos/acme/shop", nil).status, 200)
	w.in.Remove(w.shop)
	equal(t, "removed repository", w.call(token, "GET /repos/acme/shop", nil).status, 404)
	w.Advance(time.Hour)
	equal(t, "expired", w.call(token, "GET /installation/repositories", nil).status, 401)
	w.in.Uninstall()
	equal(t, "uninstalled mint", w.call(w.asApp, mint, nil).status, 404)
}

func TestBaseSHAGoesStaleAndCompareFindsTheMergeBase(t *testing.T) {
	w := newWorld(t)
	fork := w.shop.Tip(DefaultBranch)
	pr := w.open()
	tip := w.shop.Push(DefaultBranch, Change{Files: Files{"other.txt": "x"}})
	got := decode[struct{ Base struct{ SHA string } }](t, w.call(w.asInstall, "GET /repos/acme/shop/pulls/1", nil).body)
	equal(t, "base.sha", got.Base.SHA, fork)
	compared, _, err := w.gh.Repositories.CompareCommits(t.Context(), "acme", "shop", tip, pr.Head(), nil)
	check(t, err)
	equal(t, "merge base", compared.MergeBaseCommit.GetSHA(), fork)
	equal(t, "status", compared.GetStatus(), "diverged")
	equal(t, "files", len(compared.Files), 1)
}

func TestLargePullRequestsAreCut(t *testing.T) {
	w := newWorld(t)
	files := Files{"0.bin": "a\x00b"}
	for i := range 3100 {
		files[fmt.Sprintf("gen/%d.txt", i)] = "same\n"
	}
	pr := w.shop.Open(Proposal{Change: Change{Files: files}})
	var listed []*github.CommitFile
	for opts := (&github.ListOptions{PerPage: 500, Page: 1}); opts.Page != 0; {
		got, resp, err := w.gh.PullRequests.ListFiles(t.Context(), "acme", "shop", pr.Number, opts)
		check(t, err)
		equal(t, "page size", len(got), 100)
		listed, opts.Page = append(listed, got...), resp.NextPage
	}
	equal(t, "files", len(listed), 3000)
	equal(t, "a binary file's patch", listed[0].Patch, nil)
	equal(t, "a text file's patch", listed[1].GetPatch(), "@@ -0,0 +1,1 @@\n+same")
	compared, _, err := w.gh.Repositories.CompareCommits(t.Context(), "acme", "shop", DefaultBranch, pr.Head(), nil)
	check(t, err)
	equal(t, "compared files", len(compared.Files), 300)
	_, resp, _ := w.gh.PullRequests.GetRaw(t.Context(), "acme", "shop", pr.Number, github.RawOptions{Type: github.Diff})
	equal(t, "diff status", resp.StatusCode, 406)
}

func TestOneBadAnchorLosesTheReview(t *testing.T) {
	w := newWorld(t)
	pr := w.open()
	review := func(comments ...object) answer {
		return w.call(w.asInstall, "POST /repos/acme/shop/pulls/1/reviews", object{"event": "COMMENT", "comments": comments})
	}
	at := func(line int) object { return object{"path": "src/app.py", "line": line, "body": "here"} }
	for name, bad := range map[string]object{
		"above the hunk": at(16), "below the hunk": at(24),
		"unchanged file":  {"path": "README.md", "line": 1, "body": "x"},
		"range that left": {"path": "src/app.py", "start_line": 10, "line": 20, "body": "x"},
		"long body":       {"path": "src/app.py", "line": 20, "body": strings.Repeat("x", 65537)},
	} {
		got := review(at(20), bad)
		equal(t, name, got.status, 422)
		equal(t, name+" errors", len(decode[struct{ Errors []string }](t, got.body).Errors), 1)
	}
	equal(t, "comments after refusals", len(pr.ReviewComments()), 0)
	equal(t, "the hunk's ends", review(at(17), at(23)).status, 200)

	pr.Push(Change{Files: Files{"src/app.py": "rewritten\n"}})
	comments, _, err := w.gh.PullRequests.ListComments(t.Context(), "acme", "shop", 1, nil)
	check(t, err)
	equal(t, "outdated line", comments[0].Line, nil)
	equal(t, "original line", comments[0].GetOriginalLine(), 17)
}

func TestCheckRunLimits(t *testing.T) {
	w := newWorld(t)
	pr := w.open()
	mark := Annotation{Path: "src/app.py", StartLine: 1, EndLine: 1, Level: "failure", Message: "m"}
	output := func(summary string, marks ...Annotation) object {
		return object{"output": object{"title": "t", "summary": summary, "annotations": marks}}
	}
	many := make([]Annotation, 51)
	for i := range many {
		many[i] = mark
	}
	for name, test := range map[string]struct {
		body object
		want int
	}{
		"summary at the limit":    {output(strings.Repeat("x", 65535)), 201},
		"summary over in bytes":   {output(strings.Repeat("é", 32768)), 422},
		"50 annotations":          {output("s", many[:50]...), 201},
		"51 annotations":          {output("s", many...), 422},
		"annotation on line 0":    {output("s", Annotation{Path: "a", Level: "notice", Message: "m"}), 422},
		"no title":                {object{"output": object{"summary": "s"}}, 422},
		"completed with no cause": {object{"status": "completed"}, 422},
		"long label":              {object{"actions": []Action{{strings.Repeat("x", 21), "d", "i"}}}, 422},
	} {
		test.body["name"], test.body["head_sha"] = "gate", pr.Head()
		equal(t, name, w.call(w.asInstall, "POST /repos/acme/shop/check-runs", test.body).status, test.want)
	}

	run, _, err := w.gh.Checks.CreateCheckRun(t.Context(), "acme", "shop", github.CreateCheckRunOptions{Name: "gate", HeadSHA: pr.Head()})
	check(t, err)
	for range 2 {
		w.call(w.asInstall, fmt.Sprintf("PATCH /repos/acme/shop/check-runs/%d", run.GetID()), output("s", mark))
	}
	equal(t, "annotations after a retry", len(pr.Check("gate").Annotations), 2)
	latest, _, err := w.gh.Checks.ListCheckRunsForRef(t.Context(), "acme", "shop", pr.Head(), nil)
	check(t, err)
	equal(t, "runs listed by default", latest.GetTotal(), 1)
}

func TestWhichConclusionsUnblock(t *testing.T) {
	w := newWorld(t)
	w.shop.Protect(DefaultBranch, "gate")
	pr := w.open()
	equal(t, "blocked with no run", pr.Blocked(), true)
	for conclusion, blocked := range map[string]bool{"success": false, "neutral": false, "skipped": false, "failure": true, "action_required": true} {
		w.call(w.asInstall, "POST /repos/acme/shop/check-runs", object{"name": "gate", "head_sha": pr.Head(), "conclusion": conclusion})
		_, err := pr.AwaitCheck(t.Context(), "gate", conclusion)
		check(t, err)
		equal(t, "blocked by "+conclusion, pr.Blocked(), blocked)
	}
}

func TestRenamedRepositoryRedirects(t *testing.T) {
	w := newWorld(t)
	pr := w.open()
	w.shop.Rename("store")
	_, _, err := w.gh.Issues.CreateComment(t.Context(), "acme", "shop", 1, &github.IssueComment{Body: new("hello")})
	check(t, err)
	equal(t, "comments", len(pr.Comments()), 1)
	equal(t, "name", decode[struct{ Name string }](t, w.call(w.asInstall, "GET /repos/acme/shop", nil).body).Name, "store")
}

func TestMultiSelectPropertiesBreakGoGitHub(t *testing.T) {
	w := newWorld(t)
	if _, _, err := w.gh.Repositories.Get(t.Context(), "acme", "shop"); err == nil {
		t.Error("go-github decoded the repository, so the simulator no longer sets that trap")
	}
}

func TestRateLimits(t *testing.T) {
	w := newWorld(t)
	w.open()
	token := w.token(nil).client()
	w.SetLimits(Limits{Requests: 3, Window: 10 * time.Minute, Writes: 1})
	say := func() error {
		_, _, err := w.gh.Issues.CreateComment(t.Context(), "acme", "shop", 1, &github.IssueComment{Body: new("x")})
		return err
	}
	check(t, say())
	if _, limited := errors.AsType[*github.AbuseRateLimitError](say()); !limited {
		t.Error("the second write met no secondary limit")
	}
	equal(t, "remaining", w.call(token, "GET /repos/acme/shop", nil).header.Get("X-RateLimit-Remaining"), "0")
	equal(t, "over the primary limit", w.call(token, "GET /repos/acme/shop", nil).status, 403)
	w.Advance(11 * time.Minute)
	equal(t, "after the reset", w.call(token, "GET /repos/acme/shop", nil).status, 200)
}

func TestInjectedFaults(t *testing.T) {
	w := newWorld(t)
	pr := w.open()
	say := func() answer {
		return w.call(w.asInstall, "POST /repos/acme/shop/issues/1/comments", object{"body": "x"})
	}
	w.Inject(Fault{Method: http.MethodPost, Path: "/comments", Status: 429, RetryAfter: 2 * time.Second, Times: 2})
	w.Inject(Fault{Path: "/issues/{issue_number}/comments", Status: 502, Done: true})
	equal(t, "retry-after", say().header.Get("Retry-After"), "2")
	equal(t, "second", say().status, 429)
	equal(t, "comments after refusals", len(pr.Comments()), 0)
	equal(t, "third", say().status, 502)
	equal(t, "comments after 502 but done", len(pr.Comments()), 1)
	w.ResetCalls()
	equal(t, "fourth", say().status, 201)
	equal(t, "call", w.Calls()[0], Call{"POST", "/repos/acme/shop/issues/1/comments", "/repos/{owner}/{repo}/issues/{issue_number}/comments", 201, w.in.ID})
}

func TestChaosFollowsItsSeed(t *testing.T) {
	w := newWorld(t)
	token := w.token(nil).client()
	statuses := func(seed uint64) (seen string) {
		w.SetChaos(Chaos{Seed: seed, ServerError: 0.3, RateLimit: 0.3})
		for range 20 {
			seen += fmt.Sprintf("%d ", w.call(token, "GET /repos/acme/shop", nil).status)
		}
		return seen
	}
	equal(t, "same seed", statuses(1), statuses(1))
	equal(t, "other seed is the same", statuses(1) == statuses(2), false)
}
