package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
)

type rulesCommand struct {
	ID     string `arg:"" optional:"" help:"The rule to explain, or the pack to list. Without it, all are listed."`
	Format string `enum:"text,markdown" default:"text" help:"text, or markdown for every rule in full."`
}

func (c *rulesCommand) Run(s *Session) error {
	if c.ID == "" && c.Format == "text" {
		return listRules(s.Out)
	}
	if pack := policy.LookupPack(strings.ToLower(c.ID)); pack != nil {
		_, err := io.WriteString(s.Out, rules.ExplainPack(pack))
		return err
	}
	text := rules.Reference()
	if c.ID != "" {
		rule := rules.Lookup(c.ID)
		if rule == nil {
			return fmt.Errorf("there is no rule or pack %q; `plumbgate rules` lists them, and `plumbgate rules %s` explains findings under a control's own id", c.ID, rules.ConstraintID)
		}
		text = rule.Explain()
	}
	_, err := io.WriteString(s.Out, text)
	return err
}

func listRules(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RULE\tSEVERITY\tTHE CHANGE...")
	for _, rule := range rules.All() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Title)
	}
	fmt.Fprintln(table, "\nPACK\tSTANDARD")
	for _, pack := range policy.Packs() {
		fmt.Fprintf(table, "%s\t%s\n", pack.ID, pack.Standard)
	}
	fmt.Fprintln(table, "\nRun `plumbgate rules ID` to see what trips a rule and how to get past it, or what a pack checks.")
	return table.Flush()
}
