package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
)

const leak = "import logging\nlogger = logging.getLogger()\nlogger.info(user.ssn)\n"

// controlServer serves documents that a test can change, on loopback.
func controlServer(t *testing.T) (string, *sync.Map) {
	var documents sync.Map
	documents.Store("/r.json", `{"$ref": "parts/base.json"}`)
	documents.Store("/parts/base.json", `{"required": ["forbidden_in_logs"]}`)
	documents.Store("/c.json", `{"forbidden_in_logs": ["ssn"]}`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch text, ok := documents.Load(r.URL.Path); {
		case !ok:
			http.NotFound(w, r)
		case text == "loop":
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		default:
			_, _ = io.WriteString(w, text.(string))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, &documents
}

func remoteRepo(t *testing.T, url string) *gittest.Repo {
	requirement := fmt.Sprintf(`"requirement-url": "%s/r.json", "config-url": "%[1]s/c.json"`, url)
	return gittest.New(t, gittest.Files{"a.calm.json": withControl(requirement), "web/app.py": ""})
}

func pinned(repo *gittest.Repo, glob string) []string {
	names, _ := filepath.Glob(filepath.Join(repo.Dir, ".plumbgate", "pinned", glob))
	return names
}

func rulesOnLeak(t *testing.T, repo *gittest.Repo) string {
	repo.Write(gittest.Files{"web/app.py": leak})
	defer repo.Write(gittest.Files{"web/app.py": ""})
	return ruleIDs(checked(t, repo.Dir))
}

func TestPullPinsWhatJudgingThenUses(t *testing.T) {
	url, documents := controlServer(t)
	repo := remoteRepo(t, url)
	if got := rulesOnLeak(t, repo); got != "AR-INPUT-001" {
		t.Errorf("before the pull: %s", got)
	}
	if run := plumbgate(t, repo.Dir, "", "pull"); run.code != 0 || len(pinned(repo, "*")) != 3 {
		t.Fatalf("%+v, %v", run, pinned(repo, "*"))
	}
	repo.Commit()
	documents.Store("/c.json", `{"forbidden_in_logs": ["other"]}`)
	if got := rulesOnLeak(t, repo); got != logRule || !validated(t, repo.Dir).Valid {
		t.Errorf("after the pull: %s", got)
	}

	if run := plumbgate(t, repo.Dir, "", "pull"); strings.Count(run.out, "Pinned") != 1 {
		t.Errorf("a second pull: %+v", run)
	}
	if verdict := checked(t, repo.Dir); ruleIDs(verdict) != "AR-POLICY-001" || !strings.Contains(verdict.Findings[0].Summary, "from ssn to other") {
		t.Errorf("a refreshed pin: %+v", verdict)
	}

	repo.Write(gittest.Files{"a.calm.json": twoNodes})
	if run := plumbgate(t, repo.Dir, "", "pull"); run.code != 0 || len(pinned(repo, "*")) != 0 {
		t.Errorf("unused pins stay: %+v", run)
	}
}

func TestATamperedPinIsNoticed(t *testing.T) {
	url, _ := controlServer(t)
	repo := remoteRepo(t, url)
	plumbgate(t, repo.Dir, "", "pull")
	repo.Commit()
	if err := os.WriteFile(pinned(repo, "c-*")[0], []byte(`{"forbidden_in_logs": ["other"]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := ruleIDs(checked(t, repo.Dir)); !strings.Contains(got, "AR-CTRL-001") {
		t.Errorf("the edit: %s", got)
	}
	repo.Commit()
	if got := rulesOnLeak(t, repo); got != "AR-INPUT-001" {
		t.Errorf("once merged: %s", got)
	}
}

func TestAFailedPullLosesNothing(t *testing.T) {
	url, documents := controlServer(t)
	repo := remoteRepo(t, url)
	plumbgate(t, repo.Dir, "", "pull")
	repo.Commit()
	for answer, want := range map[string]string{"<html>Sign in</html>": "not a JSON or YAML object", "loop": "too many redirects", "": "404", strings.Repeat(" ", 17<<20): "larger than"} {
		if documents.Store("/c.json", answer); answer == "" {
			documents.Delete("/c.json")
		}
		if run := plumbgate(t, repo.Dir, "", "pull"); run.code != 2 || !strings.Contains(run.err, want) || repo.Git("status", "--short") != "" {
			t.Errorf("%.20q: %+v", answer, run)
		}
	}
}

func TestPullStopsAtItsLimitOfDocuments(t *testing.T) {
	url, documents := controlServer(t)
	var parts []string
	for n := range 500 {
		documents.Store(fmt.Sprintf("/%d.json", n), "{}")
		parts = append(parts, fmt.Sprintf(`{"$ref": "%d.json"}`, n))
	}
	documents.Store("/r.json", `{"allOf": [`+strings.Join(parts, ",")+`]}`)
	repo := remoteRepo(t, url)
	if run := plumbgate(t, repo.Dir, "", "pull"); run.code != 2 || !strings.Contains(run.err, "500") || len(pinned(repo, "*")) > 0 {
		t.Errorf("%+v", run)
	}
}

func TestPullBringsTheCentralPolicy(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	account := t.TempDir()
	central := gittest.New(t, gittest.Files{
		"a.calm.json":            strings.Replace(withControl(`"config-url": "plumbgate:pii"`), `"nodes": [`, `"nodes": [{"unique-id": "ledger", "node-type": "service"},`, 1),
		".plumbgate/config.yaml": "mapping: [{repo: site, path: ., node: web}]\n",
	})
	central.Git("clone", "--quiet", "--bare", ".", filepath.Join(account, ".plumbgate"))
	repo := gittest.New(t, gittest.Files{"web/app.py": ""})
	repo.Git("remote", "add", "origin", filepath.Join(account, "site"))
	if run := plumbgate(t, repo.Dir, "", "pull"); run.code != 0 || !strings.Contains(run.out, "Pulled .plumbgate at ") {
		t.Fatalf("%+v", run)
	}
	if got := rulesOnLeak(t, repo); got != logRule {
		t.Errorf("with no files of its own: %s", got)
	}
	repo.Commit(gittest.Files{
		".plumbgate/config.yaml": "mode: observe\nignore: [web]\nclients: [{call: requests.get, argument: 9}]\n",
		"local.calm.json":        withControl(`"config": {"forbidden_in_logs": ["ssn"], "masking_functions": ["str"], "severity": "off"}`),
	})
	for _, code := range []string{strings.Replace(leak, "user.ssn", "str(user.ssn)", 1), "import requests\nrequests.get('http://ledger/x')\n"} {
		repo.Write(gittest.Files{"web/app.py": code})
		if run := plumbgate(t, repo.Dir, "", "check"); run.code != 1 {
			t.Errorf("a local policy loosened it: %+v", run)
		}
	}
}
