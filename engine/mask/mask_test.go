package mask_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/mask"
)

// In an example, what is masked stands between « and », and what is dropped between ‹ and ›.
func written(example string) (source, excerpt string) {
	excerpt = regexp.MustCompile(`«[^»]*»`).ReplaceAllString(example, "****")
	excerpt = regexp.MustCompile(`‹[^›]*›`).ReplaceAllString(excerpt, "")
	return strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace(example), excerpt
}

func site(path, source string) fact.Site {
	return fact.Site{Path: path, Line: 1, Excerpt: fact.Excerpt(source)}
}

func quoteCall(path, source string) string {
	call := fact.Endpoint{Site: site(path, source), Scheme: "postgresql", Host: "billing-db", Port: 5432, Trace: []fact.Step{{Note: "sets DB_URL"}}}
	return string(mask.Facts(fact.Side{Endpoints: []fact.Endpoint{call}}, func(string) []byte { return nil }).Endpoints[0].Excerpt)
}

var calls = map[string][]string{
	"a.py": {
		`connect(host="billing-db", port=5432, login="«app»", pin=«482913», timeout=5)`,
		`connect("billing-db", os.getenv("DB_PASSWORD", "«x»"), os.environ["DB_USER"], os.environ.get("PW") or "«x y»")`,
		`connect("postgresql://«app@server:x»@billing-db:5432/main?sslmode=«require»&pw=«a;b=c»")`,
		`connect("postgresql://«app:Xk4?pQ9z»@billing-db/b")‹  # it's hunter2›`,
		`connect(f"postgresql://{user}:{env.get('PW', '«x»')}@{host}/main")`,
		`connect("postgresql://«app:123456»" + "@" + host + "/orders/")`,
		`connect("«a»" if local else "«b»", {"host": "billing-db", "pw": "«x»"}, ["«x»"])`,
		`connect("host=billing-db user=«app» password=«two words»")`,
		`run(["mysql", "-p«x»", "-h", "billing-db", "-u", "«app»"])`,
		`system("mysql -u «app» -p«x» -h billing-db")`,
		"connect(\"\"\"«x»\n«y»\"\"\", b'«\\'z»')",
		`post("https://billing-db/hooks/«T0a9Zk3Lq8Xw2Rb7»", headers={"X-Sig": "«x»"}, json="«$ecret»")`,
		`connect("«a,b:12»", "a:5432,billing-db:5432")`,
	},
	"a.js": {
		`new Pool({host: "billing-db", pw: process.env.X || "«x»", a: ok ? "«x»" : "«y»"})`,
		"fetch(`http://billing-db/a/${id ?? '«x»'}?k=«v»`, s.replace(/«x'x»/g, '«y»'))‹ /* z */›",
		`connect("«never closed, x)»`,
	},
	"a.php":  {`new PDO("host=billing-db;dbname=«main»", "$user", '«$pw»', ['k' => '«x»']);`, "connect(<<<EOT\n«x y»\nEOT);"},
	"a.rb":   {`connect(host: "billing-db", pw: :«x», :pin => :«y»)`, `PG.connect("billing-db", %w[«x y»], %q(«x»), "«x»#{ENV.fetch("PW", "«y»")}")`},
	"a.rs":   {`connect::<'a>(r#"«a"b»"#, "billing-db", env::var("PW").unwrap_or("«x»"))`},
	"a.go":   {"sql.Open(`«a\\»`, \"«app:x»@tcp(billing-db:5432)/main\")", `req.Header.Set("X-Key", "«x»")`},
	"a.cs":   {`new SqlConnection(@"Server=billing-db,5432;User Id=«sa»;Pwd='«a;b=c»'", $"{pw}«x»")`},
	"a.java": {`@Value("${db.url:postgresql://«a:b»@billing-db/x}") String url = "${pw:«x»}";`},
	"a.sql":  {`CREATE DATABASE LINK b CONNECT TO app IDENTIFIED BY «x» USING 'billing-db'‹ -- y›`},
	"a.tf":   {"provider \"postgresql\" {\n  host = \"billing-db\"\n  pw = \"«x»\"\n}"},
	"a.json": {`{"Db": {"Host": "billing-db", "Pw": "«x»", "Pin": «482913», "Ssl": true}}`},
	"a.sh": {
		`PW=«x» mysql -p«x» --host=billing-db -u «app» "$DB" «y»‹ # z›`,
		"curl -H \"X-Sig: «x»\" \\\n  -u «app:x» http://billing-db/a | jq «x»",
		"psql -h billing-db \"${PW:-«x»}\" «<<EOF»\n«x»",
	},
	"Dockerfile": {`ENV DB_URL=postgresql://«a:b»@billing-db/x PW=«x»`, `CMD ["«x»", "-p«x»", "billing-db"]`},
	"a.yaml": {
		"environment:\n  - PW=«x»\n  - «a=b»\n  - «app:x»\n  - DB_HOST=billing-db‹ # x›",
		`environment: {DB_HOST: billing-db, PW: «x y», B: "«x, y: z»", C: [«x», ${D:-«x»}]}`,
		"- name: DB_PASSWORD\n  value: «pa$WORD»",
		"pw: |\n  «x»\n  «eA==»\n  «MFRGG===»",
		`- "«x: y»"`,
		`- "DB_PW=«x»"`,
		`pw: {{ .Values.pw | default "«x»" }}`,
	},
	".env":         {`DB_URL="postgresql://${USER}:«x»@billing-db/x"`, "PW=\"«a»\n«b=c»\"", "«hunter2»"},
	"a.properties": {`db.url=jdbc:postgresql://billing-db/x?user=«a»&password=«x»`},
	"a.config":     {`<add name="«x»" connectionString="Server=billing-db;Pwd=«x»" /><pw>«x a="b" c»</pw>‹<!-- x -->›`},
}

func TestOnlyWhatACallRestsOnIsShown(t *testing.T) {
	for path, examples := range calls {
		for _, example := range examples {
			source, want := written(example)
			if got := quoteCall(path, source); got != want {
				t.Errorf("%s:\n got %s\nwant %s", path, got, want)
			}
		}
	}
}

func TestOtherFactsKeepTheirEvidence(t *testing.T) {
	logged := func(s fact.Site) fact.Side { return fact.Side{Logged: []fact.Logged{{Site: s, Field: "tax_id"}}} }
	guarded := func(s fact.Site) fact.Side { return fact.Side{Handlers: []fact.Handler{{Site: s, Route: "/A1"}}} }
	use := func(kind fact.UseKind, entry, name string) func(fact.Site) fact.Side {
		return func(s fact.Site) fact.Side {
			return fact.Side{Uses: []fact.Use{{Site: s, Kind: kind, Entry: entry, Name: name}}}
		}
	}
	for _, c := range []struct {
		side          func(fact.Site) fact.Side
		path, example string
	}{
		{logged, "a.py", `logger.info(f"saved, tax_id={trade.tax_id}", 12345, os.getenv("PW", "«x»"))`},
		{logged, "a.js", `log.info("saved", tax_id, process.env.DB_PW || "«x»")`},
		{guarded, "a.java", `@PreAuthorize("hasRole('ADMIN')") @GetMapping("/A1")`},
		{guarded, "a.go", `r.Use(gin.BasicAuth(gin.Accounts{"app": "«x»"}), RequireRole("admin"))`},
		{use(fact.ForbiddenLiteral, "DES", "DES"), "a.java", `Cipher.getInstance("DES/ECB", "«x»")`},
		{use(fact.ForbiddenPattern, `key_\w+`, ""), "a.py", `f("«key_T0a9Zk3Lq8Xw2Rb7»", "key_one")`},
		{use(fact.PropertyOutOfBounds, "", "server.timeout"), "a.yaml", `server: {timeout: 90000, pin: «482913»}`},
		{use(fact.ForbiddenDependency, "left-*", "left-pad"), "package.json", `"left-pad": "^1.3.0",`},
	} {
		source, want := written(c.example)
		mask.Facts(c.side(site(c.path, source)), nil).MapSites(func(s fact.Site) fact.Site {
			if string(s.Excerpt) != want {
				t.Errorf("%s:\n got %s\nwant %s", c.path, s.Excerpt, want)
			}
			return s
		})
	}
}

func TestOpeningShowsNoValue(t *testing.T) {
	for path, example := range map[string]string{"a.py": `KEY = "«x»"`, "b.py": `"""Sends bills."""`, "a.js": `import a from "./a.js"`, "key": "«x»"} {
		source, want := written(example)
		if got := mask.Opening(path, []byte("\n"+source+"\nmore")); len(got) != 1 || got[0].Line != 2 || string(got[0].Excerpt) != want {
			t.Errorf("%s opens with %+v, want %s", path, got, want)
		}
	}
}

func FuzzExcerpt(f *testing.F) {
	for path, examples := range calls {
		for _, example := range examples {
			source, _ := written(example)
			for end := range len(source) { // an excerpt can be cut anywhere
				quoteCall(path, source[:end])
				quoteCall(path, source[end:])
			}
			f.Add(path, source)
		}
	}
	f.Fuzz(func(t *testing.T, path, source string) {
		if got := quoteCall(path, source); strings.Count(got, "\n") > strings.Count(source, "\n") {
			t.Errorf("%q gains lines: %q", source, got)
		}
	})
}
