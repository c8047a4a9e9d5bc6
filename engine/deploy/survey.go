package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Deployed is a workload that the repository describes.
type Deployed struct {
	// Names are its host names, its own first. They include its Services.
	Names []string
	// Component is empty if it runs none of them.
	Component string
	// Image has no tag, and Context is the folder that it is built from, if any.
	Image, Context string
	// File is where it is described.
	File string
}

func (s *state) survey() []Deployed {
	var keys []string
	for _, file := range s.d.deployable(s.files().all) {
		keys = append(keys, s.files().unitOf(file))
	}
	units := s.withCompose(keys)
	services := map[string][]string{}
	for _, u := range units {
		for _, name := range sortedKeys(u.services) {
			for _, w := range s.selected(u.services[name][0]) {
				services[w.names[0]] = append(services[w.names[0]], name)
			}
		}
	}
	var found []Deployed
	for _, u := range units {
		for _, w := range u.workloads {
			if s.isWhole(w) {
				found = append(found, Deployed{slices.Concat(w.names, services[w.names[0]]), w.component, w.image, w.context, w.file})
			}
		}
	}
	found = append(found, namedApart(s.d.functions.Ask(s.r, ""))...)
	applications := s.listeners().applications
	for _, name := range sortedKeys(applications) {
		found = append(found, Deployed{Names: []string{name}, Component: applications[name].component, File: applications[name].trace[0].Path})
	}
	return found
}

// namedApart lists the functions that have a name. A name holds only within its
// stack, so where stacks lie in several folders, each name starts with its folder's.
func namedApart(functions []function) (found []Deployed) {
	folders := map[string]bool{}
	for _, f := range functions {
		if f.Names != nil {
			folders[path.Dir(f.File)], found = true, append(found, f.Deployed)
		}
	}
	for i, f := range found {
		stack := strings.ToLower(path.Base(path.Dir(f.File)))
		switch name := f.Names[0]; {
		case len(folders) == 1 || stack == "." || strings.HasPrefix(name+"-", stack+"-"):
		case strings.HasSuffix(stack, "-"+name):
			found[i].Names = []string{stack}
		default:
			found[i].Names = []string{stack + "-" + name}
		}
	}
	return found
}

// isWhole tells a workload from a patch, a sidecar, or a section of a chart's values.
func (s *state) isWhole(w *workload) bool {
	return len(w.names) > 0 && (w.image != "" || w.context != "") && s.config(w.file).Format != summary.ChartValues
}
