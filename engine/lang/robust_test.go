package lang_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A program is a function that logs buyer.ssn, in three parts that tests put things between.
type program struct{ name, before, logs, after, comment string }

var programs = []program{
	{"a.go", "package a\nfunc f() {\n", "\tlog.info(\"for\", buyer.ssn)\n", "}\n", "//"},
	{"a.py", "def f():\n", "\tlog.info(\"for\", buyer.ssn)\n", "x = 1\n", "#"},
	{"A.java", "class A {\nvoid f() {\n", "\tlog.info(\"for\", buyer.ssn);\n", "}\n}\n", "//"},
	{"a.kt", "fun f() {\n", "\tlog.info(\"for\", buyer.ssn)\n", "}\n", "//"},
	{"a.ts", "function f() {\n", "\tlog.info(\"for\", buyer.ssn);\n", "}\n", "//"},
	{"a.jsx", "function f() {\n", "\tlog.info(\"for\", buyer.ssn);\n", "}\n", "//"},
	{"a.rb", "def f\n", "\tlog.info(\"for\", buyer.ssn)\n", "end\n", "#"},
	{"a.rs", "fn f() {\n", "\tlog.info(\"for\", buyer.ssn);\n", "}\n", "//"},
	{"a.php", "<?php\nfunction f() {\n", "\t$log->info(\"for\", $buyer->ssn);\n", "}\n", "//"},
	{"A.cs", "class A {\nvoid F() {\n", "\tlog.info(\"for\", buyer.ssn);\n", "}\n}\n", "//"},
	{"a.cc", "void f() {\n", "\tlog.info(\"for\", buyer.ssn);\n", "}\n", "//"},
	{"a.swift", "func f() {\n", "\tlog.info(\"for\", buyer.ssn)\n", "}\n", "//"},
}

// logCall finds the call that logs the ssn, or is -1.
func logCall(code *summary.Code) int {
	return slices.IndexFunc(code.Calls, func(call summary.Call) bool {
		return code.Name(call.Callee) == "info" && slices.ContainsFunc(slices.Collect(code.Walk(summary.Value{Parts: call.Args})), func(v summary.Value) bool {
			return v.Text == "ssn"
		})
	})
}

func TestNothingHidesACall(t *testing.T) {
	for _, p := range programs {
		for damage, source := range map[string]string{
			"nothing":                      p.before + p.logs + p.after,
			"no end":                       p.before + p.logs,
			"an unclosed call":             p.before + strings.Replace(p.logs, ")", "", 1) + p.after,
			"an unclosed call above":       p.before + "\tsave(a,\n" + p.logs + p.after,
			"an unclosed list above":       p.before + "\tx = [1, {\n" + p.logs + p.after,
			"a stray closer":               p.before + "\t) ]\n" + p.logs + p.after,
			"half a condition":             p.before + "\tif (a ==\n" + p.logs + p.after,
			"a dangling dot":               p.before + "\tbuyer.\n" + p.logs + p.after,
			"conflict markers":             p.before + "<<<<<<< ours\n" + p.logs + "=======\n>>>>>>> theirs\n" + p.after,
			"prose":                        p.before + "\t... the rest goes here ...\n" + p.logs + p.after,
			"a NUL in a comment":           p.before + p.comment + " \x00\n" + p.logs + p.after,
			"a NUL in code":                p.before + "\x00\n" + p.logs + p.after,
			"Latin-1":                      p.before + p.comment + " caf\xe9\n\tcaf\xe9();\n" + p.logs + p.after,
			"a comment that a CR ends":     p.before + p.comment + " a\r" + p.logs + p.after,
			"more than a grammar is given": p.before + strings.Repeat(p.comment+strings.Repeat(" padding", 100)+"\n", 700) + p.logs + p.after,
		} {
			if logCall(read(t, p.name, source)) < 0 {
				t.Errorf("%s with %s: the call is lost", p.name, damage)
			}
		}
	}
}

func TestJavaEndsACommentAtAnEscape(t *testing.T) {
	if logCall(read(t, "A.java", `class A { void f() { // \u000a log.info(buyer.ssn);`+"\n} }")) < 0 {
		t.Error("the call is lost")
	}
}

func TestOddOpeningsHideNothing(t *testing.T) {
	for name, source := range map[string]string{
		"shift.sh":   "mask=$((1<<n))\ninfo \"$ssn\"\n",
		"dashed.sh":  "cat <<'END-OF-HELP'\ninfo no\nEND-OF-HELP\ninfo \"$ssn\"\n",
		"append.rb":  "list <<ITEM\nlog.info(buyer.ssn)\n",
		"loud.vue":   "<script-tip>it's here</script-tip><SCRIPT>log.info(buyer.ssn)</SCRIPT>",
		"last.razor": "@try {\n} finally {\nlog.info(buyer.ssn);\n}\n",
	} {
		file, err := lang.ByTokens(name, []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		if at := logCall(&file.Code); at < 0 || slices.ContainsFunc(file.Calls[:at], func(c summary.Call) bool { return file.Name(c.Callee) == "info" }) {
			t.Errorf("%s is read as:\n%s", name, outline(&file.Code))
		}
	}
}

func TestAConstructorConstraintSwallowsNoMethod(t *testing.T) {
	code := read(t, "A.cs", "class A {\nT Get<T>() where T : class, new() { return new T(); }\nvoid Next() { log.info(buyer.ssn); }\n}")
	if got := code.Symbol(code.Calls[logCall(code)].Scope); got != "A.Next" {
		t.Errorf("the call is in %s", got)
	}
}

func TestCommentsHoldNothing(t *testing.T) {
	for _, p := range programs {
		code := read(t, p.name, p.before+p.comment+p.logs+"\tsave(\"kept\");\n"+p.after)
		var words []string
		for _, word := range code.Words {
			words = append(words, fmt.Sprint(word.Text, " ", word.Line, " ", word.Literal))
		}
		line := strings.Count(p.before, "\n") + 2
		if logCall(code) >= 0 || strings.Contains(fmt.Sprint(words), "ssn") ||
			!slices.Contains(words, fmt.Sprint("save ", line, " false")) || !slices.Contains(words, fmt.Sprint("kept ", line, " true")) {
			t.Errorf("%s: words are %q", p.name, words)
		}
	}
}

func TestShapeIgnoresLayoutAndReader(t *testing.T) {
	for _, p := range programs {
		shape := func(logs string) string {
			code := read(t, p.name, p.before+logs+p.after)
			return code.CallShape(logCall(code))
		}
		want := shape(p.logs)
		spread := strings.NewReplacer("(", "( "+p.comment+" why\n\t\t", ", ", ",\n\t\t", ")", ",\n\t)").Replace(p.logs)
		for how, logs := range map[string]string{"spread out": "\n\n" + spread, "beside broken code": "\t) ]\n" + p.logs} {
			if shape(logs) != want {
				t.Errorf("%s: the shape changes when the call is %s", p.name, how)
			}
		}
		if shape(strings.Replace(p.logs, "for", "to", 1)) == want {
			t.Errorf("%s: another call has the same shape", p.name)
		}
	}
}

func TestCRLFChangesNothing(t *testing.T) {
	for _, s := range samples(t) {
		crlf := read(t, s.name, strings.ReplaceAll(s.source, "\n", "\r\n"))
		if diff := cmp.Diff(outline(read(t, s.name, s.source)), outline(crlf)); diff != "" {
			t.Errorf("%s (-LF +CRLF):\n%s", s.name, diff)
		}
	}
}

// The token reader stands in for a grammar, so it must see the calls that one does.
func TestTokensLoseNoCall(t *testing.T) {
	for _, s := range samples(t) {
		file, err := lang.ByTokens(s.name, []byte(s.source))
		if err != nil {
			t.Fatal(err)
		}
		code := read(t, s.name, s.source)
		for _, call := range code.Calls {
			name := code.Name(call.Callee)
			found := slices.ContainsFunc(file.Calls, func(other summary.Call) bool { return file.Name(other.Callee) == name && other.Line == call.Line })
			if !found && call.Form != summary.Annotation {
				t.Errorf("%s:%d: the call of %s is lost", s.name, call.Line, name)
			}
		}
	}
}

func TestInputsThatDefeatTheGrammarAreRead(t *testing.T) {
	tag, nested := strings.Repeat("A", 256), ""
	for depth := range 600 {
		nested += strings.Repeat(" ", depth) + "if a:\n"
	}
	for name, source := range map[string]string{
		"heredoc.rb": "x = <<" + tag + "\ntext\n" + tag + "\nlog.info(buyer.ssn)\n",
		"quoted.rb":  "x = <<'A\n" + tag + "'\nA\nlog.info(buyer.ssn)\n",
		"within.rb":  "x = <<R\n#{<<A}\nq\nA\nR\nlog.info(buyer.ssn)\n",
		"nested.py":  nested + strings.Repeat(" ", 600) + "log.info(f'{buyer.ssn}')\n",
		"array.js":   "x = [" + strings.Repeat("1,", 400_000) + "];\nlog.info(buyer.ssn)\n",
		"sum.java":   "class A { String a = " + strings.Repeat(`"x" + `, 30_000) + "log.info(buyer.ssn); }",
	} {
		if code := read(t, name, source); logCall(code) < 0 && name != "quoted.rb" {
			t.Errorf("%s: the call is lost", name)
		}
	}
}

// Reading recurses on each of these, or looks ahead, and must bound both.
func TestRepetitionIsReadOrRefused(t *testing.T) {
	for _, name := range []string{"a.cs", "a.rb", "a.py", "a.ts", "a.kt", "a.cc", "a.sh", "a.razor"} {
		for _, unit := range []string{"(", "{", "[a", "a<", "a.b", "a?", "-", "\"${", "$(", "@a", "<<A ", "if a x+=1\n", "a=>", "@{\n<b>", "'\\"} {
			_, err := lang.ByTokens(name, []byte(strings.Repeat(unit, 4000)))
			if err != nil && !strings.Contains(err.Error(), "nested too deeply") {
				t.Errorf("%s of %q: %v", name, unit, err)
			}
		}
	}
}

func TestTooManyWordsAreRefused(t *testing.T) {
	if _, err := lang.ByTokens("a.cs", []byte(strings.Repeat("a ", syntax.MaxWords+1))); !errors.Is(err, syntax.ErrTooLong) {
		t.Errorf("got %v", err)
	}
}

// The readers that we wrote run far more often alone than beside a grammar.
func FuzzTokens(f *testing.F) {
	all := samples(f)
	for i, s := range all {
		f.Add(uint8(i), s.source[:min(len(s.source), 1000)])
	}
	f.Fuzz(func(t *testing.T, which uint8, source string) {
		name := all[int(which)%len(all)].name
		if file, err := lang.ByTokens(name, []byte(source)); err == nil {
			checkSpans(t, &file.Code, len(source))
		}
	})
}

func FuzzSummarize(f *testing.F) {
	all := samples(f)
	for i, s := range all {
		f.Add(uint8(i), s.source)
	}
	f.Fuzz(func(t *testing.T, which uint8, source string) { survives(t, all[int(which)%len(all)].name, source) })
}

// Each sample is cut, spliced and salted with the marks that open and close things.
func TestDamageCrashesNoReader(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 2)), samples(t)
	marks := strings.Fields(`( ) [ ] { } " ' """ ${ #{ $ $" @ @" \ < > <<A <<<A /* // # ? : => -> | , ; . % <% %> ?> end if new class ` + "`")
	for i := range *damages {
		s := all[i%len(all)]
		source := s.source
		for range 1 + random.IntN(6) {
			from := random.IntN(len(source) + 1)
			to := min(from+random.IntN(1<<random.IntN(10)), len(source))
			source = source[:from] + marks[random.IntN(len(marks))] + source[to:]
		}
		survives(t, s.name, source)
		survives(t, s.name, source[:random.IntN(len(source)+1)])
	}
}

var damages = flag.Int("damages", 600, "how many damaged samples to read")

func survives(t *testing.T, name, source string) {
	byTokens, tokensErr := lang.ByTokens(name, []byte(source))
	parsed, parseErr := lang.InProcess{}.Summarize(t.Context(), name, []byte(source))
	if err := errors.Join(tokensErr, parseErr); err != nil {
		if !strings.Contains(err.Error(), "nested too deeply") && (tokensErr != nil || parseErr != nil || lang.Disguised(name, []byte(source)) == nil) {
			t.Errorf("%s: %v\n%q", name, err, source)
		}
		return
	}
	checkSpans(t, &byTokens.Code, len(source))
	checkSpans(t, &parsed.Code, len(source))
}

func checkSpans(t *testing.T, code *summary.Code, size int) {
	outline(code) // follows every reference
	for _, call := range code.Calls {
		if call.Start < 0 || call.Start > call.End || call.End > size {
			t.Fatalf("a call spans %+v of %d bytes", call.Span, size)
		}
	}
}

func TestTooManyCallsAreRefused(t *testing.T) {
	for name, call := range map[string]string{"parsed.js": "f();", "tokens.cs": "f();", "bare.rb": "puts 1\n"} {
		for calls, want := range map[int]error{syntax.MaxCalls: nil, syntax.MaxCalls + 1: syntax.ErrTooManyCalls} {
			if _, err := (lang.InProcess{}).Summarize(t.Context(), name, []byte(strings.Repeat(call, calls))); !errors.Is(err, want) {
				t.Errorf("%s with %d calls: got %v, want %v", name, calls, err, want)
			}
		}
	}
}
