package link

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/index"
)

// A barrel is a module that passes others on whole, as export * does. One may stand
// for hundreds of files and be imported by thousands, so the search through it is
// stored, once for each name.

// exportedBy searches a module, and breadth first those that it passes on whole.
func (l *Linker) exportedBy(module Module, name string) []Entity {
	f := l.file(module.File)
	if f == nil {
		return nil
	}
	found := l.exportOf(f, name)
	if len(found) > 0 || len(f.wildcards) == 0 {
		return found
	}
	for _, path := range l.declarers.Ask(l.Reader, module.File+"\x00"+name) {
		if inner := l.file(path); inner != nil && len(found) == 0 {
			found = l.exportOf(inner, name)
		}
	}
	return found
}

// findPassedOn lists the files that a barrel passes on, breadth first.
func (p *Program) findPassedOn(r *index.Reader, barrel string) []string {
	l, queue, seen := p.Linker(r), []string{barrel}, map[string]bool{barrel: true}
	l.abridges = true
	for i := 0; i < len(queue); i++ {
		f := l.file(queue[i])
		if f == nil {
			continue
		}
		r.Depend(f.key.With(passing))
		for _, wildcard := range f.wildcards {
			if next := l.Module(f, f.Imports[wildcard].Module).File; next != "" && !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return queue[1:]
}

// findDeclarers lists those of the files behind a barrel that may declare a name.
func (p *Program) findDeclarers(r *index.Reader, key string) (paths []string) {
	barrel, name, _ := strings.Cut(key, "\x00")
	mentioning := p.Mentioning(r, name)
	for _, path := range p.passedOn.Ask(r, barrel) {
		if _, mentions := slices.BinarySearch(mentioning, path); mentions || !p.isOutlined(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
