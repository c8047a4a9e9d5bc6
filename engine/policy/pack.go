package policy

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Pack is a regulation or a standard, as a list of ready controls and the clauses
// that they bear on. It gives evidence towards those clauses, and certifies nothing.
type Pack struct {
	// ID follows "plumbgate:" in a reference to it.
	ID    string `json:"-"`
	Title string `json:"title"`
	// Standard is how a finding cites it, such as "PCI DSS 4.0.1".
	Standard string       `json:"standard"`
	Clauses  []PackClause `json:"clauses"`
}

// A PackClause is one provision, and the names of the ready controls that bear on it.
type PackClause struct {
	ID string `json:"id"`
	// Summary is in our words, not the standard's.
	Summary  string   `json:"summary"`
	Controls []string `json:"controls"`
}

const packFolder = "ready/packs"

// Packs returns them all, in the order of their ids.
func Packs() []*Pack {
	var packs []*Pack
	for _, id := range namesIn(packFolder) {
		packs = append(packs, LookupPack(id))
	}
	return packs
}

// LookupPack returns the pack with an id, with or without "plumbgate:", or nil.
func LookupPack(id string) *Pack {
	pack := &Pack{ID: strings.TrimPrefix(id, readyScheme)}
	data, err := readyFiles.ReadFile(packFolder + "/" + pack.ID + ".json")
	if err != nil || json.Unmarshal(data, pack) != nil {
		return nil
	}
	return pack
}

// Controls returns the names of the pack's ready controls, in order.
func (p *Pack) Controls() []string {
	var names []string
	for _, clause := range p.Clauses {
		names = append(names, clause.Controls...)
	}
	return union(names)
}

// ClausesOf returns the clauses that one of the pack's controls bears on.
func (p *Pack) ClausesOf(control string) []fact.Clause {
	var clauses []fact.Clause
	for _, clause := range p.Clauses {
		if slices.Contains(clause.Controls, control) {
			clauses = append(clauses, fact.Clause{Pack: p.ID, Standard: p.Standard, ID: clause.ID})
		}
	}
	return clauses
}

// packOf returns the pack that a requirement names for its config, or nil.
func packOf(r calm.Requirement) *Pack {
	ref := cmp.Or(r.ConfigURL, r.Config, r.SchemaURL).Scalar()
	if r.Config.Is(document.Object) || !strings.HasPrefix(ref, readyScheme) {
		return nil
	}
	return LookupPack(ref)
}

// readPack makes a requirement of each control of a pack. A severity that is written
// beside the pack holds for them all.
func (l *loader) readPack(pack *Pack, r calm.Requirement) []fact.Control {
	var controls []fact.Control
	for _, name := range pack.Controls() {
		r.Config, r.ConfigURL = nil, readyReference(name)
		c := l.readControl(r)
		if severity := cmp.Or(r.At.Find("severity"), r.Whole.Find("severity")); severity != nil {
			c.Severity = l.controlSeverity(&c, severity)
		}
		c.Part, c.Clauses, c.ConfigSite = name, pack.ClausesOf(name), fact.Site{}
		controls = append(controls, c)
	}
	return controls
}
