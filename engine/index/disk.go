package index

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// MaxSize bounds what one store keeps on disk.
const MaxSize = 2 << 30

// A disk is a store's folder. Failures to use it only cost time, so none is reported.
//
//	BUILD/CONTEXT/FINGERPRINT   a layer
//	BUILD/CONTEXT/base, head    the fingerprint of the last tree in that role
type disk struct {
	// root is "" for a store that has none.
	root string
}

func newDisk(dir string) disk {
	if dir == "" || buildID() == "" {
		return disk{}
	}
	return disk{dir}
}

// buildID tells this program from every other build of it, whatever their version
// numbers say. It is "" if the program cannot read itself.
var buildID = sync.OnceValue(func() string {
	name, err := os.Executable()
	if err != nil {
		return ""
	}
	program, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer program.Close()
	// The linker puts an id, which is a hash of all that it linked, near the start.
	const start = 32 << 10
	hash := sha256.New()
	if _, err := io.CopyN(hash, program, start); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
})

func (d disk) path(names ...string) string {
	return filepath.Join(d.root, buildID(), filepath.Join(names...))
}

func layerName(fingerprint uint64) string { return strconv.FormatUint(fingerprint, 16) }

func (d disk) load(context string, fingerprint uint64) *layer {
	if d.root == "" {
		return nil
	}
	// The file stays open for as long as the layer is used, and so outlives its removal.
	file, err := os.Open(d.path(context, layerName(fingerprint)))
	if err != nil {
		return nil
	}
	l, err := readLayer(file)
	if err != nil || l.Tree != fingerprint {
		file.Close()
		return nil
	}
	return l
}

func readLayer(file *os.File) (*layer, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if time.Since(info.ModTime()) > time.Hour { // so that eviction sees it in use
		_ = os.Chtimes(file.Name(), time.Time{}, time.Now())
	}
	records, err := openTable(file, int(info.Size()))
	if err != nil {
		return nil, err
	}
	l := &layer{table: records}
	l.unmarshal(records.get(headerKey), &l.header)
	return l, l.damage()
}

func (d disk) save(context string, l *layer) {
	if d.root == "" {
		return
	}
	d.write(d.path(context, layerName(l.Tree)), l.table.(*memoryTable).writeTo)
	// Eviction looks at every file, so it runs about once for each 32 MB written.
	if rand.IntN(32<<20) < l.size() {
		d.evict(MaxSize)
	}
}

// write makes a file appear whole or not at all. Only its owner can read it.
func (d disk) write(name string, content func(io.Writer) error) {
	if os.MkdirAll(filepath.Dir(name), 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(filepath.Dir(name), "unfinished-")
	if err != nil {
		return
	}
	if cmp.Or(content(file), file.Close()) != nil || os.Rename(file.Name(), name) != nil {
		os.Remove(file.Name())
	}
}

func (d disk) bookmark(mark bookmark, fingerprint uint64) {
	if d.root != "" {
		d.write(d.path(mark.context, mark.role), func(w io.Writer) error {
			_, err := io.WriteString(w, layerName(fingerprint))
			return err
		})
	}
}

func (d disk) bookmarked(mark bookmark) (fingerprint uint64, ok bool) {
	if d.root == "" || mark.context == "" {
		return 0, false
	}
	text, _ := os.ReadFile(d.path(mark.context, mark.role))
	fingerprint, err := strconv.ParseUint(string(text), 16, 64)
	return fingerprint, err == nil
}

// lastContext is the one whose folder was last written to, or "".
func (d disk) lastContext() (context string) {
	if d.root == "" {
		return ""
	}
	folders, _ := os.ReadDir(d.path())
	var latest time.Time
	for _, folder := range folders {
		if info, err := folder.Info(); err == nil && info.ModTime().After(latest) {
			context, latest = folder.Name(), info.ModTime()
		}
	}
	return context
}

func (d disk) discard() {
	if d.root != "" {
		os.RemoveAll(d.path())
	}
}

// evict removes the files that have gone unused for longest until the rest fit a
// size, and those that a killed process left unfinished.
func (d disk) evict(size int64) {
	type stored struct {
		path string
		fs.FileInfo
	}
	var files []stored
	paths, _ := fs.Glob(os.DirFS(d.root), "*/*/*")
	for _, path := range paths {
		path = filepath.Join(d.root, path)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, stored{path, info})
		}
	}
	slices.SortFunc(files, func(a, b stored) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		isAbandoned := strings.HasPrefix(file.Name(), "unfinished-") && time.Since(file.ModTime()) > time.Hour
		if size -= file.Size(); size < 0 || isAbandoned {
			os.Remove(file.path)
			os.Remove(filepath.Dir(file.path)) // if that was its last file
		}
	}
}
