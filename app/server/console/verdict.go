package console

import (
	"errors"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/approval"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/checks/render/diagram"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

type verdictPage struct {
	viewed
	Body  chain.Verdict
	Nodes []nodeFindings
	// Omitted counts the findings past maxFindings.
	Omitted int
	// Policy is the base's. It is nil if there was none, or it may not be seen.
	Policy   *fact.Policy
	Diagram  diagram.Diagram
	Later    listing
	Sections []template.HTML
	standing
}

// A standing is where a verdict's pull request is now.
type standing struct {
	// Latest is the seq of a verdict that has replaced this one.
	Latest int64
	// Accepted gives who accepted each finding, by fingerprint.
	Accepted map[string]string
	// Pending counts the findings that wait for someone to accept them.
	Pending int
}

func (c *Console) verdict(r *Request, v viewed) (err error) {
	if !v.IsVerdict() {
		return r.Redirect(r.Path("events", v.Seq))
	}
	page := verdictPage{viewed: v}
	if page.Body, err = chain.Decode[chain.Verdict](v.Event); err != nil {
		return err
	}
	if page.standing, err = c.standing(r, v.Event, page.Body); err != nil {
		return err
	}
	if page.Later, err = c.later(r, v); err != nil {
		return err
	}
	for _, section := range c.verdictSections {
		html, err := section(r, v.Event, page.Body)
		if err != nil {
			return err
		}
		page.Sections = append(page.Sections, html)
	}
	page.group()
	page.draw()
	return r.Show(views, "verdict", fmt.Sprintf("Verdict %d", v.Seq), page)
}

// standing asks nothing of GitHub, so it holds for a repository that is gone.
func (c *Console) standing(r *Request, event *chain.Event, verdict chain.Verdict) (s standing, err error) {
	if event.Subject.PR == 0 {
		return s, nil
	}
	repo := &inventory.Repo{ID: event.Subject.RepoID, Installation: inventory.Installation{Tenant: r.Tenant}}
	now, err := c.Approvals.Results.Standing(r.Context(), repo, event.Subject.PR)
	if err != nil {
		return s, err
	}
	if now.VerdictSeq > event.Seq {
		s.Latest = now.VerdictSeq
	}
	if now.VerdictSeq != event.Seq || verdict.Verdict.Decision != fact.ReviewRequired {
		return s, nil
	}
	shown, err := c.Approvals.Results.Report(r.Context(), now)
	s.Accepted = shown.Accepted
	if now.Open {
		s.Pending = len(shown.Pending())
	}
	return s, err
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
	involved, joined := map[string]bool{}, map[string]bool{}
	for _, f := range findings {
		involved[f.NodeID] = true
	}
	p.Diagram.Arrows = slices.DeleteFunc(p.Diagram.Arrows, func(a diagram.Arrow) bool { return !involved[a.From] })
	for _, arrow := range p.Diagram.Arrows {
		joined[arrow.From], joined[arrow.To] = true, true
	}
	p.Diagram.Boxes = slices.DeleteFunc(p.Diagram.Boxes, func(b diagram.Box) bool { return !joined[b.Name] })
}

func (c *Console) accept(r *Request, v viewed) error {
	f := &form{Request: r}
	request := approval.Request{Tenant: r.Tenant, Verdict: v.Seq, Actor: r.Viewer.Account, Via: "console", Reason: f.reason()}
	if f.err != nil {
		return f.err
	}
	_, err := c.Approvals.Accept(r.Context(), request)
	if denial, denied := errors.AsType[approval.Denial](err); denied {
		return c.answer(r, v, notice{Status: http.StatusForbidden, Tone: Bad, Title: "Not accepted.", Text: denial.Error()})
	} else if err != nil {
		return err
	}
	return r.Redirect(r.Path("verdicts", v.Seq))
}

func (c *Console) statement(r *Request, v viewed) error {
	if !v.IsVerdict() || len(v.Unseen) > 0 {
		return ErrNotFound
	}
	return r.download(fmt.Sprintf("%s-%d.intoto.jsonl", r.Tenant, v.Seq), "application/jsonl", func(w io.Writer) error {
		return c.Ledger.ExportStatement(r.Context(), w, v.Event, r.Viewer.Account.Login)
	})
}
