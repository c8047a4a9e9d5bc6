package logs_test

import (
	"fmt"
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
	ForbiddenInLogs:  []string{"tax_id", "ssn", "card_number", "date_of_birth", "account.pin"},
	LogCallPatterns:  []string{"telemetry.emit", "Journal::note"},
	MaskingFunctions: []string{"mask", "Pii.redact"},
}

func find(t testing.TB, path string, text []byte) []fact.Logged {
	t.Helper()
	path = "app/" + filepath.Base(path)
	files := linktest.Files{path: string(text)}
	program := linktest.Program(files.Policy())
	l := program.Linker(files.Open(t, program).Reader())
	return logs.New([]fact.Control{pii}).Find(l, l.Open(path))
}

// TestLogged reads the files of testdata/files, in which a comment "want FIELD"
// marks the first line of each call that leaks. Every other line is innocent.
func TestLogged(t *testing.T) {
	marker := regexp.MustCompile(`(?://|#) want ([\w. ]+)`)
	paths, _ := filepath.Glob("testdata/files/*")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := map[int][]string{}
			for _, logged := range find(t, path, text) {
				if len(logged.Routes) == 0 {
					got[logged.Line] = append(got[logged.Line], logged.Field)
				}
			}
			for i, line := range strings.Split(string(text), "\n") {
				var want []string
				if m := marker.FindStringSubmatch(line); m != nil {
					want = strings.Fields(m[1])
				}
				if !slices.Equal(got[i+1], want) {
					t.Errorf("line %d: got %v in %s", i+1, got[i+1], strings.TrimSpace(line))
				}
			}
		})
	}
}

func TestTraceNamesEachAssignment(t *testing.T) {
	text := []byte("def f(row):\n    who = row['tax_id']\n    message = 'no email for ' + who\n    logger.warning(message)\n")
	logged := find(t, "a.py", text)
	if len(logged) != 1 {
		t.Fatalf("got %+v", logged)
	}
	got := fmt.Sprint(logged[0].Symbol, logged[0].Line)
	for _, step := range logged[0].Trace {
		got += fmt.Sprintf(", %d %s", step.Line, step.Note)
	}
	if want := "f4, 3 sets message, 2 sets who"; got != want {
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
	text += "    print(v200)\n"
	if logged := find(t, "a.py", []byte(text)); len(logged) != 1 {
		t.Errorf("got %d facts", len(logged))
	}
}
