package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A repo is a source, with what has been read from it.
type repo struct {
	Source
	// label is the Repo of its sites: empty for the repository under judgement.
	label  string
	config *config
	cache  map[string]*file
	// paths are all its files, and byName and byID those that may answer to a
	// URL. They and the pins are nil until needed.
	paths        []string
	byName, byID map[string][]string
	pins         map[string]pin
}

func newRepo(src Source, label string) *repo {
	return &repo{Source: src, label: label, cache: map[string]*file{}}
}

// A file is one path of a repository, whether or not it holds a document.
type file struct {
	repo *repo
	path string
	// url is where a pinned copy came from.
	url  string
	data []byte
	// root is nil if the file is absent, or has a fault.
	root   *document.Value
	fault  *document.Error
	listed bool
}

func (f *file) exists() bool { return f.root != nil || f.fault != nil }

func (f *file) site(line int) fact.Site {
	return fact.Site{Repo: f.repo.label, Path: f.path, Line: line}
}

// read parses a file once. It does not make the file part of the policy.
func (l *loader) read(r *repo, path string) *file {
	if f := r.cache[path]; f != nil {
		return f
	}
	f := &file{repo: r, path: path}
	r.cache[path] = f
	if leavesRepo(path) || path == "." {
		return f
	}
	data, err := r.Read(path)
	if errors.Is(err, ErrUnreadable) {
		f.fault = &document.Error{Line: 1, Cause: err.Error()}
		return f
	} else if err != nil {
		l.failed(err, "read "+path)
		return f
	}
	f.data = data
	if f.root, f.fault = document.Parse(path, data); f.root != nil {
		l.files[f.root] = f
	}
	return f
}

func (l *loader) failed(err error, action string) {
	if l.err == nil && !errors.Is(err, fs.ErrNotExist) {
		l.err = fmt.Errorf("%s: %w", action, err)
	}
}

// list makes a file part of the policy, and reports whether it is new there.
func (l *loader) list(f *file, kind fact.DocumentKind) bool {
	if f.listed || leavesRepo(f.path) {
		return false
	}
	f.listed = true
	var digest string
	switch {
	case f.fault != nil:
		digest = digestOf(f.data)
	case kind == fact.ArchitectureDocument:
		digest = f.root.Digest(withoutProse(plainSpelling()))
	case kind == fact.ControlDocument:
		digest = f.root.Digest(plainSpelling())
	default:
		digest = f.root.Digest(nil)
	}
	l.policy.Documents = append(l.policy.Documents, fact.Document{Repo: f.repo.label, Path: f.path, Kind: kind, Digest: digest})
	return true
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (l *loader) walk(r *repo) []string {
	if r.paths == nil {
		paths, err := r.Walk()
		if err != nil {
			l.failed(err, "list files")
		}
		r.paths = append([]string{}, paths...)
	}
	return r.paths
}

// open returns another repository of the account.
func (l *loader) open(name string) (*repo, error) {
	key := strings.ToLower(name)
	if strings.EqualFold(name, l.home.Name) {
		return l.home, nil
	}
	if r := l.others[key]; r != nil {
		return r, nil
	}
	if l.home.Open == nil {
		return nil, fs.ErrNotExist
	}
	src, err := l.home.Open(name)
	if err != nil {
		return nil, err
	}
	l.others[key] = newRepo(src, name)
	return l.others[key], nil
}

func (l *loader) fileOf(v *document.Value) *file { return l.files[v.Root()] }

func (l *loader) site(v *document.Value) fact.Site { return l.fileOf(v).site(v.Line) }

// span is a site that runs to the last line on which a part of the value starts.
func (l *loader) span(v *document.Value) fact.Site {
	site := l.site(v)
	for part := range v.All() {
		if part.Line > max(site.Line, site.EndLine) {
			site.EndLine = part.Line
		}
	}
	return site
}
