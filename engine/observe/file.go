package observe

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/focus"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A file is one path on one side. It is read and parsed at most once.
type file struct {
	side *side
	path string
	// tree and entry are where the content lies: elsewhere than path, for a
	// symlink or a file of another repository.
	tree  tree.Tree
	entry tree.Entry
	// role is empty for a file that no rule reads.
	role     fact.Role
	language lang.Language
	// importer is the judged file that brings in this ignored one, if any.
	importer string

	// loaded is set once the fields around it are final.
	loaded atomic.Bool
	text   []byte
	// hashed is the id of content that git does not hold.
	hashed string
	// fault is why the file cannot be judged in full.
	fault error

	// parts is set on the head's file of an edit that could be narrowed.
	parts *parts

	strip    sync.Once
	stripped []byte

	recall  sync.Once
	studied *study

	scan    sync.Once
	scanned catalog.Signs

	parse      sync.Once
	summarised *summary.File
	parseFault error
	needed     atomic.Bool
}

// classify tells a file's role from its name. A build file that is written in
// a programming language is still a build file.
func classify(name string) (fact.Role, lang.Language) {
	if manifest.Reads(name) {
		return fact.Manifest, lang.Language{}
	}
	return roleOf(lang.Of(name))
}

func roleOf(language lang.Language, known bool) (fact.Role, lang.Language) {
	switch {
	case !known:
		return "", language
	case language.Support == lang.Script:
		return fact.Script, language
	}
	return fact.Source, language
}

// mayHaveShebang reports whether only its first line can tell a file's role.
func mayHaveShebang(name string) bool { return !strings.Contains(path.Base(name), ".") }

// follow makes a symlink stand for what it points at.
func (f *file) follow() {
	target, _, err := tree.Resolve(f.tree, f.entry.Path)
	switch {
	case errors.Is(err, tree.ErrEscapes):
		f.fault = err
	case target.Exists():
		f.entry = target
	default:
		f.side.failure.set(err)
	}
}

// pending reports whether the file has content that is yet to be read.
func (f *file) pending() bool { return f.entry.Kind == tree.File && !f.loaded.Load() }

// fill gives the file its content.
func (f *file) fill(blob tree.Blob) {
	if f.loaded.Load() {
		return
	}
	defer f.loaded.Store(true)
	f.text, f.fault = tree.Text(blob.Data), blob.Err
	if f.fault != nil {
		return
	}
	if f.entry.ID == "" {
		f.hashed = tree.BlobID(blob.Data)
	}
	if f.role == "" && mayHaveShebang(f.path) {
		f.role, f.language = roleOf(lang.OfContent(f.path, f.text))
	}
	if f.role == fact.Source && f.language.Support == lang.Unreadable {
		f.fault = fmt.Errorf("plumbgate cannot read %s", f.language.Name)
	} else if f.role != "" && bytes.Count(f.text, []byte{0}) > max(len(f.text)/8, 4) {
		// A few NUL bytes hide nothing from the readers. One between all letters would.
		f.fault = errors.New("it is binary, or UTF-16 with no byte order mark")
	}
}

// id is the blob's. For content that git does not hold it is known once that is loaded.
func (f *file) id() string {
	if f.entry.ID == "" && f.loaded.Load() {
		return f.hashed
	}
	return f.entry.ID
}

// code is a loaded file's text as gates see it: without most comments.
func (f *file) code() []byte {
	f.strip.Do(func() { f.stripped = focus.Code(f.language.Name, f.text) })
	return f.stripped
}

func (f *file) exists() bool { return f.entry.Exists() }

// readable reports whether a loaded file has text that rules read.
func (f *file) readable() bool {
	return f.entry.Kind == tree.File && f.role != "" && f.role != fact.PolicyFile && f.fault == nil
}

// isManifest also holds for one that the policy names, as a control or a schema
// for instance. To be policy does not hide the calls that it sets up.
func (f *file) isManifest() bool {
	return f.role == fact.Manifest || f.role == fact.PolicyFile && manifest.Reads(f.path) && !f.side.index.IsCore(f.path)
}

// isCode reports whether the file is source or a script.
func (f *file) isCode() bool { return f.role == fact.Source || f.role == fact.Script }

// node is the node that owns the file, or "".
func (f *file) node() string { return f.side.Component(f.path) }

// summary parses a loaded file. It is nil when that fails, which makes a
// changed file of the head an unread one.
func (f *file) summary() *summary.File {
	f.needed.Store(true)
	return f.parsed()
}

// parsed is summary for a gate, which must open if it is nil. Which gates run
// depends on which opens first, so their failures must leave no trace.
func (f *file) parsed() *summary.File {
	f.parse.Do(func() {
		if f.readable() || f.isManifest() && f.entry.Kind == tree.File && f.fault == nil {
			f.summarised, f.parseFault = f.study().summary.get("", f.summarize)
		}
	})
	return f.summarised
}

func (f *file) summarize() (*summary.File, error) {
	f.side.memory.count(len(f.text))
	if f.isManifest() {
		return manifest.Summarize(f.path, f.text)
	}
	return f.side.parser.Summarize(f.side.ctx, f.path, f.text)
}

// unread is why the file was not judged in full, or nil.
func (f *file) unread() error {
	if f.fault == nil && f.needed.Load() {
		return f.parseFault
	}
	return f.fault
}
