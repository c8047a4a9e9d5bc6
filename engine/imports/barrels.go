package imports

import (
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// addPassedOn adds what an import takes from a node by way of shared code that only
// passes the name on. Such a barrel would otherwise open any node to all the others.
func (c *collector) addPassedOn(imported summary.Import) {
	if imported.Name == "*" && imported.As != "" && imported.As != "*" {
		imported.Name = ""
	}
	for _, e := range c.linker.Imported(c.file, imported) {
		if e.Kind != link.Package || c.Owner(e.Module.Target) != "" {
			c.addDeclared(imported, e)
			continue
		}
		for _, name := range c.membersTaken(imported) {
			imported.Name = name
			for _, member := range c.linker.Export(*e.Module, name) {
				c.addDeclared(imported, member)
			}
		}
	}
}

func (c *collector) addDeclared(imported summary.Import, e link.Entity) {
	target := ""
	if e.Module != nil {
		target = e.Module.Target
	} else if e.IsOurs() && e.File != nil {
		target = e.File.Path
	}
	if target != "" && c.Owner(target) != "" {
		c.add(c.useBy(imported, target))
	}
}

// membersTaken lists the names that the file takes from a module which it imports whole.
// Go's packages pass on no names.
func (c *collector) membersTaken(imported summary.Import) (names []string) {
	if c.file.Language == "Go" {
		return nil
	}
	seen := map[string]bool{}
	c.file.EachValue(func(v summary.Value) {
		isTaken := v.Kind == summary.Member && v.Parts[0].Kind != summary.Result && c.file.Dotted(v.Parts[0]) == imported.As
		if imported.Name == "*" { // the names are then the file's own
			isTaken = v.Kind == summary.Symbol
		}
		if isTaken && !seen[v.Text] {
			seen[v.Text], names = true, append(names, v.Text)
		}
	})
	return names
}
