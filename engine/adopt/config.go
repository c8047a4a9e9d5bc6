package adopt

import (
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/rules"
)

func (d *Draft) config(architectures []string) string {
	var out strings.Builder
	out.WriteString("version: 1\ngovernance:\n")
	if len(architectures) == 1 {
		fmt.Fprintf(&out, "  file: %s\n", scalar(architectures[0]))
	} else {
		out.WriteString("  sources:\n")
		for _, file := range architectures {
			fmt.Fprintf(&out, "    - {id: %s, file: %s}\n", slug(file), scalar(file))
		}
	}
	out.WriteString(d.Mapping())
	out.WriteString(d.Account.config())
	out.WriteString(d.resources())
	if len(d.Ignored) > 0 {
		out.WriteString("ignore: # developers' tools, which are judged only where a node runs them\n")
	}
	for _, glob := range d.Ignored {
		fmt.Fprintf(&out, "  - %s\n", scalar(glob))
	}
	if len(d.Unmapped) > 0 {
		out.WriteString("# This source is shared. It counts for each node that runs it, and an edit of a call that no node runs asks for review:\n")
	}
	for _, folder := range d.Unmapped {
		fmt.Fprintf(&out, "#   %s\n", scalar(folder))
	}
	return out.String()
}

// Mapping is the config's entries for the nodes' folders. It is empty if there are none.
func (d *Draft) Mapping() string {
	var out strings.Builder
	for _, node := range d.Nodes {
		for _, folder := range node.Paths {
			fmt.Fprintf(&out, "  - {%s, node: %s}", d.Account.place(folder), scalar(node.ID))
			if node.Guess != "" {
				fmt.Fprintf(&out, " # guess: %s", node.Guess)
			}
			out.WriteByte('\n')
		}
	}
	if out.Len() == 0 {
		return ""
	}
	return "mapping:\n" + out.String()
}

// place writes a folder of the draft for an entry of the mapping. The account may be nil.
func (a *Account) place(name string) string {
	if a == nil {
		return "path: " + scalar(name)
	}
	folder, inside := topOf(name)
	return fmt.Sprintf("repo: %s, path: %s", scalar(a.names[folder]), scalar(inside))
}

// config is the keys that only a central policy has. The account may be nil.
func (a *Account) config() string {
	if a == nil {
		return ""
	}
	list := func(key string, repos []string) string {
		if len(repos) == 0 {
			return ""
		}
		return key + ": " + flowList(repos) + "\n"
	}
	return list("deployments", a.Deployments) + list("libraries", a.Libraries) +
		"# To bind every other repository by the controls on the architecture's root:\n# baseline: [\"*\"]\n"
}

func flowList(items []string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = scalar(item)
	}
	return "[" + strings.Join(written, ", ") + "]"
}

// resources is the config's entries for the data assets. It is empty if there are none.
func (d *Draft) resources() string {
	var out strings.Builder
	for _, node := range d.Nodes {
		var names []string
		for _, resource := range node.Resources {
			names = append(names, resource.String())
		}
		if names != nil {
			fmt.Fprintf(&out, "  %s: %s\n", scalar(node.ID), flowList(names))
		}
	}
	if out.Len() == 0 {
		return ""
	}
	return "resources:\n" + out.String()
}

// scalar writes a name as YAML, in quotes unless it is plain.
func scalar(name string) string {
	isPlain := strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._/-") == ""
	if isPlain && !strings.HasPrefix(name, "-") && name != "null" {
		return name
	}
	return rules.Quote(name)
}
