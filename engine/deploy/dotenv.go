package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A located is a binding and the file that holds it.
type located struct {
	summary.Binding
	file string
}

// composeVariables fills in a file's variables from the nearest .env.
func (s *state) composeVariables(file string) resolveFunc {
	variables := s.nearestDotenv(file)
	var refer resolveFunc
	refer = func(e *evaluation, ref summary.Value) []Setting {
		b, ok := variables[ref.Text]
		if !ok {
			return nil
		}
		return through(e.value(b.Value, refer), step(b.file, b.Span, "sets "+b.Key))
	}
	return refer
}

func (s *state) nearestDotenv(file string) map[string]located {
	variables := map[string]located{}
	for folder := range ancestors(file) {
		for _, b := range s.dotenv(path.Join(folder, ".env")) {
			variables[b.Key] = b
		}
		if len(variables) > 0 {
			break
		}
	}
	return variables
}

// dotenv reads a file of variables that a deployment loads. Such a file is often
// kept out of the repository; its example then stands in, where it names a node.
func (s *state) dotenv(file string) []located {
	if template := s.standIn(file); template != "" && !isExample(template) && !s.exists(file) {
		file = template
	}
	siblings := s.files().inFolder[path.Dir(file)]
	i := slices.IndexFunc(siblings, func(name string) bool { return isExample(name) && strings.Contains(name, path.Base(file)) })
	standsIn := i >= 0 && !s.exists(file)
	if standsIn {
		file = siblings[i]
	}
	var variables []located
	for _, b := range s.config(file).Bindings {
		if !standsIn || s.namesNode(b.Text) {
			variables = append(variables, located{b, file})
		}
	}
	return variables
}

// findExamples has the node that each variable leads to in the examples of a node's dotenv files.
func (s *state) findExamples(component string) map[string]string {
	p := s.program(component)
	nodes := map[string]string{}
	for _, file := range p.files().owned[p.component] {
		if !isExample(file) || p.config(file).Format != summary.Dotenv {
			continue
		}
		for _, b := range p.config(file).Bindings {
			for _, a := range address.Parse(b.Text) {
				if node := p.nodeOf(a); node != "" && node != p.component {
					nodes[b.Key] = strings.ToLower(node)
				}
			}
		}
	}
	return nodes
}

func (s *state) namesNode(text string) bool {
	return slices.ContainsFunc(address.Parse(text), func(a address.Address) bool { return s.Named(a.Host) != "" })
}
