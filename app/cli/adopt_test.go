package cli_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// ungoverned is a small system with no policy.
var ungoverned = gittest.Files{
	"compose.yaml": `services:
  bookings:
    build: services/bookings
    environment: [ROOMS_URL=http://rooms:8002, DSN=postgres://bookings-db/app]
  rooms: {build: services/rooms}
  bookings-db: {image: "postgres:17"}
  rooms-db: {image: "postgres:17"}
`,
	"services/bookings/Dockerfile": "FROM python\n",
	"services/bookings/app.py": `import os, psycopg, requests
psycopg.connect(os.environ["DSN"])
requests.get(os.environ["ROOMS_URL"] + "/rooms")
requests.post("https://api.sms.example.io/send")
`,
	"services/rooms/Dockerfile": "FROM python\n",
	"services/rooms/app.py":     "import psycopg\npsycopg.connect('postgres://rooms-db/app')\nfrom libs.dates import dates\n",
	"libs/dates/pyproject.toml": "[project]\nname = 'dates'\n",
	"libs/dates/dates.py":       "DAY = 86400\n",
}

func succeeded(t *testing.T, dir string, args ...string) string {
	t.Helper()
	run := plumbgate(t, dir, "", args...)
	if run.code != 0 {
		t.Fatalf("%v: exit %d: %s%s", args, run.code, run.out, run.err)
	}
	return run.out
}

func graphed(t *testing.T, dir string, args ...string) (lines []string) {
	t.Helper()
	var g adopt.Graph
	if err := json.Unmarshal([]byte(succeeded(t, dir, append([]string{"graph", "--format", "json"}, args...)...)), &g); err != nil {
		t.Fatal(err)
	}
	for _, e := range g.Edges {
		lines = append(lines, fmt.Sprintf("%s>%s %t %s:%d", e.From, e.To, e.Declared, filepath.Base(e.Path), e.Line))
	}
	for _, u := range g.Unknown {
		lines = append(lines, u.From+"?"+u.Host)
	}
	for _, u := range g.Unused {
		lines = append(lines, "unused "+u.Relationship)
	}
	return lines
}

func initialised(t *testing.T) *gittest.Repo {
	repo := gittest.New(t, ungoverned)
	out := succeeded(t, filepath.Join(repo.Dir, "services"), "init")
	if !strings.Contains(out, "api-sms-example-io: It is called") || !strings.Contains(out, "libs") {
		t.Errorf("init does not name its guess and the unmapped library:\n%s", out)
	}
	repo.Commit()
	return repo
}

func TestInitDraftsAPolicyThatEnforces(t *testing.T) {
	repo := initialised(t)
	succeeded(t, repo.Dir, "validate")
	if verdict := checked(t, repo.Dir, "--all"); verdict.Decision != fact.Allowed {
		t.Errorf("what stands is %s: %s", verdict.Decision, ruleIDs(verdict))
	}
	repo.Write(gittest.Files{"services/rooms/tidy.py": "FLOORS = 3\n", "libs/dates/dates.py": "DAY = 24 * 3600\n"})
	if verdict := checked(t, repo.Dir); verdict.Decision != fact.Allowed {
		t.Errorf("a harmless edit is %s: %s", verdict.Decision, ruleIDs(verdict))
	}
	repo.Write(gittest.Files{"services/rooms/peek.py": "import psycopg\npsycopg.connect('postgres://bookings-db/app')\n"})
	if got := ruleIDs(checked(t, repo.Dir)); !strings.Contains(got, "AR-CTRL-DB-BOUNDARY-001") {
		t.Errorf("a call to another's database gets %q", got)
	}
}

func TestInitDividesOneBuildIntoItsPrograms(t *testing.T) {
	repo := gittest.New(t, gittest.Files{
		"go.mod":                "module clinic\nrequire github.com/jackc/pgx/v5 v5.0.0\n",
		"Dockerfile":            "FROM golang\n",
		"compose.yaml":          "services:\n  rooms: {build: ., command: rooms}\n  bookings: {build: ., command: bookings}\n",
		"cmd/rooms/main.go":     "package main\n",
		"cmd/bookings/main.go":  "package main\nimport \"net/http\"\nfunc main() { http.Get(\"http://rooms/a\") }\n",
		"internal/dates/day.go": "package dates\n",
	})
	succeeded(t, repo.Dir, "init")
	if got := graphed(t, repo.Dir); !slices.Equal(got, []string{"bookings>rooms true main.go:3"}) {
		t.Errorf("got %q", got)
	}
}

func TestInitOverwritesNothing(t *testing.T) {
	repo := initialised(t)
	repo.Write(gittest.Files{"services/sms/go.mod": "module sms\n", "services/sms/main.go": "package main\n"})
	if out := succeeded(t, repo.Dir, "init"); !strings.Contains(out, "nothing was written") || !strings.Contains(out, "services/sms") {
		t.Errorf("a second init says:\n%s", out)
	}
	if changed := repo.Git("diff", "--name-only"); changed != "" {
		t.Errorf("it changed %s", changed)
	}
}

func TestInitMapsAnExistingArchitecture(t *testing.T) {
	architecture := `{"nodes": [
		{"unique-id": "booking-service", "node-type": "service", "name": "Bookings API", "description": "-"},
		{"unique-id": "wards", "node-type": "service", "name": "Wards", "description": "-", "interfaces": [{"unique-id": "i", "host": "rooms"}]}
	], "relationships": []}`
	repo := gittest.New(t, ungoverned, gittest.Files{"design/architecture.json": architecture})
	succeeded(t, repo.Dir, "init")
	config, _ := os.ReadFile(filepath.Join(repo.Dir, policy.ConfigPath))
	for _, want := range []string{"file: design/architecture.json", "services/bookings, node: booking-service} # guess", "services/rooms, node: wards}\n"} {
		if !strings.Contains(string(config), want) {
			t.Errorf("the config lacks %q:\n%s", want, config)
		}
	}
	if status := strings.TrimSpace(repo.Git("status", "--short")); status != "?? .plumbgate/" {
		t.Errorf("init left %s", status)
	}
}

func TestGraphSetsCallsAgainstTheArchitecture(t *testing.T) {
	repo := initialised(t)
	repo.Write(gittest.Files{"services/rooms/app.py": "import requests\nrequests.get('http://bookings/a')\nrequests.get('https://maps.example.io')\n"})
	want := []string{
		"bookings>api-sms-example-io true app.py:4", "bookings>bookings-db true app.py:2", "bookings>rooms true app.py:3",
		"rooms>bookings false app.py:2", "rooms?maps.example.io", "unused rooms-to-rooms-db",
	}
	if got := graphed(t, repo.Dir); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if got := graphed(t, repo.Dir, "--ref", "HEAD"); !slices.Contains(got, "rooms>rooms-db true app.py:2") || len(got) != 4 {
		t.Errorf("at HEAD got %q", got)
	}
	for format, want := range map[string]string{"text": "UNDECLARED", "mermaid": "==>|undeclared|", "svg": "rooms → bookings: not allowed"} {
		if got := succeeded(t, repo.Dir, "graph", "--format", format); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", format, want, got)
		}
	}
	if err := xml.Unmarshal([]byte(succeeded(t, repo.Dir, "graph", "--format", "svg")), new(struct{})); err != nil {
		t.Error(err)
	}
}

func TestGraphNeedsAnArchitecture(t *testing.T) {
	if run := plumbgate(t, gittest.New(t, ungoverned).Dir, "", "graph"); run.code != 2 || !strings.Contains(run.err, "plumbgate init") {
		t.Errorf("exit %d: %s", run.code, run.err)
	}
}
