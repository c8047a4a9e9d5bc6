package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/rollup"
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
	Place place
	Steps []step
	// Since says what has become of it. It is nil for a verdict that came after its merge.
	Since *rollup.Finding
	// Digest is that of the evidence, while it can be erased.
	Digest string
}

// A place is a file and a line, with the address of that code if it can be had.
type place struct{ Text, URL string }

type step struct {
	fact.Step
	Place place
}

// group sorts the findings under their nodes, the node with the worst first.
func (p *verdictPage) group(site forge.Site) {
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
		p.Nodes[at].Findings = append(p.Nodes[at].Findings, finding{
			f, p.placeOf(site, f.Repo, f.Path, f.Line), p.trace(site, f), p.Story.Finding(f.Fingerprint), digests[f.EvidenceExcerpt],
		})
	}
}

func (p *verdictPage) trace(site forge.Site, f fact.Finding) (steps []step) {
	for _, s := range render.Trace(f) {
		if slices.Contains(p.Unseen, s.Repo) {
			s = fact.Step{Note: "passes through a repository that you cannot read"}
		}
		steps = append(steps, step{s, p.placeOf(site, s.Repo, s.Path, s.Line)})
	}
	return steps
}

// placeOf links to a file as it was judged: the head's if the change wrote it, and
// otherwise the base's, or that of the other repository which was read.
func (p *verdictPage) placeOf(site forge.Site, repo, path string, line int) place {
	snapshot, fullName := p.Body.Snapshot, p.Subject.Repo
	commit := snapshot.Commits.Base
	if slices.ContainsFunc(snapshot.Changes, func(c fact.Change) bool { return c.Path == path && !c.Deleted() }) {
		commit = snapshot.Commits.Head
	}
	if repo == "" {
		return codeAt(site, fullName, commit, path, line)
	}
	commit = ""
	if at := slices.IndexFunc(snapshot.Inputs, func(in fact.Input) bool { return in.Repo == repo }); at >= 0 && !slices.Contains(p.Unseen, repo) {
		commit = snapshot.Inputs[at].Commit
	}
	account, _, _ := strings.Cut(fullName, "/")
	elsewhere := codeAt(site, inventory.FullName(site, account, repo), commit, path, line)
	elsewhere.Text = repo + ":" + elsewhere.Text
	return elsewhere
}

// codeAt has no address if the commit is not known.
func codeAt(site forge.Site, fullName, commit, path string, line int) place {
	at, anchor := place{Text: path}, ""
	if line > 0 {
		at.Text, anchor = fmt.Sprintf("%s:%d", path, line), fmt.Sprintf("#L%d", line)
	}
	if commit != "" && path != "" {
		at.URL = site.FileURL(fullName, commit, path) + anchor
	}
	return at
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
