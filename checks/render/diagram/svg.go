package diagram

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

type stroke struct{ name, light, dark, extra string }

var strokes = [...]stroke{
	Declared:  {"declared", "#6e7781", "#8b949e", `stroke-width="1.25"`},
	Offending: {"not allowed", "#cf222e", "#ff7b72", `stroke-width="2.5"`},
	Doubtful:  {"needs review", "#9a6700", "#d29922", `stroke-width="1.75" stroke-dasharray="7 4"`},
	Unused:    {"no call found", "#afb8c1", "#484f58", `stroke-width="1.25" stroke-dasharray="2 4"`},
}

// maxLabel is how many characters of a name a box shows.
const maxLabel = 40

// SVG returns the diagram as an image that follows the reader's light or dark
// setting. Its light colours are attributes, so they also hold inside a page
// that forbids inline styles.
func (d Diagram) SVG() string {
	boxes, numbers := d.numbered()
	arrows := slices.DeleteFunc(slices.Clone(d.Arrows), func(a Arrow) bool { return a.From == a.To })
	widths, links := make([]int, len(boxes)), make([][2]int, len(arrows))
	for i, box := range boxes {
		widths[i] = max(len([]rune(label(box.Name))), 9)*letter + 24
	}
	for i, arrow := range arrows {
		tail, head := arrow.ends()
		links[i] = [2]int{numbers[tail], numbers[head]}
	}
	l := layOut(widths, links)

	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" class="diagram" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" role="img" `+
		`aria-label="The architecture" font-family="system-ui,sans-serif" text-anchor="middle">`+"\n", l.width, l.height)
	writeColours(&out)
	for i, arrow := range arrows {
		writeArrow(&out, arrow, l.paths[i], l.backward[i])
	}
	for i, box := range boxes {
		writeBox(&out, box, l.boxes[i])
		if style := d.Marked[box.Name]; style != Declared {
			writeMark(&out, box, l.boxes[i], style)
		}
	}
	out.WriteString("</svg>\n")
	return out.String()
}

func label(name string) string {
	letters := []rune(render.Visible(name))
	if len(letters) > maxLabel {
		return string(letters[:maxLabel-1]) + "…"
	}
	return string(letters)
}

func text(name string) string { return html.EscapeString(label(name)) }

func writeColours(out *strings.Builder) {
	out.WriteString(`<style>@media (prefers-color-scheme:dark){.diagram .box{fill:#161b22;stroke:#484f58}.diagram .store{fill:#12233a;stroke:#2f5f9e}` +
		`.diagram .name{fill:#e6edf3}.diagram .type{fill:#8b949e}`)
	for style, s := range strokes {
		fmt.Fprintf(out, ".diagram .arrow%d{color:%s}", style, s.dark)
	}
	out.WriteString("}</style>\n")
}

func writeArrow(out *strings.Builder, arrow Arrow, path []*place, backward bool) {
	s, first, last := strokes[arrow.Style], path[0], path[len(path)-1]
	verb := cmp.Or(map[fact.Direction]string{fact.Read: "reads", fact.Write: "writes"}[arrow.Access], "→")
	fmt.Fprintf(out, `<g class="arrow%d" color="%s"><title>%s %s %s: %s</title>`, arrow.Style, s.light, text(arrow.From), verb, text(arrow.To), s.name)
	x, y := first.x+first.width, first.middle()
	fmt.Fprintf(out, `<path fill="none" stroke="currentColor" %s d="M%d %d`, s.extra, x, y)
	for _, p := range path[1:] {
		half := (x + p.x) / 2
		fmt.Fprintf(out, "C%d %d %[1]d %[3]d %[4]d %[3]d", half, y, p.middle(), p.x)
		if x, y = p.x+p.width, p.middle(); p != last {
			fmt.Fprintf(out, "H%d", x)
		}
	}
	head := fmt.Sprintf("M%d %dl-9 -4.5v9z", last.x, last.middle())
	if backward {
		head = fmt.Sprintf("M%d %dl9 -4.5v9z", first.x+first.width, first.middle())
	}
	fmt.Fprintf(out, `"/><path fill="currentColor" d="%s"/></g>`+"\n", head)
}

func writeBox(out *strings.Builder, box Box, p *place) {
	look := `class="box" rx="7" fill="#f6f8fa" stroke="#afb8c1"`
	switch box.Type {
	case "database", "broker", "data-asset":
		look = `class="store" rx="18" fill="#ddf4ff" stroke="#80b6ec"`
	case "", "external":
		look += ` stroke-dasharray="4 3"`
	}
	fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" %s/>`, p.x, p.y, p.width, p.height, look)
	middle := p.x + p.width/2
	fmt.Fprintf(out, `<text class="name" x="%d" y="%d" font-size="13" font-weight="600" fill="#1f2328">%s</text>`, middle, p.y+20, text(box.Name))
	fmt.Fprintf(out, `<text class="type" x="%d" y="%d" font-size="10" fill="#59636e">%s</text>`+"\n", middle, p.y+34, text(cmp.Or(box.Type, "no node")))
}

// writeMark rings a box, in the stroke that an arrow of the same style has.
func writeMark(out *strings.Builder, box Box, p *place, style Style) {
	s := strokes[style]
	fmt.Fprintf(out, `<g class="arrow%d" color="%s"><title>%s: %s</title>`, style, s.light, text(box.Name), s.name)
	fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" rx="10" fill="none" stroke="currentColor" %s/></g>`+"\n", p.x-3, p.y-3, p.width+6, p.height+6, s.extra)
}
