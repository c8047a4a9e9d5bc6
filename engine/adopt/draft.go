package adopt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// ArchitecturePath is where a drafted architecture goes.
const ArchitecturePath = "docs/architecture.calm.json"

// A Draft is a policy in the making.
type Draft struct {
	Nodes []Node
	// Edges are calls, and Imports are the uses of code between nodes that have no call.
	Edges, Imports []Edge
	// Unmapped are the folders of source that belong to no node, and Ignored are globs for developers' tools.
	Unmapped, Ignored []string
	// Gaps say what the repository hints at and does not show.
	Gaps []string
	// Account is set for a central policy.
	Account *Account
}

// declare adds an edge, or widens the grant of the one between the same nodes.
func (d *Draft) declare(edge Edge) {
	switch i := slices.IndexFunc(d.Edges, edge.joinsSame); {
	case i < 0:
		d.Edges = append(d.Edges, edge)
	case d.Edges[i].grants != edge.grants:
		d.Edges[i].grants = fact.ReadWrite
	}
}

// A Node is one node of a draft.
type Node struct {
	ID    string   `json:"id"`
	Type  string   `json:"type"`
	Paths []string `json:"paths"`
	Hosts []string `json:"hosts"`
	// Resources are the names of a data asset.
	Resources []fact.Resource `json:"-"`
	// Origin is the file or folder that shows the node.
	Origin string `json:"-"`
	// DeployedBy is a file that runs it, if any.
	DeployedBy string `json:"-"`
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
		Guess  string         `json:"guess,omitempty"`
		Via    string         `json:"via,omitempty"`
		Access fact.Direction `json:"access,omitempty"`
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
	for _, edge := range d.Imports {
		document.Relationships = append(document.Relationships, edge.calmImport(ids))
	}
	text, _ := json.MarshalIndent(document, "", "  ") // strings always encode
	return string(text) + "\n"
}

func (n Node) calm(ids identifiers) calmNode {
	node := calmNode{ID: n.ID, Type: n.Type, Name: n.ID, Description: n.description(), Metadata: calmMetadata{Guess: n.Guess}}
	if n.Type == "external" && len(n.Hosts) > 0 {
		node.Name = n.Hosts[0]
	}
	for _, host := range n.Hosts {
		node.Interfaces = append(node.Interfaces, calmInterface{ids.claim(n.ID + "-host"), host})
	}
	return node
}

func (n Node) description() string {
	hasCode, source := len(n.Paths) > 0, "Its source is in "+n.Origin
	if n.Origin == "." || n.Origin == "" {
		source = "Its source is at the top of the repository"
	}
	switch {
	case len(n.Resources) > 0:
		return "Named in " + n.Origin + "."
	case hasCode && n.DeployedBy == n.Origin && n.Origin != "":
		return "Its source is in " + n.Paths[0] + ", and " + n.DeployedBy + " deploys it."
	case hasCode && n.DeployedBy != "":
		return source + ", and " + n.DeployedBy + " deploys it."
	case hasCode:
		return source + "."
	case n.DeployedBy != "":
		return "Deployed by " + n.DeployedBy + "."
	}
	return "Called from " + cmp.Or(n.Origin, "this repository") + "."
}

// ImportRelationships are the draft's imports as CALM relationships, one on each line.
func (d *Draft) ImportRelationships() (lines []string) {
	ids := identifiers{}
	for _, edge := range d.Imports {
		text, _ := json.Marshal(edge.calmImport(ids)) // strings always encode
		lines = append(lines, string(text))
	}
	return lines
}

func (e Edge) calmImport(ids identifiers) calmRelationship {
	r := e.relationship(ids.claim(e.From+"-imports-"+e.To), "uses code of")
	r.Metadata.Via = string(fact.ViaImport)
	return r
}

func (e Edge) relationship(id, verb string) calmRelationship {
	r := calmRelationship{ID: id, Description: fmt.Sprintf("%s %s %s, at %s:%d.", e.From, verb, e.To, e.Path, e.Line)}
	r.Type.Connects.Source.Node, r.Type.Connects.Destination.Node = e.From, e.To
	return r
}

func (e Edge) calm(ids identifiers) calmRelationship {
	verbs := map[fact.Direction]string{"": "calls", fact.Read: "reads", fact.Write: "writes", fact.ReadWrite: "reads and writes"}
	r := e.relationship(ids.claim(e.From+"-to-"+e.To), verbs[e.grants])
	r.Metadata.Access = e.grants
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

// slug makes an id of a name: basket-api, for Basket.API.
func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
	return cmp.Or(strings.Join(words, "-"), "service")
}
