// Package diagram draws an architecture, as SVG or as Mermaid.
package diagram

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Diagram is boxes and the arrows between them, drawn in the order given.
type Diagram struct {
	Boxes  []Box
	Arrows []Arrow
	// Marked gives the style of each box, by name, that a finding lies in. It may be nil.
	Marked map[string]Style
}

// A Box is a node, or a host that is none.
type Box struct {
	Name string
	// Type is a CALM node type, or empty for a host that is no node.
	Type string
}

// An Arrow joins two boxes by name. One that names no box brings its own.
type Arrow struct {
	From, To string
	Style    Style
	// Access is set on an arrow to a data asset. Reading is drawn as the data flows, from To.
	Access fact.Direction
}

// ends are the boxes at an arrow's tail and head.
func (a Arrow) ends() (tail, head string) {
	if a.Access == fact.Read {
		return a.To, a.From
	}
	return a.From, a.To
}

// A Style says how an arrow stands to the architecture.
type Style uint8

// The styles of arrow.
const (
	Declared  Style = iota
	Offending       // a call that the architecture does not allow
	Doubtful        // a call that a person must look at
	Unused          // a relationship with no call behind it
)

// Of draws what a policy declares, with the calls that findings are about marked,
// and the node of any finding that is about no call.
func Of(p *fact.Policy, findings ...fact.Finding) Diagram {
	d := Diagram{Marked: map[string]Style{}}
	for _, r := range p.Relationships {
		if r.Kind == fact.Connects || r.Kind == fact.Interacts {
			d.Arrows = append(d.Arrows, Arrow{From: r.From, To: r.To})
		}
	}
	for _, f := range findings {
		marked := Arrow{From: f.NodeID, To: f.Target, Style: Doubtful}
		if f.Severity == fact.Error {
			marked.Style = Offending
		}
		if f.NodeID == "" || f.Target == "" {
			if d.Marked[f.NodeID] != Offending {
				d.Marked[f.NodeID] = marked.Style
			}
			continue
		}
		d.Arrows = append(slices.DeleteFunc(d.Arrows, func(a Arrow) bool { return a == Arrow{From: marked.From, To: marked.To} || a == marked }), marked)
	}
	d.Boxes = Boxes(p)
	return d
}

// Boxes are a policy's nodes, less those that only group others.
func Boxes(p *fact.Policy) []Box {
	groups, joined := map[string]bool{}, map[string]bool{}
	for _, r := range p.Relationships {
		if r.Kind == fact.ComposedOf || r.Kind == fact.DeployedIn {
			groups[r.From] = true
		} else {
			joined[r.From], joined[r.To] = true, true
		}
	}
	var boxes []Box
	for _, node := range p.Nodes {
		if !groups[node.ID] || joined[node.ID] {
			boxes = append(boxes, Box{node.ID, node.Type})
		}
	}
	return boxes
}

// numbered returns every box, those that only arrows name included, and the
// position of each by name.
func (d Diagram) numbered() ([]Box, map[string]int) {
	var boxes []Box
	numbers := map[string]int{}
	add := func(box Box) {
		if _, ok := numbers[box.Name]; !ok {
			numbers[box.Name], boxes = len(boxes), append(boxes, box)
		}
	}
	for _, box := range d.Boxes {
		add(box)
	}
	for _, arrow := range d.Arrows {
		add(Box{Name: arrow.From})
		add(Box{Name: arrow.To})
	}
	return boxes, numbers
}

// Mermaid returns the diagram as a flowchart.
func (d Diagram) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	boxes, numbers := d.numbered()
	for i, box := range boxes {
		shape := `["%s"]`
		switch box.Type {
		case "database", "data-asset":
			shape = `[("%s")]`
		case "", "external":
			shape = `(["%s"])`
		}
		fmt.Fprintf(&out, "  n%d"+shape+"\n", i, render.MermaidLabel(box.Name))
	}
	for _, arrow := range d.Arrows {
		tail, head := arrow.ends()
		fmt.Fprintf(&out, "  n%d %s n%d\n", numbers[tail], arrow.mermaid(), numbers[head])
	}
	for i, arrow := range d.Arrows {
		if arrow.Style != Declared {
			fmt.Fprintf(&out, "  linkStyle %d stroke:%s\n", i, strokes[arrow.Style].light)
		}
	}
	return out.String()
}

func (a Arrow) mermaid() string {
	lines := [...]string{Declared: "-->", Offending: "==>", Doubtful: "-.->", Unused: "-.->"}
	states := [...]string{Offending: "undeclared", Doubtful: "review", Unused: "no call found"}
	if caption := strings.TrimSpace(states[a.Style] + " " + string(a.Access)); caption != "" {
		return lines[a.Style] + "|" + caption + "|"
	}
	return lines[a.Style]
}
