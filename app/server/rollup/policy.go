package rollup

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Policy is as much of one as is summed up, as it bears on one repository.
type Policy struct {
	ID string
	// Seq is that of the first event to hold it.
	Seq       int64
	Mode      fact.Mode
	Documents []fact.Document
	// Nodes have code in the repository, and Others do not.
	Nodes  []Node
	Others []string
	// Controls are the architecture's own and then the built-in rules, less any that is off by default.
	Controls []Control
	Waivers  []fact.Waiver
}

// A Node has the ids of the architecture's controls that bind it.
type Node struct {
	ID       string
	Controls []string
}

// A Control is one of the architecture's, or a built-in rule.
type Control struct {
	ID, Description string
	BuiltIn         bool
	Severity        fact.Severity
	// Inert marks one whose config could not be read, or asks for nothing that code could break.
	Inert   bool
	Clauses []fact.Clause
}

// Origin says where a control comes from.
func (c Control) Origin() string {
	if c.BuiltIn {
		return "built in"
	}
	return "architecture"
}

// Control is off if the policy lacks it, or is nil.
func (p *Policy) Control(id string) Control {
	if p != nil {
		for i := range p.Controls {
			if p.Controls[i].ID == id {
				return p.Controls[i]
			}
		}
	}
	return Control{ID: id, Severity: fact.Off}
}

// policies reads each repository's policies once. Events name theirs in a label,
// so only the first under each has its snapshot opened.
type policies struct {
	ledger *store.Ledger
	known  map[policyKey]*Policy
}

type policyKey struct {
	repo int64
	id   string
}

func newPolicies(ledger *store.Ledger) *policies {
	return &policies{ledger, map[policyKey]*Policy{}}
}

// of returns the policy of a verdict, a survey or a change of policy. It is nil for any other event, and where there was none.
func (p *policies) of(ctx context.Context, event *chain.Event) (*Policy, error) {
	key := policyKey{event.Subject.RepoID, event.Label(chain.LabelPolicy)}
	// Surveys of release 1.0 have no label.
	mayHoldOne := key.id != "" || event.Is(chain.Survey{}) || event.Is(chain.PolicyChange{})
	if known := p.known[key]; known != nil || !mayHoldOne {
		return known, nil
	}
	whole, err := p.ledger.Get(ctx, event.Tenant, event.Seq)
	if err != nil {
		return nil, err
	}
	found, branch, repo, err := policyIn(whole)
	if found == nil {
		return nil, err
	}
	if key.id = chain.PolicyID(branch, found); p.known[key] == nil {
		p.known[key] = summarise(found, repo)
		p.known[key].ID, p.known[key].Seq = key.id, event.Seq
	}
	return p.known[key], nil
}

// policyIn also returns the policy's branch, and the name by which it knows the repository.
func policyIn(event *chain.Event) (p *fact.Policy, branch, repo string, err error) {
	var snapshot *fact.Snapshot
	switch {
	case event.Is(chain.PolicyChange{}):
		change, err := chain.Decode[chain.PolicyChange](event)
		_, repo, _ = strings.Cut(event.Subject.Repo, "/")
		return change.Policy, change.Branch, repo, err
	case event.Is(chain.Survey{}):
		var survey chain.Survey
		survey, err = chain.Decode[chain.Survey](event)
		snapshot, branch = survey.Snapshot, survey.Branch
	default:
		var verdict chain.Verdict
		verdict, err = chain.Decode[chain.Verdict](event)
		snapshot, branch = verdict.Snapshot, verdict.BaseRef
	}
	if snapshot == nil {
		return nil, "", "", err
	}
	return snapshot.Base.Policy, branch, snapshot.Repo, err
}

func summarise(p *fact.Policy, repo string) *Policy {
	summary, index := &Policy{Mode: cmp.Or(p.Mode, fact.Enforce), Documents: p.Documents}, policy.NewIndex(p, repo)
	summary.addControls(p, p.Controls)
	for _, node := range p.Nodes {
		if len(index.Roots(node.ID)) == 0 {
			summary.Others = append(summary.Others, intern(node.ID))
			continue
		}
		summary.Nodes = append(summary.Nodes, Node{intern(node.ID), summary.addControls(p, index.Controls(node.ID))})
	}
	slices.SortFunc(summary.Controls, func(a, b Control) int { return cmp.Compare(a.ID, b.ID) })
	summary.addRules(p)
	for _, waiver := range p.Waivers {
		if waiver.Repo == "" {
			summary.Waivers = append(summary.Waivers, waiver)
		}
	}
	return summary
}

// addControls makes one control of the requirements that share an id, and returns those ids.
func (p *Policy) addControls(declared *fact.Policy, requirements []fact.Control) (ids []string) {
	for _, r := range requirements {
		at := slices.IndexFunc(p.Controls, func(c Control) bool { return c.ID == r.ID })
		if at < 0 {
			at, p.Controls = len(p.Controls), append(p.Controls, Control{ID: intern(r.ID), Description: intern(r.Description), Severity: fact.Off, Inert: true})
		}
		control := &p.Controls[at]
		if severity, engages := severityOf(declared, r); engages {
			control.Inert = false
			if severity.Rank() > control.Severity.Rank() {
				control.Severity = severity
			}
		}
		for _, clause := range r.Clauses {
			if !slices.Contains(control.Clauses, clause) {
				control.Clauses = append(control.Clauses, clause)
			}
		}
		if !slices.Contains(ids, control.ID) {
			ids = append(ids, control.ID)
		}
	}
	return ids
}

const logRule = "AR-CTRL-SENSITIVE-LOG-001"

// severityOf is the most that breaking a requirement can cost, if code can break it at all.
func severityOf(p *fact.Policy, r fact.Control) (severity fact.Severity, engages bool) {
	severity = fact.Off
	if len(r.ForbiddenInLogs) > 0 {
		severity, engages = cmp.Or(p.Rules[logRule], r.Severity, fact.Error), true
	}
	// Any other key is enforced under the control's own id.
	if r.ForbiddenInLogs = nil; !policy.Constrains(r) {
		return severity, engages
	}
	if own := cmp.Or(p.Rules[r.ID], r.Severity, fact.Error); own.Rank() > severity.Rank() {
		severity = own
	}
	return severity, true
}

// addRules leaves out the two that only apply the architecture's controls.
func (p *Policy) addRules(declared *fact.Policy) {
	for _, rule := range rules.All() {
		severity := policy.SeverityOf(declared, rule.ID)
		isUnused := severity == fact.Off && rule.Severity == fact.Off
		if !isUnused && rule.ID != logRule && rule.ID != rules.ConstraintID {
			p.Controls = append(p.Controls, Control{ID: rule.ID, Description: intern("Trips on a change that " + rule.Title + "."), BuiltIn: true, Severity: severity})
		}
	}
}
