// Package calm reads and validates documents of the FINOS Common Architecture
// Language Model.
//
// [Read] is lenient: it takes any architecture whose meaning is clear, in the
// spellings of every CALM version. [Validator] is strict, and agrees with the
// official CLI.
package calm

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

// An Architecture is what one document declares.
type Architecture struct {
	Nodes         []Node
	Relationships []Relationship
	Flows         []Flow
	Controls      []Requirement
}

// A Node is a system, service, store or person.
type Node struct {
	ID, Name, Type string
	Classification string
	// Paths are the source folders that its metadata names.
	Paths      []string
	Interfaces []Interface
	Controls   []Requirement
	// Detail and Pattern refer to its nested architecture, and that one's pattern.
	Detail, Pattern *document.Value
	At              *document.Value
}

// A Flow is a business process over relationships.
type Flow struct {
	ID, Name    string
	Transitions []Transition
	Controls    []Requirement
	At          *document.Value
}

// A Transition is one step of a flow.
type Transition struct {
	Relationship string
	Sequence     int
	Reverse      bool
	At           *document.Value
}

// A Requirement is one entry of a control. Any of its values may be absent.
type Requirement struct {
	Control, Description string
	// SchemaURL and ConfigURL are references; Config is written in place.
	SchemaURL, ConfigURL, Config *document.Value
	// At is the entry, and Whole the control that it is in.
	At, Whole *document.Value
}

// Read takes what it can from an architecture document.
func Read(root *document.Value) Architecture {
	nodes, relationships := root.Find("nodes").Items(), root.Find("relationships").Items()
	a := Architecture{Nodes: make([]Node, 0, len(nodes)), Relationships: make([]Relationship, 0, len(relationships)), Controls: readControls(root)}
	for _, node := range nodes {
		a.Nodes = append(a.Nodes, readNode(node))
	}
	for _, relationship := range relationships {
		a.Relationships = append(a.Relationships, readRelationship(relationship)...)
	}
	for _, flow := range root.Find("flows").Items() {
		if flow.Is(document.Object) {
			a.Flows = append(a.Flows, readFlow(flow))
		}
	}
	return a
}

func idOf(v *document.Value) string { return v.Find("unique-id", "id").Scalar() }

func readNode(v *document.Value) Node {
	n := Node{
		ID:         idOf(v),
		Name:       v.Find("name").Scalar(),
		Type:       strings.ToLower(v.Find("node-type", "type").Scalar()),
		Interfaces: readInterfaces(v),
		Controls:   readControls(v),
		Detail:     v.Find("details").Find("detailed-architecture"),
		Pattern:    v.Find("details").Find("required-pattern"),
		At:         v,
	}
	if n.Detail == nil {
		n.Detail = v.Find("detailed-architecture")
	}
	for _, paths := range metadata(v, "path", "paths") {
		n.Paths = append(n.Paths, paths.Scalars()...)
	}
	n.Classification = classification(v, n.Controls)
	return n
}

// metadata finds a key in v's metadata: an object, a list of objects, or a list
// of key and value pairs.
func metadata(v *document.Value, names ...string) []*document.Value {
	var found []*document.Value
	for _, entry := range v.Find("metadata").List() {
		key := document.Fold(entry.Find("key").Scalar())
		if slices.ContainsFunc(names, func(name string) bool { return document.Fold(name) == key }) {
			found = append(found, entry.Find("value"))
		} else if value := entry.Find(names...); value != nil {
			found = append(found, value)
		}
	}
	return found
}

// classification has no standard place in CALM, so every usual one is tried.
// PII anywhere outranks the rest.
func classification(node *document.Value, controls []Requirement) string {
	names := []string{"data-classification", "classification"}
	places := append(metadata(node, names...), node.Find(names...))
	for _, control := range controls {
		places = append(places, control.Config.Find(names...))
	}
	for _, face := range node.Find("interfaces").Items() {
		for _, element := range face.Find("config", "configuration").Find("elements").Items() {
			places = append(places, element.Find(names...))
		}
	}
	var labels []string
	for _, place := range places {
		for _, label := range place.Scalars() {
			labels = append(labels, strings.ToLower(label))
		}
	}
	if slices.Contains(labels, "pii") {
		return "pii"
	}
	slices.Sort(labels)
	return strings.Join(slices.Compact(labels), ", ")
}

func readFlow(v *document.Value) Flow {
	flow := Flow{ID: idOf(v), Name: v.Find("name").Scalar(), Controls: readControls(v), At: v}
	for _, step := range v.Find("transitions").Items() {
		flow.Transitions = append(flow.Transitions, Transition{
			Relationship: step.Find("relationship-unique-id", "relationship").Scalar(),
			Sequence:     integer(step.Find("sequence-number", "sequence").Scalar()),
			Reverse:      document.Fold(step.Find("direction").Scalar()) == "destinationtosource",
			At:           step,
		})
	}
	return flow
}

func readControls(owner *document.Value) []Requirement {
	var all []Requirement
	for _, control := range owner.Find("controls").Members() {
		entries := control.Find("requirements").List()
		if len(entries) == 0 {
			entries = []*document.Value{control}
		}
		for _, entry := range entries {
			all = append(all, Requirement{
				Control:     control.Key,
				Description: control.Find("description").Scalar(),
				SchemaURL:   entry.Find("requirement-url", "control-requirement-url"),
				ConfigURL:   entry.Find("config-url", "control-config-url"),
				Config:      entry.Find("config", "control-config"),
				At:          entry,
				Whole:       control,
			})
		}
	}
	return all
}
