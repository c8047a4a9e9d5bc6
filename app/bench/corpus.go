package bench

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/policy"
)

// Files of ordinary size: the peer is not made to read what nobody writes by hand.
const (
	smallest = 500
	largest  = 40 << 10
)

// A source is one real file.
type source struct {
	// name is its path below the folder that it came from.
	name string
	text []byte
}

// readCorpus returns up to n source files that the engine would judge, in the
// peer's four languages. The folders give equal shares, in a seeded order.
func readCorpus(folders []string, n int, seed uint64) ([]source, error) {
	random := rand.New(rand.NewPCG(seed, seed))
	lists := make([][]string, len(folders))
	for i, folder := range folders {
		var err error
		if lists[i], err = sourceNames(folder); err != nil {
			return nil, err
		}
		random.Shuffle(len(lists[i]), func(a, b int) { lists[i][a], lists[i][b] = lists[i][b], lists[i][a] })
	}
	var corpus []source
	for at := 0; len(corpus) < n && slices.ContainsFunc(lists, func(names []string) bool { return at < len(names) }); at++ {
		for i, names := range lists {
			if at >= len(names) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(folders[i], names[at]))
			if err != nil {
				return nil, err
			}
			corpus = append(corpus, source{path.Join(fmt.Sprint("lib", i), names[at]), text})
		}
	}
	if len(corpus) < n {
		return nil, fmt.Errorf("the folders hold %d source files, and %d are needed", len(corpus), n)
	}
	// A small folder runs out early, and would be missing from the files that come last.
	random.Shuffle(n, func(a, b int) { corpus[a], corpus[b] = corpus[b], corpus[a] })
	return corpus[:n], nil
}

func sourceNames(folder string) (names []string, err error) {
	builtIn := policy.NewIndex(nil, "")
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !slices.Contains([]string{".go", ".py", ".js", ".java"}, path.Ext(name)) {
			return err
		}
		info, err := entry.Info()
		_, ignored := builtIn.Ignored(name)
		if err == nil && !ignored && info.Size() >= smallest && info.Size() <= largest && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// withoutSomeLines is the file as it might have been before an edit: it lacks
// the paragraph in its middle.
func (s source) withoutSomeLines() []byte {
	paragraphs := strings.SplitAfter(string(s.text), "\n\n")
	for step := range paragraphs {
		at := (len(paragraphs)/2 + step) % len(paragraphs)
		if standsAlone(paragraphs[at]) && at > 0 {
			return []byte(strings.Join(slices.Delete(paragraphs, at, at+1), ""))
		}
	}
	return s.text[:len(s.text)-1]
}

// withAFunction is the file with one more function, which calls and logs nothing.
func (s source) withAFunction() []byte {
	added := map[string]string{
		".go":   "func doubled(n int) int {\n\treturn 2 * n\n}\n",
		".py":   "def doubled(n):\n    return 2 * n\n",
		".js":   "function doubled(n) {\n  return 2 * n\n}\n",
		".java": "    static int doubled(int n) {\n        return 2 * n;\n    }\n",
	}[path.Ext(s.name)]
	at := len(s.text)
	if end := bytes.LastIndex(s.text, []byte("\n}")); path.Ext(s.name) == ".java" && end >= 0 {
		at = end + 1
	}
	return slices.Concat(s.text[:at], []byte("\n"+added), s.text[at:])
}

// standsAlone reports whether a paragraph is code that can go without breaking the syntax around it.
func standsAlone(text string) bool {
	balanced := func(open, shut string) bool { return strings.Count(text, open) == strings.Count(text, shut) }
	return strings.Contains(text, "(") && balanced("{", "}") && balanced("(", ")") && balanced("/*", "*/") &&
		strings.Count(text, `"""`)%2 == 0 && strings.Count(text, "`")%2 == 0 && !strings.HasSuffix(strings.TrimSpace(text), ":")
}
