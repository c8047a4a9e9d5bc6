package deploy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// secondaryDatabase is the name under which a key of Rails' database.yml sets a
// database other than its environment's first, as in production.events.host. It is
// "" for any other key. Only models that ask for such a database connect to it.
func (p *program) secondaryDatabase(key string) string {
	e := p.entries[key][0]
	parts := strings.Split(e.key, ".")
	if !strings.HasSuffix(e.trace[0].Path, "config/database.yml") || len(parts) != 3 || parts[1] == "primary" {
		return ""
	}
	bindings := p.config(e.trace[0].Path).Bindings
	has := func(prefix string) int {
		return slices.IndexFunc(bindings, func(b summary.Binding) bool { return strings.HasPrefix(b.Key, prefix) })
	}
	if has(parts[0]+".primary.") < 0 && has(parts[0]+".") == has(parts[0]+"."+parts[1]+".") {
		return ""
	}
	// The gems behind jobs, caches and sockets pick theirs by these names themselves.
	if slices.Contains([]string{"queue", "cache", "cable"}, parts[1]) {
		return ""
	}
	return parts[1]
}

// choosing finds where code that the program runs picks a database by its name.
func (p *program) choosing(database string) (fact.Step, bool) {
	for word := range strings.FieldsSeq(catalog.DatabaseChoosers) {
		for _, file := range p.spelling(word) {
			for _, choice := range p.d.choices.Ask(p.r, file) {
				if choice.Word == database {
					return choice.Step, true
				}
			}
		}
	}
	return fact.Step{}, false
}

// choicesIn lists the names that a file gives to calls such as connects_to database: {writing: :events}.
func (s *state) choicesIn(name string) (choices []use) {
	file := inventory.Code(s.r.File(name))
	if file == nil {
		return nil
	}
	for i, call := range file.Calls {
		if !slices.Contains(strings.Fields(catalog.DatabaseChoosers), file.Name(call.Callee)) {
			continue
		}
		for v := range file.Walk(summary.Value{Kind: summary.Result, Ref: i}) {
			if v.Kind == summary.Literal {
				choices = append(choices, use{Word: v.Text, Step: step(name, call.Span, "picks the database "+v.Text)})
			}
		}
	}
	return choices
}

// withoutDevelopment drops a store on localhost where another environment of a
// database.yml has a real host.
func withoutDevelopment(connections []Connection) []Connection {
	isRemote := func(c Connection) bool { return Setting{Text: c.Address}.isRemote() }
	deployed := map[fact.Client]bool{}
	for _, c := range connections {
		deployed[c.Client] = deployed[c.Client] || isRemote(c) && catalog.IsDatabaseFile(c.Site.Path)
	}
	return slices.DeleteFunc(connections, func(c Connection) bool { return deployed[c.Client] && !isRemote(c) })
}
