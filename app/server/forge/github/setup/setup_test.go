package setup_test

import (
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/server/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func find(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %s in:\n%s", pattern, text)
	}
	return html.UnescapeString(match[1])
}

func TestFreshServerCreatesItsAppAndKeepsIt(t *testing.T) {
	r := servertest.Prepare(t)
	r.Settings.AppID, r.Settings.AppKeyFile, r.Settings.WebhookSecret = 0, "", ""
	first := r.Launch()
	for _, path := range []string{"/readyz", "/"} {
		if status, body := r.Get(path); status != http.StatusServiceUnavailable || !strings.Contains(body, "no GitHub App") {
			t.Errorf("%s = %d %s", path, status, body)
		}
	}
	link := find(t, `(/setup\?state=\w+)`, r.Logs())
	for _, path := range []string{"/setup", "/setup?state=guess", "/setup/done?code=x&state=guess"} {
		if status, _ := r.Get(path); status != http.StatusForbidden {
			t.Errorf("%s: status %d", path, status)
		}
	}
	if status, _ := r.Get(strings.Replace(link, "?", "/done?code=wrong&", 1)); status != http.StatusBadGateway {
		t.Errorf("a wrong code: status %d", status)
	}

	_, page := r.Get(link + "&org=acme")
	form := url.Values{"manifest": {find(t, `name="manifest" value="([^"]+)"`, page)}}
	request, err := http.NewRequest(http.MethodPost, find(t, `action="([^"]+/organizations/acme/[^"]+)"`, page), strings.NewReader(form.Encode()))
	r.Must(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if status, page := r.Do(request); status != http.StatusOK || !strings.Contains(page, "/installations/new") {
		t.Fatalf("status %d:\n%s", status, page)
	}
	first.AwaitReady()
	if status, _ := r.Get(link); status != http.StatusForbidden {
		t.Errorf("the link works twice: status %d", status)
	}

	app, client := r.GitHub.App(), r.Inventory.Forges[0].OAuth()
	if app.Permissions["contents"] != "read" || app.Permissions["statuses"] != "write" || client.ClientID != app.ClientID || client.ClientSecret != app.ClientSecret {
		t.Errorf("permissions %v, client %v", app.Permissions, client)
	}
	r.GitHub.Install(r.Org)
	r.Expect(r.Open(r.Leak()), "failure")

	first.Stop()
	r.Start()
	r.Expect(r.Open(r.Clean()), "success")
	if info, err := os.Stat(filepath.Join(r.Settings.DataDir, "github-app.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the stored credentials: %v, %v", info, err)
	}
}
