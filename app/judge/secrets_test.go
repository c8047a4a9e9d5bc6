package judge_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
)

// A secret is planted wherever § stands. It starts and ends with the marker, so
// that half of it is found too.
const marker = "zqx"

// plant replaces each § with a secret of some shape, and each ¤ with one that needs no quotes.
func plant(text string, random *rand.Rand) string {
	plain := []string{"%s", "%s7", "9%s", "%s_KEY", "%s.%[1]s", "%s-%[1]s"}
	awkward := []string{"%s?%[1]s", "%s;%[1]s", "%s,%[1]s", "%s/%[1]s", "%s@%[1]s", "%s:%[1]s", "%s=%[1]s", "%s&%[1]s", "%s!(%[1]s"}
	return regexp.MustCompile("[§¤]").ReplaceAllStringFunc(text, func(hole string) string {
		shapes := plain[:3]
		if hole == "§" {
			shapes = slices.Concat(plain, awkward)
		}
		spelling := []string{marker, strings.ToUpper(marker), "Zqx"}[random.IntN(3)]
		return fmt.Sprintf(shapes[random.IntN(len(shapes))], spelling+"w")
	})
}

// judgePlanted judges files that the rooms service gains, and fails if the marker is anywhere in the result.
func judgePlanted(t *testing.T, base, change map[string]string) fact.Verdict {
	t.Helper()
	c := judgetest.Case{Base: judgetest.Policy(t), Change: change}
	maps.Copy(c.Base, base)
	result, err := judge.New(lang.InProcess{}).Judge(t.Context(), judge.Case{Landing: c.Landing(t), Date: today})
	if err != nil {
		t.Fatal(err)
	}
	all, err := json.Marshal([]any{result.Snapshot, result.Verdict})
	if err != nil {
		t.Fatal(err)
	}
	for _, at := range regexp.MustCompile(`(?i)`+marker).FindAllIndex(all, 3) {
		t.Errorf("a secret got out: %s", all[max(at[0]-90, 0):min(at[1]+40, len(all))])
	}
	return result.Verdict
}

// Every function of the catalog that opens a connection is called with an
// address where it takes one, and a secret in every other place.
func TestNoArgumentOfAKnownCallGetsOut(t *testing.T) {
	const address = `"postgresql://¤:§@invoices-db:5432/main?sslkey=§"`
	for table, l := range map[string]struct{ file, frame, call, others string }{
		"python":     {"a.py", "import os, %s\n%s", "%s(%s)", `"§", 'x §', f"{a}§", os.getenv("A_B", "§"), login="§", auth=("§", "§"), extra={"a": ["§"]}`},
		"javascript": {"a.ts", "// %s\n%s", "new %s(%s); %[1]s(%[2]s);", "'§', `${a}§`, process.env.A || \"§\", {login: '§', headers: {'X-A': '§'}}"},
		"go":         {"a.go", "package a // %s\nfunc f() {\n%s}", "%s(%s)", "\"§\", `§`, []byte(\"§\"), Options{Login: \"§\"}"},
		"jvm":        {"A.java", "// %s\nclass A { void f() {\n%s}}", "new %s(%s); %[1]s(%[2]s);", `"§", "§".toCharArray(), Map.of("a", "§") /* § */`},
		"csharp":     {"A.cs", "// %s\nclass A { void F() {\n%s}}", "new %s(%s); %[1]s(%[2]s);", `"§", @"§\", $"{a}§", login: "§"`},
		"php":        {"a.php", "<?php // %s\n%s", "new %s(%s); %[1]s(%[2]s);", `"§", '$§', getenv('A') ?: '§', ['login' => '§']`},
		"ruby":       {"a.rb", "# %s\n%s", "%s(%s)", `"§", %q[§], ENV.fetch("A", "§"), login: '§'`},
		"rust":       {"a.rs", "// %s\nfn f() {\n%s}", "%s(%s);", `"§", r#"§"#, b"§", Some("§")`},
		"script":     {"a.sh", "# %s\n%s", "A='§' %s %s", `-p¤ --user '§' --login="§" --header "X-A: §" # §`},
	} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			random, functions := rand.New(rand.NewPCG(14, 1)), judgetest.Connecting(t, table)
			var modules []string
			var calls strings.Builder
			for _, name := range slices.Sorted(maps.Keys(functions)) {
				at := functions[name]
				module, _, _ := strings.Cut(name, ".")
				modules = append(modules, module)
				if table == "rust" || table == "php" {
					name = strings.ReplaceAll(name, ".", "::")
				}
				var arguments string
				switch {
				case table == "script":
					arguments = strings.Trim(at[0], "0123456789") + " " + address + " " + l.others
				case slices.Contains(at, "key"):
					arguments = `"main", ` + l.others
				case slices.Contains(at, "all"):
					arguments = address
				default:
					for place := range 3 {
						arguments += map[bool]string{true: address, false: `"§"`}[slices.Contains(at, strconv.Itoa(place))] + ", "
					}
					arguments += l.others
				}
				fmt.Fprintf(&calls, l.call+"\n", name, arguments)
			}
			source := fmt.Sprintf(l.frame, strings.Join(slices.Compact(modules), ", "), calls.String())
			verdict := judgePlanted(t, nil, map[string]string{path.Join("services/rooms", l.file): plant(source, random)})
			quoted := slices.DeleteFunc(verdict.Findings, func(f fact.Finding) bool {
				return !strings.Contains(string(f.EvidenceExcerpt), "@invoices-db:5432/main")
			})
			if len(quoted) < len(functions)/4 {
				t.Errorf("only %d findings quote the address, for %d functions", len(quoted), len(functions))
			}
		})
	}
}

// The settings are in the base, so they get out through the trace or not at all.
func TestNoValueOfASettingGetsOut(t *testing.T) {
	const (
		url    = "postgresql://¤:§@invoices-db/main"
		python = "import os, psycopg\npsycopg.connect(os.environ['DB_URL'])\n"
		java   = "class A { @Value(\"${db.url}\") String url; void f() { DriverManager.getConnection(url, \"§\", \"§\"); } }\n"
		csharp = "class A { void F(IConfiguration c) { new SqlConnection(c.GetConnectionString(\"Db\")); } }\n"
		docker = "services:\n  rooms:\n    build: services/rooms\n"
		pod    = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: rooms}\nspec:\n  template:\n    spec:\n      containers:\n      - name: rooms\n        image: clinic/rooms\n"
	)
	for i, c := range []struct{ settings, text, file, code string }{
		{"services/rooms/.env", "DB_URL=" + url + " # §\n", "a.py", python},
		{"services/rooms/.env", "export DB_URL='host=invoices-db user=¤ password=§'\n", "a.py", python},
		{"services/rooms/Dockerfile", "FROM python\nENV A=¤ DB_URL=\"" + url + "\" \\\n  B=\"§\"\n", "a.py", python},
		{"compose.yaml", docker + "    environment: {A: '§', DB_URL: '" + url + "', B: ¤}\n", "a.py", python},
		{"compose.yaml", docker + "    command: [run, -p¤, '§']\n    environment:\n      - A=§\n      - DB_URL=postgresql://${U:-¤}:${P:-¤}@invoices-db/main\n", "a.py", python},
		{"compose.yaml", docker + "    environment: {DB_URL: 'postgresql://invoices-db/main'}\n  invoices-db:\n    image: postgres\n    environment: [A=¤]\n    command: -c ¤\n", "a.py", python},
		{"deploy/rooms.yaml", pod + "        env: [{name: A, value: '§'}, {name: DB_URL, value: '" + url + "'}]\n", "a.py", python},
		{"services/rooms/src/main/resources/application.properties", "db.url=jdbc:postgresql://invoices-db/main?user=¤&password=§\n", "src/main/java/A.java", java},
		{"services/rooms/src/main/resources/application.yml", "db: {login: ¤, url: '${DB:jdbc:" + url + "}'}\n", "src/main/java/A.java", java},
		{"services/rooms/appsettings.json", `{"A": "§", "ConnectionStrings": {"Db": "Server=invoices-db;Uid=¤;Pwd='§'"}}`, "A.cs", csharp},
		{"services/rooms/conf.py", "LOGIN, URL = '§', '" + url + "'\n", "a.py", "import psycopg\nfrom conf import URL\npsycopg.connect(URL)\n"},
		{"services/rooms/conf.py", "import os\nDB = {\n 'host': 'invoices-db',\n 'pin': os.getenv('A', '§'),  # §\n}\n", "a.py", "import psycopg\nfrom conf import DB\npsycopg.connect(**DB)\n"},
	} {
		t.Run(fmt.Sprint(i, " ", path.Base(c.settings)), func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(16) {
				random := rand.New(rand.NewPCG(14, seed))
				settings := plant(c.text, random)
				verdict := judgePlanted(t, map[string]string{c.settings: settings}, map[string]string{"services/rooms/" + c.file: plant(c.code, random)})
				tracesSetting := func(f fact.Finding) bool {
					return f.Target == "invoices-db" && slices.ContainsFunc(f.Trace, func(s fact.Step) bool { return s.Path == c.settings && s.Excerpt != "" })
				}
				if !slices.ContainsFunc(verdict.Findings, tracesSetting) {
					t.Fatalf("no finding follows the call to invoices-db through\n%s\n%+v", settings, verdict.Findings)
				}
			}
		})
	}
}

// A log's message is the evidence, so its prose is shown. What is written as data is not.
func TestNoDataInALogCallGetsOut(t *testing.T) {
	for name, code := range map[string]string{
		"a.py":   "import logging\ndef f(p):\n    logging.info('as ¤7x with pin=§ at smtp://¤:§@mail for %s', p.ssn, extra={'login': '§'})  # pin=§\n",
		"b.py":   "import logging\ndef f(p):\n    line = f'Authorization: Bearer § for {p.ssn}'\n    logging.info(line)\n",
		"a.ts":   "export const f = (p) => console.log(`db --pass § ${p.ssn} password: §`, { login: '§' });\n",
		"A.java": "class A { void f(P p) { log.info(\"jdbc:mysql://db/a?user=¤&pass=§ for {}\", p.getSsn()); } }\n",
		"a.go":   "package a\nimport \"log\"\nfunc f(p P) { log.Printf(\"key=§ %s\", p.SSN) }\n",
	} {
		t.Run(name, func(t *testing.T) { requireFindingWithPlanted(t, "AR-CTRL-SENSITIVE-LOG-001", name, "", code) })
	}
}

// Each file loses the lines or the parts between « and », which are its guard.
func TestNoLiteralOfAGuardGetsOut(t *testing.T) {
	for name, code := range map[string]string{
		"a.js":   "const app = require('express')();\napp.get('/keys', «basicAuth({users: {admin: '§'}}), requireAuth('§'), »list('§'));\n",
		"b.js":   "const app = require('express')();\n«app.use(jwt({secret: process.env.KEY || '§'}).unless({path: ['/login']}));\n»app.get('/keys', (req, res) => send(res, '§'));\n",
		"c.ts":   "export async function GET(request: Request) {\n«  if (request.headers.get('authorization') !== 'Bearer §') return new Response('§', { status: 401 });\n»  return all('§');\n}\n",
		"a.py":   "@app.get('/keys')\n«@require_api_key('§', secret='§')\n@authorize(key='§')\n»def keys(login='§'):\n    return 1\n",
		"A.java": "@RestController class A {\n«@PreAuthorize(\"hasRole('ADMIN') and #key == '§'\")\n»@GetMapping(value = \"/keys\", headers = \"X-Key=§\") void keys() {} }\n",
		"a.go":   "package a\nimport \"github.com/gin-gonic/gin\"\nfunc f(r *gin.Engine) {\n«r.Use(gin.BasicAuth(gin.Accounts{\"admin\": \"§\"}))\n»r.GET(\"/keys\", list(\"§\"))\n}\n",
		"a.rb":   "class KeysController < ApplicationController\n«  http_basic_authenticate_with name: '§', password: '§'\n»  def index; end\nend\n",
		"a.php":  "<?php\nRoute::get('/keys', [Keys::class, 'index'])«->middleware('auth.key:§')»;\n",
		"A.cs":   "public class KeysController : ControllerBase {\n«[Authorize, ApiKeyAuthorize(\"§\")]\n»[HttpGet] public void List() {} }\n",
	} {
		t.Run(name, func(t *testing.T) {
			guarded, open := strings.NewReplacer("«", "", "»", "").Replace(code), regexp.MustCompile("(?s)«.*?»").ReplaceAllString(code, "")
			requireFindingWithPlanted(t, "AR-CTRL-AUTHZ-001", name, guarded, open)
		})
	}
}

func requireFindingWithPlanted(t *testing.T, rule, name, before, after string) {
	t.Helper()
	t.Parallel()
	for seed := range uint64(12) {
		random, file := rand.New(rand.NewPCG(14, seed)), "services/bookings/"+name
		verdict := judgePlanted(t, map[string]string{file: plant(before, random)}, map[string]string{file: plant(after, random)})
		if !slices.ContainsFunc(verdict.Findings, func(f fact.Finding) bool { return f.RuleID == rule }) {
			t.Fatalf("no finding of %s: %+v", rule, verdict.Findings)
		}
		if t.Failed() {
			return
		}
	}
}
