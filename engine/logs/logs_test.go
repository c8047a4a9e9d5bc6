package logs_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link/linktest"
	"github.com/plumbgate/plumbgate/engine/logs"
)

var pii = fact.Control{
	ForbiddenInLogs:  []string{"tax_id", "ssn", "card_number", "date_of_birth", "account.pin", "password", "token"},
	LogCallPatterns:  []string{"telemetry.emit", "Journal::note"},
	MaskingFunctions: []string{"mask", "Pii.redact"},
}

// find returns the leaks of a project that pass no masking function.
func find(t testing.TB, files linktest.Files) (found []fact.Logged) {
	t.Helper()
	program, finder := linktest.Program(files.Policy()), logs.New([]fact.Control{pii})
	view := files.Open(t, program)
	for _, path := range files.Paths() {
		l := program.Linker(view.Reader())
		if file := l.Open(path); file != nil {
			found = append(found, finder.Find(l, file)...)
		}
	}
	return slices.DeleteFunc(found, func(logged fact.Logged) bool { return len(logged.Routes) > 0 })
}

// fixtures are the single files and the archives of testdata.
func fixtures(t testing.TB) map[string]linktest.Files {
	t.Helper()
	all := map[string]linktest.Files{}
	paths, _ := filepath.Glob("testdata/*")
	for _, path := range paths {
		name := filepath.Base(path)
		if filepath.Ext(name) == ".txtar" {
			all[name] = linktest.Read(t, path)
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[name] = linktest.Files{"app/" + name: string(text)}
	}
	if len(all) == 0 {
		t.Fatal("no fixtures")
	}
	return all
}

var marker = regexp.MustCompile(`(?://|#) want ([\w.? ]+)`)

// check compares leaks with the comments "want FIELD" that mark the first line of
// each call that leaks, with a ? after a guess. Every other line is innocent.
func check(t *testing.T, files linktest.Files) {
	t.Helper()
	got := map[string][]string{}
	for _, logged := range find(t, files) {
		place := fmt.Sprint(logged.Path, ":", logged.Line)
		if logged.Guess {
			logged.Field += "?"
		}
		got[place] = append(got[place], logged.Field)
	}
	for _, path := range files.Paths() {
		for i, line := range strings.Split(files[path], "\n") {
			var want []string
			if m := marker.FindStringSubmatch(line); m != nil {
				want = strings.Fields(m[1])
			}
			if place := fmt.Sprint(path, ":", i+1); !slices.Equal(got[place], want) {
				t.Errorf("%s: got %v in %s", place, got[place], strings.TrimSpace(line))
			}
		}
	}
}

func TestFixtures(t *testing.T) {
	for name, files := range fixtures(t) {
		t.Run(name, func(t *testing.T) { check(t, files) })
	}
}

// The name of a local neither hides a leak nor makes one, unless it spells a field.
func TestNamesOfLocalsChangeNothing(t *testing.T) {
	templates := linktest.Files{
		"app/a.py": `import logging
from cart import Cart
def holds(row):
    NAME = row["tax_id"]
    logging.info("got %s", NAME)  # want tax_id
def labelled(NAME):
    logging.info("ssn=%s", NAME)  # want ssn
def owns(NAME):
    logging.info("got %s", NAME.ssn)  # want ssn
def innocent(row):
    NAME = row["id"]
    logging.info("got %s", NAME)
def logs_with(user):
    NAME = logging.getLogger()
    NAME.error(user.ssn)  # want ssn
def is_handed_one(NAME, user):
    NAME.info("got %s", user.ssn)  # want ssn
def no_logger(user):
    NAME = Cart()
    NAME.info("got %s", user.ssn)
`,
		"app/cart.py": "class Cart:\n    def info(self, text, value):\n        self.items.append(value)\n",
		"app/a.go": `package a
import ("encoding/json"; "fmt"; "log")
func wraps(c Customer) {
	NAME := fmt.Errorf("bad %s", c.SSN)
	log.Print(NAME) // want ssn
}
func encodes(c Customer, e *json.Encoder) {
	NAME := e.Encode(c.SSN)
	log.Print(NAME)
}
func counts(ssns []string) {
	for NAME := range ssns { log.Print(NAME) }
	for _, NAME := range ssns { log.Print(NAME) } // want ssn
}
`,
	}
	for _, name := range strings.Fields("x found err ok i e masked present errors logger ctx l status") {
		files := linktest.Files{}
		for path, text := range templates {
			files[path] = strings.ReplaceAll(text, "NAME", name)
		}
		t.Run(name, func(t *testing.T) { check(t, files) })
	}
}

func TestTraceLeadsAcrossFiles(t *testing.T) {
	found := find(t, linktest.Files{
		"app/audit.py": "@dataclass\nclass Login:\n    password: str\n\ndef note(line):\n    logging.info(line)\n",
		"app/login.py": "from audit import Login, note\ndef refuse(attempt: Login):\n    text = f'refused {attempt}'\n    note(text)\n",
	})
	if len(found) != 1 {
		t.Fatalf("got %+v", found)
	}
	got := fmt.Sprintf("%s:%d in %s", found[0].Path, found[0].Line, found[0].Symbol)
	for _, step := range found[0].Trace {
		got += fmt.Sprintf(", %s:%d %s", step.Path, step.Line, step.Note)
	}
	want := "app/login.py:4 in refuse, app/login.py:3 sets text, app/audit.py:6 writes line, app/audit.py:3 prints the field password"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Each variable here holds the one before it twice, which a reader without
// memory would follow 2^200 times.
func TestDoublingChainEnds(t *testing.T) {
	text := "def f(user):\n    v0 = user.ssn\n"
	for i := range 200 {
		text += fmt.Sprintf("    v%d = [v%d, {'k%d': v%d}]\n", i+1, i, i, i)
	}
	if found := find(t, linktest.Files{"app/a.py": text + "    print(v200)\n"}); len(found) != 1 {
		t.Errorf("got %d facts", len(found))
	}
}

// Half-written code is judged too. Whatever a parser makes of it must be read to the end.
func TestDamagedCode(t *testing.T) {
	random, all := rand.New(rand.NewPCG(3, 4)), fixtures(t)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for range 8 {
			files := linktest.Files{}
			for _, path := range all[name].Paths() {
				text := []byte(all[name][path])
				for range min(8, len(text)/20) {
					at := random.IntN(len(text))
					text = slices.Delete(text, at, at+random.IntN(min(12, len(text)-at)))
				}
				files[path] = string(text)
			}
			for _, logged := range find(t, files) {
				if logged.Line < 1 || logged.Line > strings.Count(files[logged.Path], "\n")+1 {
					t.Errorf("%s: a leak is on line %d", name, logged.Line)
				}
			}
		}
	}
}

func BenchmarkFind(b *testing.B) {
	for name, line := range map[string]string{
		"growing text": "    text += user.ssn\n    print(text)\n",
		"growing list": "    parts.append(user.ssn)\n    print(parts)\n",
		"growing map":  "    parts['k#'] = user.ssn\n    print(parts)\n",
		"many fields":  "    self.a = user.ssn\n    self.a.info(self.a)\n    print(self.b)\n",
	} {
		text := "def f(self, user, text, parts):\n"
		for i := range 5000 {
			text += strings.ReplaceAll(line, "#", fmt.Sprint(i))
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				find(b, linktest.Files{"app/a.py": text})
			}
		})
	}
}
