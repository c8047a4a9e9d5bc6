package console

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/checks/render/diagram"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

type verdictPage struct {
	viewed
	Body  chain.Verdict
	Story story
	Nodes []nodeFindings
	// Omitted counts the findings past maxFindings.
	Omitted int
	// Policy is the base's. It is nil if there was none, or it may not be seen.
	Policy  *fact.Policy
	Diagram diagram.Diagram
	Later   laterEvents
	Review  review
	// CanFetch says that its commits may still be read, for a deep replay.
	CanFetch bool
	Claims   []store.Entry[claimcheck.Claim]
	// Refusals gives, by fingerprint, when an agent was stopped over a finding.
	Refusals map[string]publish.Refusal
}

func (c *console) verdict(r *request) (err error) {
	var page verdictPage
	if page.viewed, err = r.viewed(); err != nil {
		return err
	}
	if !page.IsVerdict() {
		return r.redirect(r.pageOf(page.Event))
	}
	if page.Body, err = chain.Decode[chain.Verdict](page.Event); err != nil {
		return err
	}
	if page.Story, err = r.storyOf(page.Event); err != nil {
		return err
	}
	if page.Later, err = r.laterEventsOf(page.Event); err != nil {
		return err
	}
	if page.Claims, err = r.claimsOn(page.Subject); err != nil {
		return err
	}
	_, unreachable := r.repoOf(page.Event)
	page.CanFetch, page.Review, page.Refusals = unreachable == nil, r.reviewOf(&page), c.Refusals(r.Context(), page.Event, page.Body.Verdict)
	page.group(r.Site())
	page.draw()
	return r.show("verdict", fmt.Sprintf("Verdict %d", page.Seq), page)
}

// pageOf is the path of the page that shows an event best.
func (r *request) pageOf(event *chain.Event) string {
	switch {
	case event.Is(chain.Verdict{}):
		return r.Path("verdicts", event.Seq)
	case event.Is(claimcheck.Claim{}):
		return r.Path("claims", event.Seq)
	}
	return r.Path("events", event.Seq)
}

// acceptors are those who accepted all that the verdict asked about. There are none while any of it waits.
func (p verdictPage) acceptors() (logins []string) {
	if p.Body.Verdict.Decision != fact.ReviewRequired {
		return nil
	}
	for _, asked := range publish.Objections(p.Body.Verdict) {
		f := p.Story.Finding(asked.Fingerprint)
		if f == nil || f.Outcome != rollup.Accepted {
			return nil
		}
		logins = append(logins, f.By)
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}

// A heading is a line of text with its colour.
type heading struct {
	Text string
	Tone tone
}

// Heading says how the verdict stands, which an acceptance or a merge has changed since it was given.
func (p verdictPage) Heading() heading {
	h := heading{render.Headline(p.Body.Verdict), toneOf(p.Body.Verdict.Decision)}
	if acceptors := p.acceptors(); acceptors != nil {
		h = heading{"Accepted by " + strings.Join(acceptors, ", "), good}
	}
	switch landed := p.Story.Landed; {
	case landed == nil || landed.Subject.Refers != p.Seq:
	case p.Story.State == rollup.Bypassed:
		h = heading{h.Text + " · landed by a bypass", bad}
	default:
		h.Text += " · merged"
	}
	return h
}

// maxDrawn is the most boxes that can be taken in.
const maxDrawn = 30

func (p *verdictPage) draw() {
	findings, drawn := p.Body.Verdict.Findings, &fact.Policy{}
	if policy := p.Body.Snapshot.Base.Policy; policy != nil && len(p.Unseen) == 0 {
		p.Policy, drawn = policy, policy
	}
	p.Diagram = diagram.Of(drawn, findings[:len(findings)-p.Omitted]...)
	if len(p.Diagram.Boxes) > maxDrawn {
		p.focus(findings)
	}
}

// focus keeps only the findings' nodes, and those that they call.
func (p *verdictPage) focus(findings []fact.Finding) {
	involved, kept := map[string]bool{}, map[string]bool{}
	for _, f := range findings {
		involved[f.NodeID], kept[f.NodeID] = true, true
	}
	p.Diagram.Arrows = slices.DeleteFunc(p.Diagram.Arrows, func(a diagram.Arrow) bool { return !involved[a.From] })
	for _, arrow := range p.Diagram.Arrows {
		kept[arrow.To] = true
	}
	p.Diagram.Boxes = slices.DeleteFunc(p.Diagram.Boxes, func(b diagram.Box) bool { return !kept[b.Name] })
}

// ControlsOn names the controls that the architecture puts on a node: the root's and its own.
func (p verdictPage) ControlsOn(node fact.Node) string {
	var ids []string
	for _, control := range slices.Concat(p.Policy.Controls, node.Controls) {
		if control.Unloadable != "" {
			control.ID += " (config not loaded)"
		}
		ids = append(ids, control.ID)
	}
	slices.Sort(ids)
	return strings.Join(slices.Compact(ids), ", ")
}

func (c *console) statement(r *request) error {
	v, err := r.viewed()
	if err != nil {
		return err
	}
	if !v.IsVerdict() || len(v.Unseen) > 0 {
		return errNotFound
	}
	return r.download(fmt.Sprintf("%s-%d.intoto.jsonl", r.Tenant, v.Seq), "application/jsonl", func(w io.Writer) error {
		return c.Ledger.ExportStatement(r.Context(), w, v.Event, r.Viewer.Account.Login)
	})
}
