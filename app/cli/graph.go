package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"text/tabwriter"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/checks/render/diagram"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
)

type graphCommand struct {
	Ref    string `placeholder:"REF" help:"The commit to read. By default, the working tree with its untracked files."`
	Policy string `placeholder:"DIR" help:"Take the policy from a folder laid out like a repository."`
	Format string `enum:"text,json,mermaid,svg" default:"text" help:"One of: ${enum}."`
}

func (c *graphCommand) Run(s *Session) error {
	// One tree is read, so no other branch need exist.
	checkout, err := judge.OpenCheckout(s.Context, s.Dir, fact.Commits{Base: c.Ref, Head: c.Ref})
	if err != nil {
		return err
	}
	defer checkout.Close()
	whole := checkout.Whole(observe.Calls)
	if whole.Policy, err = s.draft(c.Policy); err != nil {
		return err
	}
	snapshot, err := s.judge().Observe(s.Context, whole)
	if err != nil {
		return err
	}
	if err := checkDrawable(s, snapshot); err != nil {
		return err
	}
	return writeGraph(s.Out, adopt.GraphOf(snapshot), snapshot.Base.Policy, c.Format)
}

// checkDrawable refuses a policy that is absent or in doubt, and says what the
// graph lacks.
func checkDrawable(s *Session, snapshot *fact.Snapshot) error {
	if snapshot.Base.Policy == nil {
		return errors.New("there is no architecture to name the nodes: draft one with `plumbgate init`, fetch a central one with `plumbgate pull`, or give --policy")
	}
	fmt.Fprint(s.Err, render.Inputs(snapshot.Inputs))
	for _, problem := range snapshot.Base.Policy.Problems {
		if problem.Fatal && len(snapshot.Base.Policy.Nodes) == 0 {
			return errors.New(located(problem))
		} else if problem.Fatal {
			fmt.Fprintln(s.Err, located(problem))
		}
	}
	for _, unread := range snapshot.Unread {
		fmt.Fprintf(s.Err, "%s: not read: %s\n", render.Visible(path.Join(unread.Repo, unread.Path)), render.Visible(unread.Cause))
	}
	return nil
}

// importArrows draws each import, unless a call's arrow already shows as much.
func importArrows(g *adopt.Graph) (arrows []diagram.Arrow) {
	for _, edge := range g.Imports {
		covers := func(call adopt.Edge) bool {
			return call.From == edge.From && call.To == edge.To && (edge.Declared || !call.Declared)
		}
		if !slices.ContainsFunc(g.Edges, covers) {
			arrows = append(arrows, diagram.Arrow{From: edge.From, To: edge.To, Style: arrowStyle(edge.Declared, false)})
		}
	}
	return arrows
}

func writeGraph(out io.Writer, g *adopt.Graph, p *fact.Policy, format string) (err error) {
	switch format {
	case "json":
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(g)
	case "mermaid":
		_, err = io.WriteString(out, draw(g, p).Mermaid())
	case "svg":
		_, err = io.WriteString(out, draw(g, p).SVG())
	default:
		err = listGraph(out, g)
	}
	return err
}

func draw(g *adopt.Graph, p *fact.Policy) diagram.Diagram {
	d := diagram.Diagram{Boxes: diagram.Boxes(p)}
	for _, edge := range g.Edges {
		d.Arrows = append(d.Arrows, diagram.Arrow{From: edge.From, To: edge.To, Style: arrowStyle(edge.Declared, edge.Guess)})
	}
	for _, a := range g.Accesses {
		d.Arrows = append(d.Arrows, diagram.Arrow{From: a.From, To: a.To, Style: arrowStyle(a.Declared, a.Guess), Access: a.Direction})
	}
	for _, call := range g.Unknown {
		d.Arrows = append(d.Arrows, diagram.Arrow{From: call.From, To: call.Host, Style: diagram.Doubtful})
	}
	d.Arrows = append(d.Arrows, importArrows(g)...)
	for _, r := range g.Unused {
		d.Arrows = append(d.Arrows, diagram.Arrow{From: r.From, To: r.To, Style: diagram.Unused})
	}
	return d
}

func arrowStyle(declared, guess bool) diagram.Style {
	switch {
	case declared:
		return diagram.Declared
	case guess:
		return diagram.Doubtful
	}
	return diagram.Offending
}

func listGraph(out io.Writer, g *adopt.Graph) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(from, to, state string, at adopt.Place) {
		fmt.Fprintf(table, "%s\t-> %s\t%s\t%s:%d\n", render.Visible(from), render.Visible(to), state, render.Visible(path.Join(at.Repo, at.Path)), at.Line)
	}
	undeclared := 0
	stateOf := func(declared, guess bool) string {
		state := "declared"
		if !declared {
			state, undeclared = "UNDECLARED", undeclared+1
		}
		if guess {
			state += " (guess)"
		}
		return state
	}
	for _, edge := range g.Edges {
		row(edge.From, edge.To, stateOf(edge.Declared, edge.Guess), edge.Place)
	}
	for _, a := range g.Accesses {
		row(a.From, a.To, string(a.Direction)+", "+stateOf(a.Declared, a.Guess), a.Place)
	}
	for _, call := range g.Unknown {
		row(call.From, call.Host, "no node", call.Place)
	}
	for _, edge := range g.Imports {
		row(edge.From, edge.To, "imports, "+stateOf(edge.Declared, false), edge.Place)
	}
	for _, call := range g.Unresolved {
		row(call.From, "?", "unresolved", call.Place)
	}
	for _, r := range g.Unused {
		row(r.From, r.To, "no call found", r.Place)
	}
	fmt.Fprintf(table, "\nEdges: %d, undeclared: %d. Unknown hosts: %d. Unresolved calls: %d. Relationships with no call: %d.\n",
		len(g.Edges)+len(g.Accesses)+len(g.Imports), undeclared, len(g.Unknown), len(g.Unresolved), len(g.Unused))
	return table.Flush()
}
