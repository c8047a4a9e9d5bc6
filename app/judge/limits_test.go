package judge_test

import (
	"fmt"
	"maps"
	"runtime"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
)

func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("THIS", fmt.Sprint(i+1), "LAST", fmt.Sprint(i)).Replace(format))
	}
	return text.String()
}

// None of these may pass, and none may cost much more than its size.
func TestAwkwardFilesGetAVerdictInBoundedMemory(t *testing.T) {
	const allocationLimit = 600 << 20
	policy := gittest.Read(t, judgetest.Root(t)+"/testdata/cases/policy")
	for name, text := range map[string]string{
		"doubling.py":  "import requests\na0 = 'http://x'\n" + repeated(2000, "aTHIS = aLAST + aLAST\n") + "requests.get(a2000)\n",
		"branching.py": "import requests\na0 = 'x'\n" + repeated(60, "aTHIS = aLAST + ('b' if c else 'd')\n") + "requests.get('http://' + a60)\n",
		"wrappers.py":  "import requests\ndef f0(u): requests.get(u)\n" + repeated(300, "def fTHIS(u): fLAST(u); fLAST(u + 'x')\n") + "f300('http://x')\n",
		"calls.py":     "import requests\n" + repeated(330_000, "requests.get('http://pay/THIS')\n"),
		"one-line.js":  strings.Repeat("console.log(u.ssn);", 5000),
		"nested.js":    "x = " + strings.Repeat("(", 100_000) + strings.Repeat(")", 100_000) + "\nconsole.log(u.ssn)\n",
		"heredoc.rb":   "x = <<" + strings.Repeat("A", 300) + "\nhi\n" + strings.Repeat("A", 300) + "\nlogger.info(u.ssn)\n",
		"utf-16.py":    strings.Join(strings.Split("logger.info(u.ssn)\n", ""), "\x00") + "\x00",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		change := judgetest.Case{Base: policy, Change: gittest.Files{"services/bookings/" + name: text}}
		if verdictOf(t, cold(), change.Landing(t)).Decision == fact.Allowed {
			t.Errorf("%s is allowed", name)
		}
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > allocationLimit {
			t.Errorf("%s took %d MB", name, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}

// A step that went over the rest of the line, or of the file, for each of these would never end.
func TestRepetitionHidesNothing(t *testing.T) {
	t.Parallel()
	const name, leak = "services/bookings/a.js", "\nfunction f(u) { console.log(u.ssn) }\n"
	policy := gittest.Read(t, judgetest.Root(t)+"/testdata/cases/policy")
	for _, piece := range []string{"/**/", "/*{*/", "_", "a.api;", "'ro';"} {
		base := maps.Clone(policy)
		base[name] = strings.Repeat(piece, (600<<10)/len(piece))
		change := judgetest.Case{Base: base, Change: gittest.Files{name: base[name] + leak}}
		if got := verdictOf(t, cold(), change.Landing(t)).Decision; got != fact.Refused {
			t.Errorf("a leak after many %q is %s", piece, got)
		}
	}
}
