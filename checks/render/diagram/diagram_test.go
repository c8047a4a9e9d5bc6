package diagram

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/plumbgate/plumbgate/engine/fact"
)

func TestAFindingMarksItsEdge(t *testing.T) {
	p := &fact.Policy{
		Nodes: []fact.Node{{ID: "web"}, {ID: "rooms"}, {ID: "zone"}},
		Relationships: []fact.Relationship{
			{Kind: fact.Connects, From: "web", To: "rooms"},
			{Kind: fact.ComposedOf, From: "zone", To: "rooms"},
		},
	}
	d := Of(p, fact.Finding{NodeID: "web", Target: "rooms", Severity: fact.Error}, fact.Finding{NodeID: "rooms", Target: "a.example"})
	if want := []Arrow{{"web", "rooms", Offending, ""}, {"rooms", "a.example", Doubtful, ""}}; !slices.Equal(d.Arrows, want) || len(d.Boxes) != 2 {
		t.Errorf("got %+v", d)
	}
}

func TestNamesStayText(t *testing.T) {
	name := `"]<script>&` + "\x00"
	d := Diagram{Boxes: []Box{{name, name}}, Arrows: []Arrow{{name, "b", Offending, ""}}}
	var image struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(d.SVG()), &image); err != nil || !strings.HasPrefix(image.Texts[0], `"]<script>&`) {
		t.Errorf("the SVG shows %q: %v", image.Texts, err)
	}
	if strings.Contains(d.Mermaid(), "<script>") {
		t.Error(d.Mermaid())
	}
}

func TestBoxesNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(2, 12).Draw(t, "boxes")
		var links [][2]int
		for i := range rapid.IntRange(0, 30).Draw(t, "links") {
			from := rapid.IntRange(0, count-1).Draw(t, fmt.Sprint("from", i))
			links = append(links, [2]int{from, (from + rapid.IntRange(1, count-1).Draw(t, fmt.Sprint("step", i))) % count})
		}
		l := layOut(slices.Repeat([]int{100}, count), links)
		for i, a := range l.boxes {
			if a.y < 0 || a.y+a.height > l.height || a.x+a.width > l.width {
				t.Fatalf("box %d is outside the drawing", i)
			}
			for _, b := range l.boxes[:i] {
				if a.x == b.x && a.y < b.y+b.height && b.y < a.y+a.height {
					t.Fatalf("box %d overlaps another", i)
				}
			}
		}
		for _, link := range links {
			if l.boxes[link[0]].column == l.boxes[link[1]].column {
				t.Fatalf("the link %v stays in one column", link)
			}
		}
	})
}
