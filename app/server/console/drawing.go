package console

import (
	"html/template"
	"strings"

	"github.com/plumbgate/plumbgate/checks/render/diagram"
)

// A drawing is a diagram in two forms: an image, and a list for a screen on which the image would be too small to read.
type drawing struct {
	SVG template.HTML
	// Faults are the links and nodes that are marked, and Others the remaining links.
	Faults, Others []drawnLink
}

// A drawnLink is an arrow or, with no To, a marked node.
type drawnLink struct {
	From, To, State string
	Tone            tone
}

func linkIn(style diagram.Style, from, to string) drawnLink {
	switch style {
	case diagram.Offending:
		return drawnLink{from, to, "not allowed", bad}
	case diagram.Doubtful:
		return drawnLink{from, to, "needs review", warn}
	case diagram.Unused:
		return drawnLink{from, to, "no call found", plain}
	}
	return drawnLink{from, to, "", plain}
}

func draw(d diagram.Diagram) drawing {
	// The content policy forbids the image's own style. The stylesheet colours it instead.
	before, rest, _ := strings.Cut(d.SVG(), "<style>")
	_, after, _ := strings.Cut(rest, "</style>")
	drawn := drawing{SVG: template.HTML(before + after)}
	for _, box := range d.Boxes {
		if style := d.Marked[box.Name]; style != diagram.Declared {
			drawn.Faults = append(drawn.Faults, linkIn(style, box.Name, ""))
		}
	}
	for _, arrow := range d.Arrows {
		if link := linkIn(arrow.Style, arrow.From, arrow.To); link.Tone == plain {
			drawn.Others = append(drawn.Others, link)
		} else {
			drawn.Faults = append(drawn.Faults, link)
		}
	}
	return drawn
}
