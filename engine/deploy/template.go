package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// templateVariable gives the values that a template's variable has when it is
// rendered: those of Ansible's variable files, or else the literals that the code
// beside the templates folder stores under its name.
func (q *query) templateVariable(template, name string) (found []Setting) {
	home := rendererFolder(template)
	for _, file := range q.variableFiles(home) {
		for _, b := range q.config(file).Bindings {
			if b.Key == name {
				found = append(found, through(q.fill(manifest.Rendered(b.Text), unset, template), step(file, b.Span, "sets "+name))...)
			}
		}
	}
	if found != nil || home == "" || strings.Contains(name, ".") {
		return found
	}
	for _, file := range q.Mentioning(q.r, name) {
		if isBelow(file, home) && (q.Owner(file) == "" || q.Owner(file) == q.Owner(template)) {
			found = append(found, q.d.literals.Ask(q.r, file+separator+name)...)
		}
	}
	return preferRemote(found)
}

// rendererFolder is the one that holds a template's templates folder, or "".
func rendererFolder(template string) string {
	for folder := range ancestors(template) {
		if path.Base(folder) == "templates" {
			return path.Dir(folder)
		}
	}
	return ""
}

// variableFiles are a role's, and those of the inventories at or above it.
func (s *state) variableFiles(role string) (files []string) {
	if role == "" {
		return nil
	}
	for folder := range ancestors(path.Join(role, "templates")) {
		files = slices.Concat(files, s.files().under(path.Join(folder, "group_vars")), s.files().under(path.Join(folder, "host_vars")))
	}
	return slices.Concat(files, s.files().under(path.Join(role, "vars")), s.files().under(path.Join(role, "defaults")))
}

// literalsNamed finds the texts that a file assigns to a name, or puts under it in a record or a call.
func (s *state) literalsNamed(source, name string) (found []Setting) {
	file := inventory.Code(s.r.File(source))
	if file == nil {
		return nil
	}
	var search func(v summary.Value, key string, span summary.Span)
	search = func(v summary.Value, key string, span summary.Span) {
		if key == name && v.Kind == summary.Literal {
			found = append(found, Setting{v.Text, []fact.Step{step(source, span, "gives the template "+name)}})
		}
		for _, part := range v.Parts {
			search(part, part.Key, span)
		}
	}
	for _, def := range file.Defs {
		search(def.Value, def.Name, def.Span)
	}
	for _, call := range file.Calls {
		for _, arg := range call.Args {
			search(arg, arg.Key, call.Span)
		}
	}
	return found
}

// standIn is the template or example from which a file is made that the repository
// lacks, or "". That is the one whose path ends most like it, in at least the folder and the name.
func (s *state) standIn(file string) (best string) {
	wanted, most := strings.Split(file, "/"), 0
	for _, candidate := range s.files().templates[path.Base(file)] {
		has, shared := strings.Split(strings.TrimSuffix(candidate, path.Ext(candidate)), "/"), 0
		for shared < min(len(has), len(wanted)) && has[len(has)-1-shared] == wanted[len(wanted)-1-shared] {
			shared++
		}
		if shared > most && (shared > 1 || path.Dir(candidate) == path.Dir(file)) {
			best, most = candidate, shared
		}
	}
	return best
}

// namedByKey is the store that a setting's key names, or "": redis, for redis.addr.
func (p *program) namedByKey(key string) string {
	if !guess.NamesAddress(key) || guess.NamesUncalledAddress(key) {
		return ""
	}
	for _, word := range spell.Words(key) {
		if node := p.Named(word); node != "" && node != p.component && p.isStoreNode(node) {
			return node
		}
	}
	return ""
}

func isBelow(file, folder string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") }
