package policy

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// withID finds the file whose $id is the URL. Copies of it may exist; rivals may not.
func (l *loader) withID(r *repo, url string, kind fact.DocumentKind) (*file, error) {
	if r == l.home && !l.sought[url] {
		l.sought[url] = true
		l.policy.Sought = append(l.policy.Sought, url)
	}
	if l.depth == quick && (kind == fact.SchemaDocument || kind == fact.PatternDocument) {
		return nil, nil
	}
	var found []*file
	for _, candidate := range l.candidatesFor(r, url) {
		if f := l.read(r, candidate); f.id() == url {
			found = append(found, f)
		}
	}
	rival := slices.IndexFunc(found, func(f *file) bool { return f != found[0] && f.root.Digest(nil) != found[0].root.Digest(nil) })
	if rival < 0 {
		return cmp.Or(found...), nil
	}
	for _, f := range found {
		l.list(f, kind)
	}
	return nil, fmt.Errorf("both %s and %s have the $id %s", found[0].path, found[rival].path, url)
}

func (f *file) id() string { return strings.TrimSuffix(f.root.Get("$id").Scalar(), "#") }

// candidatesFor are the files that [mayHoldID], less those known to have another.
func (l *loader) candidatesFor(r *repo, url string) []string {
	if r.byName == nil {
		r.byName, r.byID = map[string][]string{}, map[string][]string{}
		for _, file := range l.walk(r) {
			if !isDocumentName(file) || !isOwn(file) {
				continue
			}
			r.byName[path.Base(file)] = append(r.byName[path.Base(file)], file)
			if liesWithPolicy(file) {
				id := l.read(r, file).id()
				r.byID[id] = append(r.byID[id], file)
			}
		}
	}
	return union(r.byName[path.Base(url)], r.byID[url])
}

// mayHoldID narrows the search for a $id to files that are named as the URL is,
// or lie where policy is kept. Reading every JSON file would cost too much.
func mayHoldID(file, url string) bool {
	return isDocumentName(file) && (path.Base(file) == path.Base(url) || liesWithPolicy(file)) && isOwn(file)
}

func isDocumentName(file string) bool { return hasAnySuffix(file, ".json", ".yaml", ".yml") }

func liesWithPolicy(file string) bool {
	lower := strings.ToLower(file)
	homes := []string{"control", "requirement", "pattern", "standard", "schema", "calm", "architecture", "polic", "governance", "docs/", ".plumbgate/", ".archrails/"}
	return strings.HasSuffix(file, ".json") && slices.ContainsFunc(homes, func(word string) bool { return strings.Contains(lower, word) })
}
