package adopt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/infra"
)

// functionProjects finds the programs of a tree that has no build file, by the functions
// that its infrastructure deploys.
func (s *Survey) functionProjects() (projects []project, err error) {
	texts := textsByPath{files: s.judged, texts: map[string][]byte{}}
	candidates := slices.DeleteFunc(slices.Clone(s.judged), func(file string) bool { return !infra.MayDeclare(file, func(string) bool { return true }) })
	var declaring []string
	err = s.readEach(candidates, func(file string, text []byte) {
		texts.texts[file] = text
		if infra.MayDeclare(file, func(word string) bool { return strings.Contains(string(text), word) }) {
			declaring = append(declaring, file)
		}
	})
	code := map[string]bool{}
	for _, workload := range infra.Read(texts, declaring).Workloads {
		dir := workload.Code
		if _, isFile := s.entries[dir]; isFile {
			dir = path.Dir(dir)
		}
		if f := s.folders[dir]; f != nil && f.hasSource && dir != "." {
			code[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(code)) {
		if !within(code, path.Dir(dir)) {
			projects = append(projects, project{dir: dir, starts: true})
		}
	}
	return projects, err
}

// textsByPath is the [infra.Files] of some files that have been read.
type textsByPath struct {
	files []string
	texts map[string][]byte
}

func (t textsByPath) Read(file string) ([]byte, bool) {
	text, ok := t.texts[file]
	return text, ok
}

func (t textsByPath) List(dir string) []string {
	return slices.DeleteFunc(slices.Clone(t.files), func(file string) bool { return path.Dir(file) != dir })
}
