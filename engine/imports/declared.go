package imports

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A fileIndex holds some files of one family, known only by their paths.
type fileIndex struct {
	byStem  map[string][]string
	folders func() []folder
	// packages holds the samples for each name that has been looked for.
	packages sync.Map
}

type folder struct {
	// name is the folded path.
	name  string
	files []string
}

func (r *Resolver) index(of, key string, list func() []string) *fileIndex {
	return memo(r, "index "+of, key, func() *fileIndex {
		files := slices.DeleteFunc(slices.Clone(list()), func(file string) bool { return family(file) != of })
		index := &fileIndex{byStem: make(map[string][]string, len(files)), folders: sync.OnceValue(func() []folder { return byFolder(files) })}
		for _, file := range files {
			index.byStem[spell.Stem(file)] = append(index.byStem[spell.Stem(file)], file)
		}
		return index
	})
}

func byFolder(files []string) (folders []folder) {
	at := map[string]int{}
	for _, file := range files {
		dir, _ := path.Split(file)
		if _, known := at[dir]; !known {
			at[dir], folders = len(folders), append(folders, folder{name: spell.Fold(dir)})
		}
		folders[at[dir]].files = append(folders[at[dir]].files, file)
	}
	return folders
}

// declaring yields the files that declare the type that is named, or else its package.
func (r *Resolver) declaring(index *fileIndex, q query) iter.Seq[string] {
	return func(yield func(string) bool) {
		found := false
		offer := func(files, name []string) {
			for i, file := range files {
				if i%readAhead == 0 {
					r.Load(files[i:min(i+readAhead, len(files))])
				}
				if r.isIn(file, name) {
					if found = true; !yield(file) {
						return
					}
				}
			}
		}
		for i := len(q.name) - 1; i > 0 && !found; i-- {
			offer(r.judged(index.byStem[q.name[i]], len(index.byStem[q.name[i]])), q.name[:i])
		}
		// A function, or a type in a file of another name, is found by its package alone.
		shortest := len(q.name)
		if q.family == "JVM" {
			shortest = max(1, shortest-1)
		}
		for length := len(q.name); q.whole && length >= shortest && !found; length-- {
			offer(r.samples(index, q.name[length-1]), q.name[:length])
		}
	}
}

const (
	readAhead        = 8
	samplesPerFolder = 2
)

// judged returns the first few of some files that are not ignored.
func (r *Resolver) judged(files []string, most int) (kept []string) {
	for _, file := range files {
		if len(kept) < most && r.IsJudged(file) {
			kept = append(kept, file)
		}
	}
	return kept
}

// samples are the first few files of each folder that is named after the end of
// a package. They stand for the rest.
func (r *Resolver) samples(index *fileIndex, last string) []string {
	known, ok := index.packages.Load(last)
	if ok {
		return known.([]string)
	}
	var samples []string
	name := spell.Fold(last)
	for _, f := range index.folders() {
		// Java's folders end as their packages do. Elsewhere a project's folder may hold more.
		if strings.HasSuffix(f.name, name) || !strings.HasSuffix(f.files[0], ".java") && strings.Contains(f.name, name) {
			samples = append(samples, r.judged(slices.DeleteFunc(slices.Clone(f.files), hasNoPackage), samplesPerFolder)...)
		}
	}
	index.packages.Store(last, samples)
	return samples
}

func hasNoPackage(file string) bool {
	return spell.Among(" GlobalUsings Program AssemblyInfo package-info ", spell.Stem(file))
}

// isIn reports whether a file declares itself to be in a package.
func (r *Resolver) isIn(file string, name []string) bool {
	return slices.Equal(name, memo(r, "declared", file, func() []string {
		// Where imports are spelled so, the package comes before them.
		top, _, _ := bytes.Cut(r.Text(file), []byte("\nimport "))
		code, err := lang.References(file, top)
		if err != nil {
			return nil
		}
		return segments(code.Package)
	}))
}
