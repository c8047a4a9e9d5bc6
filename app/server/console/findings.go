package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// maxFindings is as many as a check run annotates. The least severe are left out.
const maxFindings = 500

type nodeFindings struct {
	Node     string
	Findings []finding
}

type finding struct {
	fact.Finding
	Steps      []fact.Step
	AcceptedBy string
	// Digest is that of the evidence, while it can be erased.
	Digest string
}

// group sorts the findings under their nodes, the node with the worst first.
func (p *verdictPage) group() {
	findings := p.Body.Verdict.Findings
	slices.SortStableFunc(findings, func(a, b fact.Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	p.Omitted = max(len(findings)-maxFindings, 0)
	digests := map[fact.Excerpt]string{}
	for _, x := range p.excerpts() {
		digests[fact.Excerpt(x.Text)] = x.Digest.String()
	}
	for _, f := range findings[:len(findings)-p.Omitted] {
		at := slices.IndexFunc(p.Nodes, func(n nodeFindings) bool { return n.Node == f.NodeID })
		if at < 0 {
			at = len(p.Nodes)
			p.Nodes = append(p.Nodes, nodeFindings{Node: f.NodeID})
		}
		p.Nodes[at].Findings = append(p.Nodes[at].Findings, finding{f, p.trace(f), p.Accepted[f.Fingerprint], digests[f.EvidenceExcerpt]})
	}
}

func (p *verdictPage) trace(f fact.Finding) []fact.Step {
	steps := slices.Clone(render.Trace(f))
	for i, step := range steps {
		if slices.Contains(p.Unseen, step.Repo) {
			steps[i] = fact.Step{Note: "passes through a repository that you cannot read"}
		}
	}
	return steps
}

// A passage is a paragraph of guidance, or text to paste.
type passage struct {
	Text string
	Code bool
}

// Guidance splits the finding's advice where its indentation changes.
func (f finding) Guidance() (passages []passage) {
	for line := range strings.Lines(f.FixGuidance) {
		text, code := strings.CutPrefix(line, "    ")
		if last := len(passages) - 1; last >= 0 && passages[last].Code == code {
			passages[last].Text += text
		} else if strings.TrimSpace(text) != "" {
			passages = append(passages, passage{text, code})
		}
	}
	return passages
}
