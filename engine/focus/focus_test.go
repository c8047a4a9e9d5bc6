package focus_test

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/focus"
)

// In these files «a|b» is the edit, from a to b. A line that ends in "near" must
// be in both parts, one that ends in "wide" in the wide part alone, and one that
// ends in "apart" in neither.
var files = map[string]string{
	"Python": `import requests  # wide
import unused  # apart
HOST = "rooms"  # near
OTHER = 1  # apart

class Client:  # near
    def base(self):
        return «HOST|HOST + "x"»  # near

    @cached  # wide
    def load(self):
# a comment at the margin
        return send(self.base())  # wide

    def unrelated(self):
        return """
def not_a_function():
"""  # apart

def send(url):
    requests.get(url)  # wide
`,
	"Java": `package clinic; // near
class Rooms { // near
    private String target; // near
    private int count; // apart

    Rooms(String a) {
        this.target = «a|"rooms"»; // near
    }

    @Override // wide
    public void run()
    {
        call(
    target); // wide
    }

    void other() { count++; /* } */ } // apart
} // near
`,
	"JavaScript": `const admin = Router(); // near
admin.use(requireAuth); // near
const open = Router(); // apart
«admin|pub».get("/a", list); // near
function list() { return ")"; } // wide
`,
	"Ruby": `module Clinic # near
  def a
    «1|2» # near
  end
  def b
    3 # apart
  end
end
`,
}

func sides(file string) (base, head []byte) {
	before, rest, _ := strings.Cut(file, "«")
	edit, after, _ := strings.Cut(rest, "»")
	from, to, _ := strings.Cut(edit, "|")
	return []byte(before + from + after), []byte(before + to + after)
}

func TestPartsHoldWhatTheEditCanBearOn(t *testing.T) {
	for language, file := range files {
		base, head := sides(file)
		edit := focus.Compare(language, base, head)
		if edit == nil {
			t.Fatalf("%s was not narrowed", language)
		}
		near, wide := string(edit.Near()[0]), string(edit.Wide()[0])
		for line := range strings.Lines(string(base)) {
			want, marked := map[string][2]bool{"near\n": {true, true}, "wide\n": {false, true}, "part\n": {}}[line[max(0, len(line)-5):]]
			if got := [2]bool{strings.Contains(near, line), strings.Contains(wide, line)}; marked && got != want {
				t.Errorf("%s: %q is in the near and wide parts %v, want %v", language, line, got, want)
			}
		}
	}
}

func TestAFieldIsFoundHoweverItIsSet(t *testing.T) {
	const python, braces = "class A:\n  def __init__(self):\n    %s\n  def f(self):\n    %s\n", "class A {\n  %s\n  fun g() {}\n  fun f() {\n    %s\n  }\n}\n"
	for _, c := range []struct{ language, layout, sets string }{
		{"Python", python, "self.peer: dict[str, str] = SOURCE"},
		{"Python", python, "self.peer, self.tries = SOURCE"},
		{"Go", braces, "func (s *S) boot() { s.peer, err = SOURCE }"},
		{"Java", braces, `@Inject @Value(value = SOURCE) private String peer;`},
		{"Kotlin", braces, `@Value(SOURCE) lateinit var peer: String`},
		{"Kotlin", braces, "private val peer: String get() = SOURCE"},
		{"Kotlin", braces, "private val peer by inject(SOURCE)"},
		{"C#", braces, `[Inject(Key = ")")] string peer { get; } = SOURCE;`},
		{"TypeScript", braces, "constructor(options = {}, private peer = SOURCE) {}"},
		{"Ruby", "class A\n  %s\n  def g\n  end\n  def f\n    %s\n  end\nend\n", "@peer = SOURCE"},
	} {
		text := fmt.Sprintf(c.layout, c.sets, "SINK(«peer|peer, 1»)")
		base, head := sides(text)
		if wide := focus.Compare(c.language, base, head).Wide()[0]; !strings.Contains(string(wide), c.sets) {
			t.Errorf("%s: an edit of its use leaves out %s", c.language, c.sets)
		}
		if len(focus.Meet(c.language, base, []int{strings.Index(text, "SOURCE")}, []int{strings.Index(text, "SINK")})) == 0 {
			t.Errorf("%s: %s does not reach its use", c.language, c.sets)
		}
	}
}

func TestAnEditedCallKeepsItsFunction(t *testing.T) {
	for function, language := range map[string]string{
		"func (s *S) note(x int) (int, error) {}":   "Go",
		"private (int, string) note(string x) {}":   "C#",
		"async Task<(int, int)?> note(string x) {}": "C#",
		"@Async(POOL) void note(String x) {}":       "Java",
		"pub(crate) fn note(x: &str) {}":            "Rust",
		"def note x\nend":                           "Ruby",
	} {
		base, head := sides(function + "\nnote(«1|2»)\n")
		if wide := focus.Compare(language, base, head).Wide()[0]; !strings.Contains(string(wide), function) {
			t.Errorf("%s: the part leaves out %s", language, function)
		}
	}
}

func TestWhatCannotBeNarrowedIsNot(t *testing.T) {
	for file, language := range map[string]string{
		"«@Secured|»\nclass A {\n  void f() {}\n}\n":    "Java",
		"«|using Npgsql;»\nclass A {}\n":                "C#",
		"«|from hosts import *»\n":                      "Python",
		"function f() { «1|2» \n":                       "JavaScript",
		"const open = /[(]+\\(/;\n«1|2»\n":              "JavaScript",
		"def f\n  <<~SQL\nx\nSQL\n  «1|2»\nend\n":       "Ruby",
		"<?php f(«1|2»); ?>\n<p>\n":                     "PHP",
		"<script>\nfunction f() { «1|2» }\n</script>\n": "Vue",
	} {
		if base, head := sides(file); focus.Compare(language, base, head) != nil {
			t.Errorf("narrowed %q", file)
		}
	}
}

// Whatever the text, a line that only one side has is in that side's parts.
func FuzzEditedLinesAreKept(f *testing.F) {
	for _, file := range files {
		base, head := sides(file)
		f.Add(string(base), string(head))
	}
	f.Add("x\n", "\f")
	f.Add("/*\nleak(x)\n*/\n", "//*\nleak(x)\n//*/\n")
	f.Fuzz(func(t *testing.T, base, head string) {
		for _, language := range []string{"Python", "Java"} {
			edit := focus.Compare(language, []byte(base), []byte(head))
			if edit == nil {
				continue
			}
			for line := range strings.Lines(head) {
				line = strings.TrimSpace(line)
				if !strings.Contains(base, line) && (!strings.Contains(string(edit.Near()[1]), line) || !strings.Contains(string(edit.Wide()[1]), line)) {
					t.Errorf("%s lost %q", language, line)
				}
			}
		}
	})
}

func TestCodeDropsOnlyWhatCannotBeCode(t *testing.T) {
	for _, c := range []struct{ language, text, want string }{
		{"Go", "// a\n\t// b\r\nf() // c\n", "f() // c\n"},
		{"Java", "/**\n * {@link a}\n */ class A {}\n", "/**/ class A {}\n"},
		{"Python", "# a\nx = 1\n", "x = 1\n"},
		// Each of these lines only looks like a comment.
		{"Python", "x = \"\"\"\n# \"\"\"; f()\n", ""},
		{"Python", "x = f'\\\n# '; f()\n", ""},
		{"Go", "x := `\n/*\n`; f(); y := `\n*/`\n", ""},
		{"Java", "f(); /* a\n// */ g();\n", ""},
		{"Go", "h /* a\n/*/ f(x)\n/* j */ g()\n", "h /* a\n/*/ f(x)\n/**/ g()\n"},
		{"Java", "// \\u000a f();\n", ""},
		{"JavaScript", "x = `\n// ${f()}`\n", ""},
		{"JavaScript", "// a\rf()\n// b\u2028g()\n", ""},
		{"JavaScript", "x = <p>\n// </p>; f()\n", ""},
		{"PHP", "// a ?><?php f();\n", ""},
	} {
		if got := string(focus.Code(c.language, []byte(c.text))); got != cmp.Or(c.want, c.text) {
			t.Errorf("%s: %q became %q", c.language, c.text, got)
		}
	}
}

func TestMeetKeepsTheSinksThatASourceCanReach(t *testing.T) {
	const text = `class Client:
    def __init__(self):
        self.base = SOURCE

    def near(self):
        SINK(self.base)

    def apart(self):
        SINK(self.other)

def alone():
    return SOURCE
`
	offsets := func(word string) (all []int) {
		for _, at := range regexp.MustCompile(word).FindAllStringIndex(text, -1) {
			all = append(all, at[0])
		}
		return all
	}
	want, _, _ := strings.Cut(text, "    def apart")
	if got := string(focus.Meet("Python", []byte(text), offsets("SOURCE"), offsets("SINK"))); got != want {
		t.Errorf("the part is\n%s", got)
	}
	if got := focus.Meet("Python", []byte(text), offsets("SOURCE")[1:], offsets("SINK")); len(got) > 0 {
		t.Errorf("a source that reaches no sink gives\n%s", got)
	}
}
