package report

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// Disclaimer goes with every form of the report.
const Disclaimer = "This is evidence that an assessor may use. It does not show that any requirement is met."

// A View groups the report's sections under the clauses of one framework.
type View struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Note says how far the evidence bears on the framework.
	Note    string   `json:"note,omitempty"`
	Clauses []Clause `json:"clauses"`
}

// A Clause is a heading of a view. Its summary is our own wording.
type Clause struct {
	Name    string  `json:"name"`
	Summary string  `json:"summary"`
	Topics  []Topic `json:"topics"`
	// Pack is set if controls of that pack cite the clause. It then has their evidence too.
	Pack string `json:"pack,omitempty"`
}

func heading(name, summary string, topics ...Topic) Clause {
	return Clause{Name: name, Summary: summary, Topics: topics}
}

// Views lists the views. The first, which is the default, cites no framework.
func Views() []View {
	views := frameworks()
	for _, pack := range policy.Packs() {
		at := slices.IndexFunc(views, func(v View) bool { return v.ID == pack.ID })
		if at < 0 {
			at, views = len(views), append(views, packView(pack))
		}
		views[at].addClauses(pack)
	}
	return views
}

// packView has what bears on every clause of a pack.
func packView(pack *policy.Pack) View {
	return View{ID: pack.ID, Name: pack.Standard, Note: pack.Title + ".", Clauses: []Clause{
		heading("Coverage", "Every control that operated, on what, and what was waived.", Coverage),
		heading("Policy", "Which policies were in force, and who approved them.", Policies),
		heading("Gaps", "Where the evidence is incomplete.", Incomplete),
	}}
}

// addClauses puts a pack's first, but for any that the view has already.
func (v *View) addClauses(pack *policy.Pack) {
	var added []Clause
	for _, clause := range pack.Clauses {
		if at := slices.IndexFunc(v.Clauses, func(c Clause) bool { return c.Name == clause.ID }); at >= 0 {
			v.Clauses[at].Pack = pack.ID
		} else {
			added = append(added, Clause{Name: clause.ID, Summary: clause.Summary, Topics: []Topic{}, Pack: pack.ID})
		}
	}
	v.Clauses = append(added, v.Clauses...)
	v.Note += " Evidence from controls comes only where a policy names plumbgate:" + pack.ID + "."
}

// frameworks are the views whose clauses are about the process of change itself.
func frameworks() []View {
	const agentsOnly = "The evidence is about changes to code, and the agents that write and review them. "
	return []View{
		{"all", "All evidence", "", []Clause{
			heading("Coverage", "Which controls operated, on what, and what was waived.", Coverage),
			heading("Policy", "Which policies were in force, and who approved them.", Policies),
			heading("Changes", "What tripped, and what was done.", Changes),
			heading("Agents", "What coding and review agents did.", Agents),
			heading("Access", "Who was given access, and who used the evidence.", Access),
			heading("Gaps", "Where the evidence is incomplete.", Incomplete),
		}},
		{"soc2", "SOC 2", "The AICPA's Trust Services Criteria.", []Clause{
			heading("CC8.1", "Changes are authorised, documented, tested and approved.", Policies, Changes),
			heading("CC6.1", "Logical access to protected information assets is restricted by software and architecture.", Coverage, Access),
			heading("CC7.2", "System components are monitored for anomalies.", Incomplete, Agents),
		}},
		{"sox", "SOX ITGC", "Change management, as it is usually tested under section 404. The headings are customary: the Act has no such clauses.", []Clause{
			heading("Approval and segregation of duties", "Changes are approved, and by someone other than their author.", Policies, Changes),
			heading("Testing", "Changes are checked before they are released.", Coverage),
			heading("Emergency and unauthorised changes", "Changes that went round the process are identified.", Incomplete),
		}},
		{"iso42001", "ISO/IEC 42001", agentsOnly + "It says nothing of models or their data.", []Clause{
			heading("A.6.2.4", "Verification and validation of an AI system.", Policies, Changes, Coverage),
			heading("A.6.2.6", "Operation and monitoring of an AI system.", Agents, Incomplete),
			heading("A.6.2.8", "Recording of an AI system's event logs.", Agents, Access),
		}},
		{"nist-ai-rmf", "NIST AI RMF", agentsOnly + "The framework is voluntary.", []Clause{
			heading("MAP 3.5", "Human oversight is defined, assessed and documented.", Policies, Changes),
			heading("MANAGE 4.1", "Monitoring after deployment, with override, incident response and change management.", Agents, Coverage, Incomplete),
		}},
		{"eu-ai-act", "EU AI Act", agentsOnly + "These duties of Regulation (EU) 2024/1689 apply to high-risk systems, which a coding agent need not be.", []Clause{
			heading("Articles 12 and 26(6)", "Events are recorded automatically, and deployers keep the logs.", Agents, Access, Incomplete),
			heading("Articles 14 and 26(2)", "People can oversee the system, and deployers assign them to.", Policies, Changes),
		}},
	}
}

// Sections lists those that the view draws on.
func (v View) Sections() []Section {
	return slices.DeleteFunc(Sections(), func(s Section) bool {
		return !slices.ContainsFunc(v.Clauses, func(c Clause) bool { return c.drawsOn(s) })
	})
}

// citing are the sections whose lines say which clauses of a pack they bear on.
var citing = []string{"controls", "standing", "refusals", "reviews"}

func (c Clause) drawsOn(section Section) bool {
	return slices.Contains(c.Topics, section.Topic) || c.Pack != "" && slices.Contains(citing, section.ID)
}

func (c Clause) has(section Section, line Line) bool {
	cites := func(cited fact.Clause) bool { return cited.Pack == c.Pack && cited.ID == c.Name }
	return slices.Contains(c.Topics, section.Topic) || slices.ContainsFunc(line.clauses, cites)
}

// clausesOf names the view's clauses that have a line of a section.
func (v View) clausesOf(section Section, line Line) (names []string) {
	for _, clause := range v.Clauses {
		if clause.has(section, line) {
			names = append(names, clause.Name)
		}
	}
	return names
}
