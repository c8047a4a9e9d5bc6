package githost

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// The modes of a tree's entries.
const (
	modeFile      = "100644"
	modeSymlink   = "120000"
	modeSubmodule = "160000"
	modeTree      = "40000"
)

// An Entry is one path of a tree. The zero Entry is an absent path.
type Entry struct{ Mode, ID, Content string }

// A Tree holds every path of a commit.
type Tree map[string]Entry

// A store is a bare git repository. It writes loose objects itself, as
// gitformat-loose(5) describes, so that an action starts no process.
type store struct {
	dir     string
	written map[string]bool
}

const bareConfig = `[core]
	repositoryformatversion = 0
	bare = true
[uploadpack]
	allowFilter = true
	allowAnySHA1InWant = true
[pack]
	threads = 1
	window = 0
`

// A deflater takes most of a megabyte, which thousands of repositories cannot each have.
var deflaters = sync.Pool{New: func() any {
	deflate, err := zlib.NewWriterLevel(nil, zlib.NoCompression)
	must(err)
	return deflate
}}

func newStore(dir string) *store {
	st := &store{dir: dir, written: map[string]bool{}}
	st.put("config", []byte(bareConfig))
	st.put("HEAD", []byte("ref: refs/heads/"+DefaultBranch+"\n"))
	return st
}

// put replaces a file in one step, since git may be reading it.
func (st *store) put(name string, data []byte) {
	path, temp := filepath.Join(st.dir, name), filepath.Join(st.dir, "incoming")
	must(os.MkdirAll(filepath.Dir(path), 0o755))
	must(os.WriteFile(temp, data, 0o644))
	must(os.Rename(temp, path))
}

func (st *store) writeObject(kind, content string) (id string) {
	raw := fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content)
	id = fmt.Sprintf("%x", sha1.Sum(raw))
	if st.written[id] {
		return id
	}
	var packed bytes.Buffer
	deflate := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(deflate)
	deflate.Reset(&packed)
	_, err := deflate.Write(raw)
	must(err)
	must(deflate.Close())
	// Git reads no object before a ref leads to it, so this needs no rename.
	folder := filepath.Join(st.dir, "objects", id[:2])
	must(os.MkdirAll(folder, 0o755))
	must(os.WriteFile(filepath.Join(folder, id[2:]), packed.Bytes(), 0o644))
	st.written[id] = true
	return id
}

func (st *store) writeBlob(mode, content string) Entry {
	return Entry{Mode: mode, ID: st.writeObject("blob", content), Content: content}
}

func (st *store) writeTree(t Tree) (id string) {
	// Git sorts a folder as if its name ended in a slash, so that is its key.
	level, folders := Tree{}, map[string]Tree{}
	for path, e := range t {
		folder, rest, nested := strings.Cut(path, "/")
		if !nested {
			level[path] = e
			continue
		}
		if folders[folder] == nil {
			folders[folder] = Tree{}
		}
		folders[folder][rest] = e
	}
	for folder, inside := range folders {
		level[folder+"/"] = Entry{Mode: modeTree, ID: st.writeTree(inside)}
	}
	var body strings.Builder
	for _, key := range slices.Sorted(maps.Keys(level)) {
		raw, err := hex.DecodeString(level[key].ID)
		must(err)
		fmt.Fprintf(&body, "%s %s\x00%s", level[key].Mode, strings.TrimSuffix(key, "/"), raw)
	}
	return st.writeObject("tree", body.String())
}

func must(err error) {
	if err != nil {
		panic("githost: " + err.Error())
	}
}
