package keys_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/server/command"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestMain(m *testing.M) { servertest.Main(m) }

var secretIn = regexp.MustCompile(`plumbgate_[A-Z2-7]{26}`).FindString

func admits(r *servertest.Rig, server *servertest.Replica, secret string) bool {
	request, err := http.NewRequest(http.MethodGet, server.URL+"/mcp", nil)
	r.Must(err)
	request.Header.Set("Authorization", "bearer "+secret)
	status, _ := r.Do(request)
	return status != http.StatusUnauthorized
}

func TestTheLifeOfAKeyOnTheCommandLine(t *testing.T) {
	r := servertest.New(t)
	second := r.Start()
	t.Setenv("DATABASE_URL", string(r.Settings.DatabaseURL))
	t.Setenv("PLUMBGATE_SIGNING_KEY_FILE", r.Settings.KeyFile())
	run := func(line string, want int, says string) string {
		t.Helper()
		var out strings.Builder
		args := append([]string{"keys"}, strings.Fields(strings.ReplaceAll(line, "TENANT", "--tenant "+r.Org.Login))...)
		if code := command.Main(&command.Session{Context: r.Context(), Out: &out, Err: &out}, args); code != want || !strings.Contains(out.String(), says) {
			t.Errorf("keys %s: exit %d: %s", line, code, &out)
		}
		return out.String()
	}
	secret := secretIn(run("create coder TENANT --repo shop", 0, "cannot be shown again"))
	if !admits(r, r.Replica, secret) || !admits(r, second, secret) || admits(r, second, secret+"A") || admits(r, second, "") {
		t.Error("the key, and it alone, must open both replicas")
	}
	run("create coder TENANT --all-repos", 2, "already has a key")
	run("create other TENANT", 2, "some repositories or for all")
	run("create other TENANT --repo absent", 2, `"absent"`)
	run("create other --tenant nobody --all-repos", 2, "not installed")
	run("create a/b TENANT --all-repos", 2, "letters, digits")
	run("create other TENANT --all-repos --days 0", 2, "from 1 to 730 days")
	run("revoke absent TENANT", 2, "no key named")
	run("revoke coder --tenant nobody", 2, "no key named")

	var stored string
	r.Must(r.DB.QueryRow(r.Context(), `SELECT k::text || (SELECT string_agg(encode(body, 'escape'), '') FROM evidence) FROM agent_key k`).Scan(&stored))
	if secretIn(stored+r.Logs()+run("list", 0, r.Shop.FullName())) != "" {
		t.Error("the secret is kept, logged or listed")
	}

	run("revoke coder TENANT", 0, "revoked")
	run("revoke coder TENANT", 0, "revoked")
	next := secretIn(run("create coder TENANT --all-repos", 0, ""))
	if admits(r, r.Replica, secret) || admits(r, second, secret) || !admits(r, second, next) {
		t.Error("only the name's new key may work")
	}
	issued, revoked := servertest.Entries[keys.Issued](r), servertest.Entries[keys.Revoked](r)
	if len(issued) != 2 || len(revoked) != 1 || revoked[0].Body.ID != issued[0].Body.ID || revoked[0].Kind != chain.KindChange || issued[0].Subject.Actor == "" {
		t.Errorf("the ledger has %+v and %+v", issued, revoked)
	}
}

func TestOnlyAdminsIssueAndRevokeInTheConsole(t *testing.T) {
	r := servertest.New(t)
	page, form := "/keys/"+r.Org.Login, url.Values{"name": {"coder"}, "repos": {"shop, " + r.Shop.FullName()}}
	admin, member := r.SignIn(r.Dana), r.SignIn(r.Alice)
	_, body := admin.Post(page, form)
	secret := secretIn(body)
	if _, again := admin.Get(page); !admits(r, r.Replica, secret) || secretIn(again) != "" || !strings.Contains(again, "coder") {
		t.Fatalf("the key must work, and be shown once:\n%s", again)
	}
	if _, body := admin.Post(page, url.Values{"name": {"other"}, "repos": {"<i>x"}}); !strings.Contains(body, `id="repos-fault"`) || strings.Contains(body, "<i>x") {
		t.Errorf("an unknown repository gave:\n%s", body)
	}
	listing, _ := member.Get(page)
	issuing, _ := member.Post(page, url.Values{"name": {"mine"}, "scope": {"all"}})
	revoking, _ := member.Post(page+"/1/revoke", form)
	if listing != http.StatusNotFound || issuing != listing || revoking != listing || !admits(r, r.Replica, secret) {
		t.Errorf("a member got %d, %d and %d", listing, issuing, revoking)
	}
	admin.Post(page+"/1/revoke", form)
	if revoked := servertest.Entries[keys.Revoked](r); admits(r, r.Replica, secret) || len(revoked) != 1 || revoked[0].Subject.Actor != r.Dana.Login {
		t.Errorf("after revoking: %+v", revoked)
	}
}

func TestAKeyExpiresAfterAWarning(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	const day = 24 * time.Hour
	wanted := keys.IssueRequest{Tenant: r.Org.Login, Name: "coder", All: true, Days: 30}
	secret, err := r.Keys.Issue(r.Context(), wanted)
	r.Must(err)
	released := r.IssueKey("released")
	_, err = r.DB.Exec(r.Context(), "UPDATE agent_key SET expires_at = NULL WHERE name = 'released'")
	r.Must(err)

	for _, step := range []struct {
		wait  time.Duration
		state keys.State
	}{{15 * day, keys.StateActive}, {2 * day, keys.StateExpiring}, {14 * day, keys.StateExpired}} {
		r.Advance(step.wait)
		_, page := r.SignIn(r.Dana).Get("/keys/" + r.Org.Login)
		_, rest, _ := strings.Cut(page, ">coder<")
		row, _, _ := strings.Cut(rest, "</tr>")
		if !strings.Contains(row, ">"+string(step.state)+"<") || admits(r, r.Replica, secret) == (step.state == keys.StateExpired) {
			t.Errorf("a key that should be %s is shown as %s", step.state, row)
		}
	}
	request, err := http.NewRequest(http.MethodGet, r.URL+"/mcp", nil)
	r.Must(err)
	request.Header.Set("Authorization", "Bearer "+secret)
	if _, body := r.Do(request); !strings.Contains(body, "the key coder expired on") {
		t.Errorf("an expired key is told %q", body)
	}
	next, err := r.Keys.Issue(r.Context(), wanted)
	if err != nil || !admits(r, r.Replica, next) || !admits(r, r.Replica, released) {
		t.Errorf("the name's next key, and one from before keys expired, must work: %v", err)
	}
}
