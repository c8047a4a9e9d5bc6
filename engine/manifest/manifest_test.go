package manifest

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/plumbgate/plumbgate/engine/summary"
)

var update = flag.Bool("update", false, "rewrite the expected summaries")

const samples = "testdata/formats.txtar"

// sampleFiles returns the archive, in which each file is followed by its summary.
func sampleFiles(t testing.TB) *txtar.Archive {
	archive, err := txtar.ParseFile(samples)
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func mustSummarize(t *testing.T, path, text string) *summary.File {
	t.Helper()
	file, err := Summarize(path, []byte(text))
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return file
}

func TestFormats(t *testing.T) {
	archive := sampleFiles(t)
	for i := 0; i < len(archive.Files); i += 2 {
		sample, want := archive.Files[i], &archive.Files[i+1]
		if !Reads(sample.Name) {
			t.Errorf("%s is not read", sample.Name)
		}
		got := outline(&mustSummarize(t, sample.Name, string(sample.Data)).Config)
		if *update {
			want.Data = []byte(got)
		} else if diff := cmp.Diff(string(want.Data), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", sample.Name, diff)
		}
	}
	if *update {
		if err := os.WriteFile(samples, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLineEndsChangeNothing(t *testing.T) {
	archive := sampleFiles(t)
	for i := 0; i < len(archive.Files); i += 2 {
		name, text := archive.Files[i].Name, string(archive.Files[i].Data)
		for _, saved := range []string{strings.ReplaceAll(text, "\n", "\r\n"), text + "\n\n"} {
			if !reflect.DeepEqual(mustSummarize(t, name, saved), mustSummarize(t, name, text)) {
				t.Errorf("%s reads differently when saved as %.40q", name, saved)
			}
		}
	}
}

func TestWhatIsNotRead(t *testing.T) {
	for _, path := range []string{
		"package-lock.json", "web/pnpm-lock.yaml", "src/packages.lock.json", ".github/workflows/ci.yml", ".gitlab-ci.yml",
		"tsconfig.app.json", "docs/shop.calm.json", "internal/dockerfile.go", "src/.env.d.ts", "README.md", "views/page.html.erb",
	} {
		if Reads(path) {
			t.Errorf("%s is read", path)
		}
	}
}

func TestBrokenFilesThatMatterNameTheLine(t *testing.T) {
	for path, text := range map[string]string{
		"compose.yaml":     "services:\n  a:\n    image: [x\n  b: 1\n",
		"k8s/rooms.yaml":   "apiVersion: v1\nkind: ConfigMap\ndata: a: b\n",
		"application.yml":  "a: 1\nb: 2\n c: 3\n",
		"appsettings.json": "{\n\"a\": 1\n\"b\": 2}",
		"pom.xml":          "<project>\n<dependencies>\n</project>",
		"Cargo.toml":       "[package]\nname = \"x\"\nversion = = 1\n",
		// A template's marks in a comment do not excuse a file that no tool fills in.
		"docker-compose.yml": "# {{ .Values.x }}\nservices:\n  a: [\n",
	} {
		if _, err := Summarize(path, []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("%s: got %v, want an error that names the line", path, err)
		}
	}
}

func TestOtherBrokenFilesAreData(t *testing.T) {
	for path, text := range map[string]string{
		"data/cities.yaml":         "a: [\n",
		"seed/rows.json":           "{\"a\": 1}\n{\"a\": ",
		"chart/templates/odd.yaml": "apiVersion: v1\nkind: Pod\n{{ if .Values.x }}\n a: [\n",
		"ansible/rooms.yaml":       "apiVersion: v1\nkind: Pod\n{% if x %}\nspec: [{{ y }}\n",
	} {
		if got := mustSummarize(t, path, text); len(got.Bindings) > 0 {
			t.Errorf("%s sets %v", path, got.Bindings)
		}
	}
}

func TestTemplateMarksInCommentsHideNothing(t *testing.T) {
	for _, marks := range [][2]string{{"{{/* .Values", "*/}}"}, {"<%", "%>"}} {
		for _, path := range []string{"k8s/rooms.yaml", "chart/values.yaml"} {
			got := mustSummarize(t, path, "# "+marks[0]+"\nurl: http://rooms\n# "+marks[1]+"\n")
			if len(got.Bindings) != 1 {
				t.Errorf("%s between %q sets %v", path, marks, got.Bindings)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for _, c := range []struct{ path, text, want string }{
		{"compose.yaml", bomb, "expands past the limit"},
		{"chart/templates/a.yaml", "apiVersion: v1\nkind: {{ .Values.kind }}\n" + bomb, "expands past the limit"},
		{"pod.yaml", "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n" + strings.Repeat("  - {name: a}\n", 1000) +
			"  volumes:\n" + strings.Repeat("  - {name: a}\n", 1000), "expands past the limit"},
		{"compose.yaml", "a: [" + strings.Repeat("1,", maxNodes+1), "expands past the limit"},
		{"compose.yaml", "a: &a [*a]\n", "nests past the limit"},
		{"compose.yaml", strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "nests past the limit"},
		{"appsettings.json", strings.Repeat("[", 5000), "nests past the limit"},
		{"pom.xml", strings.Repeat("<a>", 5000), "nests past the limit"},
		{"Cargo.toml", "a = " + strings.Repeat("[", 5000), "nests past the limit"},
		{"nginx.conf", strings.Repeat("server {\n", 5000), "nests past the limit"},
		{"compose.yaml", strings.Repeat(" ", maxSize+1), "size is past the limit"},
		{"appsettings.json", `{"` + strings.Repeat("k", 1<<20) + `": [` + strings.Repeat("1,", 100) + "1]}", "keys add up"},
	} {
		if _, err := Summarize(c.path, []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.20q: got %v, want %q", c.path, c.text, err, c.want)
		}
	}
}

func TestValuesThatDoubleStaySmall(t *testing.T) {
	text := "FROM x\nENV A=ab\n" + strings.Repeat("ENV A=$A$A\n", 200)
	for _, b := range mustSummarize(t, "Dockerfile", text).Bindings {
		if size(b.Value) > 1000 {
			t.Fatalf("line %d has a value of %d parts", b.Line, size(b.Value))
		}
	}
}

func FuzzSummarize(f *testing.F) {
	archive := sampleFiles(f)
	for i := 0; i < len(archive.Files); i += 2 {
		f.Add(uint(i/2), archive.Files[i].Data)
	}
	f.Fuzz(func(t *testing.T, kind uint, text []byte) {
		file, err := Summarize(archive.Files[2*(kind%uint(len(archive.Files)/2))].Name, text)
		if err != nil {
			return
		}
		for _, b := range file.Bindings {
			if b.Line < 1 || b.EndLine < b.Line {
				t.Errorf("%s is on lines %d to %d", b.Key, b.Line, b.EndLine)
			}
		}
	})
}

func TestOnlyWholeWordsMarkDevelopmentDependencies(t *testing.T) {
	for name, want := range map[string]bool{"requirements-dev.txt": true, "requirements/test.txt": true, "requirements-docker.txt": false, "requirements-latest.txt": false} {
		if got := mustSummarize(t, name, "redis\n").Dependencies[0].Development; got != want {
			t.Errorf("%s is for development: %v", name, got)
		}
	}
}
