package settings

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A located is a binding and the file that holds it.
type located struct {
	summary.Binding
	file string
}

// composeVariables fills in a file's variables from the nearest .env.
func (s *Settings) composeVariables(file string) referee {
	variables := sync.OnceValue(func() map[string]located { return s.nearestDotenv(file) })
	var refer referee
	refer = func(e *evaluation, ref summary.Value) []Setting {
		b, ok := variables()[ref.Text]
		if !ok {
			return nil
		}
		return through(e.value(b.Value, refer), step(b.file, b.Span, "sets "+b.Key))
	}
	return refer
}

func (s *Settings) nearestDotenv(file string) map[string]located {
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
func (s *Settings) dotenv(file string) []located {
	siblings := s.files().inFolder[path.Dir(file)]
	i := slices.IndexFunc(siblings, func(name string) bool { return isExample(name) && strings.Contains(name, path.Base(file)) })
	standsIn := i >= 0 && s.project.Text(file) == nil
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

// Example is the node that a variable leads to in the component's example of a
// dotenv file, or "". It suggests where a setting goes that nothing here sets.
func (s *Settings) Example(component, name string) string {
	if name == "" {
		return ""
	}
	defer s.lock()()
	return s.program(component).examples()[name]
}

func (p *program) examples() map[string]string {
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

func (s *Settings) namesNode(text string) bool {
	return slices.ContainsFunc(address.Parse(text), func(a address.Address) bool { return s.project.Named(a.Host) != "" })
}
