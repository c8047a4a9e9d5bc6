package judge_test

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// misleading are names that suggest something, to be given to what is something else.
var misleading = []string{"cache", "store", "redirectUrl", "httpClient", "settings", "path", "x9", "request", "logoImage"}

// Each case's own variables, constants and functions get misleading names, one at a time.
func TestRenamingChangesNoRefusedCall(t *testing.T) {
	t.Parallel()
	j, random, renames := cold(), rand.New(rand.NewPCG(7, 8)), 0
	for _, c := range judgetest.Own(t) {
		want := refusedCalls(verdictOf(t, j, c.Landing(t)))
		for _, name := range ownNames(t, c) {
			to := misleading[random.IntN(len(misleading))]
			if mentions(c.Base, to) || mentions(c.Change, to) {
				continue
			}
			word := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
			rename := func(file, text string) (string, string) {
				if isSource(file) {
					text = word.ReplaceAllString(text, to)
				}
				return file, text
			}
			renamed := judgetest.Case{Base: rewritten(c.Base, rename), Change: rewritten(c.Change, rename)}
			if diff := cmp.Diff(want, refusedCalls(verdictOf(t, j, renamed.Landing(t)))); diff != "" {
				t.Errorf("%s with %s named %s:\n%s", c.Name, name, to, diff)
			}
			renames++
		}
	}
	if renames < 100 {
		t.Errorf("only %d renames were tried", renames)
	}
}

func refusedCalls(verdict fact.Verdict) (calls []string) {
	for _, f := range verdict.Findings {
		if f.Severity == fact.Error && f.Target != "" {
			calls = append(calls, f.RuleID+" "+f.NodeID+" "+f.Target)
		}
	}
	slices.Sort(calls)
	return calls
}

func mentions(files gittest.Files, name string) bool {
	word := regexp.MustCompile(`\b` + name + `\b`)
	return slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(file string) bool { return isSource(file) && word.MatchString(files[file]) })
}

// ownNames lists the variables and top-level functions of a case that no library,
// text or other kind of name shares, so that to replace the word is to rename them.
func ownNames(t *testing.T, c judgetest.Case) []string {
	own, taken := map[string]bool{}, map[string]bool{"main": true, "init": true, "default": true}
	words := regexp.MustCompile(`\w+`)
	take := func(text string) {
		for _, word := range words.FindAllString(text, -1) {
			taken[word] = true
		}
	}
	for _, files := range []gittest.Files{c.Base, c.Change} {
		for name, text := range files {
			if !isSource(name) || text == gittest.Deleted {
				continue
			}
			file, err := lang.InProcess{}.Summarize(t.Context(), name, []byte(text))
			if err != nil {
				return nil
			}
			for _, def := range file.Defs {
				// A capital exports a name in Go and makes a constant in Ruby, and a framework may read a global by it.
				isRenamable := def.Kind != summary.Field && def.Name != "" && def.Name[0] >= 'a'
				own[def.Name], taken[def.Name] = true, taken[def.Name] || !isRenamable
				take(def.Type)
			}
			for _, scope := range file.Scopes {
				isRenamable := scope.Kind == summary.FunctionScope && scope.Parent == 0 && scope.Owner == "" && scope.Name >= "a"
				own[scope.Name], taken[scope.Name] = true, taken[scope.Name] || !isRenamable
			}
			for _, imported := range file.Imports {
				take(imported.Module)
			}
			for _, word := range file.Words {
				if word.Literal {
					take(word.Text)
				}
			}
			for _, member := range regexp.MustCompile(`(?:\.|->|::)\s*\w+|\w+\s*:[^=:]|[(,{]\s*\w+\s*(?:=[^=]|\})`).FindAllString(text, -1) {
				take(member)
			}
		}
	}
	maps.DeleteFunc(own, func(name string, _ bool) bool { return taken[name] || !words.MatchString(name) })
	return slices.Sorted(maps.Keys(own))
}
