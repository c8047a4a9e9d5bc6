package deploy

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/address"
)

// TestArchives checks the questions at the top of each archive, which are lines such as
//
//	calls rooms: http://bookings
//	variable rooms PEER: bookings invoices
//
// A hole is written ?, and the empty text "".
func TestArchives(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			c, asked := newClinic(t, string(text)), 0
			header, _, _ := strings.Cut(string(text), "\n-- ")
			for line := range strings.Lines(header) {
				question, want, _ := strings.Cut(line, ":")
				if strings.HasPrefix(line, "#") {
					continue
				}
				if got := c.answer(t, strings.Fields(question)); !slices.Equal(got, strings.Fields(want)) {
					t.Errorf("%s: got %q, want %q", question, got, strings.Fields(want))
				}
				asked++
			}
			if asked == 0 {
				t.Error("it asks nothing")
			}
		})
	}
}

func (c *clinic) answer(t *testing.T, question []string) (texts []string) {
	var settings []Setting
	var connections []Connection
	switch node := question[1]; question[0] {
	case "calls":
		connections = c.Connections(node)
	case "guesses":
		connections = c.Guesses(node)
	case "variable":
		settings = c.d.Variable(c.r, node, question[2])
	case "property":
		settings = c.Property(node, question[2])
	case "routed":
		settings = c.Routed(node, question[2])
	default:
		t.Fatalf("unknown question %q", question)
	}
	for _, connection := range connections {
		settings = append(settings, Setting{Text: connection.Address})
	}
	for _, s := range settings {
		texts = append(texts, cmp.Or(strings.ReplaceAll(s.Text, address.Hole, "?"), `""`))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}
