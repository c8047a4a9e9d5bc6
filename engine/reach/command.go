package reach

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A command is a code file that a node's image or workload starts, and that is not its own judged code.
type command struct{ Node, Path string }

func commandLabel(node string) index.Key { return index.KeyOf("commands", node) }

func commandLabels(_ string, commands []command) (labels []index.Label) {
	for _, c := range commands {
		labels = append(labels, index.Label{Key: commandLabel(c.Node)})
	}
	return slices.Compact(labels)
}

func (g *Graph) startingManifests(paths []string) (manifests []string) {
	for _, name := range paths {
		base := strings.ToLower(path.Base(name))
		mayStart := strings.Contains(base, "dockerfile") || strings.Contains(base, "containerfile") || strings.Contains(base, "compose")
		if file := g.Of(name); mayStart && file.Role == fact.Manifest && file.IsJudged() {
			manifests = append(manifests, name)
		}
	}
	return manifests
}

func (g *Graph) findCommands(r *index.Reader, manifest string) (found []command) {
	file := r.File(manifest)
	if file == nil {
		return nil
	}
	for _, workload := range file.Workloads {
		folder, node := path.Dir(manifest), g.Owner(manifest)
		if file.Format == summary.Compose {
			folder = path.Join(folder, workload.Context.LiteralText())
			node = cmp.Or(g.Named(workload.Name.LiteralText()), g.Owner(path.Join(folder, "Dockerfile")))
		}
		for _, argument := range workload.Command {
			for word := range strings.FieldsSeq(argument.Value.LiteralText()) {
				if started := g.started(r, folder, word); started != "" && node != "" && !g.Owns(node, started) {
					found = append(found, command{node, started})
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b command) int { return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Path, b.Path)) })
	return slices.Compact(found)
}

// started finds the code file that a word of a command names: by its path, which
// may begin with folders that only the image has, or as a Python module.
func (g *Graph) started(r *index.Reader, folder, word string) string {
	word, _, _ = strings.Cut(word, ":") // app.main:server
	if !g.Of(word).IsCode() {
		word = strings.ReplaceAll(word, ".", "/") + ".py"
	}
	for rest := strings.TrimPrefix(word, "/"); rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		if entry, _ := r.Resolve(path.Join(folder, rest)); entry.Kind == tree.File {
			return entry.Path
		}
	}
	return ""
}
