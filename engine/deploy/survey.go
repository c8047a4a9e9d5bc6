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
// stack, so namesakes with different code take their stack's folder as a prefix.
func namedApart(functions []function) (found []Deployed) {
	code, isShared := map[string]string{}, map[string]bool{}
	for _, f := range functions {
		if f.Names == nil {
			continue
		}
		name := f.Names[0]
		if other, ok := code[name]; ok && other != f.Context {
			isShared[name] = true
		}
		code[name], found = f.Context, append(found, f.Deployed)
	}
	for i, f := range found {
		if stack := path.Dir(f.File); isShared[f.Names[0]] && stack != "." {
			found[i].Names = []string{strings.ToLower(path.Base(stack)) + "-" + f.Names[0]}
		}
	}
	return found
}

// isWhole tells a workload from a patch, a sidecar, or a section of a chart's values.
func (s *state) isWhole(w *workload) bool {
	return len(w.names) > 0 && (w.image != "" || w.context != "") && s.config(w.file).Format != summary.ChartValues
}
