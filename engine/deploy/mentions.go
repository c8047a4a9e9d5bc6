package deploy

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
)

// An outline is what the text of a file that may describe a workload shows without
// parsing. Only the units that mention a node, a host or a bundle are parsed to learn about it.
type outline struct {
	// Words are labels, sorted.
	Words []index.Key
	// Nodes are those that its words may denote.
	Nodes []string
	// Builds marks a file that may build images, and Bundles one that may define a ConfigMap or a Secret.
	Builds, Bundles bool
}

var buildsLabel = index.KeyOf("builds images")

func wordLabel(word string) index.Key { return index.KeyOf("manifest word", word) }
func nodeLabel(node string) index.Key { return index.KeyOf("manifest of", node) }

func outlineLabels(_ string, o outline) (labels []index.Label) {
	for _, word := range o.Words {
		labels = append(labels, index.Label{Key: word})
	}
	for _, node := range o.Nodes {
		labels = append(labels, index.Label{Key: nodeLabel(node)})
	}
	if o.Builds {
		labels = append(labels, index.Label{Key: buildsLabel})
	}
	return labels
}

// deployable picks the manifests that may describe a workload.
func (d *Deployment) deployable(paths []string) []string {
	return without(paths, func(name string) bool {
		file := d.graph.Of(name)
		return file.Role != fact.Manifest || file.Ignored != "" || !mayDeploy(name)
	})
}

func (s *state) outline(file string) (o outline) {
	text := s.r.Text(file)
	if text == nil {
		return o
	}
	seen := map[string]bool{}
	for token := range nameTokens(text) {
		if !seen[string(token)] {
			word := string(token)
			seen[word], o.Words, o.Nodes = true, append(o.Words, wordLabel(word)), append(o.Nodes, s.denotedBy(word)...)
		}
	}
	slices.Sort(o.Words)
	slices.Sort(o.Nodes)
	o.Nodes = slices.Compact(o.Nodes)
	hasServices := bytes.HasPrefix(text, []byte("services:")) || bytes.Contains(text, []byte("\nservices:"))
	o.Builds = hasServices || strings.Contains(strings.ToLower(path.Base(file)), "compose") || bytes.Contains(text, []byte("skaffold/"))
	o.Bundles = seen["ConfigMap"] || seen["Secret"] || seen["configMapGenerator"] || seen["secretGenerator"]
	return o
}

// denotedBy lists the nodes that a word in a manifest may stand for.
func (s *state) denotedBy(word string) []string {
	known, ok := s.d.denoted.Load(word)
	if !ok {
		known = slices.DeleteFunc([]string{s.exactly(word), s.byEnding(word)}, func(node string) bool { return node == "" })
		s.d.denoted.Store(word, known)
	}
	return known.([]string)
}

// mayBundle reports whether a unit may define a ConfigMap or a Secret.
func (s *state) mayBundle(key string) bool {
	return slices.ContainsFunc(s.d.deployable(s.files().under(key)), func(file string) bool { return s.d.outlines.Ask(s.r, file).Bundles })
}

// nameTokens yields the runs of text that a name is made of. A run with dots is
// yielded whole and in parts.
func nameTokens(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		run, part := 0, 0
		for i := 0; i <= len(text); i++ {
			if i < len(text) && text[i] == '-' && i == run { // as after the name of a release
				run, part = i+1, i+1
				continue
			}
			if i < len(text) && inName(text[i]) {
				continue
			}
			if isName(text[part:i]) && !yield(text[part:i]) {
				return
			}
			if i == len(text) || text[i] != '.' {
				if run < part && isName(text[run:i]) && !yield(text[run:i]) {
					return
				}
				run = i + 1
			}
			part = i + 1
		}
	}
}

func inName(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '-' || c == '_' }

// isName passes over numbers, and over digests and keys, which are longer than
// any host name.
func isName(token []byte) bool { return len(token) > 0 && len(token) < 64 && token[0] > '9' }

// unitsOf lists the units that may deploy a component.
func (s *state) unitsOf(component string) []*unit {
	keys := s.unitsLabelled(nodeLabel(component))
	for _, image := range s.composed().imagesOf[component] {
		keys = append(keys, s.mentioning(path.Base(image))...)
	}
	keys = append(keys, s.composeUnits().running[component]...)
	for _, file := range s.files().owned[component] {
		if mayDeploy(file) {
			keys = append(keys, s.files().unitOf(file))
		}
	}
	return s.unitsAt(keys)
}

// unitsNaming lists the units that may define or use a name.
func (s *state) unitsNaming(name string) []*unit { return s.unitsAt(s.keysNaming(name)) }

// keysNaming also looks in charts for the starts of a name, as they build names from parts.
func (s *state) keysNaming(name string) []string {
	keys := slices.Concat(s.mentioning(name), s.composeUnits().called[name])
	for i := range len(name) {
		if name[i] != '-' {
			continue
		}
		for _, key := range s.mentioning(name[:i]) {
			if s.files().charts[key] {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// mentioning lists the keys of the units that have a word in their text.
func (s *state) mentioning(word string) []string { return s.unitsLabelled(wordLabel(word)) }

func (s *state) unitsLabelled(label index.Key) (keys []string) {
	for _, file := range s.d.outlines.Having(s.r, label) {
		keys = append(keys, s.files().unitOf(file))
	}
	return slices.Compact(keys)
}

// composeUnits has the compose files by the components that they run and the
// names that they define, either of which may be spelled in variables.
type composeUnits struct{ running, called map[string][]string }

func (s *state) indexComposeUnits() *composeUnits {
	c := &composeUnits{running: map[string][]string{}, called: map[string][]string{}}
	for _, file := range s.composed().files {
		for component := range s.unit(file).running {
			c.running[component] = append(c.running[component], file)
		}
		for name := range s.unit(file).called {
			c.called[name] = append(c.called[name], file)
		}
	}
	return c
}

func (s *state) withCompose(keys []string) []*unit {
	return s.unitsAt(slices.Concat(keys, s.composed().files))
}

// unitsAt returns the units with some keys, in order, and the app hosts.
func (s *state) unitsAt(keys []string) []*unit {
	slices.Sort(keys)
	var units []*unit
	for _, key := range slices.Compact(keys) {
		units = append(units, s.unit(key))
	}
	return append(units, s.appHosts()...)
}
