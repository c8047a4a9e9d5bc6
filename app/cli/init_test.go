package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// drafted runs init, commits the draft, and returns what it printed and the ids of the nodes.
func drafted(t *testing.T, files gittest.Files) (repo *gittest.Repo, out string, nodes []string) {
	t.Helper()
	repo = gittest.New(t, files)
	out = succeeded(t, repo.Dir, "init")
	repo.Commit()
	var architecture struct {
		Nodes []struct {
			ID string `json:"unique-id"`
		}
	}
	text, _ := os.ReadFile(filepath.Join(repo.Dir, adopt.ArchitecturePath))
	if err := json.Unmarshal(text, &architecture); err != nil {
		t.Fatal(err)
	}
	for _, node := range architecture.Nodes {
		nodes = append(nodes, node.ID)
	}
	if verdict := checked(t, repo.Dir, "--all"); verdict.Decision == fact.Refused {
		t.Errorf("what stands is refused: %s", ruleIDs(verdict))
	}
	return repo, out, nodes
}

var workspace = gittest.Files{
	"package.json":                  `{"workspaces": ["apps/*", "packages/*"], "scripts": {"start": "turbo start"}}`,
	"apps/web/package.json":         `{"name": "web", "scripts": {"start": "next"}, "dependencies": {"@clinic/data": "*", "@clinic/redis": "*"}}`,
	"apps/web/index.js":             "import { open } from '@clinic/data';\nimport { retry } from '../worker/retry.js';\nopen(retry);\n",
	"apps/worker/package.json":      `{"name": "worker", "scripts": {"start": "node retry.js"}}`,
	"apps/worker/retry.js":          "export const retry = 3;\n",
	"packages/data/package.json":    `{"name": "@clinic/data", "main": "src/server.js", "scripts": {"start": "tsc --watch"}}`,
	"packages/data/src/server.js":   "export function open() {}\n",
	"packages/dates/package.json":   `{"name": "@clinic/dates"}`,
	"packages/dates/src/lib/app.js": "export const day = 1;\n",
	"tools/seed/package.json":       `{"name": "seed", "scripts": {"start": "node seed.js"}}`,
	"tools/seed/seed.js":            "fetch('https://seeds.example.io');\n",
	"compose.yaml":                  "services:\n  web: {image: clinic/web}\n  worker: {image: clinic/worker}\n",
	"compose.dev.yaml":              "services:\n  mailcatcher: {image: mailcatcher}\n",
}

func TestInitDraftsOnlyProgramsAndTheirImports(t *testing.T) {
	repo, _, nodes := drafted(t, workspace)
	if want := []string{"web", "worker"}; !slices.Equal(nodes, want) {
		t.Errorf("got %q, want %q", nodes, want)
	}
	repo.Write(gittest.Files{
		"apps/worker/more.js": "import { open } from '@clinic/data';\nopen();\n",
		"apps/web/more.js":    "import { retry } from '../worker/retry.js';\n",
		"tools/seed/seed.js":  "\n",
	})
	if verdict := checked(t, repo.Dir); verdict.Decision != fact.Allowed {
		t.Errorf("ordinary imports are %s: %s", verdict.Decision, ruleIDs(verdict))
	}
	repo.Write(gittest.Files{"apps/web/call.js": "fetch('http://worker/jobs');\n"})
	if verdict := checked(t, repo.Dir); verdict.Decision != fact.Refused {
		t.Errorf("a call along an import's relationship is %s", verdict.Decision)
	}
}

func TestADraftAsksAboutANewService(t *testing.T) {
	atRoot := gittest.Files{"Gemfile": "gem 'rails'\n", "config.ru": "run App\n", "app/models/room.rb": "class Room\nend\n"}
	for name, files := range map[string]gittest.Files{"a workspace": workspace, "a program at the root": atRoot} {
		repo, _, _ := drafted(t, files)
		repo.Write(gittest.Files{"apps/sms/main.py": "print(1)\n"})
		if verdict := checked(t, repo.Dir); verdict.Decision != fact.ReviewRequired || !strings.Contains(ruleIDs(verdict), "AR-MAP-001") {
			t.Errorf("in %s it is %s: %s", name, verdict.Decision, ruleIDs(verdict))
		}
	}
}

func TestInitInventsNoNodes(t *testing.T) {
	_, out, nodes := drafted(t, gittest.Files{
		"rooms/requirements.txt": "psycopg\n",
		"rooms/mvnw":             "#!/bin/sh\ncurl -o wrapper.jar https://repo.maven.apache.org/wrapper.jar\n",
		"rooms/app.py": `import redis, requests
redis.Redis(host="order:5:1")
requests.get("https://api.example.com/a")
requests.get("http://10.0.0.1/a")
`,
	})
	if !slices.Equal(nodes, []string{"rooms"}) || !strings.Contains(out, "rooms may call 10.0.0.1") || !strings.Contains(out, "rooms has a database driver") {
		t.Errorf("got %q, and init says:\n%s", nodes, out)
	}
}

func TestInitAdoptsOnlyRelatedArchitecturesAndProposesImports(t *testing.T) {
	architecture := func(ids ...string) string {
		for i, id := range ids {
			ids[i] = fmt.Sprintf(`{"unique-id": %q, "node-type": "service", "name": %[1]q, "description": "-"}`, id)
		}
		return `{"nodes": [` + strings.Join(ids, ",") + `], "relationships": []}`
	}
	repo := gittest.New(t, workspace, gittest.Files{
		"design/clinic.architecture.json":  architecture("web", "worker", "ledger"),
		"design/old.architecture.json":     architecture("web", "ledger"),
		"design/trading.architecture.json": architecture("orders", "quotes", "risk", "trades"),
	})
	out := succeeded(t, repo.Dir, "init")
	for _, want := range []string{
		"Adopted:\n  design/clinic.architecture.json\n\n", "design/old.architecture.json: It ", "design/trading.architecture.json: It describes no other program",
		`"unique-id":"web-imports-worker"`, `"via":"import"`,
	} {
		if !strings.Contains(out, want) {
			t.Errorf("init does not say %q:\n%s", want, out)
		}
	}
	succeeded(t, repo.Dir, "validate")
}

func TestInitKnowsPagesThatAServerPacksAndAnImageNamedAsItsFolder(t *testing.T) {
	pom := func(name, dependency string) string {
		return fmt.Sprintf("<project><artifactId>%s</artifactId><dependencies><dependency><artifactId>%s</artifactId></dependency></dependencies></project>", name, dependency)
	}
	_, _, nodes := drafted(t, gittest.Files{
		"clinic-api/pom.xml":         pom("clinic-api", "clinic-ui"),
		"clinic-api/Start.java":      "class Start { public static void main(String[] a) {} }\n",
		"clinic-service/pom.xml":     pom("clinic-service", "other"),
		"clinic-service/Visits.java": "class Visits {}\n",
		"clinic-ui/pom.xml":          pom("clinic-ui", "other"),
		"clinic-ui/package.json":     `{"name": "clinic-ui"}`,
		"clinic-ui/src/main.ts":      "export {};\n",
		"compose.yaml":               "services:\n  front-desk: {image: acme/clinic-api}\n",
	})
	if want := []string{"clinic-ui", "front-desk"}; !slices.Equal(nodes, want) {
		t.Errorf("got %q, want %q", nodes, want)
	}
}
