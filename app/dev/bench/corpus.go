package bench

import (
	"fmt"
	"io/fs"
	"maps"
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

// filesPerFolder is how many files of one folder stay together.
const filesPerFolder = 10

// A source is one real file.
type source struct {
	// name is its path below the folder that it came from.
	name string
	text []byte
}

// readCorpus returns n source files that the engine would judge, in the peer's
// four languages. They come a folder at a time, in a seeded order, and the
// libraries give equal shares while they last.
func readCorpus(libraries []string, n int, seed uint64) (corpus []source, err error) {
	random := rand.New(rand.NewPCG(seed, seed))
	shelves := make([][][]string, len(libraries))
	for i, library := range libraries {
		if shelves[i], err = sourceFolders(library); err != nil {
			return nil, err
		}
		shuffle(random, shelves[i])
	}
	var folders [][]source
	for at, count := 0, 0; count < n; at++ {
		before := count
		for i, shelf := range shelves {
			if at >= len(shelf) {
				continue
			}
			folder, err := readFolder(libraries[i], fmt.Sprint("lib", i), shelf[at])
			if err != nil {
				return nil, err
			}
			folders, count = append(folders, folder), count+len(folder)
		}
		if count == before {
			return nil, fmt.Errorf("the libraries hold %d source files, and %d are needed", count, n)
		}
	}
	// A small library runs out early, and would be missing from the files that come last.
	shuffle(random, folders)
	return slices.Concat(folders...)[:n], nil
}

func shuffle[Item any](random *rand.Rand, items []Item) {
	random.Shuffle(len(items), func(a, b int) { items[a], items[b] = items[b], items[a] })
}

func readFolder(library, label string, names []string) (folder []source, err error) {
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(library, name))
		if err != nil {
			return nil, err
		}
		folder = append(folder, source{path.Join(label, name), text})
	}
	return folder, nil
}

// sourceFolders lists a library's files by folder, with a large folder in several pieces.
func sourceFolders(library string) (folders [][]string, err error) {
	names, err := sourceNames(library)
	byFolder := map[string][]string{}
	for _, name := range names {
		byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], name)
	}
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		folders = slices.AppendSeq(folders, slices.Chunk(byFolder[dir], filesPerFolder))
	}
	return folders, err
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
