package judge_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
)

func cold() *judge.Judge { return judge.New(lang.InProcess{}) }

// identities are what must hold wherever the code stands and however it is laid out.
func identities(verdict fact.Verdict) []string {
	ids := []string{string(verdict.Decision)}
	for _, f := range verdict.Findings {
		// These follow a file's exact content, by design.
		if !slices.Contains([]string{"AR-MAP-001", "AR-INPUT-001", "AR-POLICY-001"}, f.RuleID) {
			ids = append(ids, f.RuleID+" "+f.Fingerprint)
		}
	}
	slices.Sort(ids[1:])
	return ids
}

func rewritten(files gittest.Files, rewrite func(name, text string) (string, string)) gittest.Files {
	out := gittest.Files{}
	for name, text := range files {
		if text != gittest.Deleted {
			name, text = rewrite(name, text)
		}
		out[name] = text
	}
	return out
}

func headOf(c judgetest.Case) gittest.Files {
	head := maps.Clone(c.Base)
	maps.Copy(head, c.Change)
	maps.DeleteFunc(head, func(_, text string) bool { return text == gittest.Deleted })
	return head
}

func isSource(name string) bool {
	language, known := lang.Of(name)
	return known && language.Support == lang.Source
}

func TestVerdictIgnoresOrderParallelismAndTheCache(t *testing.T) {
	warm, random := cold(), rand.New(rand.NewPCG(1, 1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, c := range judgetest.Own(t) {
		runtime.GOMAXPROCS(1)
		want := verdictOf(t, cold(), c.Landing(t))
		runtime.GOMAXPROCS(8)
		for range 2 {
			landing := c.Landing(t)
			random.Shuffle(len(landing.Changes), func(i, j int) { landing.Changes[i], landing.Changes[j] = landing.Changes[j], landing.Changes[i] })
			if diff := cmp.Diff(want, verdictOf(t, warm, landing)); diff != "" {
				t.Errorf("%s:\n%s", c.Name, diff)
			}
		}
	}
}

// layouts change how source is saved, and nothing that it means.
var layouts = map[string]func(name, text string) (string, string){
	"CRLF and a byte order mark": func(name, text string) (string, string) {
		return name, "\ufeff" + strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\n", "\r\n")
	},
	"blank lines and trailing spaces": func(name, text string) (string, string) {
		if !isSource(name) || strings.Contains(text, "<<") || strings.Contains(text, `"""`) || strings.Contains(text, "\\\n") {
			return name, text
		}
		return name, strings.NewReplacer(";\n", "; \n\n", ")\n", ") \n\n", "{\n", "{\n\n").Replace(text)
	},
}

func TestLayoutChangesNoVerdict(t *testing.T) {
	t.Parallel()
	j := cold()
	for _, c := range judgetest.Own(t) {
		want := identities(verdictOf(t, j, c.Landing(t)))
		for name, layout := range layouts {
			relaid := judgetest.Case{Base: c.Base, Change: rewritten(c.Change, layout)}
			if diff := cmp.Diff(want, identities(verdictOf(t, j, relaid.Landing(t)))); diff != "" {
				t.Errorf("%s with %s:\n%s", c.Name, name, diff)
			}
			alone := judgetest.Case{Base: headOf(c), Change: rewritten(headOf(c), layout)}
			if got := identities(verdictOf(t, j, alone.Landing(t))); len(got) > 1 {
				t.Errorf("%s: %s alone is blamed for %v", c.Name, name, got[1:])
			}
		}
	}
}

func TestMovingCodeWithinANodeIsNotBlamed(t *testing.T) {
	t.Parallel()
	j := cold()
	for _, c := range judgetest.Own(t) {
		head := headOf(c)
		for _, name := range slices.Sorted(maps.Keys(c.Change)) {
			// A file that others refer to cannot move alone.
			stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
			if c.Change[name] == gittest.Deleted || !isSource(name) || mentionedElsewhere(head, name, stem) {
				continue
			}
			moved := judgetest.Case{Base: head, Change: gittest.Files{name: gittest.Deleted, path.Join(path.Dir(name), "moved_"+path.Base(name)): head[name]}}
			if got := identities(verdictOf(t, j, moved.Landing(t))); len(got) > 1 {
				t.Errorf("%s: renaming %s is blamed for %v", c.Name, name, got[1:])
			}
		}
	}
}

func mentionedElsewhere(files gittest.Files, self, stem string) bool {
	for name, text := range files {
		if name != self && strings.Contains(text, stem) || strings.HasPrefix(stem, "__") || stem == "index" || stem == "mod" {
			return true
		}
	}
	return false
}

// Each case's head loses a line, and gets it back: edits that no case was written
// for, to code that every rule engages.
func TestAnyLinesEditIsJudgedExactly(t *testing.T) {
	t.Parallel()
	j, random := cold(), rand.New(rand.NewPCG(*seed, 0))
	for _, c := range append(judgetest.Own(t), someIdioms(t)...) {
		whole := headOf(c)
		for _, at := range drawn(placesIn(whole), random) {
			damaged := maps.Clone(whole)
			damaged[at.Path] = strings.Join(slices.Delete(slices.Collect(strings.Lines(whole[at.Path])), at.Line-1, at.Line), "")
			for verb, edit := range map[string]judgetest.Case{
				"removing": {Base: whole, Change: gittest.Files{at.Path: damaged[at.Path]}},
				"adding":   {Base: damaged, Change: gittest.Files{at.Path: whole[at.Path]}},
			} {
				if !judgetest.CheckExact(t, j, judge.Case{Landing: edit.Landing(t), Date: today}) {
					t.Logf("%s: the change is %s %s:%d", c.Name, verb, at.Path, at.Line)
				}
			}
		}
	}
}

var (
	seed  = flag.Uint64("seed", 1, "chooses the lines that are edited")
	lines = flag.Int("lines", 3, "how many lines of each case to edit")
)

// drawn picks the lines to edit. make test-exact asks for all of them.
func drawn(places []fact.Site, random *rand.Rand) []fact.Site {
	random.Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
	return places[:min(len(places), *lines)]
}

// placesIn lists the lines that are neither blank nor policy.
func placesIn(files gittest.Files) (places []fact.Site) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for i, line := range slices.Collect(strings.Lines(files[name])) {
			if strings.TrimSpace(line) != "" && !strings.HasPrefix(name, "docs/") && !strings.HasPrefix(name, ".plumbgate/") {
				places = append(places, fact.Site{Path: name, Line: i + 1})
			}
		}
	}
	return places
}
