package adopt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// ArchitecturePath is where a drafted architecture goes.
const ArchitecturePath = "docs/architecture.calm.json"

// A Draft is a policy in the making.
type Draft struct {
	Nodes []Node
	Edges []Edge
	// Unmapped are the folders of source that belong to no node.
	Unmapped []string
}

// A Node is one node of a draft.
type Node struct {
	ID    string   `json:"id"`
	Type  string   `json:"type"`
	Paths []string `json:"paths"`
	Hosts []string `json:"hosts"`
	// Origin is the file or folder that shows the node.
	Origin string `json:"-"`
	// Guess says what a person should check, if anything.
	Guess string `json:"-"`
}

// A File is one file of a policy.
type File struct{ Path, Text string }

// Files are the draft's architecture and config.
func (d *Draft) Files() []File {
	return []File{{ArchitecturePath, d.architecture()}, {policy.ConfigPath, d.config([]string{ArchitecturePath})}}
}

// Tree lays the draft's files out like a repository.
func (d *Draft) Tree() tree.Tree {
	files := map[string]string{}
	for _, file := range d.Files() {
		files[file.Path] = file.Text
	}
	return tree.Of(files)
}

// The parts of CALM 1.2 that a draft uses.
type (
	calmDocument struct {
		Schema        string             `json:"$schema"`
		Nodes         []calmNode         `json:"nodes"`
		Relationships []calmRelationship `json:"relationships"`
	}
	calmNode struct {
		ID          string          `json:"unique-id"`
		Type        string          `json:"node-type"`
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Interfaces  []calmInterface `json:"interfaces,omitempty"`
		Metadata    calmMetadata    `json:"metadata,omitzero"`
	}
	calmInterface struct {
		ID   string `json:"unique-id"`
		Host string `json:"host"`
	}
	calmMetadata struct {
		Guess string `json:"guess"`
	}
	calmRelationship struct {
		ID          string `json:"unique-id"`
		Description string `json:"description"`
		Type        struct {
			Connects struct {
				Source      calmEnd `json:"source"`
				Destination calmEnd `json:"destination"`
			} `json:"connects"`
		} `json:"relationship-type"`
		Metadata calmMetadata `json:"metadata,omitzero"`
	}
	calmEnd struct {
		Node string `json:"node"`
	}
)

func (d *Draft) architecture() string {
	document := calmDocument{"https://calm.finos.org/release/1.2/meta/calm.json", []calmNode{}, []calmRelationship{}}
	ids := identifiers{}
	for _, node := range d.Nodes {
		ids[node.ID] = true
	}
	for _, node := range d.Nodes {
		document.Nodes = append(document.Nodes, node.calm(ids))
	}
	for _, edge := range d.Edges {
		document.Relationships = append(document.Relationships, edge.calm(ids))
	}
	text, _ := json.MarshalIndent(document, "", "  ") // strings always encode
	return string(text) + "\n"
}

func (n Node) calm(ids identifiers) calmNode {
	node := calmNode{ID: n.ID, Type: n.Type, Name: n.ID, Description: "Found at " + cmp.Or(n.Origin, ".") + ".", Metadata: calmMetadata{n.Guess}}
	for _, host := range n.Hosts {
		node.Interfaces = append(node.Interfaces, calmInterface{ids.claim(n.ID + "-host"), host})
	}
	return node
}

func (e Edge) calm(ids identifiers) calmRelationship {
	r := calmRelationship{ID: ids.claim(e.From + "-to-" + e.To), Description: fmt.Sprintf("Found at %s:%d.", e.Path, e.Line)}
	r.Type.Connects.Source.Node, r.Type.Connects.Destination.Node = e.From, e.To
	if e.Guess {
		r.Metadata.Guess = "The destination is inferred from a name or a port."
	}
	return r
}

// identifiers are the ids in use. Nodes, interfaces and relationships share them.
type identifiers map[string]bool

func (ids identifiers) claim(wanted string) string {
	id := wanted
	for n := 2; ids[id]; n++ {
		id = fmt.Sprintf("%s-%d", wanted, n)
	}
	ids[id] = true
	return id
}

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
	if len(d.Unmapped) > 0 {
		out.WriteString("# This source belongs to no node. Map or ignore it, then delete the rule below,\n# so that a change to source outside every node asks for review:\n")
		for _, folder := range d.Unmapped {
			fmt.Fprintf(&out, "#   %s\n", scalar(folder))
		}
		out.WriteString("rules: {AR-MAP-001: warning}\n")
	}
	return out.String()
}

// Mapping is the config's entries for the nodes' folders. It is empty if there are none.
func (d *Draft) Mapping() string {
	var out strings.Builder
	for _, node := range d.Nodes {
		for _, folder := range node.Paths {
			fmt.Fprintf(&out, "  - {path: %s, node: %s}", scalar(folder), scalar(node.ID))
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

// scalar writes a name as YAML, in quotes unless it is plain.
func scalar(name string) string {
	isPlain := strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._/-") == ""
	if isPlain && !strings.HasPrefix(name, "-") && name != "null" {
		return name
	}
	return rules.Quote(name)
}

// slug makes an id of a name: basket-api, for Basket.API.
func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
	return cmp.Or(strings.Join(words, "-"), "service")
}
