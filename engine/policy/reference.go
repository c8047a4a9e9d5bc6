package policy

import (
	"errors"
	"fmt"
	neturl "net/url"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/calm/schema"
	"github.com/plumbgate/plumbgate/engine/fact"
)

var errAbsent = errors.New("does not exist")

// A reference is a URL or a path, as one file writes it for one purpose.
type reference struct {
	text string
	from *file
	kind fact.DocumentKind
}

type resolution struct {
	root *document.Value
	err  error
}

// follow makes part of the policy what a reference leads to, and all that this
// refers to in turn. Whether it led anywhere is for an audit to say.
func (l *loader) follow(ref *document.Value, kind fact.DocumentKind) {
	if ref.Is(document.String) {
		_, _ = l.resolve(ref.Scalar(), ref, kind)
	}
}

// resolve finds the document that a reference at some value names. It never
// fetches: a URL leads to a file of the repository, or nowhere.
func (l *loader) resolve(ref string, at *document.Value, kind fact.DocumentKind) (*document.Value, error) {
	key := reference{ref, l.fileOf(at), kind}
	found, known := l.resolved[key]
	if !known {
		found.root, found.err = l.resolveAnew(ref, key.from, kind)
		l.resolved[key] = found
	}
	return found.root, found.err
}

func (l *loader) resolveAnew(ref string, from *file, kind fact.DocumentKind) (*document.Value, error) {
	ref, _, _ = strings.Cut(ref, "#")
	if ref == "" || calm.IsBuiltIn(ref) {
		return nil, fmt.Errorf("'%s' names no file", ref)
	}
	if name, ok := strings.CutPrefix(ref, readyScheme); ok {
		return l.ready(name)
	}
	f, err := l.locate(ref, from, kind)
	if err != nil {
		return nil, err
	}
	if l.list(f, kind) {
		l.followAll(f.root, kind)
	}
	if f.fault != nil {
		return nil, fmt.Errorf("%s, %w", f.path, f.fault)
	}
	return f.root, nil
}

func (l *loader) followAll(root *document.Value, kind fact.DocumentKind) {
	if kind == fact.ControlDocument {
		return
	}
	for v := range root.All() {
		switch {
		case v.Key == "$ref":
			l.follow(v, fact.SchemaDocument)
		case kind != fact.ArchitectureDocument:
		case v.Key == "detailed-architecture":
			l.follow(v, fact.ArchitectureDocument)
		case v.Key == "required-pattern", v.Key == "$schema" && v.Parent == root:
			l.follow(v, fact.PatternDocument)
		case v.Key == "requirement-url" && v.Parent.Parent != nil && v.Parent.Parent.Key == "requirements":
			l.follow(v, fact.SchemaDocument)
			l.follow(v.Parent.Get("config-url"), fact.ControlDocument)
		}
	}
}

// locate tries each place in turn. The empty places are listed too, since a file
// that appeared in one would take over.
func (l *loader) locate(ref string, from *file, kind fact.DocumentKind) (*file, error) {
	r := from.repo
	if base, err := neturl.Parse(from.url); err == nil && from.url != "" {
		if absolute, err := base.Parse(ref); err == nil {
			ref = absolute.String()
		}
	}
	places := l.places(ref, from)
	for _, place := range places {
		f := l.read(r, place)
		if f.exists() {
			return f, nil
		}
		l.list(f, kind)
	}
	url := ref
	if !isURL(ref) {
		if url = schema.Absolute(ref, from.root); !isURL(url) {
			return nil, fmt.Errorf("%s %w", places[0], errAbsent)
		}
		return l.locate(url, from, kind)
	}
	if f, err := l.pinned(r, url, kind); f != nil || err != nil {
		l.noteRemote(r, url)
		return f, err
	}
	if f, err := l.withID(r, url, kind); f != nil || err != nil {
		return f, err
	}
	if len(places) > 0 {
		return nil, fmt.Errorf("%s stands for %s, which %w", url, places[0], errAbsent)
	}
	l.noteRemote(r, url)
	return nil, fmt.Errorf("a file for %s %w; add it to 'references' in the config, or run plumbgate pull", url, errAbsent)
}

func (l *loader) noteRemote(r *repo, url string) {
	if r == l.home {
		l.remote = append(l.remote, url)
	}
}

func isURL(ref string) bool { return strings.Contains(ref, "://") || strings.HasPrefix(ref, "urn:") }

// places are the paths that a reference may mean: by the config's references,
// else relative to the referring file, else to the repository's root.
func (l *loader) places(ref string, from *file) []string {
	var places []string
	for _, p := range l.configOf(from.repo).references {
		if rest, ok := strings.CutPrefix(ref, p.url); ok {
			places = append(places, cleanPath(p.folder+"/"+rest))
		}
	}
	if !isURL(ref) {
		places = append(places, cleanPath(path.Dir(from.path)+"/"+ref), cleanPath(ref))
	}
	return slices.Compact(places)
}
