package deploy

import (
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/link/linktest"
	"github.com/plumbgate/plumbgate/engine/reach"
)

// A clinic is a project whose services each own the folder of their name.
type clinic struct {
	d    *Deployment
	view *index.View
	r    *index.Reader
}

func filesOf(archive string) linktest.Files {
	files := linktest.Files{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func clinicDeployment() *Deployment {
	services := linktest.Files{"bookings/": "", "gateway/": "", "invoices/": "", "rooms/": ""}
	program := linktest.Program(services.Policy("bookings-db", "events", "invoices-db"))
	return New(reach.New(program, func(*index.Reader, string) []link.ID { return nil }))
}

func newClinic(t *testing.T, archive string) *clinic {
	t.Helper()
	return openClinic(t, clinicDeployment(), archive)
}

func openClinic(t *testing.T, d *Deployment, archive string, later ...index.AnyQuery) *clinic {
	t.Helper()
	view := filesOf(archive).Open(t, d.graph.Program, slices.Concat(d.graph.Queries(), d.Queries(), later)...)
	return &clinic{d, view, view.Reader()}
}

func (c *clinic) Property(node, key string) []Setting  { return c.d.Property(c.r, node, key) }
func (c *clinic) Routed(node, path string) []Setting   { return c.d.Routed(c.r, node, path) }
func (c *clinic) Connections(node string) []Connection { return c.d.Connections(c.r, node) }
func (c *clinic) Guesses(node string) []Connection     { return c.d.Guesses(c.r, node) }
func (c *clinic) IsService(name string) bool           { return c.d.IsService(c.r, name) }

func (c *clinic) Server(name string) (*fact.Party, []fact.Step) { return c.d.Server(c.r, name) }

func (c *clinic) Callee(node, host string, port int) (*fact.Party, []fact.Step) {
	return c.d.Callee(c.r, node, host, port)
}
